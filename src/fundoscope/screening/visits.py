"""From photographs to eyes, and from eyes to a patient's visit."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

from fundoscope.clinical.programme import Programme
from fundoscope.clinical.terms import Eye, Triage
from fundoscope.screening.result import Result


def deciding(results: Sequence[Result]) -> list[Result]:
    """Of one eye's photographs, those that count, worst first. A good one replaces a failed one."""
    retaken = {result.sitting for result in results if result.triage is not Triage.RETAKE}
    standing = [r for r in results if r.triage is not Triage.RETAKE or r.sitting not in retaken]
    return sorted(standing, key=lambda r: (r.triage.rank, r.within_days or 0, -len(r.signs)))


@dataclass(frozen=True)
class Visit:
    """One patient's photographs of one date, or one photograph that has no patient id."""

    results: Sequence[Result]

    @property
    def patient(self) -> str:
        entry = self.results[0].entry
        return entry.patient or entry.image

    def of_eye(self, eye: Eye | None) -> list[Result]:
        return [result for result in self.results if result.entry.eye is eye]

    def eye_triage(self, eye: Eye | None) -> Triage | None:
        results = deciding(self.of_eye(eye))
        if eye in self.unseen_eyes:
            return Triage.RETAKE
        return results[0].triage if results else None

    @cached_property
    def unseen_eyes(self) -> list[Eye]:
        """Those that would be cleared on photographs that are all of the other eye."""
        seen = {result.side for result in self.results if result.triage is not Triage.RETAKE}
        worst = {eye: deciding(self.of_eye(eye))[:1] for eye in Eye if eye not in seen}
        cleared = [eye for eye, own in worst.items() if own and own[0].triage is Triage.ROUTINE]
        return cleared if self.results[0].entry.patient else []

    @property
    def in_both_eyes(self) -> str:
        """What it means that a sign, such as a swollen disc, is on both sides."""
        right, left = (
            [s.both_eyes for r in self.results if r.side is eye for s in r.signs if s.both_eyes]
            for eye in Eye
        )
        return " ".join(f"{words}." for words in dict.fromkeys(right) if words in left)

    @property
    def missing_eyes(self) -> list[Eye]:
        if not self.results[0].entry.patient:
            return []
        return [eye for eye in Eye if not self.of_eye(eye)]

    @property
    def triage(self) -> Triage:
        triages = [self.eye_triage(eye) for eye in Eye]
        if self.missing_eyes:
            triages.append(Triage.RETAKE)
        # A failed photograph of unknown side is of one eye or the other, and those decide.
        unknown = self.eye_triage(None)
        if unknown is not Triage.RETAKE or not any(triages):
            triages.append(unknown)
        return min(filter(None, triages), key=lambda triage: triage.rank)

    @property
    def within_days(self) -> int | None:
        return min((r.within_days for r in self.results if r.within_days is not None), default=None)

    @property
    def gap(self) -> str:
        """Why these photographs do not cover the patient, if they do not."""
        if not self.results[0].entry.patient:
            return "With no patient id, this photograph stands alone and tells of one eye only."
        if self.missing_eyes and self.of_eye(None):
            return "It is not known that both eyes were photographed: give each photograph's side."
        gaps = [f"There is no photograph of the {eye} eye." for eye in self.missing_eyes]
        gaps += [f"No photograph looks like the {eye} eye." for eye in self.unseen_eyes]
        return " ".join(gaps)

    def reason(self, programme: Programme) -> str:
        parts = [self.in_both_eyes]
        for eye in (*Eye, None):
            if results := deciding(self.of_eye(eye)):
                told = [results[0], *(r for r in results if r.signs or r.mix_up)]
                side = f"{eye.capitalize()} eye: " if eye else ""
                if not eye and len(self.results) > 1:
                    side = "Side not known: "
                parts.append(side + " ".join(dict.fromkeys(r.summary for r in told)))
        step = programme.next_step(self.triage, self.within_days)
        return " ".join(filter(None, (*parts, self.gap, step)))


def visits_of(results: Sequence[Result]) -> list[Visit]:
    """Most pressing first. Photographs are never paired by guessing."""
    together: dict[Hashable, list[Result]] = defaultdict(list)
    for place, result in enumerate(results):
        entry = result.entry
        together[(entry.site, entry.patient, entry.date) if entry.patient else place].append(result)
    visits = map(Visit, together.values())
    return sorted(visits, key=lambda visit: (visit.triage.rank, visit.within_days or 0))
