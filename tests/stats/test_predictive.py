import pytest

from fundoscope.stats import Estimate, predictive_values, prevalence_curve


def test_the_curve_follows_bayes_rule():
    curve = prevalence_curve(Estimate(0.9, 0.8, 0.95, 100), Estimate(0.8, 0.75, 0.85, 300))
    assert len(curve) == 100
    for point in curve:
        ill, well = point.prevalence, 1 - point.prevalence
        assert point.ppv.value == pytest.approx(0.9 * ill / (0.9 * ill + 0.2 * well))
        assert point.npv.value == pytest.approx(0.8 * well / (0.8 * well + 0.1 * ill))
        assert all(0 < e.low < e.value < e.high < 1 for e in (point.ppv, point.npv))


def test_a_rater_who_never_calls_positive_has_no_ppv():
    found = predictive_values(Estimate(0, 0, 0.3, 10), Estimate(1, 0.9, 1, 40), 0.1)
    assert found.ppv.reason == "no row was called positive"
    assert found.npv.value == pytest.approx(0.9)
