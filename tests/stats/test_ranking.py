import numpy as np
import pytest
from sklearn import metrics

from fundoscope.stats import precision_recall_curve, roc_curve

TRUTH = np.arange(200) % 3 == 0
SCORES = np.round(np.random.default_rng(0).normal(size=200) + TRUTH, 1)


def test_the_roc_curve_agrees_with_scikit_learn():
    curve = roc_curve(TRUTH, SCORES)
    expected = metrics.roc_curve(TRUTH, SCORES, drop_intermediate=False)
    np.testing.assert_allclose([curve.x, curve.y, curve.thresholds], expected)


def test_the_precision_recall_curve_agrees_with_scikit_learn():
    curve = precision_recall_curve(TRUTH, SCORES)
    precision, recall, _ = metrics.precision_recall_curve(TRUTH, SCORES)
    np.testing.assert_allclose([curve.x, curve.y], [recall[::-1], precision[::-1]])


@pytest.mark.parametrize("curve", [roc_curve, precision_recall_curve])
def test_one_class_gives_no_points_and_a_reason(curve):
    found = curve([1, 1], [0.2, 0.4])
    assert (len(found.x), found.reason) == (0, "no row is negative in truth")
