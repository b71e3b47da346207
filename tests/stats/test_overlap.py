import math

import numpy as np
import pytest
from scipy.spatial import distance

from fundoscope.stats.overlap import cl_dice, dice


def test_dice_agrees_with_scipy():
    one, other = np.random.default_rng(0).random((2, 40, 40)) < 0.3
    assert dice(one, other) == pytest.approx(1 - distance.dice(one.ravel(), other.ravel()))
    assert math.isnan(dice(one & False, other & False))
    assert dice(one & False, other) == cl_dice(one & False, other) == 0


def test_cl_dice_minds_a_lost_thin_vessel_and_not_a_wide_ones_width():
    wide, narrowed, thin = np.zeros((3, 100, 1000), bool)
    wide[20:29], narrowed[22:27], thin[70] = True, True, True
    truth = wide | thin
    assert (dice(wide, truth), cl_dice(wide, truth)) == pytest.approx((18 / 19, 2 / 3), abs=0.01)
    found = narrowed | thin
    assert (dice(found, truth), cl_dice(found, truth)) == pytest.approx((3 / 4, 1), abs=0.01)
