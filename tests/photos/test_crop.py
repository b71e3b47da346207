import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fundoscope.photos.crop import Fundus, moved
from fundoscope.photos.field import Square
from fundoscope.stats.overlap import dice
from tests.phantoms import phantom, save, save_turned

EYE = phantom(0, 600)


def centre(weights):
    moments = cv2.moments(weights.astype(np.float32))
    return np.array([moments["m10"], moments["m01"]]) / moments["m00"]


@given(
    margins=st.tuples(*[st.integers(0, 300)] * 4),
    scale=st.floats(0.6, 2.5),
    orientation=st.integers(1, 8),
    size=st.sampled_from([128, 256, 960]),
    part=st.booleans(),
)
def test_masks_and_points_map_back_to_the_upright_original(
    tmp_path_factory, margins, scale, orientation, size, part
):
    eye = cv2.resize(EYE, None, fx=scale, fy=scale)
    pixels = np.pad(eye, (margins[:2], margins[2:], (0, 0)))
    spot = round(220 * scale) + margins[2], round(380 * scale) + margins[0]
    truth = cv2.circle(np.zeros(pixels.shape[:2], np.uint8), spot, round(30 * scale), 1, -1) > 0
    pixels[truth] = 0, 0, 255
    fundus = Fundus(save_turned(pixels, tmp_path_factory.mktemp("eye") / "e.jpg", orientation))
    square = Square.about(spot[0] - 20 * scale, spot[1], 250 * scale) if part else None
    crop = fundus.crop(size, square=square)

    blue = np.clip((crop.pixels[..., 2].astype(np.float32) - 50) / 205, 0, 1)
    near = 0.7 * scale + 0.5
    assert crop.to_original(centre(blue > 0.5)) == pytest.approx(spot, abs=near)
    assert crop.from_original(crop.to_original(np.array([3.0, 9.0]))) == pytest.approx([3, 9])
    pasted = crop.pasted(blue) > 0.5
    assert pasted.shape == truth.shape
    assert centre(pasted) == pytest.approx(spot, abs=near)
    assert dice(pasted, truth) > 0.95
    assert dice(crop.cut(truth) > 127, blue > 0.5) > 0.95


def test_a_mask_reaches_the_edges_of_a_photograph_with_no_rim(tmp_path):
    crop = Fundus(save(EYE[200:400, 200:400], tmp_path / "e.png")).crop(64)
    assert (crop.pasted(np.ones((64, 64), np.float32)) > 0.99).all()


def test_a_part_is_decoded_as_finely_as_it_needs(tmp_path):
    large = cv2.resize(EYE, (3600, 3600))
    large[1700:1900:4, 1700:1900] = large[1701:1900:4, 1700:1900] = 255
    fundus = Fundus(save(large, tmp_path / "e.jpg", quality=95))
    stripes = fundus.crop(200, square=Square(1700, 1700, 200)).pixels[:, 100, 2].astype(int)
    assert (stripes[::4] - stripes[2::4]).mean() > 100


def test_a_grid_keeps_its_place_in_another_square():
    grid = np.zeros((5, 5), np.float32)
    grid[1, 3] = 1  # Its centre is at (170, 230) in the photograph.
    values = moved(grid, Square(100, 200, 100), Square(0, 0, 400), size=200)
    assert (centre(values) + 0.5) * 2 == pytest.approx([170, 230], abs=0.2)
