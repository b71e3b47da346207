"""Screening a cohort as `screen` does, and keeping what is needed to score it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fundoscope.clinical.programme import Programme
from fundoscope.clinical.terms import Population
from fundoscope.cohorts.copies import fingerprint
from fundoscope.cohorts.entry import Entry
from fundoscope.evaluation.leaks import Likeness
from fundoscope.evaluation.task import Answers
from fundoscope.files import file_digest
from fundoscope.models.file import bundled_model
from fundoscope.models.model import Model
from fundoscope.models.record import Recorded
from fundoscope.screening.panel import Panel
from fundoscope.screening.result import Answer, Result
from fundoscope.screening.screener import Examination, Screener
from fundoscope.studies.labels import UNKNOWN
from fundoscope.workers import in_parallel


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """What is scored under one name: a model, or the models of a cross-validation."""

    name: str
    screeners: Sequence[Screener]
    """One for each row. The last model of its panel is the one that is scored."""
    folds: Sequence[str] = ()
    """In a cross-validation, one for each row."""
    record: Sequence[Recorded] | None = None

    @cached_property
    def models(self) -> dict[str, Model]:
        """By fold, or else the only one by its name."""
        names = self.folds or [self.name]
        return {n: s.panel.models[-1] for n, s in zip(names, self.screeners, strict=False)}


@dataclass(frozen=True, kw_only=True, slots=True)
class Outcome:
    result: Result
    answers: dict[str, Answer]
    """The scored model's own, whether or not screening used them."""
    features: NDArray[np.float32] | None
    likeness: Likeness | None


@dataclass(frozen=True, kw_only=True)
class Run:
    candidate: Candidate
    outcomes: Sequence[Outcome]

    @property
    def name(self) -> str:
        return self.candidate.name

    @cached_property
    def results(self) -> list[Result]:
        return [outcome.result for outcome in self.outcomes]

    def examine_again(self, row: int) -> Examination:
        return self.candidate.screeners[row].examine(self.results[row].entry)

    def answers(self, finding: str, classes: int) -> Answers:
        scores = np.full((len(self.outcomes), classes), np.nan)
        calls = np.full(len(self.outcomes), UNKNOWN)
        for row, outcome in enumerate(self.outcomes):
            if own := outcome.answers.get(finding):
                scores[row] = own.probabilities
                # The result may hold the bundled model's answer of the same name instead.
                if outcome.result.answers.get(finding) is own:
                    calls[row] = own.call
        return Answers(
            answered=calls != UNKNOWN,
            scores=scores[:, 1] if classes == 2 else scores,
            calls=calls,
            asked=np.array(
                [finding in s.panel.models[-1].findings for s in self.candidate.screeners]
            ),
        )


def screener_for(model: Model, programme: Programme, population: Population | None) -> Screener:
    panel = Panel([] if model is bundled_model() else [model])
    return Screener(panel=panel, programme=programme, population=population)


def run(candidate: Candidate, entries: Sequence[Entry], *, mapped: Collection[int]) -> Run:
    """Features are kept only for the `mapped` rows, and pixels for none."""

    def work(row: int) -> Outcome:
        seen = candidate.screeners[row].examine(entries[row])
        if seen.crop is None:
            return Outcome(result=seen.result, answers={}, features=None, likeness=None)
        reading, likeness = seen.readings[-1], None
        if candidate.record:
            digest = file_digest(entries[row].path)
            likeness = Likeness(digest, fingerprint(seen.crop.pixels))
        return Outcome(
            result=seen.result,
            answers=reading.answers,
            features=reading.encoding.features.copy() if row in mapped else None,
            likeness=likeness,
        )

    outcomes = list(in_parallel(work, range(len(entries)), "Screening"))
    return Run(candidate=candidate, outcomes=outcomes)
