"""Models and readers compared in pairs, on the rows that both answered."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from fundoscope.evaluation.cases import NONE, Cases, Level
from fundoscope.evaluation.levels import Sample, sample
from fundoscope.evaluation.task import Task
from fundoscope.stats import Difference, Rater, paired_differences


@dataclass(frozen=True, slots=True)
class Comparison:
    first: str
    second: str
    finding: str
    level: Level
    metric: str
    difference: Difference
    """The first less the second."""


def compare(cases: Cases, task: Task) -> Iterator[Comparison]:
    for (first, one), (second, other) in combinations(task.answers.items(), 2):
        if one.reader and other.reader:  # That is `consensus`'s question.
            continue
        both = task.labelled & one.answered & other.answered
        for level, units in cases.units.items():
            rows = np.flatnonzero(both & (units != NONE))
            samples = (sample(cases, task, said, rows, level) for said in (one, other))
            for finding, differences in _differences(task, *samples):
                for metric, difference in differences.items():
                    yield Comparison(first, second, finding, level, metric, difference)


def _differences(
    task: Task, one: Sample, other: Sample
) -> Iterator[tuple[str, dict[str, Difference]]]:
    called = one.calls is not None and other.calls is not None
    if not called and (one.scores is None or other.scores is None):
        return
    raters = [Rater(scores=said.scores, calls=said.calls) for said in (one, other)]
    if task.binary:
        yield task.name, paired_differences(one.truth, *raters, patients=one.patients)
        return
    classes = len(task.classes)
    yield (
        task.name,
        paired_differences(
            one.truth, *raters, classes=classes, ordinal=task.ordinal, patients=one.patients
        ),
    )
    for k in range(classes):
        raters = [
            Rater(
                scores=None if said.scores is None else said.scores[:, k],
                calls=None if said.calls is None else said.calls == k,
            )
            for said in (one, other)
        ]
        yield task.class_name(k), paired_differences(one.truth == k, *raters, patients=one.patients)
