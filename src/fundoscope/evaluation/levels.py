"""From photographs to eyes and patients: each takes the worst of its rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fundoscope.evaluation.cases import Cases, Level
from fundoscope.evaluation.task import Answers, Task
from fundoscope.stats.arrays import Floats, Ints


@dataclass(frozen=True, kw_only=True)
class Sample:
    """One entry for each photograph, eye or patient, as the metrics take them."""

    truth: Ints
    scores: Floats | None
    calls: Ints | None
    patients: Ints | None


def worst_rows(units: Ints, rows: Ints, *keys: NDArray[Any]) -> Ints:
    """Of `rows`, the one of each unit that is highest by `keys`, in the order of the units."""
    ordered = rows[np.lexsort([*(key[rows] for key in reversed(keys)), units[rows]])]
    return ordered[np.flatnonzero(np.diff(units[ordered], append=-1))]


def sample(cases: Cases, task: Task, said: Answers, rows: Ints, level: Level) -> Sample:
    """`rows` are labelled, answered, and have a place at this level."""
    by_truth = by_score = by_call = rows
    if level is not Level.PHOTOGRAPH:
        units = cases.units[level]
        if not (task.binary or task.ordinal):
            rows = _of_one_class(task, units, rows)
        by_truth = worst_rows(units, rows, task.truth)
        if task.binary:
            by_score = by_truth if said.scores is None else worst_rows(units, rows, said.scores)
            by_call = by_truth if said.calls is None else worst_rows(units, rows, said.calls)
        else:  # The probabilities of the classes belong together, so one row gives them all.
            by_score = by_call = worst_rows(units, rows, *_gravity(task, said))
    return Sample(
        truth=task.truth[by_truth],
        scores=None if said.scores is None else said.scores[by_score],
        calls=None if said.calls is None else said.calls[by_call],
        patients=cases.clusters(by_truth),
    )


def _gravity(task: Task, said: Answers) -> list[NDArray[Any]]:
    split, calls, scores = task.first_positive, said.calls, said.scores
    keys: list[NDArray[Any]] = []
    if calls is not None:
        keys.append(calls if task.ordinal else np.minimum(calls, split))
    if scores is not None:
        grades = np.arange(len(task.classes))
        keys.append(scores @ grades if task.ordinal else scores[:, split:].max(axis=1))
    return keys if calls is None else [*keys, calls]


def _of_one_class(task: Task, units: Ints, rows: Ints) -> Ints:
    """Of two unordered diseases neither is the worse, so a unit that has both has no truth."""
    ill = rows[task.truth[rows] >= task.first_positive]
    last, first = (worst_rows(units, ill, sign * task.truth) for sign in (1, -1))
    return rows[~np.isin(units[rows], units[last[task.truth[last] != task.truth[first]]])]
