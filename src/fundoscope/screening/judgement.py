"""What the models' readings of one photograph add up to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from fundoscope.clinical.programme import Programme, Sign, leading
from fundoscope.clinical.terms import Eye, Part, Population, Status, Triage
from fundoscope.cohorts.entry import Entry
from fundoscope.models.anatomy import Anatomy
from fundoscope.models.model import Model
from fundoscope.photos.exposure import lack_of_light, lack_of_pixels, likeliest_fault
from fundoscope.screening.coverage import BOTH, LACKING
from fundoscope.screening.reading import Reading
from fundoscope.screening.result import Answer, Result
from fundoscope.studies.schema import ABOUT_THE_PHOTOGRAPH, DISC, GRADABLE, PICTURED_SIDE, Finding

NOT_FUNDUS = (
    "Not a standard colour fundus photograph: it is unlike all that the models have learned from"
)

BEYOND_DOUBT = 0.9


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
    def positive(self) -> bool:
        return self.answer.call >= self.finding.first_positive

    @property
    def likelihood(self) -> float:
        return sum(self.answer.probabilities[self.finding.first_positive :])


@dataclass(frozen=True, kw_only=True)
class Judgement:
    entry: Entry
    readings: Sequence[Reading]
    """The bundled screening model's first."""
    anatomy: Anatomy
    unread: Sequence[Model]
    """The user's models of the disc, where none is in view."""
    programme: Programme
    population: Population

    def result(self) -> Result:
        crop = self.readings[0].crop
        darkness = lack_of_light(crop.pixels)
        if not darkness and not self.vouching:
            return Result(entry=self.entry, status=Status.NOT_FUNDUS, fault=NOT_FUNDUS)

        unclear = self._fails(GRADABLE)
        sound = [
            reading
            for reading in self.suited
            if crop.field.width >= self._smallest_field(reading)
            and (not unclear or GRADABLE in reading.model.card.waives)
        ]
        if darkness or any(c.label == c.finding.ungradable for c in self._calls(self.suited)):
            sound, unclear = [], True
        # Part of a retina can show a disease, but cannot rule one out.
        partial = [reading for reading in sound if self._lacks_its_part(reading)]
        hints = [call for call, _ in self._referrals(partial)]
        shown = any(call.finding.strong or call.likelihood >= BEYOND_DOUBT for call in hints)
        doubt = any(call.likelihood >= 0.5 for call in hints)
        able = [reading for reading in sound if shown or reading not in partial]

        flaw = (
            darkness
            or lack_of_pixels(crop.field.width)
            or (likeliest_fault(crop.pixels) if unclear else "")
        )
        fault, gap = flaw or LACKING.get(BOTH - self.shows, ""), self._gap(sound)
        answers = {
            call.name: call.answer
            for call in self._calls(able)
            if not self._heir(call) and (call.positive or call.reading not in partial)
        }
        graded = bool(self._calls(able)) or not fault
        signs = [sign for _, sign in self._signs(able)] + [
            sign
            for call, sign in self._referrals([r for r in self.suited if r not in able])
            if call.finding.strong and call.likelihood >= call.finding.strong
        ]
        if graded and self.population is Population.INFANT:
            signs.append(self.programme.infant_sign(graded=bool(answers)))
        return Result(
            entry=self.entry,
            status=Status.GRADED if graded else Status.UNGRADABLE,
            population=self.population,
            answers=self.checks | answers,
            signs=leading(signs),
            fault=fault or gap,
            limit=self._limit([r for r in able if r not in partial]) if graded else "",
            settles=self.shows if graded and not (flaw or gap or doubt) else frozenset(),
            pictured_side=self.pictured_side,
            points={} if darkness else self.anatomy.points,
        )

    @cached_property
    def vouching(self) -> list[Reading]:
        """The bundled U-Net's gate is wide, so it vouches only for a close-up with a landmark."""
        close_up = not self.anatomy.field.has_rim and any(self.anatomy.points.values())
        accepted = [reading for reading in self.readings if reading.accepted]
        return [r for r in accepted if close_up or not (r.bundled and r.anatomy)]

    @cached_property
    def is_mapped(self) -> bool:
        """Whether the landmarks come from a model that knows this kind of picture."""
        return any(
            r.bundled or (r.anatomy and DISC in r.anatomy.points and r in self.suited)
            for r in self.vouching
        )

    @cached_property
    def shows(self) -> frozenset[Part]:
        """A peripheral view of an infant is normal practice."""
        judged = self.population is Population.ADULT and self.is_mapped
        return self.anatomy.shows if judged else BOTH

    def _smallest_field(self, reading: Reading) -> int:
        """The bundled disc model learned from small close-ups, but from no small whole field."""
        whole = reading.bundled and not self.anatomy.is_close_up
        return (self.readings[0] if whole else reading).model.card.smallest_field

    def _lacks_its_part(self, reading: Reading) -> bool:
        part = Part.DISC if reading.of_disc else Part.MACULA
        return part not in self.shows and part not in reading.model.card.waives

    @cached_property
    def pictured_side(self) -> Eye | None:
        """Only where the U-Net's own call and the places of disc and fovea agree."""
        answer, side = self.checks.get(PICTURED_SIDE), self.anatomy.side
        sure = answer and side and answer.probabilities[list(Eye).index(side)] >= BEYOND_DOUBT
        return side if sure else None

    @cached_property
    def own(self) -> list[Reading]:
        """By the user's models for this population."""
        return [r for r in self.readings if not r.bundled and r.model.is_for(self.population)]

    @cached_property
    def suited(self) -> list[Reading]:
        return [reading for reading in self.readings if reading.suits(self.population)]

    @cached_property
    def checks(self) -> dict[str, Answer]:
        """The bundled models check infants' photographs too. The user's have the last word."""
        checking = [
            r
            for r in self.readings
            if r in self.suited or (r.bundled and not r.of_disc and self.readings[0].accepted)
        ]
        # A model of the disc is the best judge of a close-up, and no judge of a whole photograph.
        checking = [r for r in checking if self.anatomy.is_close_up or not r.of_disc]
        checking.sort(key=lambda r: (not r.bundled, r.of_disc))
        return {n: a for r in checking for n, a in r.answers.items() if n in ABOUT_THE_PHOTOGRAPH}

    def _fails(self, check: str) -> bool:
        return check in self.checks and not self.checks[check].call

    def _calls(self, readings: Sequence[Reading]) -> list[Call]:
        return [Call(n, r) for r in readings for n in r.answers if n not in ABOUT_THE_PHOTOGRAPH]

    def _heir(self, call: Call) -> Reading | None:
        """The reading of the user's model that replaces this one of the bundled model's."""
        own = self.own if call.reading.bundled else ()
        return next((reading for reading in own if call.name in reading.answers), None)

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

    def _gap(self, sound: Sequence[Reading]) -> str:
        """Why a photograph with no fault of its own cannot clear the eye."""
        if calls := self._calls([reading for reading in self.own if reading not in sound]):
            return f"Not checked for {_titles(calls)}: it is unlike that model's photographs"
        if self.shows == BOTH and (unread := [m for m in self.unread if m.is_for(self.population)]):
            return f"Not checked by the model '{unread[0].name}': no disc was found"
        whole = self._calls([reading for reading in sound if not reading.of_disc])
        if not whole and Part.MACULA in self.shows and self.population is Population.ADULT:
            return "No model for adults knows this kind of photograph"
        if GRADABLE not in self.checks:
            return "No model can tell whether this kind of photograph is good enough to grade"
        return ""

    def _limit(self, able: Sequence[Reading]) -> str:
        """What the reader might expect to have been checked, and was not."""
        own = [reading for reading in self.readings if not reading.bundled]
        notes = [
            f"The model '{r.model.name}' is for {r.model.card.study.population}s, and was not used"
            for r in own
            if r not in self.own
        ]
        notes += [
            f"The model '{r.model.name}' does not know this kind of photograph, and was not used"
            for r in self.own
            if r.anatomy and not r.accepted
        ]
        if self.readings[0] not in able and (calls := self._calls(able)):
            notes.insert(0, f"Checked only for {_titles(calls)}")
        return ". ".join(notes)


def _titles(calls: Sequence[Call]) -> str:
    return "; ".join(dict.fromkeys(call.finding.title or call.name for call in calls))
