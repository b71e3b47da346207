import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import inter_rater

from fundoscope.errors import InputError
from fundoscope.stats.agreement import cohen_kappa, fleiss_kappa


def gradings(rows, graders, seed=0):
    """Of five classes, with class 3 absent."""
    random = np.random.default_rng(seed)
    truth, slips = random.choice([0, 1, 2, 4], rows), random.choice([0, 1, 2, 4], (graders, rows))
    return np.where(random.random((graders, rows)) < 0.7, truth, slips)


def counts(votes):
    return (votes[..., None] == np.arange(5)).sum(axis=0)


@pytest.mark.parametrize("weights", ["none", "linear", "quadratic"])
def test_cohen_agrees_with_scikit_learn_and_statsmodels(weights):
    one, other = gradings(500, 2)
    theirs = None if weights == "none" else weights
    kappa = cohen_kappa(one, other, classes=5, weights=weights)
    assert kappa.value == pytest.approx(
        cohen_kappa_score(one, other, labels=range(5), weights=theirs)
    )
    table = np.bincount(5 * one + other, minlength=25).reshape(5, 5)
    large_sample = inter_rater.cohens_kappa(table, wt=theirs)
    limits = large_sample.kappa_low, large_sample.kappa_upp
    assert (kappa.low, kappa.high) == pytest.approx(limits, abs=0.01)


def test_fleiss_agrees_with_statsmodels():
    table = counts(gradings(200, 4))
    kappa = fleiss_kappa(table)
    assert kappa.value == pytest.approx(inter_rater.fleiss_kappa(table))
    assert kappa.low < 0.7**2 < kappa.high


def test_fleiss_with_unequal_numbers_of_graders():
    # Pairs agree in 1, 1/3 and 1; the first class has a mean share of 5/9.
    by_chance = (5 / 9) ** 2 + (4 / 9) ** 2
    kappa = fleiss_kappa([[2, 0], [2, 1], [0, 4]])
    assert kappa.value == pytest.approx((7 / 9 - by_chance) / (1 - by_chance))


def test_repeating_a_patients_rows_does_not_narrow_the_interval():
    votes, patients = gradings(60, 2), np.arange(60)
    once = cohen_kappa(*votes, classes=5, patients=patients)
    again = cohen_kappa(*np.tile(votes, 3), classes=5, patients=np.tile(patients, 3))
    assert (again.low, again.high) == pytest.approx((once.low, once.high))


def test_perfect_agreement_is_not_certainty():
    kappa = cohen_kappa([0, 1] * 10, [0, 1] * 10, classes=2)
    assert kappa.low < kappa.value == kappa.high == 1


def test_undefined_kappas_say_why():
    assert "one class" in cohen_kappa([1, 1], [1, 1], classes=2).reason
    assert "one class" in fleiss_kappa([[2, 0], [3, 0]]).reason
    assert not cohen_kappa([], [], classes=2).defined


def test_a_lone_vote_is_refused():
    with pytest.raises(InputError, match="2 or more"):
        fleiss_kappa([[1, 0], [1, 1]])
