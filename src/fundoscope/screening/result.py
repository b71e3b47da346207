"""What screening says of one photograph."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fundoscope.clinical.programme import Programme, Sign
from fundoscope.clinical.terms import Eye, Part, Population, Status, Triage
from fundoscope.cohorts.entry import Entry
from fundoscope.studies.marks import Point
from fundoscope.studies.schema import ABOUT_THE_PHOTOGRAPH


@dataclass(frozen=True, slots=True)
class Answer:
    probabilities: tuple[float, ...]
    """Calibrated, one for each of the finding's classes."""
    call: int
    """The number of the class that the model's thresholds give."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Result:
    entry: Entry
    status: Status
    population: Population | None = None
    answers: Mapping[str, Answer] = field(default_factory=dict)
    """By finding. Unless the status is `graded`, only those about the photograph itself."""
    signs: tuple[Sign, ...] = ()
    """Most pressing first."""
    fault: str = ""
    """Why the photograph cannot clear the eye, if it cannot."""
    limit: str = ""
    """What it was not checked for, where only some of the models could grade it."""
    settles: frozenset[Part] = frozenset()
    """What it shows well enough to rule disease out there."""
    pictured_side: Eye | None = None
    """Where the picture leaves no doubt."""
    points: Mapping[str, Point | None] = field(default_factory=dict)
    """In pixels of the upright original, or None if not in view."""
    masks: Mapping[str, str] = field(default_factory=dict)
    """Where they were written, from the output folder."""

    def __post_init__(self) -> None:
        if self.status is not Status.GRADED and (
            not self.fault or set(self.answers) - set(ABOUT_THE_PHOTOGRAPH)
        ):
            raise ValueError("A result that is not graded has a fault, and rules nothing out.")

    @property
    def triage(self) -> Triage:
        own = Triage.RETAKE if self.fault else Triage.ROUTINE
        return min([own, *(sign.triage for sign in self.signs)], key=lambda triage: triage.rank)

    @property
    def within_days(self) -> int | None:
        return min((s.within_days for s in self.signs if s.within_days is not None), default=None)

    @property
    def sitting(self) -> object:
        """With no date, a photograph in another folder may be from another year."""
        return self.entry.date or self.entry.path.parent

    @property
    def side(self) -> Eye | None:
        """The stated side, unless the picture contradicts it. It never fills in for one."""
        return self.entry.eye and (self.pictured_side or self.entry.eye)

    @property
    def mix_up(self) -> str:
        if self.side is self.entry.eye:
            return ""
        return f"Given as a {self.entry.eye} eye, but it looks like a {self.side} eye: check which"

    @property
    def summary(self) -> str:
        """What was found, or what to fix."""
        parts = [*(sign.says for sign in self.signs), self.fault]
        if not any(parts):
            parts = ["Nothing found"]
        return " ".join(
            f"{part.rstrip('.')}." for part in (*parts, self.limit, self.mix_up) if part
        )

    def reason(self, programme: Programme) -> str:
        return f"{self.summary} {programme.next_step(self.triage, self.within_days)}"
