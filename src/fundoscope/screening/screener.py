"""From one photograph to its result."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fundoscope.clinical.programme import Programme, Sign, leading, load_programme
from fundoscope.clinical.terms import Population, Status, Triage
from fundoscope.cohorts.entry import Entry
from fundoscope.errors import refuse_if_any
from fundoscope.photos.exposure import SMALLEST_FIELD, lack_of_light, likeliest_fault
from fundoscope.photos.field import Crop, read_crop
from fundoscope.photos.photograph import UnreadableError
from fundoscope.screening.panel import Panel, Reading
from fundoscope.screening.result import Answer, Result
from fundoscope.studies.schema import ABOUT_THE_PHOTOGRAPH, FULL_VIEW, GRADABLE, INFANT

NOT_FUNDUS = (
    "Not a standard colour fundus photograph: it is unlike all that the models have learned from"
)
PARTIAL_VIEW = "It does not show both the disc and the macula: centre the picture between them"


@dataclass(frozen=True, kw_only=True)
class Examination:
    """A result with the bulky things that it came from. Keep only what you need of them."""

    result: Result
    crop: Crop | None = None
    readings: Sequence[Reading] = ()

    def heatmap(self, finding: str) -> NDArray[np.float32]:
        """A coarse grid over `crop`, from 0 to 1."""
        reading = next(r for r in reversed(self.readings) if finding in r.answers)
        return reading.model.heatmap(finding, reading.encoding)


@dataclass(frozen=True, kw_only=True)
class Screener:
    """Threads may share one."""

    panel: Panel
    programme: Programme
    population: Population | None = None
    """For photographs whose table does not say."""

    def check_programme(self) -> None:
        """A rule under a misspelt name would never apply, and nobody would know."""
        default, findings, problems = load_programme().findings, self.panel.findings, []
        for name, rule in self.programme.findings.items():
            if rule == default.get(name):
                continue
            if name not in findings and name not in default:
                problems.append(
                    f"The programme has a rule for {name!r}, which no model gives. The findings"
                    f" are {', '.join(findings)}."
                )
            elif name in findings and (odd := set(rule.classes) - set(findings[name].classes)):
                problems.append(
                    f"The programme names the classes {sorted(odd)} of {name}, whose classes are"
                    f" {', '.join(findings[name].classes)}."
                )
        refuse_if_any(problems)

    def examine(self, entry: Entry) -> Examination:
        try:
            crops = {size: read_crop(entry.path, size=size) for size in self.panel.sizes}
        except UnreadableError as error:
            entry, fault = entry.with_header(error.header), f"Cannot read the file: {error}"
            return Examination(result=Result(entry=entry, status=Status.UNREADABLE, fault=fault))
        crop, readings = crops[max(crops)], self.panel.read(crops)
        result = self.judge(entry.with_header(crop.header), crop, readings)
        return Examination(result=result, crop=crop, readings=readings)

    def judge(self, entry: Entry, crop: Crop, readings: Sequence[Reading]) -> Result:
        accepted = [reading for reading in readings if reading.accepted]
        darkness = lack_of_light(crop.pixels)
        if not accepted and not darkness:
            return Result(entry=entry, status=Status.NOT_FUNDUS, fault=NOT_FUNDUS)

        # Of the models that know this kind of picture, the user's has the last word.
        about = {n: a for r in accepted for n, a in r.answers.items() if n in ABOUT_THE_PHOTOGRAPH}
        population = self._population(entry, about, accepted)
        fitting = [r for r in accepted if r.model.card.study.population in (population, None)]
        answers = self._disease_answers(fitting)
        unclear = _fails(GRADABLE, about)
        partial = _fails(FULL_VIEW, about) and population is Population.ADULT

        able = [
            reading
            for reading in fitting
            if crop.field.width >= reading.model.card.smallest_field
            and (not unclear or GRADABLE in reading.model.card.waives)
        ]
        if darkness or self._called_ungradable(answers):
            able, unclear = [], True
        # Part of a retina can show a disease, but cannot rule one out.
        if partial and not self._sturdy_signs(self._disease_answers(able)):
            able = [reading for reading in able if FULL_VIEW in reading.model.card.waives]
        sound = self._disease_answers(able)

        fault = (
            darkness
            or _too_small(crop)
            or (likeliest_fault(crop.pixels) if unclear else "")
            or (PARTIAL_VIEW if partial else "")
        )
        graded = bool(sound) or not fault
        signs = self._signs(sound)
        signs += self._strong_signs({n: a for n, a in answers.items() if n not in sound})
        if graded and population is Population.INFANT:
            signs.append(self.programme.infant_sign(graded=bool(sound)))
        return Result(
            entry=entry,
            status=Status.GRADED if graded else Status.UNGRADABLE,
            population=population,
            answers=about | sound,
            signs=leading(signs),
            fault=fault or self._gap(population, sound),
            limit=self._limit(population, sound, able) if graded else "",
        )

    def _population(
        self, entry: Entry, about: Mapping[str, Answer], accepted: Sequence[Reading]
    ) -> Population:
        # Whoever is under a year old today was so in any photograph.
        taken = entry.date or datetime.date.today()
        if entry.birth_date and (taken - entry.birth_date).days <= 366:
            return Population.INFANT
        if declared := entry.population or self.population:
            return declared
        if INFANT in about:
            return Population.INFANT if about[INFANT].call else Population.ADULT
        known = {reading.model.card.study.population for reading in accepted}
        return Population.INFANT if Population.INFANT in known else Population.ADULT

    def _disease_answers(self, readings: Sequence[Reading]) -> dict[str, Answer]:
        return {
            name: answer
            for reading in readings
            for name, answer in reading.answers.items()
            if name not in ABOUT_THE_PHOTOGRAPH and self.panel.owners[name] is reading.model
        }

    def _called_ungradable(self, answers: Mapping[str, Answer]) -> bool:
        findings = self.panel.findings
        return any(
            findings[n].classes[a.call] == findings[n].ungradable for n, a in answers.items()
        )

    def _signs(self, answers: Mapping[str, Answer]) -> list[Sign]:
        signs = []
        for name, answer in answers.items():
            finding = self.panel.findings[name]
            words = finding.title or name
            if finding.kind != "binary":
                words += f": {finding.in_words(answer.call)}"
            sign = self.programme.sign(
                name,
                finding.classes[answer.call],
                study_triage=Triage(finding.triage)
                if answer.call >= finding.first_positive
                else None,
                words=words,
                graded=answers,
            )
            signs += [sign] if sign else []
        return signs

    def _sturdy_signs(self, answers: Mapping[str, Answer]) -> list[Sign]:
        """Those that need a doctor, and that a poor photograph does not imitate."""
        return [
            sign
            for sign in self._signs(answers)
            if sign.triage is not Triage.ROUTINE and self.panel.findings[sign.finding].strong
        ]

    def _strong_signs(self, answers: Mapping[str, Answer]) -> list[Sign]:
        def strong(sign: Sign) -> bool:
            finding, answer = self.panel.findings[sign.finding], answers[sign.finding]
            return sum(answer.probabilities[finding.first_positive :]) >= (finding.strong or 1)

        return list(filter(strong, self._sturdy_signs(answers)))

    def _gap(self, population: Population, answers: Mapping[str, Answer]) -> str:
        """A finding that the user asked for is never passed over in silence."""
        missed = [
            name
            for model in self.panel.own
            if model.card.study.population in (population, None)
            for name in model.findings
            if name not in answers and name not in ABOUT_THE_PHOTOGRAPH
        ]
        if missed:
            return f"Not checked for {self._titles(missed)}: it is unlike that model's photographs"
        if not answers and population is Population.ADULT:
            return "No model for adults knows this kind of photograph"
        return ""

    def _limit(
        self, population: Population, answers: Mapping[str, Answer], able: Sequence[Reading]
    ) -> str:
        """What the reader might expect to have been checked, and was not."""
        notes = [
            f"The model '{model.name}' was not used, as it is for {other}s"
            for model in self.panel.own
            if (other := model.card.study.population) not in (population, None)
        ]
        if answers and not any(reading.model is self.panel.models[0] for reading in able):
            notes.insert(0, f"Checked only for {self._titles(list(answers))}")
        return ". ".join(notes)

    def _titles(self, names: Sequence[str]) -> str:
        return ", ".join(self.panel.findings[name].title or name for name in names)


def _fails(check: str, about: Mapping[str, Answer]) -> bool:
    return check in about and not about[check].call


def _too_small(crop: Crop) -> str:
    if crop.field.width >= SMALLEST_FIELD:
        return ""
    return (
        f"Too small to rule out disease: the field is {int(crop.field.width)} px across and"
        f" {SMALLEST_FIELD} are needed, so export it at full size"
    )
