"""Which figures an evaluation has, and what goes into each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fundoscope.evaluation.cases import ALL, Level
from fundoscope.evaluation.levels import Sample, sample
from fundoscope.evaluation.task import Task
from fundoscope.evaluation.triage import TRIAGE
from fundoscope.evaluation.trial import Trial
from fundoscope.reports import figures
from fundoscope.reports.evaluation_scores import Scores
from fundoscope.stats import (
    Estimate,
    calibration_curve,
    confusion_matrix,
    precision_recall_curve,
    prevalence_curve,
    roc_curve,
)
from fundoscope.stats.arrays import Ints

ABSENT = Estimate.undefined("")


@dataclass(frozen=True)
class Drawing:
    name: str
    caption: str
    svg: str
    wide: bool = False


def _samples(trial: Trial, task: Task) -> dict[str, Sample]:
    return {
        model: sample(trial.cases, task, said, rows, Level.PHOTOGRAPH)
        for model, said in task.answers.items()
        if len(rows := np.flatnonzero(task.labelled & said.answered))
    }


def confusions(trial: Trial, task: Task) -> dict[str, Ints]:
    return {
        model: confusion_matrix(given.truth, given.calls, classes=len(task.classes))
        for model, given in _samples(trial, task).items()
        if given.calls is not None
    }


def finding_figures(trial: Trial, task: Task, scores: Scores) -> Iterator[Drawing]:
    samples = _samples(trial, task)
    if task.binary:
        sides = {model: (model, task.name, given) for model, given in samples.items()}
        yield from _curves(task.name, "", sides, scores)
    for model, given in () if task.binary else samples.items():
        sides = {
            word: (model, task.class_name(k), _against_rest(given, k))
            for k, word in enumerate(task.words)
        }
        if given.scores is not None:
            about = f", each class against the rest ({model})"
            yield from _curves(f"{task.name} {model}", about, sides, scores)
    for model, counts in confusions(trial, task).items():
        svg = figures.confusion(counts, task.words)
        yield Drawing(f"{task.name} confusion {model}", f"Confusion matrix ({model})", svg)
    if (embedding := trial.embedding) and not task.part_of:
        truth = task.truth[embedding.rows]
        kinds = {word: np.flatnonzero(truth == k) for k, word in enumerate(task.words)}
        svg = figures.scatter(embedding.points, kinds | {"unknown": np.flatnonzero(truth < 0)})
        yield Drawing(f"{task.name} tsne", f"Features of {embedding.model}, by truth", svg)
    metrics = ("auc", "sensitivity", "specificity")
    metrics = metrics if task.binary else ("macro_auc", "qwk", "accuracy")
    yield from _forest(trial, task.name, list(task.answers), metrics, scores)


def _against_rest(given: Sample, k: int) -> Sample:
    return Sample(
        truth=(given.truth == k).astype(np.intp),
        scores=None if given.scores is None else given.scores[:, k],
        calls=None,
        patients=given.patients,
    )


def _curves(
    name: str, about: str, sides: dict[str, tuple[str, str, Sample]], scores: Scores
) -> Iterator[Drawing]:
    """`sides` has, for each line, its model, its finding and its rows."""
    rocs, recalls, calibrations, points, predictive = {}, {}, {}, {}, {}
    for label, (model, finding, given) in sides.items():
        auc, auprc, found, cleared = (
            scores.get(model, finding, metric) or ABSENT
            for metric in ("auc", "auprc", "sensitivity", "specificity")
        )
        on_roc = label
        if given.scores is not None and auc.defined:
            on_roc = f"{label}: AUC {auc.value:.3f} ({auc.low:.3f} to {auc.high:.3f})"
            rocs[on_roc] = roc_curve(given.truth, given.scores)
            recall = precision_recall_curve(given.truth, given.scores)
            recalls[f"{label}: area {auprc.value:.3f}"] = recall
            curve = calibration_curve(given.truth, given.scores, patients=given.patients)
            if not curve.reason:
                calibrations[label] = curve
        if given.calls is not None and found.defined and cleared.defined:
            points[on_roc] = found, cleared
            most = 0.5 if (scores.prevalence or 0) <= 0.5 else 0.995
            predictive[label] = prevalence_curve(
                found, cleared, prevalences=np.linspace(0.005, most, 100)
            )
    if rocs or points:
        marks = ". Points are the calls, with 95% intervals" if points else ""
        yield Drawing(f"{name} roc", f"ROC curve{about}{marks}", figures.roc(rocs, points))
    if recalls:
        svg = figures.precision_recall(recalls)
        yield Drawing(f"{name} precision recall", f"Precision and recall{about}", svg)
    if calibrations:
        svg = figures.calibration(calibrations)
        yield Drawing(f"{name} calibration", f"Calibration{about}", svg)
    if predictive:
        svg = figures.predictive(predictive, scores.prevalence)
        yield Drawing(f"{name} prevalence", "Predictive values at other prevalences", svg)


def triage_figures(trial: Trial, scores: Scores) -> Iterator[Drawing]:
    metrics = ("sensitivity", "specificity", "graded")
    return _forest(trial, TRIAGE, [run.name for run in trial.runs], metrics, scores)


def _forest(
    trial: Trial, finding: str, models: list[str], metrics: tuple[str, ...], scores: Scores
) -> Iterator[Drawing]:
    sizes = {
        group: size.n
        for group in trial.cases.groups
        if models and (size := scores.get(models[0], finding, "ungradable", group=group))
    }
    groups = [group for group in sizes if group == ALL or sizes[group] < sizes[ALL]]
    panels = {}
    for metric in metrics:
        panel = {
            model: [scores.get(model, finding, metric, group=group) or ABSENT for group in groups]
            for model in models
        }
        if any(estimate.defined for estimates in panel.values() for estimate in estimates):
            panels[scores.title(metric)] = panel
    if len(groups) > 1 and panels:
        names = [f"{group.replace('=', ': ', 1)} ({sizes[group]:,})" for group in groups]
        caption = "By group (photographs), with 95% intervals. A gap is an undefined metric"
        yield Drawing(f"{finding} groups", caption, figures.forest(names, panels), wide=True)


def model_figures(trial: Trial) -> Iterator[Drawing]:
    for run in trial.runs:
        models = run.candidate.models
        epochs = {n: m.card.training.epochs for n, m in models.items() if m.card.training.epochs}
        if epochs:
            svg = figures.learning(epochs)
            yield Drawing(f"learning {run.name}", f"Learning curves ({run.name})", svg)
    if embedding := trial.embedding:
        for name in ("site", "camera"):
            kinds = {
                group.removeprefix(f"{name}="): np.flatnonzero(np.isin(embedding.rows, rows))
                for group, rows in trial.cases.groups.items()
                if group.startswith(f"{name}=")
            }
            if len(kinds) > 1:
                svg = figures.scatter(embedding.points, kinds)
                yield Drawing(f"tsne {name}", f"Features of {embedding.model}, by {name}", svg)
