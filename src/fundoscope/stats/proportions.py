"""Shares of rows, where one patient may have several."""

import numpy as np
from numpy.typing import ArrayLike

from fundoscope.stats.arrays import Bools, Floats, as_flags, divide
from fundoscope.stats.bootstrap import RESAMPLES, Bootstrap, Statistic
from fundoscope.stats.estimate import Estimate
from fundoscope.stats.intervals import Limits, clopper_pearson, wilson
from fundoscope.stats.measure import Measure, estimate_all

NO_ROWS = "there are no rows"


def share(
    flags: ArrayLike,
    *,
    patients: ArrayLike | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Estimate:
    """The share of rows whose flag is set, such as the ungradable photographs."""
    hits = as_flags("flags", flags)
    bootstrap = Bootstrap(patients, [hits], resamples=resamples, seed=seed)
    estimates, _ = estimate_all(bootstrap, {"share": proportion(bootstrap, hits)})
    return estimates["share"]


def proportion(
    bootstrap: Bootstrap, hits: Bools, among: Bools | None = None, if_none: str = NO_ROWS
) -> Measure:
    among = np.ones_like(hits) if among is None else among
    if not among.any():
        return Measure.undefined(if_none)
    hits = hits & among
    return Measure(
        statistic=quotient(bootstrap, hits, among),
        rows=int(among.sum()),
        patients=bootstrap.patients_among(among),
        shape=wilson,
        exact=_exact_limits(bootstrap, hits, among),
    )


def quotient(bootstrap: Bootstrap, top: Floats | Bools, bottom: Floats | Bools) -> Statistic:
    """One column's total over another's."""
    sums = bootstrap.sums(top, bottom)
    return lambda weights: divide(*sums(weights))


def _exact_limits(bootstrap: Bootstrap, hits: Bools, among: Bools) -> Limits | None:
    """Clopper-Pearson on patients, if each is all hits or all misses: more rows add nothing."""
    rows = np.bincount(bootstrap.patient, among)
    scored = np.bincount(bootstrap.patient, hits)
    if np.any((scored > 0) & (scored < rows)):
        return None
    value = float(scored.sum() / rows.sum())
    if value in (0, 1):
        return clopper_pearson(value, int(np.count_nonzero(rows)))
    # Kish's size: the number of patients, or fewer if some have more rows than others.
    return clopper_pearson(value, float(rows.sum() ** 2 / (rows @ rows)))
