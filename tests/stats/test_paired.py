import numpy as np
import pytest
from scipy.stats import norm
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar

from benchmarks.coverage import Scenario
from fundoscope.errors import InputError
from fundoscope.stats import Rater, paired_differences


def test_the_auc_difference_agrees_with_delong():
    random = np.random.default_rng(0)
    truth = np.arange(400) < 150
    scores = random.normal(size=400) + random.normal(size=(2, 400)) + [[1.8], [1.4]] * truth
    one, other = (1.0 * (s[truth, None] > s[~truth]) for s in scores)
    gap = one - other
    error = np.sqrt(gap.mean(axis=1).var(ddof=1) / 150 + gap.mean(axis=0).var(ddof=1) / 250)
    found = paired_differences(truth, Rater(scores=scores[0]), Rater(scores=scores[1]))["auc"]
    assert found.value == pytest.approx(gap.mean())
    assert found.high - found.value == pytest.approx(1.96 * error, rel=0.05)
    assert norm.isf(found.p_value / 2) == pytest.approx(abs(gap.mean()) / error, rel=0.05)


@pytest.mark.parametrize(("won", "lost"), [(4, 0), (15, 6), (40, 25)])
def test_the_sensitivity_difference_lies_between_mcnemars_two_tests(won, lost):
    counts = [200, won, lost, 20]
    one, other = (Rater(calls=np.repeat(calls, counts)) for calls in ([1, 1, 0, 0], [1, 0, 1, 0]))
    found = paired_differences(np.ones(sum(counts)), one, other)
    assert found["sensitivity"].value == pytest.approx((won - lost) / sum(counts))
    table = np.reshape(counts, (2, 2))
    asymptotic, exact = (mcnemar(table, exact=e, correction=False).pvalue for e in (False, True))
    assert 0.85 * asymptotic < found["sensitivity"].p_value < exact
    assert found["specificity"].reason == "no row is negative in truth"


def test_equal_raters_are_told_apart_about_one_time_in_twenty():
    random = np.random.default_rng(0)
    alarms = []
    for seed in range(500):
        truth, shared, patients = Scenario(100, 0.3, 0.9).cohort(random)
        own = 0.5 * random.normal(size=(2, 100))[:, patients]
        raters = [Rater(scores=scores, calls=scores > 0) for scores in shared + own]
        found = paired_differences(truth, *raters, patients=patients, resamples=200, seed=seed)
        assert all((d.p_value < 0.05) != (d.low <= 0 <= d.high) for d in found.values())
        alarms.append([d.p_value < 0.05 for d in found.values()])
    assert np.mean(alarms, axis=0) == pytest.approx(0.05, abs=0.03)


def test_a_rater_against_itself_differs_by_nothing_and_not_for_certain():
    truth = np.arange(60) % 2
    rater = Rater(scores=np.arange(60), calls=np.arange(60) > 20)
    for found in paired_differences(truth, rater, rater).values():
        assert (found.value, found.p_value) == (0, 1)
        assert found.low < 0 < found.high


def test_grades_are_compared_by_accuracy_and_kappa():
    random = np.random.default_rng(0)
    truth = random.integers(5, size=200)
    calls = [(truth + random.integers(-slip, slip + 1, 200)).clip(0, 4) for slip in (1, 2)]
    found = paired_differences(truth, Rater(calls=calls[0]), Rater(calls=calls[1]), classes=5)
    one, other = (metrics.cohen_kappa_score(truth, c, weights="quadratic") for c in calls)
    assert list(found) == ["accuracy", "qwk"]
    assert found["qwk"].value == pytest.approx(one - other)
    assert found["qwk"].p_value < 0.001


def test_only_what_both_raters_give_is_compared():
    model, reader = Rater(scores=[0.1, 0.8], calls=[0, 1]), Rater(calls=[1, 1])
    assert "auc" not in paired_differences([0, 1], model, reader)
    with pytest.raises(InputError, match="no metric in common"):
        paired_differences([0, 1], Rater(scores=[0.1, 0.8]), reader)
