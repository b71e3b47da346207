"""What follows from sensitivity and specificity: likelihood ratios, and PPV and NPV anywhere."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from fundoscope.errors import InputError
from fundoscope.stats.arrays import as_numbers, divide
from fundoscope.stats.estimate import Estimate
from fundoscope.stats.intervals import ratio

NO_POSITIVE_CALLS = "no row was called positive"
NO_NEGATIVE_CALLS = "no row was called negative"


@dataclass(frozen=True)
class PredictiveValues:
    prevalence: float
    ppv: Estimate
    npv: Estimate


def predictive_values(
    sensitivity: Estimate, specificity: Estimate, prevalence: float
) -> PredictiveValues:
    """By Bayes' rule, for a population with this prevalence."""
    if not 0 < prevalence < 1:
        raise InputError(f"prevalence is {prevalence:g}. Give a fraction over 0 and under 1.")
    positive, negative = _ratios(sensitivity, specificity)
    ppv, missed = (_posterior(prevalence, call) for call in (positive, negative))
    return PredictiveValues(prevalence, ppv, _complement(missed))


def prevalence_curve(
    sensitivity: Estimate, specificity: Estimate, *, prevalences: ArrayLike | None = None
) -> list[PredictiveValues]:
    """By default from 0.5% to 50%, in steps of 0.5%."""
    given = np.arange(1, 101) / 200 if prevalences is None else prevalences
    points = as_numbers("prevalences", given).tolist()
    return [predictive_values(sensitivity, specificity, point) for point in points]


def likelihood_ratios(sensitivity: Estimate, specificity: Estimate) -> dict[str, Estimate]:
    positive, negative = _ratios(sensitivity, specificity)
    return {
        "lr_positive": _finite(positive, "there is no false positive to divide by"),
        "lr_negative": _finite(negative, "there is no true negative to divide by"),
    }


def _finite(estimate: Estimate, reason: str) -> Estimate:
    """An infinite ratio has no value to report, but its lower limit stands."""
    infinite = math.isinf(estimate.value)
    return replace(estimate, value=math.nan, reason=reason) if infinite else estimate


def _ratios(sensitivity: Estimate, specificity: Estimate) -> tuple[Estimate, Estimate]:
    return (
        _ratio(sensitivity, _complement(specificity), NO_POSITIVE_CALLS),
        _ratio(_complement(sensitivity), specificity, NO_NEGATIVE_CALLS),
    )


def _ratio(top: Estimate, bottom: Estimate, if_neither: str) -> Estimate:
    n = top.n + bottom.n
    if not (top.defined and bottom.defined):
        return Estimate.undefined(top.reason or bottom.reason, n)
    if top.value == bottom.value == 0:
        return Estimate.undefined(if_neither, n)
    value, low, high = ratio(top, bottom).tolist()
    return Estimate(value, low, high, n)


def _posterior(prevalence: float, likelihood: Estimate) -> Estimate:
    against = divide(1 / prevalence - 1, [likelihood.value, likelihood.low, likelihood.high])
    value, low, high = (1 / (1 + against)).tolist()
    return replace(likelihood, value=value, low=low, high=high)


def _complement(share: Estimate) -> Estimate:
    return replace(share, value=1 - share.value, low=1 - share.high, high=1 - share.low)
