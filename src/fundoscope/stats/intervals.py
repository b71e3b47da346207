"""The arithmetic of 95% intervals."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import betaincinv, expit, logit, stdtrit

from fundoscope.stats.arrays import Floats, divide
from fundoscope.stats.estimate import Estimate

TAIL = 0.025
ROUNDING = 1e-12

Limits = tuple[float, float]


def standard_error(draws: Floats) -> float:
    """Over the resamples in which the metric is defined. Exactly 0 if they show no spread."""
    defined = draws[np.isfinite(draws)]
    error = float(defined.std(ddof=1)) if len(defined) > 1 else 0.0
    return error if error > ROUNDING else 0.0


def degrees_of_freedom(patients: int) -> int:
    return max(patients - 1, 1)


def margin(error: float, patients: int) -> float:
    """Student's t, since the error is itself estimated from these patients."""
    return error * float(stdtrit(degrees_of_freedom(patients), 1 - TAIL))


def clopper_pearson(share: float, size: float) -> Limits:
    hits, misses = share * size, (1 - share) * size
    low = betaincinv(hits, misses + 1, TAIL) if hits > 0 else 0.0
    high = betaincinv(hits + 1, misses, 1 - TAIL) if misses > 0 else 1.0
    return float(low), float(high)


def wilson(share: float, margin: float) -> Limits:
    """Wilson's interval, for as many independent rows as would give this margin."""
    pull = margin**2 / (share * (1 - share))
    centre = share + pull / 2
    half = math.hypot(margin, pull / 2)
    return (centre - half) / (1 + pull), (centre + half) / (1 + pull)


def on_logit_scale(share: float, margin: float) -> Limits:
    half = margin / (share * (1 - share))
    return float(expit(logit(share) - half)), float(expit(logit(share) + half))


def ratio(top: Estimate, bottom: Estimate) -> Floats:
    """The value and limits of one share over another, recovered from their own limits.

    This is Donner and Zou's MOVER, in a form that holds when either share is 0.
    """

    def lowest(top: Estimate, bottom: Estimate) -> Floats:
        product = top.value * bottom.value
        above = top.low * (2 * top.value - top.low)
        below = bottom.high * (2 * bottom.value - bottom.high)
        root = math.sqrt(max(product**2 - above * below, 0))
        return divide(above, product + root) if above else np.zeros(())

    value = divide(top.value, bottom.value)
    return np.array([value, lowest(top, bottom), divide(1, lowest(bottom, top))])


def mean_of(estimates: Sequence[Estimate], draws: Floats) -> Estimate:
    """The mean, with limits recovered from each estimate's own and from how their draws co-vary."""
    values, lows, highs = np.array([(e.value, e.low, e.high) for e in estimates]).T
    errors = np.array([standard_error(row) for row in draws])
    scaled = np.nan_to_num(divide(draws - values[:, None], errors[:, None]), posinf=0, neginf=0)
    correlation = scaled @ scaled.T / scaled.shape[1]
    np.fill_diagonal(correlation, 1)
    below, above = (
        math.sqrt(max(gaps @ correlation @ gaps, 0)) / len(values)
        for gaps in (values - lows, highs - values)
    )
    value = float(values.mean())
    return Estimate(value, max(value - below, 0.0), min(value + above, 1.0), estimates[0].n)
