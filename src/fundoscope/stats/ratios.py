"""One total over another, such as a mean Dice, where one patient may have several rows."""

import numpy as np
from numpy.typing import ArrayLike

from fundoscope.stats.arrays import Floats
from fundoscope.stats.bootstrap import Bootstrap
from fundoscope.stats.estimate import Difference, Estimate
from fundoscope.stats.measure import Measure, estimate_all
from fundoscope.stats.paired import difference
from fundoscope.stats.proportions import proportion, quotient


def ratio_of_totals(parts: Floats, *, patients: ArrayLike | None = None) -> Estimate:
    """`parts` is rows x 2: what each row adds above and below the line. It lies from 0 to 1."""
    bootstrap = Bootstrap(patients, [parts])
    return estimate_all(bootstrap, {"": _measure(bootstrap, parts)})[0][""]


def paired_ratios(
    first: Floats, second: Floats, *, patients: ArrayLike | None = None
) -> Difference:
    bootstrap = Bootstrap(patients, [first, second])
    one, other = _measure(bootstrap, first), _measure(bootstrap, second)
    draws = bootstrap.draws([one.statistic, other.statistic])
    return difference(bootstrap, one, other, draws[0] - draws[1], is_share=bool(one.exact))


def _measure(bootstrap: Bootstrap, parts: Floats) -> Measure:
    top, bottom = parts.T
    if not bottom.any():
        return Measure.undefined("there is nothing to measure it on")
    if np.isin(parts, (0, 1)).all():
        return proportion(bootstrap, top == 1, bottom == 1)
    return Measure(
        statistic=quotient(bootstrap, top, bottom),
        rows=int(np.count_nonzero(bottom)),
        patients=bootstrap.patients_among(bottom > 0),
    )
