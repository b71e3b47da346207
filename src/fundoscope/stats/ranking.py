"""How well scores rank positives above negatives. Rows are sorted once, whatever the resamples."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fundoscope.stats.arrays import Bools, Floats, as_flags, as_numbers, divide
from fundoscope.stats.bootstrap import Bootstrap
from fundoscope.stats.measure import Measure

NO_POSITIVES = "no row is positive in truth"
NO_NEGATIVES = "no row is negative in truth"


@dataclass(frozen=True)
class Curve:
    """A point for each threshold, highest first. A score at or over the threshold is positive."""

    x: Floats
    y: Floats
    thresholds: Floats
    reason: str = ""
    """Why there are no points, if there are none."""


def roc_curve(truth: ArrayLike, scores: ArrayLike) -> Curve:
    """`x` is 1 - specificity and `y` is sensitivity, from (0, 0) to (1, 1)."""
    found, false, thresholds, reason = _sweep(truth, scores)
    return Curve(false / false[-1:], found / found[-1:], thresholds, reason)


def precision_recall_curve(truth: ArrayLike, scores: ArrayLike) -> Curve:
    """`x` is recall and `y` is precision, from (0, 1). Draw it as steps."""
    found, false, thresholds, reason = _sweep(truth, scores)
    precision = np.nan_to_num(divide(found, found + false), nan=1)
    return Curve(found / found[-1:], precision, thresholds, reason)


def auc(bootstrap: Bootstrap, truth: Bools, scores: Floats) -> Measure:
    if reason := _missing_class(truth):
        return Measure.undefined(reason, len(truth))
    # Only the other class's place among the rarer class's scores matters, and that sum is shorter.
    rare, scores = (truth, scores) if truth.mean() <= 0.5 else (~truth, -scores)
    levels, level = np.unique(scores[rare], return_inverse=True)
    others = np.flatnonzero(~rare)
    at_level = bootstrap.counts(np.flatnonzero(rare), level, len(levels))
    # Each is counted as beaten twice, once from its tie and once past it, so a tie is worth half.
    places = [np.searchsorted(levels, scores[others], side) for side in ("left", "right")]
    beaten_from = bootstrap.counts(np.tile(others, 2), np.concatenate(places), len(levels) + 1)

    def statistic(weights: Floats) -> Floats:
        cases, beaten = at_level(weights), beaten_from(weights).cumsum(axis=0)
        return divide(_dot(cases, beaten[:-1]), np.einsum("ij->j", cases) * beaten[-1])

    patients = min(bootstrap.patients_among(truth), bootstrap.patients_among(~truth))
    return Measure(statistic=statistic, rows=len(truth), patients=patients)


def auprc(bootstrap: Bootstrap, truth: Bools, scores: Floats) -> Measure:
    """Average precision: steps, since straight lines between the points flatter."""
    if reason := _missing_class(truth):
        return Measure.undefined(reason, len(truth))
    levels = np.unique(-scores[truth])
    level = np.searchsorted(levels, -scores)
    reached = level < len(levels)
    at_level = bootstrap.counts(np.flatnonzero(truth), level[truth], len(levels))
    called_from = bootstrap.counts(np.flatnonzero(reached), level[reached], len(levels))

    def statistic(weights: Floats) -> Floats:
        cases = at_level(weights)
        found, called = cases.cumsum(axis=0), called_from(weights).cumsum(axis=0)
        return divide(_dot(cases, found / np.maximum(called, 1)), found[-1])

    return Measure(statistic=statistic, rows=len(truth), patients=bootstrap.patients_among(truth))


def _dot(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", first, second))


def _missing_class(truth: Bools) -> str:
    if not truth.any():
        return NO_POSITIVES
    return NO_NEGATIVES if truth.all() else ""


def _sweep(truth: ArrayLike, scores: ArrayLike) -> tuple[Floats, Floats, Floats, str]:
    """True and false positives at each threshold, the thresholds, and why there are none."""
    positive = as_flags("truth", truth)
    numbers = as_numbers("scores", scores, positive.shape)
    if reason := _missing_class(positive):
        return np.empty(0), np.empty(0), np.empty(0), reason
    levels, level = np.unique(-numbers, return_inverse=True)
    found, false = (np.r_[0, np.bincount(level, rows).cumsum()] for rows in (positive, ~positive))
    return found, false, np.r_[np.inf, -levels], ""
