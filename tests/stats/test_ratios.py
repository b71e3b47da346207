import numpy as np
import pytest
from scipy import stats

from fundoscope.stats.ratios import paired_ratios, ratio_of_totals

DICE = np.random.default_rng(0).normal(0.8, 0.04, 60)


def each(values):
    return np.column_stack([values, np.ones(len(values))])


def test_a_mean_has_students_interval_and_repeated_rows_do_not_narrow_it():
    expected = stats.ttest_1samp(DICE, 0).confidence_interval()
    once = ratio_of_totals(each(DICE))
    twice = ratio_of_totals(each(np.repeat(DICE, 2)), patients=np.repeat(np.arange(60), 2))
    for estimate in (once, twice):
        assert (estimate.low, estimate.high) == pytest.approx(expected, abs=0.001)


def test_a_share_has_the_exact_interval():
    estimate = ratio_of_totals(each(np.arange(20) > 0))
    assert (estimate.low, estimate.high) == pytest.approx(stats.binomtest(19, 20).proportion_ci())


def test_a_paired_difference_agrees_with_students_test():
    other = DICE - np.random.default_rng(1).normal(0.003, 0.01, 60)
    gap, expected = paired_ratios(each(DICE), each(other)), stats.ttest_rel(DICE, other)
    assert (gap.low, gap.high) == pytest.approx(expected.confidence_interval(), abs=2e-4)


def test_nothing_over_nothing_is_undefined():
    assert not ratio_of_totals(np.zeros((5, 2))).defined
