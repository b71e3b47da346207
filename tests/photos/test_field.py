import cv2
import numpy as np
import pytest

from fundoscope.photos.crop import read_crop
from fundoscope.photos.field import cut_out, field_mask, find_field
from tests.phantoms import phantom, save

EYE = phantom(0, 600)
DIAMETER = 0.96 * 600


def surrounded(colour, margin=150):
    pixels = np.pad(EYE, ((margin, margin), (margin, margin), (0, 0)))
    pixels[pixels.sum(axis=2) == 0] = colour
    return pixels


def with_notch():
    pixels = surrounded(0)
    return cv2.rectangle(pixels, (735, 440), (765, 462), (170, 80, 40), -1)


def with_text():
    return cv2.putText(surrounded(0), "DOE J 1957", (5, 40), 0, 1.3, (255, 255, 255), 4)


def on_a_white_page():
    return np.pad(EYE, ((150, 150), (150, 150), (0, 0)), constant_values=255)


def with_noise():
    noise = np.random.default_rng(0).integers(0, 9, (900, 900, 3), np.uint8)
    return np.maximum(surrounded(0), noise)


def clipped():
    pixels = surrounded(0)
    pixels[:230] = pixels[-190:] = 0
    return pixels


@pytest.mark.parametrize(
    "pixels",
    [
        pytest.param(surrounded(0), id="black"),
        pytest.param(surrounded(255), id="white"),
        pytest.param(surrounded(128), id="grey"),
        pytest.param(surrounded(40), id="dark grey"),
        pytest.param(surrounded((15, 40, 25)), id="film"),
        pytest.param(surrounded(0) // 10, id="dark"),
        *(
            pytest.param(make(), id=make.__name__)
            for make in (with_notch, with_text, on_a_white_page, with_noise, clipped)
        ),
    ],
)
def test_the_field_is_the_same_whatever_surrounds_it(pixels):
    field = find_field(pixels)
    assert (field.x, field.y) == pytest.approx((450, 450), abs=4)
    assert field.width == pytest.approx(DIAMETER, rel=0.015)


def test_the_surround_never_reaches_the_crop():
    crops = [cut_out(p, find_field(p), size=224) for p in (surrounded(0), surrounded(255))]
    assert crops[1].min(axis=2).max() < 200
    assert np.abs(crops[0].astype(int) - crops[1]).mean() < 3


def test_a_photograph_with_no_rim_is_kept_whole():
    close_up = EYE[150:450, 120:480]
    field = find_field(close_up)
    assert (field.x, field.y, field.width) == pytest.approx((180, 150, 360), abs=2)
    assert field_mask(cut_out(close_up, field, size=120)).mean() == pytest.approx(5 / 6, abs=0.04)


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (500, 500)])
@pytest.mark.parametrize("level", [0, 255])
def test_a_blank_frame_of_any_shape_has_a_crop(shape, level):
    pixels = np.full((*shape, 3), level, np.uint8)
    assert cut_out(pixels, find_field(pixels), size=64).shape == (64, 64, 3)


def test_wide_margins_cost_no_detail(tmp_path):
    wide = np.pad(EYE, ((900, 900), (1300, 1300), (0, 0)))
    crops = [
        read_crop(save(pixels, tmp_path / "eye.jpg", quality=95), size=448).pixels
        for pixels in (EYE, wide)
    ]
    tight, loose = (cv2.Laplacian(crop[100:-100, 100:-100], cv2.CV_32F).std() for crop in crops)
    assert loose == pytest.approx(tight, rel=0.1)
