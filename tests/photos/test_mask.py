import numpy as np
import pytest
from PIL import Image, ImageFilter

from fundoscope.photos.mask import as_png, read_mask
from fundoscope.photos.photograph import UnreadableError
from fundoscope.stats.overlap import dice
from tests.phantoms import marked_phantom

EYE = marked_phantom(0)
MASK, FRAME = EYE.vessel_mask, (400, 400)
FIELD = EYE.pixels.any(axis=2)


def with_palette():
    image = Image.fromarray(MASK.astype(np.uint8)).convert("P")
    image.putpalette([0, 0, 0, 128, 0, 0])
    return image


def on_transparent(colour):
    return Image.fromarray((MASK[..., None] * np.array([*colour, 255])).astype(np.uint8))


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("one bit.png", Image.fromarray(MASK)),
        ("zero and one.png", Image.fromarray(MASK.astype(np.uint8))),
        ("sixteen bits.png", Image.fromarray(MASK.astype(np.uint16))),
        ("integers.tif", Image.fromarray(MASK.astype(np.int32))),
        ("floats.tif", Image.fromarray(MASK.astype(np.float32))),
        ("palette.tif", with_palette()),
        ("palette.gif", with_palette()),
        ("green layer.png", on_transparent((0, 255, 0))),
        ("black layer.png", on_transparent((0, 0, 0))),
        ("clear corners.png", Image.fromarray(np.dstack([MASK, FIELD]) * np.uint8(255))),
        ("compressed.jpg", Image.fromarray(MASK).convert("L")),
    ],
)
def test_a_mask_is_the_same_however_it_was_saved(tmp_path, name, image):
    image.save(tmp_path / name)
    assert np.array_equal(read_mask(tmp_path / name, FRAME), MASK)


def test_soft_edges_are_cut_at_a_half(tmp_path):
    Image.fromarray(EYE.disc_mask).convert("L").filter(ImageFilter.BLUR).save(tmp_path / "m.png")
    assert dice(read_mask(tmp_path / "m.png", FRAME), EYE.disc_mask) > 0.98


@pytest.mark.parametrize(
    ("pixels", "message"),
    [
        (MASK[:300], "400 x 300 px, and the upright photograph is 400 x 400"),
        (~MASK, "white on black"),
        (FIELD & ~MASK, "white on black"),
        (np.maximum(2 * MASK, np.eye(400)).astype(np.uint8), "more than two"),
        (np.where(EYE.disc_mask, 2, MASK).astype(np.uint8), "more than two"),
        (np.where(EYE.disc_mask, 128, 255 * MASK).astype(np.uint8), "more than two"),
        (np.dstack([MASK, EYE.disc_mask, MASK & False]) * np.uint8(255), "more than two"),
        (EYE.pixels, "more than two"),
    ],
)
def test_what_is_not_one_structure_on_black_is_refused(tmp_path, pixels, message):
    Image.fromarray(pixels).save(tmp_path / "m.png")
    with pytest.raises(UnreadableError, match=message):
        read_mask(tmp_path / "m.png", FRAME)


@pytest.mark.parametrize("mask", [MASK, MASK & False])
def test_a_written_mask_is_read_back(tmp_path, mask):
    (tmp_path / "m.png").write_bytes(as_png(mask))
    assert np.array_equal(np.asarray(Image.open(tmp_path / "m.png")), mask)
    assert np.array_equal(read_mask(tmp_path / "m.png", FRAME), mask)
