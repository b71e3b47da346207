"""What the models' readings of one photograph add up to."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from fundoscope.clinical.programme import Programme, Sign, leading
from fundoscope.clinical.terms import Population, Status, Triage
from fundoscope.cohorts.entry import Entry
from fundoscope.photos.exposure import lack_of_light, lack_of_pixels, likeliest_fault
from fundoscope.photos.field import Crop
from fundoscope.screening.panel import Reading
from fundoscope.screening.result import Answer, Result
from fundoscope.studies.schema import ABOUT_THE_PHOTOGRAPH, FULL_VIEW, GRADABLE, INFANT, Finding

NOT_FUNDUS = (
    "Not a standard colour fundus photograph: it is unlike all that the models have learned from"
)
PARTIAL_VIEW = "It does not show both the disc and the macula: centre the picture between them"

BEYOND_DOUBT = 0.9


def stated_population(entry: Entry) -> Population | None:
    # Whoever is under a year old today was so in any photograph.
    taken = entry.date or datetime.date.today()
    if entry.birth_date and (taken - entry.birth_date).days <= 366:
        return Population.INFANT
    return entry.population


@dataclass(frozen=True)
class Call:
    """One model's answer about one disease."""

    name: str
    reading: Reading

    @property
    def answer(self) -> Answer:
        return self.reading.answers[self.name]

    @property
    def finding(self) -> Finding:
        return self.reading.model.findings[self.name]

    @property
    def label(self) -> str:
        return self.finding.classes[self.answer.call]

    @property
    def likelihood(self) -> float:
        return sum(self.answer.probabilities[self.finding.first_positive :])


@dataclass(frozen=True, kw_only=True)
class Judgement:
    entry: Entry
    crop: Crop
    readings: Sequence[Reading]
    """The bundled model's first."""
    programme: Programme
    declared: Population | None

    def result(self) -> Result:
        darkness = lack_of_light(self.crop.pixels)
        if not darkness and not any(reading.accepted for reading in self.readings):
            return Result(entry=self.entry, status=Status.NOT_FUNDUS, fault=NOT_FUNDUS)

        unclear = self._fails(GRADABLE)
        partial = self._fails(FULL_VIEW) and self.population is Population.ADULT
        able = [
            reading
            for reading in self.suited
            if self.crop.field.width >= reading.model.card.smallest_field
            and (not unclear or GRADABLE in reading.model.card.waives)
        ]
        if darkness or any(c.label == c.finding.ungradable for c in self._calls(self.suited)):
            able, unclear = [], True
        # Part of a retina can show a disease, but cannot rule one out.
        if partial and not any(
            call.finding.strong or call.likelihood >= BEYOND_DOUBT
            for call, _ in self._referrals(able)
        ):
            able = [reading for reading in able if FULL_VIEW in reading.model.card.waives]

        fault = (
            darkness
            or lack_of_pixels(self.crop.field.width)
            or (likeliest_fault(self.crop.pixels) if unclear else "")
            or (PARTIAL_VIEW if partial else "")
        )
        graded = bool(self._calls(able)) or not fault
        signs = [sign for _, sign in self._signs(able)] + [
            sign
            for call, sign in self._referrals([r for r in self.suited if r not in able])
            if call.finding.strong and call.likelihood >= call.finding.strong
        ]
        answers = {call.name: call.answer for call in self._calls(able) if not self._heir(call)}
        if graded and self.population is Population.INFANT:
            signs.append(self.programme.infant_sign(graded=bool(answers)))
        return Result(
            entry=self.entry,
            status=Status.GRADED if graded else Status.UNGRADABLE,
            population=self.population,
            answers=self.checks | answers,
            signs=leading(signs),
            fault=fault or self._gap(able),
            limit=self._limit(able) if graded else "",
        )

    @cached_property
    def population(self) -> Population:
        if known := stated_population(self.entry) or self.declared:
            return known
        accepted = [reading for reading in self.readings if reading.accepted]
        if calls := [r.answers[INFANT].call for r in accepted if INFANT in r.answers]:
            return Population.INFANT if calls[-1] else Population.ADULT
        known_to = {reading.model.card.study.population for reading in accepted}
        return Population.INFANT if Population.INFANT in known_to else Population.ADULT

    def _is_for_it(self, reading: Reading) -> bool:
        return reading.model.card.study.population in (self.population, None)

    @cached_property
    def suited(self) -> list[Reading]:
        """By models that know this kind of picture and are for this population."""
        return [r for r in self.readings if r.accepted and self._is_for_it(r)]

    @cached_property
    def checks(self) -> dict[str, Answer]:
        """The bundled model checks infants' photographs too. The user's has the last word."""
        checking = [r for r in self.readings[:1] if r.accepted] + self.suited
        return {n: a for r in checking for n, a in r.answers.items() if n in ABOUT_THE_PHOTOGRAPH}

    def _fails(self, check: str) -> bool:
        return check in self.checks and not self.checks[check].call

    def _calls(self, readings: Sequence[Reading]) -> list[Call]:
        return [Call(n, r) for r in readings for n in r.answers if n not in ABOUT_THE_PHOTOGRAPH]

    def _heir(self, call: Call) -> Reading | None:
        """The reading of the user's model that replaces this one of the bundled model's."""
        own = self.readings[1:] if call.reading is self.readings[0] else ()
        return next((r for r in own if call.name in r.answers and self._is_for_it(r)), None)

    def _signs(self, readings: Sequence[Reading]) -> list[tuple[Call, Sign]]:
        calls, signs = self._calls(readings), []
        graded = {call.name for call in calls}
        for call in calls:
            # A replaced finding still counts where its heir could not have called it.
            heir = self._heir(call)
            if heir in readings and heir and heir.model.card.training.labels[call.name][call.label]:
                continue
            finding, words = call.finding, call.finding.title or call.name
            if finding.kind != "binary":
                words += f": {finding.in_words(call.answer.call)}"
            triage = finding.triage_of(call.answer.call, graded=graded)
            if sign := self.programme.sign(call.name, call.label, study_triage=triage, words=words):
                signs.append((call, sign))
        return signs

    def _referrals(self, readings: Sequence[Reading]) -> list[tuple[Call, Sign]]:
        return [pair for pair in self._signs(readings) if pair[1].triage is not Triage.ROUTINE]

    def _gap(self, able: Sequence[Reading]) -> str:
        """Why a photograph with no fault of its own cannot clear the eye."""
        missed = [r for r in self.readings[1:] if self._is_for_it(r) and r not in able]
        if calls := self._calls(missed):
            return f"Not checked for {_titles(calls)}: it is unlike that model's photographs"
        if not self._calls(able) and self.population is Population.ADULT:
            return "No model for adults knows this kind of photograph"
        if GRADABLE not in self.checks:
            return "No model can tell whether this kind of photograph is good enough to grade"
        return ""

    def _limit(self, able: Sequence[Reading]) -> str:
        """What the reader might expect to have been checked, and was not."""
        notes = [
            f"The model '{r.model.name}' is for {r.model.card.study.population}s, and was not used"
            for r in self.readings[1:]
            if not self._is_for_it(r)
        ]
        if self.readings[0] not in able and (calls := self._calls(able)):
            notes.insert(0, f"Checked only for {_titles(calls)}")
        return ". ".join(notes)


def _titles(calls: Sequence[Call]) -> str:
    return ", ".join(call.finding.title or call.name for call in calls)
