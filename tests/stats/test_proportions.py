import numpy as np
import pytest
from scipy.stats import binomtest

from fundoscope.stats import share


@pytest.mark.parametrize("rows_each", [1, 3])
@pytest.mark.parametrize("hits", [0, 7, 20])
def test_patients_whose_rows_agree_get_clopper_pearson(hits, rows_each):
    patients = np.repeat(np.arange(20), rows_each)
    found = share(patients < hits, patients=patients)
    assert (found.value, found.n) == (hits / 20, 20 * rows_each)
    assert (found.low, found.high) == pytest.approx(binomtest(hits, 20).proportion_ci())


def test_a_count_of_zero_rests_on_patients_however_many_rows_each_has():
    patients = np.repeat(np.arange(10), np.arange(1, 11))
    assert share(np.zeros(55), patients=patients).high == pytest.approx(1 - 0.025 ** (1 / 10))


def test_a_second_eye_that_is_independent_counts_in_full():
    flags = np.random.default_rng(0).random(1000) < 0.2
    paired, alone = share(flags, patients=np.arange(1000) // 2), share(flags)
    assert paired.high - paired.low == pytest.approx(alone.high - alone.low, rel=0.1)


def test_no_rows_have_no_share():
    assert share([]).reason == "there are no rows"
