import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn import calibration

from fundoscope.stats import binary_metrics, calibration_curve


def overconfident():
    random = np.random.default_rng(0)
    odds = 2 * random.normal(size=600)
    return random.random(600) < expit(odds / 2), np.round(expit(odds), 2).clip(0.01, 0.99)


def test_the_curve_agrees_with_scikit_learn():
    truth, scores = overconfident()
    observed, predicted = calibration.calibration_curve(truth, scores, n_bins=10)
    curve = calibration_curve(truth, scores)
    assert curve.predicted == pytest.approx(predicted)
    assert [point.value for point in curve.observed] == pytest.approx(observed)


def test_the_error_weighs_bins_by_their_rows():
    curve = calibration_curve([0, 0, 0, 1], [0.1, 0.1, 0.1, 0.5])
    assert curve.error == pytest.approx((3 * 0.1 + 0.5) / 4)


def test_the_slope_agrees_with_a_regression_clustered_by_patient():
    truth, scores = np.repeat(overconfident(), 2, axis=1)
    patients = np.arange(1200) // 2
    model = sm.GLM(truth, sm.add_constant(logit(scores)), family=sm.families.Binomial())
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": patients})
    slope = binary_metrics(truth, scores=scores, patients=patients)["calibration_slope"]
    assert slope.value == pytest.approx(fit.params[1])
    assert (slope.low, slope.high) == pytest.approx(fit.conf_int()[1], abs=0.005)


def test_separated_classes_have_no_slope():
    scores = np.linspace(0, 1, 20)
    assert "overlap" in binary_metrics(scores > 0.5, scores=scores)["calibration_slope"].reason


def test_scores_that_are_not_probabilities_have_no_curve():
    curve = calibration_curve([0, 1], [12, 80])
    assert "not probabilities" in curve.reason
    assert math.isnan(curve.error)
