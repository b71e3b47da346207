import math

import pytest
from scipy.stats import binomtest, norm
from statsmodels.stats.proportion import confint_proportions_2indep

from fundoscope.stats import Estimate
from fundoscope.stats.intervals import clopper_pearson, ratio, wilson


@pytest.mark.parametrize("hits", [0, 1, 17, 40])
def test_clopper_pearson_agrees_with_scipy(hits):
    assert clopper_pearson(hits / 40, 40) == pytest.approx(binomtest(hits, 40).proportion_ci())


def test_wilson_agrees_with_scipy():
    margin = norm.ppf(0.975) * math.sqrt(0.9 * 0.1 / 40)
    assert wilson(0.9, margin) == pytest.approx(binomtest(36, 40).proportion_ci(method="wilson"))


def test_a_ratios_limits_are_near_the_score_intervals():
    top, bottom = (
        Estimate(hits / rows, *binomtest(hits, rows).proportion_ci(method="wilson"), rows)
        for hits, rows in ((80, 100), (30, 200))
    )
    expected = confint_proportions_2indep(80, 100, 30, 200, compare="ratio", method="score")
    assert ratio(top, bottom)[1:] == pytest.approx(expected, rel=0.01)
