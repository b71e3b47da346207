"""Whether probabilities mean what they say."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from fundoscope.errors import InputError
from fundoscope.stats.arrays import Bools, Floats, are_probabilities, as_flags, as_numbers
from fundoscope.stats.bootstrap import RESAMPLES, Bootstrap
from fundoscope.stats.estimate import Estimate
from fundoscope.stats.measure import FEWEST_PATIENTS, Measure, estimate_all
from fundoscope.stats.proportions import NO_ROWS, proportion, quotient

NOT_PROBABILITIES = "the scores are not probabilities: some lie outside 0 to 1"
SUREST = 1e-6  # Probabilities of exactly 0 and 1 have no log-odds.
MOST_STEPS = 100


@dataclass(frozen=True)
class CalibrationCurve:
    """For each bin that holds rows, the mean probability and the share that is positive."""

    predicted: tuple[float, ...]
    observed: tuple[Estimate, ...]
    reason: str = ""

    @property
    def error(self) -> float:
        """The expected calibration error. Chance alone keeps it above 0 in a small cohort."""
        if self.reason:
            return math.nan
        gaps = np.subtract(self.predicted, [point.value for point in self.observed])
        return float(np.average(abs(gaps), weights=[point.n for point in self.observed]))


def calibration_curve(
    truth: ArrayLike,
    scores: ArrayLike,
    *,
    patients: ArrayLike | None = None,
    bins: int = 10,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> CalibrationCurve:
    """The reliability diagram, in bins of equal width."""
    if bins < 1:
        raise InputError(f"bins is {bins}, and must be 1 or more.")
    positive = as_flags("truth", truth)
    numbers = as_numbers("scores", scores, positive.shape)
    bootstrap = Bootstrap(patients, [positive, numbers], resamples=resamples, seed=seed)
    if reason := _unfit(numbers):
        return CalibrationCurve((), (), reason)
    place = np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], numbers)
    shares = {k: proportion(bootstrap, positive, place == k) for k in np.unique(place)}
    observed, _ = estimate_all(bootstrap, shares)
    predicted = tuple(float(numbers[place == k].mean()) for k in shares)
    return CalibrationCurve(predicted, tuple(observed.values()))


def calibration_measures(bootstrap: Bootstrap, truth: Bools, scores: Floats) -> dict[str, Measure]:
    if reason := _unfit(scores):
        names = "brier", "calibration_bias", "calibration_slope"
        return dict.fromkeys(names, Measure.undefined(reason, len(truth)))
    everyone = np.ones_like(truth)
    patients = bootstrap.patients_among(everyone)

    def mean(values: Floats, floor: float) -> Measure:
        statistic = quotient(bootstrap, values, everyone)
        return Measure(statistic=statistic, rows=len(truth), patients=patients, floor=floor)

    return {
        "brier": mean((scores - truth) ** 2, floor=0),
        "calibration_bias": mean(scores - truth, floor=-1),
        "calibration_slope": _slope(bootstrap, truth, scores),
    }


def _unfit(scores: Floats) -> str:
    if not len(scores):
        return NO_ROWS
    return "" if are_probabilities(scores) else NOT_PROBABILITIES


def _slope(bootstrap: Bootstrap, truth: Bools, scores: Floats) -> Measure:
    """Of a logistic regression on the log-odds. Under 1, the probabilities are too sure."""
    rows = len(truth)
    patients = min(bootstrap.patients_among(truth), bootstrap.patients_among(~truth))
    if patients < FEWEST_PATIENTS:
        return Measure.undefined(f"a class has fewer than {FEWEST_PATIENTS} patients", rows)
    odds = logit(scores.clip(SUREST, 1 - SUREST))
    if odds[truth].min() >= odds[~truth].max() or odds[truth].max() <= odds[~truth].min():
        return Measure.undefined("the two classes' scores do not overlap, so no slope fits", rows)
    design = np.array([np.ones(rows), odds - odds.mean()])
    fit = np.zeros(2)
    for _ in range(MOST_STEPS):
        fitted = expit(fit @ design)
        curvature = (design * fitted * (1 - fitted)) @ design.T
        influence = np.linalg.pinv(curvature) @ (design * (truth - fitted))
        step = influence.sum(axis=1)
        if np.allclose(step, 0, atol=1e-9):
            break
        fit += step
    else:
        return Measure.undefined("the regression for the slope did not converge", rows)
    # A resample takes one Newton step from this fit, which is a sum over its rows.
    shift = bootstrap.sums(influence[1])
    return Measure(
        statistic=lambda weights: fit[1] + shift(weights)[0],
        rows=rows,
        patients=patients,
        floor=-math.inf,
    )
