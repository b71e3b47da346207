"""The metrics of a finding with several classes, numbered from 0."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fundoscope.errors import InputError
from fundoscope.stats.arrays import Floats, Ints, as_classes, divide
from fundoscope.stats.binary import binary_estimates
from fundoscope.stats.bootstrap import RESAMPLES, Bootstrap
from fundoscope.stats.estimate import Estimate
from fundoscope.stats.intervals import mean_of
from fundoscope.stats.measure import Measure, estimate_all
from fundoscope.stats.proportions import NO_ROWS, proportion
from fundoscope.stats.rater import Rater


@dataclass(frozen=True)
class ClassMetrics:
    overall: dict[str, Estimate]
    """From scores, macro_auc. From calls, accuracy, and qwk if the classes are ordinal."""
    per_class: tuple[dict[str, Estimate], ...]
    """The binary metrics of each class against the rest. An absent class keeps its place."""
    confusion: Ints | None
    """Truth down and calls across, or None without calls."""


def class_metrics(
    truth: ArrayLike,
    *,
    classes: int,
    scores: ArrayLike | None = None,
    calls: ArrayLike | None = None,
    patients: ArrayLike | None = None,
    ordinal: bool = True,
    prevalences: Sequence[float | None] | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> ClassMetrics:
    """`scores` has a column for each class, and `prevalences` an entry for each."""
    actual = as_classes("truth", truth, classes)
    numbers, called = Rater(scores=scores, calls=calls).checked(len(actual), classes)
    if prevalences is not None and len(prevalences) != classes:
        raise InputError(f"There are {len(prevalences)} prevalences for {classes} classes.")
    bootstrap = Bootstrap(patients, [actual, called, numbers], resamples=resamples, seed=seed)
    against_rest = [
        binary_estimates(
            bootstrap,
            actual == k,
            None if numbers is None else numbers[:, k],
            None if called is None else called == k,
            None if prevalences is None else prevalences[k],
        )
        for k in range(classes)
    ]
    overall, confusion = {}, None
    if numbers is not None:
        overall["macro_auc"] = _macro_auc(against_rest, len(actual))
    if called is not None:
        overall |= estimate_all(bootstrap, class_measures(bootstrap, actual, called, ordinal))[0]
        confusion = confusion_matrix(actual, called, classes=classes)
    return ClassMetrics(overall, tuple(estimates for estimates, _ in against_rest), confusion)


def confusion_matrix(truth: ArrayLike, calls: ArrayLike, *, classes: int) -> Ints:
    """Counts with truth down and calls across."""
    actual = as_classes("truth", truth, classes)
    called = as_classes("calls", calls, classes, actual.shape)
    return np.bincount(actual * classes + called, minlength=classes**2).reshape(classes, classes)


def class_measures(
    bootstrap: Bootstrap, truth: Ints, calls: Ints, ordinal: bool
) -> dict[str, Measure]:
    measures = {"accuracy": proportion(bootstrap, truth == calls)}
    if ordinal:
        measures["qwk"] = _qwk(bootstrap, truth.astype(np.float64), calls.astype(np.float64))
    return measures


def _qwk(bootstrap: Bootstrap, truth: Floats, calls: Floats) -> Measure:
    """With quadratic weights kappa needs only moments, and absent classes keep their distances."""
    if not len(truth):
        return Measure.undefined(NO_ROWS)
    grades, counts = np.unique(np.r_[truth, calls], return_counts=True)
    if len(grades) == 1:
        return Measure.undefined("truth and calls are all of one class", len(truth))
    sums = bootstrap.sums(
        np.ones_like(truth), truth, calls, truth**2 + calls**2, (truth - calls) ** 2
    )

    def statistic(weights: Floats) -> Floats:
        rows, truths, called, squares, disagreement = sums(weights)
        return 1 - divide(disagreement, squares - 2 * truths * called / rows)

    # Agreement on the commonest class is mostly chance, so precision rests on the others.
    commonest = grades[counts.argmax()]
    patients = bootstrap.patients_among((truth != commonest) | (calls != commonest))
    return Measure(statistic=statistic, rows=len(truth), patients=patients, floor=-1)


def _macro_auc(
    against_rest: Sequence[tuple[dict[str, Estimate], dict[str, Floats]]], rows: int
) -> Estimate:
    """Over the classes that are present in truth."""
    present = [(e["auc"], draws["auc"]) for e, draws in against_rest if e["auc"].defined]
    if not present:
        return Estimate.undefined("truth has fewer than two classes", rows)
    estimates, draws = zip(*present, strict=True)
    return mean_of(estimates, np.array(draws))
