"""Two raters on the same rows. Both meet the same resamples, so what they share cancels."""

import math

from numpy.typing import ArrayLike
from scipy.special import stdtr

from fundoscope.errors import InputError
from fundoscope.stats.arrays import Floats, Ints, as_classes
from fundoscope.stats.binary import call_measures
from fundoscope.stats.bootstrap import RESAMPLES, Bootstrap
from fundoscope.stats.classes import class_measures
from fundoscope.stats.estimate import Difference
from fundoscope.stats.intervals import clopper_pearson, degrees_of_freedom, margin, standard_error
from fundoscope.stats.measure import Measure
from fundoscope.stats.ranking import auc
from fundoscope.stats.rater import Rater

SHARES = ("sensitivity", "specificity", "accuracy")


def paired_differences(
    truth: ArrayLike,
    first: Rater,
    second: Rater,
    *,
    classes: int | None = None,
    ordinal: bool = True,
    patients: ArrayLike | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> dict[str, Difference]:
    """`first` less `second`, for each metric that both allow.

    Binary: auc, sensitivity, specificity, accuracy. With `classes`: accuracy, and qwk if ordinal.
    """
    actual = as_classes("truth", truth, 2 if classes is None else classes)
    said = [rater.checked(len(actual), classes) for rater in (first, second)]
    bootstrap = Bootstrap(patients, [actual, *said[0], *said[1]], resamples=resamples, seed=seed)

    def measures(scores: Floats | None, calls: Ints | None) -> dict[str, Measure]:
        if classes is not None:
            return {} if calls is None else class_measures(bootstrap, actual, calls, ordinal)
        ranked = {} if scores is None else {"auc": auc(bootstrap, actual == 1, scores)}
        return ranked | ({} if calls is None else call_measures(bootstrap, actual == 1, calls == 1))

    ones, others = (measures(*columns) for columns in said)
    pairs = {name: (ones[name], others[name]) for name in ones if name in others}
    if not pairs:
        raise InputError("The raters have no metric in common. Give calls for both.")
    draws = bootstrap.draws([measure.statistic for pair in pairs.values() for measure in pair])
    return {
        name: difference(bootstrap, *pairs[name], gaps, is_share=name in SHARES)
        for name, gaps in zip(pairs, draws[::2] - draws[1::2], strict=True)
    }


def difference(
    bootstrap: Bootstrap, one: Measure, other: Measure, draws: Floats, *, is_share: bool
) -> Difference:
    if reason := one.reason or other.reason:
        return Difference.undefined(reason, one.rows)
    value = bootstrap.observed(one.statistic) - bootstrap.observed(other.statistic)
    patients = min(one.patients, other.patients)
    span = 1 - one.floor
    error = standard_error(draws)
    if not error:
        # No patient told a different story, but this share of unseen patients still might.
        error = span * clopper_pearson(0, patients)[1] / margin(1, patients)
    elif is_share:
        # Half a disagreeing patient each way, or a handful of disagreements would look decisive.
        error = math.hypot(error, 1 / patients)
    reach = margin(error, patients)
    p_value = 2 * float(stdtr(degrees_of_freedom(patients), -abs(value) / error))
    low, high = max(value - reach, -span), min(value + reach, span)
    return Difference(value, low, high, one.rows, p_value=p_value)
