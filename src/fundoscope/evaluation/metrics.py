"""The rows of metrics.csv for one finding."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from fundoscope.evaluation.cases import Cases, Level
from fundoscope.evaluation.levels import Sample, sample, worst_rows
from fundoscope.evaluation.task import Answers, Task
from fundoscope.stats import Estimate, binary_metrics, class_metrics, share
from fundoscope.stats.arrays import Bools, Ints

Estimates = dict[tuple[str, str], Estimate]
"""By finding and metric."""


@dataclass(frozen=True, slots=True)
class Metric:
    model: str
    finding: str
    level: Level
    group: str
    metric: str
    estimate: Estimate


def over_slices(
    cases: Cases, model: str, among: Bools, measure: Callable[[Level, Ints], Estimates]
) -> Iterator[Metric]:
    """Measure each level and group that has rows `among` these."""
    done: dict[tuple[Level, bytes], Estimates] = {}
    for level, group, members in cases.slices():
        if len(rows := members[among[members]]):
            # A group is often the whole cohort, as with one site.
            if (key := (level, rows.tobytes())) not in done:
                done[key] = measure(level, rows)
            for (finding, metric), estimate in done[key].items():
                yield Metric(model, finding, level, group, metric, estimate)


def finding_metrics(
    cases: Cases, task: Task, model: str, *, prevalence: float | None
) -> Iterator[Metric]:
    said = task.answers[model]
    readable = None
    if said.asked is not None and said.scores is not None:
        readable = np.isfinite(said.scores.reshape(len(cases), -1)[:, 0])

    def measure(level: Level, rows: Ints) -> Estimates:
        graded = rows[said.answered[rows]]
        found = _estimates(task, sample(cases, task, said, graded, level), prevalence)
        if readable is not None:
            ranked, read = found, rows[readable[rows]]
            if len(read) > len(graded):
                ranked = _estimates(task, sample(cases, task, _ranks(said), read, level), None)
            found |= {(f, f"{m}_all"): e for (f, m), e in ranked.items() if m.endswith("auc")}
        best = worst_rows(cases.units[level], rows, said.answered)
        found[task.name, "ungradable"] = share(~said.answered[best], patients=cases.clusters(best))
        return found

    asked = task.labelled if said.asked is None else task.labelled & said.asked
    return over_slices(cases, model, asked, measure)


def _ranks(said: Answers) -> Answers:
    return replace(said, calls=None)


def _estimates(task: Task, given: Sample, prevalence: float | None) -> Estimates:
    if task.binary:
        found = binary_metrics(
            given.truth,
            scores=given.scores,
            calls=given.calls,
            patients=given.patients,
            prevalence=prevalence,
        )
        by_name = {task.name: found}
    else:
        classes = class_metrics(
            given.truth,
            classes=len(task.classes),
            scores=given.scores,
            calls=given.calls,
            patients=given.patients,
            ordinal=task.ordinal,
            prevalences=[prevalence] * len(task.classes),
        )
        by_name = {task.name: classes.overall}
        by_name |= {task.class_name(k): found for k, found in enumerate(classes.per_class)}
    nothing = Estimate.undefined("none of the labelled rows has an answer")
    return {
        (name, metric): estimate if len(given.truth) else nothing
        for name, found in by_name.items()
        for metric, estimate in found.items()
    }
