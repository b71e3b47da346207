"""Resampling patients. A resample is a weight for each patient, so no row is ever copied."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from fundoscope.errors import InputError
from fundoscope.stats.arrays import Bools, Floats, Ints, check_shape

RESAMPLES = 2000
FEWEST_RESAMPLES = 100

MOST_UNITS = 20_000
"""More patients than this are dealt at random into as many groups, which are resampled whole.
The groups are independent as the patients are, so the variance is the same and the cost is flat."""

WEIGHTS_AT_ONCE = 2**17  # Stays in the processor's cache.
RESAMPLES_AT_ONCE = 16  # At least: enough to fill its vector registers.

NO_ID = ("", "None", "nan", "<NA>")

Statistic = Callable[[Floats], Floats]
"""From weights (units x resamples) to totals or values, with the resamples on the last axis."""


class Bootstrap:
    """The seeded resamples of one set of rows. `columns` are all that is known of those rows."""

    def __init__(
        self,
        patients: ArrayLike | None,
        columns: Sequence[NDArray[Any] | None],
        *,
        resamples: int = RESAMPLES,
        seed: int = 0,
    ) -> None:
        if resamples < FEWEST_RESAMPLES:
            raise InputError(f"resamples is {resamples}, and must be {FEWEST_RESAMPLES} or more.")
        self._resamples = resamples
        dealing, self._seed = np.random.SeedSequence(seed).spawn(2)
        self.patient = _number_patients(patients, [c for c in columns if c is not None])
        count = int(self.patient.max(initial=0)) + 1
        self._units = min(count, MOST_UNITS)
        self._unit = self.patient
        if count > MOST_UNITS:
            self._unit = np.random.default_rng(dealing).permutation(count)[self.patient]
            self._unit %= MOST_UNITS

    def patients_among(self, rows: Bools) -> int:
        return int(np.count_nonzero(np.bincount(self.patient[rows])))

    def sums(self, *columns: Floats | Bools) -> Statistic:
        """Each column's total."""
        table = np.array([np.bincount(self._unit, column, self._units) for column in columns])
        return lambda weights: table @ weights

    def counts(self, rows: Ints, cell: Ints, cells: int) -> Statistic:
        """How many rows fall in each of `cells` cells, where `rows[i]` falls in `cell[i]`."""
        entries = np.ones(len(rows)), (cell, self._unit[rows])
        table = csr_array(entries, shape=(cells, self._units))
        return lambda weights: table @ weights

    def observed(self, statistic: Statistic) -> float:
        return float(statistic(np.ones((self._units, 1)))[0])

    def draws(self, statistics: Sequence[Statistic]) -> Floats:
        """Statistics x resamples. Every call meets the same resamples."""
        draws = np.empty((len(statistics), self._resamples))
        random = np.random.default_rng(self._seed)
        step = max(WEIGHTS_AT_ONCE // self._units, RESAMPLES_AT_ONCE)
        for start in range(0, self._resamples, step) if statistics else ():
            weights = self._weights(random, min(step, self._resamples - start))
            draws[:, start : start + step] = [statistic(weights) for statistic in statistics]
        return draws

    def _weights(self, random: np.random.Generator, resamples: int) -> Floats:
        picks = random.integers(self._units, size=(resamples, self._units))
        picks += self._units * np.arange(resamples)[:, None]
        times = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
        return np.ascontiguousarray(times.T, dtype=np.float64)


def _number_patients(patients: ArrayLike | None, columns: Sequence[NDArray[Any]]) -> Ints:
    """Number by id, and rows with no id by their content, so that row order does not matter."""
    rows = len(columns[0])
    numbers = np.zeros(rows, dtype=np.intp)
    alone = np.ones(rows, dtype=np.bool_)
    named = 0
    if patients is not None:
        ids = np.asarray(patients)
        check_shape("patients", ids, (rows,))
        if ids.dtype.kind in "iu":
            alone[:] = False
        else:
            ids = ids.astype(str)
            alone = np.isin(ids, NO_ID)
        distinct, numbers[~alone] = np.unique(ids[~alone], return_inverse=True)
        named = len(distinct)
    order = np.lexsort(np.column_stack([column[alone] for column in columns]).T)
    numbers[np.flatnonzero(alone)[order]] = named + np.arange(len(order))
    return numbers
