"""What screening says of one photograph."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fundoscope.clinical.programme import Programme, Sign
from fundoscope.clinical.terms import Population, Status, Triage
from fundoscope.cohorts.entry import Entry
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
    """What it was not checked for, where only the user's own models could grade it."""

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
    def summary(self) -> str:
        """What was found, or what to fix."""
        parts = [*(sign.says for sign in self.signs), self.fault]
        if not any(parts):
            parts = ["Nothing found"]
        return " ".join(f"{part.rstrip('.')}." for part in (*parts, self.limit) if part)

    def reason(self, programme: Programme) -> str:
        return f"{self.summary} {programme.next_step(self.triage, self.within_days)}"
