"""A metric that is ready to be resampled, and the step from its resamples to an interval."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from fundoscope.stats.arrays import Floats
from fundoscope.stats.bootstrap import Bootstrap, Statistic
from fundoscope.stats.estimate import Estimate
from fundoscope.stats.intervals import (
    ROUNDING,
    Limits,
    clopper_pearson,
    margin,
    on_logit_scale,
    standard_error,
)

Key = TypeVar("Key")

FEWEST_PATIENTS = 5
"""Resampling fewer than these says too little about the patients who were not seen."""


@dataclass(frozen=True, kw_only=True)
class Measure:
    statistic: Statistic
    rows: int
    patients: int
    """The patients on whom its precision rests: for an AUC, those of the rarer class."""
    floor: float = 0.0
    """Its range is `floor` to 1, or everything if `floor` is minus infinity."""
    shape: Callable[[float, float], Limits] = on_logit_scale
    """From a value and a margin, on a scale of 0 to 1, to limits inside that scale."""
    exact: Limits | None = None
    """Limits that need no resampling."""
    reason: str = ""

    @classmethod
    def undefined(cls, reason: str, rows: int = 0) -> "Measure":
        def nothing(weights: Floats) -> Floats:
            return np.full(weights.shape[1], math.nan)

        return cls(statistic=nothing, rows=rows, patients=0, reason=reason)

    def limits(self, value: float, error: float) -> Limits:
        reach = margin(error, self.patients)
        if math.isinf(self.floor):
            return value - reach, value + reach
        span = 1 - self.floor
        share = min(max((value - self.floor) / span, 0.0), 1.0)
        if error and ROUNDING < share < 1 - ROUNDING and self.patients >= FEWEST_PATIENTS:
            low, high = self.shape(share, reach / span)
        else:  # Resamples of a perfect result are all perfect, which is no proof of certainty.
            low, high = clopper_pearson(share, self.patients)
        return self.floor + span * low, self.floor + span * high


def estimate_all(
    bootstrap: Bootstrap, measures: Mapping[Key, Measure]
) -> tuple[dict[Key, Estimate], dict[Key, Floats]]:
    """Every estimate, from one pass over the resamples, and the draws of those that needed it."""
    wanted = {key: m.statistic for key, m in measures.items() if not (m.reason or m.exact)}
    draws = dict(zip(wanted, bootstrap.draws(list(wanted.values())), strict=True))
    estimates = {}
    for key, measure in measures.items():
        if measure.reason:
            estimates[key] = Estimate.undefined(measure.reason, measure.rows)
        else:
            value = bootstrap.observed(measure.statistic)
            low, high = measure.exact or measure.limits(value, standard_error(draws[key]))
            estimates[key] = Estimate(value, low, high, measure.rows)
    return estimates, draws
