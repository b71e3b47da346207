import numpy as np
import pytest

from fundoscope.models.views import network_input
from fundoscope.photos.field import cut_out, field_mask, find_field, masked
from fundoscope.studies.schema import View


@pytest.fixture
def crop(retina):
    return cut_out(retina, find_field(retina), size=224)


def test_local_contrast_cancels_exposure_and_colour_cast(crop):
    other_camera = masked((crop * [0.6, 0.8, 0.7]).astype(np.uint8), field_mask(crop))
    changes = {}
    for contrast in ("none", "local"):
        first, second = (network_input(c, View(contrast=contrast)) for c in (crop, other_camera))
        changes[contrast] = np.abs(first - second).mean() / first.std()
    assert changes["local"] < 0.07
    assert changes["none"] > 0.4


@pytest.mark.parametrize("contrast", ["none", "local", "clahe"])
def test_the_input_is_finite_and_zero_outside_the_field(crop, contrast):
    assert not network_input(crop, View(contrast=contrast))[field_mask(crop) == 0].any()
    assert not network_input(np.zeros_like(crop), View(contrast=contrast)).any()
