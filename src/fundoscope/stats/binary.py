"""The metrics of a finding that is present or absent."""

from dataclasses import replace

from numpy.typing import ArrayLike

from fundoscope.stats.arrays import Bools, Floats, as_flags
from fundoscope.stats.bootstrap import RESAMPLES, Bootstrap
from fundoscope.stats.calibration import calibration_measures
from fundoscope.stats.estimate import Estimate
from fundoscope.stats.measure import Measure, estimate_all
from fundoscope.stats.predictive import (
    NO_NEGATIVE_CALLS,
    NO_POSITIVE_CALLS,
    likelihood_ratios,
    predictive_values,
)
from fundoscope.stats.proportions import proportion
from fundoscope.stats.ranking import NO_NEGATIVES, NO_POSITIVES, auc, auprc
from fundoscope.stats.rater import Rater


def binary_metrics(
    truth: ArrayLike,
    *,
    scores: ArrayLike | None = None,
    calls: ArrayLike | None = None,
    patients: ArrayLike | None = None,
    prevalence: float | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> dict[str, Estimate]:
    """Every metric that the given columns allow. A row with no patient id stands alone.

    From `scores`: auc, auprc, brier, calibration_bias, calibration_slope.
    From `calls`: sensitivity, specificity, accuracy, ppv, npv, f1, lr_positive, lr_negative,
    and with a `prevalence`, ppv_at_prevalence and npv_at_prevalence.
    """
    positive = as_flags("truth", truth)
    numbers, called = Rater(scores=scores, calls=calls).checked(len(positive))
    bootstrap = Bootstrap(patients, [positive, called, numbers], resamples=resamples, seed=seed)
    flags = None if called is None else called == 1
    return binary_estimates(bootstrap, positive, numbers, flags, prevalence)[0]


def binary_estimates(
    bootstrap: Bootstrap,
    truth: Bools,
    scores: Floats | None,
    calls: Bools | None,
    prevalence: float | None,
) -> tuple[dict[str, Estimate], dict[str, Floats]]:
    """The estimates, and the draws of those that were resampled."""
    measures: dict[str, Measure] = {}
    if scores is not None:
        measures["auc"] = auc(bootstrap, truth, scores)
        measures["auprc"] = auprc(bootstrap, truth, scores)
        measures |= calibration_measures(bootstrap, truth, scores)
    if calls is not None:
        right = calls == truth
        measures |= call_measures(bootstrap, truth, calls)
        measures["ppv"] = proportion(bootstrap, right, calls, NO_POSITIVE_CALLS)
        measures["npv"] = proportion(bootstrap, right, ~calls, NO_NEGATIVE_CALLS)
        measures["overlap"] = proportion(
            bootstrap, right, truth | calls, "no row is positive, in truth or by call"
        )
    estimates, draws = estimate_all(bootstrap, measures)
    if calls is not None:
        estimates["f1"] = _f1(estimates.pop("overlap"))
        sensitivity, specificity = estimates["sensitivity"], estimates["specificity"]
        estimates |= likelihood_ratios(sensitivity, specificity)
        if prevalence is not None:
            there = predictive_values(sensitivity, specificity, prevalence)
            estimates |= {"ppv_at_prevalence": there.ppv, "npv_at_prevalence": there.npv}
    return estimates, draws


def call_measures(bootstrap: Bootstrap, truth: Bools, calls: Bools) -> dict[str, Measure]:
    right = calls == truth
    return {
        "sensitivity": proportion(bootstrap, right, truth, NO_POSITIVES),
        "specificity": proportion(bootstrap, right, ~truth, NO_NEGATIVES),
        "accuracy": proportion(bootstrap, right),
    }


def _f1(overlap: Estimate) -> Estimate:
    """F1 rises with TP / (TP + FP + FN), a plain share, and so takes over its interval."""
    value, low, high = (2 * x / (1 + x) for x in (overlap.value, overlap.low, overlap.high))
    return replace(overlap, value=value, low=low, high=high)
