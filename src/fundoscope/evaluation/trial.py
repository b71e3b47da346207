"""All that is to be scored, whether a model was run or a table gave the scores; and its metrics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fundoscope.evaluation.cases import Cases
from fundoscope.evaluation.comparisons import Comparison, compare
from fundoscope.evaluation.embedding import Embedding
from fundoscope.evaluation.leaks import Leak
from fundoscope.evaluation.metrics import Metric, finding_metrics
from fundoscope.evaluation.placement import compare_placements, placement_metrics
from fundoscope.evaluation.remarks import Remarks
from fundoscope.evaluation.runs import Run
from fundoscope.evaluation.task import Task
from fundoscope.evaluation.triage import Needs, compare_triage, triage_metrics
from fundoscope.studies.marks import Marks
from fundoscope.workers import with_progress


@dataclass(frozen=True, kw_only=True)
class Trial:
    cases: Cases
    tasks: Sequence[Task]
    rows_given: int
    """Before a split was chosen."""
    remarks: Remarks
    predictions: Mapping[str, Sequence[object]]
    """The columns of predictions.csv that follow those about the patient."""
    decisions: Sequence[str] = ()
    """For a table of scores: how each column became calls, as sentences."""
    runs: Sequence[Run] = ()
    needs: Needs | None = None
    leaks: Sequence[Leak] = ()
    embedding: Embedding | None = None
    marks: Sequence[Marks] = ()

    def metrics(self, *, prevalence: float | None) -> list[Metric]:
        work = [(task, name) for task in self.tasks for name in task.answers]
        metrics: list[Metric] = []
        for task, name in with_progress(work, len(work), "Resampling"):
            metrics += finding_metrics(self.cases, task, name, prevalence=prevalence)
        for run in self.runs:
            metrics += placement_metrics(self.cases, run.name, run.placements)
            if self.needs:
                metrics += triage_metrics(self.cases, self.needs, run.name, run.results)
        return metrics

    def comparisons(self) -> list[Comparison]:
        found = [one for task in self.tasks for one in compare(self.cases, task)]
        found += compare_placements(self.cases, {run.name: run.placements for run in self.runs})
        if self.needs:
            results = {run.name: run.results for run in self.runs}
            found += compare_triage(self.cases, self.needs, results)
        return found
