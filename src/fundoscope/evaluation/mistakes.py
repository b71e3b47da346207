"""The wrong calls that were made with most confidence."""

from dataclasses import dataclass

import numpy as np

from fundoscope.evaluation.task import Task

EACH_WAY = 3


@dataclass(frozen=True, kw_only=True)
class Mistake:
    model: str
    finding: str
    row: int
    truth: int
    call: int
    score: float | None
    """With several classes, that of the class that was called."""


def worst_mistakes(task: Task, model: str) -> list[Mistake]:
    """Calls under the truth first, then those over it. With grades, the furthest off lead."""
    said = task.answers[model]
    if said.calls is None:
        return []
    rows = np.flatnonzero(task.labelled & said.answered & (said.calls != task.truth))
    truth, calls = task.truth[rows], said.calls[rows]
    scores, sureness = None, np.zeros(len(rows))
    if said.scores is not None:
        scores = said.scores[rows] if task.binary else said.scores[rows, calls]
        sureness = np.where(calls == 0, -scores, scores) if task.binary else scores
    order = np.lexsort([-sureness, -abs(calls - truth) * task.ordinal])
    under = (calls < truth)[order]
    return [
        Mistake(
            model=model,
            finding=task.name,
            row=int(rows[k]),
            truth=int(truth[k]),
            call=int(calls[k]),
            score=None if scores is None else float(scores[k]),
        )
        for k in (*order[under][:EACH_WAY], *order[~under][:EACH_WAY])
    ]
