"""What every metric returns."""

import math
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, from `n` rows. If it is NaN, `reason` says why."""

    value: float
    low: float
    high: float
    n: int
    reason: str = ""

    @classmethod
    def undefined(cls, reason: str, n: int = 0) -> Self:
        return cls(math.nan, math.nan, math.nan, n, reason)

    @property
    def defined(self) -> bool:
        return not math.isnan(self.value)


@dataclass(frozen=True)
class Difference(Estimate):
    """One rater's metric less another's, with the two-sided p-value for no difference."""

    p_value: float = math.nan
