"""One finding to be scored: its truth, and what each model or reader said."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from fundoscope.stats.arrays import Bools, Floats, Ints
from fundoscope.studies.labels import UNKNOWN


@dataclass(frozen=True, kw_only=True)
class Answers:
    """What one model or reader said of each row."""

    answered: Bools
    scores: Floats | None = None
    """With several classes, a column for each. A model has them wherever it read the file."""
    calls: Ints | None = None
    asked: Bools | None = None
    """The rows that it was meant to answer, if not all."""
    reader: bool = False


@dataclass(frozen=True, kw_only=True)
class Task:
    name: str
    title: str
    classes: tuple[str, ...]
    """As the tables spell them. Two classes are a negative and a positive one."""
    words: tuple[str, ...]
    """As the report spells them."""
    ordinal: bool
    first_positive: int
    truth: Ints
    answers: Mapping[str, Answers]
    part_of: str = ""
    """The finding of which this is a two-class view, if it is one."""

    @property
    def binary(self) -> bool:
        return len(self.classes) == 2

    @property
    def labelled(self) -> Bools:
        return np.asarray(self.truth != UNKNOWN)

    def class_name(self, number: int) -> str:
        """The name, in metrics.csv, of one class against the rest."""
        return f"{self.name}={self.classes[number]}"

    def from_first_positive(self) -> "Task":
        """The grades that need a doctor against those that do not."""
        step = self.first_positive

        def flags(grades: Ints) -> Ints:
            return np.where(grades == UNKNOWN, UNKNOWN, grades >= step)

        return Task(
            name=f"{self.name}>={self.classes[step]}",
            title=f"{self.title}: {self.words[step]} or worse",
            classes=("0", "1"),
            words=("no", "yes"),
            ordinal=False,
            first_positive=1,
            truth=flags(self.truth),
            answers={
                name: replace(
                    said,
                    scores=None if said.scores is None else said.scores[:, step:].sum(1).clip(0, 1),
                    calls=None if said.calls is None else flags(said.calls),
                )
                for name, said in self.answers.items()
            },
            part_of=self.name,
        )
