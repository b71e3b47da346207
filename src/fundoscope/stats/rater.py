"""What a model or a reader said of each row."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from fundoscope.errors import InputError
from fundoscope.stats.arrays import Floats, Ints, as_classes, as_numbers


@dataclass(frozen=True, kw_only=True)
class Rater:
    """A reader has only calls, and a model with no threshold has only scores."""

    scores: ArrayLike | None = None
    calls: ArrayLike | None = None

    def checked(self, rows: int, classes: int | None = None) -> tuple[Floats | None, Ints | None]:
        """Its scores and calls. With `classes`, the scores have a column for each."""
        if self.scores is None and self.calls is None:
            raise InputError("There is nothing to measure. Give scores, calls or both.")
        shape = (rows,) if classes is None else (rows, classes)
        return (
            None if self.scores is None else as_numbers("scores", self.scores, shape),
            None if self.calls is None else as_classes("calls", self.calls, classes or 2, (rows,)),
        )
