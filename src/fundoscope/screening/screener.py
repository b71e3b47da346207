"""From one photograph to its result."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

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
        large_enough = [r for r in fitting if crop.field.width >= r.model.card.smallest_field]
        sound = self._disease_answers(large_enough)

        small = ""
        if crop.field.width < SMALLEST_FIELD:
            small = (
                f"Too small to rule out disease: the field is {int(crop.field.width)} px across"
                f" and {SMALLEST_FIELD} are needed, so export it at full size"
            )
        fault = darkness or ("" if sound else small)
        if not fault and not self._gradable(about, sound):
            fault = likeliest_fault(crop.pixels)
        if fault:
            return Result(
                entry=entry,
                status=Status.UNGRADABLE,
                population=population,
                answers=about,
                signs=self._strong_signs(answers),
                fault=fault,
            )

        signs = self._signs(sound)
        graded = Result(
            entry=entry, status=Status.GRADED, population=population, answers=about | sound
        )
        fault = small or self._gap(population, sound)
        if population is Population.INFANT:
            signs.append(self.programme.infant_sign(graded=bool(sound)))
        elif FULL_VIEW in about and not about[FULL_VIEW].call:
            fault = PARTIAL_VIEW
            # Part of a retina can show a disease, but cannot rule one out.
            if all(sign.triage is Triage.ROUTINE for sign in signs):
                return replace(graded, status=Status.UNGRADABLE, answers=about, fault=fault)
        limit = ""
        if sound and not readings[0].accepted:
            limit = f"Checked only for {self._titles(list(sound))}"
        return replace(graded, signs=leading(signs), fault=fault, limit=limit)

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

    def _gradable(self, about: Mapping[str, Answer], answers: Mapping[str, Answer]) -> bool:
        findings = self.panel.findings
        if any(findings[n].classes[a.call] == findings[n].ungradable for n, a in answers.items()):
            return False
        return GRADABLE not in about or bool(about[GRADABLE].call)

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
                study_triage=finding.triage if answer.call >= finding.first_positive else None,
                words=words,
                graded=answers,
            )
            signs += [sign] if sign else []
        return signs

    def _strong_signs(self, answers: Mapping[str, Answer]) -> tuple[Sign, ...]:
        def strong(sign: Sign) -> bool:
            finding, answer = self.panel.findings[sign.finding], answers[sign.finding]
            likelihood = sum(answer.probabilities[finding.first_positive :])
            return finding.strong is not None and likelihood >= finding.strong

        signs = self._signs(answers)
        return leading(sign for sign in signs if sign.triage is not Triage.ROUTINE and strong(sign))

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

    def _titles(self, names: Sequence[str]) -> str:
        return ", ".join(self.panel.findings[name].title or name for name in names)
