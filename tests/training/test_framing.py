import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fundoscope.photos.field import masked
from fundoscope.training.framing import a_tile, another_aim
from fundoscope.training.store import OUT_OF_VIEW, Scene

SPOT = 330, 240


def scene():
    inside = cv2.circle(np.zeros((512, 512), np.uint8), (256, 256), 250, 1, -1)
    mask = cv2.circle(np.zeros_like(inside), SPOT, 12, 255, -1)
    pixels = masked(np.dstack([np.full_like(mask, 100), mask // 2, mask]), inside)
    return Scene(pixels=pixels, masks=mask[None], points=np.array([SPOT, [np.nan] * 2]))


@settings(max_examples=150)
@given(seed=st.integers(0, 2**32), tile=st.booleans())
def test_masks_and_points_move_with_the_pixels(seed, tile):
    rng = np.random.default_rng(seed)
    framing = a_tile(scene(), 128, rng, varied=True) if tile else another_aim(scene(), rng)
    shown = framing.of(scene(), 128)
    blue, (point, unknown) = shown.pixels[..., 2].astype(float), shown.points
    assert np.isnan(unknown).all()
    assert np.abs(blue - shown.masks[0]).max() < 60
    whole = shown.masks[0].sum() / 255 / (np.pi * (12 / 4 / framing.side) ** 2)
    if point[0] == OUT_OF_VIEW:
        assert whole < 0.7
    elif whole > 0.96:
        moments = cv2.moments(shown.masks[0])
        centre = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
        assert point == pytest.approx(centre, abs=0.4)
    else:
        assert shown.masks[0][tuple(point.round().astype(int)[::-1])] > 200
