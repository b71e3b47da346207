"""Screening a cohort as `screen` does, and keeping what is needed to score it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fundoscope.clinical.programme import Programme
from fundoscope.clinical.terms import Population
from fundoscope.cohorts.copies import fingerprint
from fundoscope.cohorts.entry import Entry
from fundoscope.evaluation.leaks import Likeness
from fundoscope.evaluation.placement import Placement, place
from fundoscope.evaluation.task import Answers
from fundoscope.files import file_digest
from fundoscope.models.model import Model
from fundoscope.models.record import Recorded
from fundoscope.screening.coverage import taken_together
from fundoscope.screening.panel import Panel
from fundoscope.screening.result import Answer, Result
from fundoscope.screening.screener import Examination, Screener
from fundoscope.studies.labels import UNKNOWN
from fundoscope.studies.marks import Marks
from fundoscope.studies.schema import GRADABLE, Study
from fundoscope.workers import in_parallel


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """What is scored under one name: a model, the bundled ones, or those of a cross-validation."""

    name: str
    screeners: Sequence[Screener]
    """One for each row. Its panel's own model is the one that is scored, if it has one."""
    folds: Sequence[str] = ()
    """In a cross-validation, one for each row."""
    record: Sequence[Recorded] | None = None
    labelled: Collection[str] | None = None
    """Once known: the findings that have labels. Bundled models with none of them drop out."""

    def scored(self, row: int) -> Sequence[Model]:
        return self.screeners[row].panel.own or self._bundled

    @cached_property
    def _bundled(self) -> list[Model]:
        def labelled(study: Study) -> bool:
            own = {*study.findings, *study.masks, *study.points}
            if study.view.region == "disc":  # Its `gradable` is for close-ups.
                own -= {GRADABLE}
            return self.labelled is None or not own.isdisjoint(self.labelled)

        return [model for model in self.screeners[0].panel.bundled if labelled(model.card.study)]

    @cached_property
    def models(self) -> dict[str, Model]:
        """By fold, or else by name."""
        if self.folds:
            return {fold: self.scored(row)[0] for row, fold in enumerate(self.folds)}
        own = self.screeners[0].panel.own
        return {self.name: own[0]} if own else {model.name: model for model in self._bundled}


@dataclass(frozen=True, kw_only=True, slots=True)
class Outcome:
    result: Result
    answers: dict[str, Answer] = field(default_factory=dict)
    """The scored model's own, whether or not screening used them."""
    placement: Placement = field(default_factory=Placement)
    features: NDArray[np.float32] | None = None
    likeness: Likeness | None = None


@dataclass(frozen=True, kw_only=True)
class Run:
    candidate: Candidate
    outcomes: Sequence[Outcome]

    @property
    def name(self) -> str:
        return self.candidate.name

    @cached_property
    def results(self) -> list[Result]:
        return taken_together([outcome.result for outcome in self.outcomes])

    @cached_property
    def placements(self) -> list[Placement]:
        return [outcome.placement for outcome in self.outcomes]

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
                [
                    any(finding in model.findings for model in self.candidate.scored(row))
                    for row in range(len(self.outcomes))
                ]
            ),
        )


def screener_for(
    model: Model | None, programme: Programme, population: Population | None
) -> Screener:
    panel = Panel([model] if model else [])
    return Screener(panel=panel, programme=programme, population=population)


def run(
    candidate: Candidate,
    entries: Sequence[Entry],
    marks: Sequence[Marks],
    *,
    mapped: Collection[int],
) -> Run:
    """Features are kept only for the `mapped` rows, and pixels for none."""

    def work(row: int) -> Outcome:
        seen, models = candidate.screeners[row].examine(entries[row]), candidate.scored(row)
        if not seen.readings or not seen.crop:
            return Outcome(result=seen.result)
        readings, likeness = list(filter(None, map(seen.readings.of, models))), None
        if candidate.record:
            digest = file_digest(entries[row].path)
            likeness = Likeness(digest, fingerprint(seen.crop.pixels))
        answers = {name: a for reading in reversed(readings) for name, a in reading.answers.items()}
        for reading in readings:  # Of two that give `gradable`, the one that screening used.
            answers |= {n: a for n, a in reading.answers.items() if a is seen.result.answers.get(n)}
        first = seen.readings.of(models[0])
        return Outcome(
            result=seen.result,
            answers=answers,
            placement=place(seen.readings, models, marks[row], seen.result.entry.eye),
            features=first.encoding.features.copy() if first and row in mapped else None,
            likeness=likeness,
        )

    outcomes = list(in_parallel(work, range(len(entries)), "Screening"))
    return Run(candidate=candidate, outcomes=outcomes)
