"""Agreement between graders, beyond chance. Classes are numbered from 0."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from fundoscope.errors import InputError
from fundoscope.stats.arrays import Floats, as_classes, as_numbers, divide
from fundoscope.stats.bootstrap import RESAMPLES, Bootstrap, Statistic
from fundoscope.stats.estimate import Estimate
from fundoscope.stats.measure import Measure, estimate_all

Weights = Literal["none", "linear", "quadratic"]

POWERS = {"none": 0, "linear": 1, "quadratic": 2}
NO_PAIRS = "no photograph has two gradings"


def cohen_kappa(
    first: ArrayLike,
    second: ArrayLike,
    *,
    classes: int,
    weights: Weights = "none",
    patients: ArrayLike | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Estimate:
    """Two gradings of the same photographs. With weights, an absent class keeps its distance."""
    if weights not in POWERS:
        raise InputError(f"weights is {weights!r}. Give one of {', '.join(POWERS)}.")
    one = as_classes("first", first, classes)
    other = as_classes("second", second, classes, one.shape)
    if not len(one):
        return Estimate.undefined(NO_PAIRS)
    # Sorted, so that swapping the graders gives the same interval.
    pairs = [np.minimum(one, other), np.maximum(one, other)]
    bootstrap = Bootstrap(patients, pairs, resamples=resamples, seed=seed)
    used = np.union1d(one, other)
    gaps = np.abs(used[:, None] - used)
    cost = (gaps > 0) * gaps.astype(np.float64) ** POWERS[weights]
    by_one, by_other = one == used[:, None], other == used[:, None]
    disagreement = bootstrap.sums(cost[by_one.argmax(axis=0), by_other.argmax(axis=0)])
    totals_one, totals_other = bootstrap.sums(*by_one), bootstrap.sums(*by_other)

    def statistic(times: Floats) -> Floats:
        down, across = totals_one(times), totals_other(times)
        by_chance = (down * (cost @ across)).sum(axis=0) / down.sum(axis=0)
        return 1 - divide(disagreement(times)[0], by_chance)

    return _estimate(bootstrap, statistic, (by_one | by_other).T.astype(np.float64))


def fleiss_kappa(
    counts: ArrayLike,
    *,
    patients: ArrayLike | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Estimate:
    """`counts[i, k]` graders put photograph `i` in class `k`.

    Photographs may have different numbers of graders, from two up, and each weighs the same.
    """
    votes = as_numbers("counts", counts, np.shape(counts))
    if votes.ndim != 2 or np.any(votes < 0) or np.any(votes % 1) or np.any(votes.sum(axis=1) < 2):
        raise InputError("counts must have a row for each photograph, of 2 or more whole votes.")
    if not len(votes):
        return Estimate.undefined(NO_PAIRS)
    bootstrap = Bootstrap(patients, [votes], resamples=resamples, seed=seed)
    graders = votes.sum(axis=1)
    agreement = bootstrap.sums((votes * (votes - 1)).sum(axis=1) / (graders * (graders - 1)))
    shares = bootstrap.sums(*(votes.T / graders))

    def statistic(times: Floats) -> Floats:
        totals = shares(times)
        rows = totals.sum(axis=0)
        by_chance = ((totals / rows) ** 2).sum(axis=0)
        return divide(agreement(times)[0] / rows - by_chance, 1 - by_chance)

    return _estimate(bootstrap, statistic, votes)


def _estimate(bootstrap: Bootstrap, statistic: Statistic, votes: Floats) -> Estimate:
    totals = votes.sum(axis=0)
    if np.count_nonzero(totals) < 2:
        return Estimate.undefined("every grading is of one class", len(votes))
    # Agreement on the commonest class is mostly chance, so precision rests on the others.
    telling = votes[:, totals.argmax()] < votes.sum(axis=1)
    measure = Measure(
        statistic=statistic, rows=len(votes), patients=bootstrap.patients_among(telling), floor=-1
    )
    return estimate_all(bootstrap, {"kappa": measure})[0]["kappa"]
