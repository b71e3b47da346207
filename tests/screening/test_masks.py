import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import fundoscope
from fundoscope import InputError
from fundoscope.stats.overlap import cl_dice, dice
from tests.phantoms import read_table, save, save_turned
from tests.pictures import DEGRADED, DISC, FOVEA, NOT_FUNDUS


def screened(paths, out):
    fundoscope.screen(paths, out=out, masks=True, report=False)
    return read_table(out / "results.csv")


def mask_of(row, name, out):
    return np.asarray(Image.open(out / row[f"{name}_mask"]))


def point_of(row, name):
    return np.array([float(row[f"{name}_{axis}"]) for axis in "xy"])


@pytest.fixture(scope="module")
def plain(retina, tmp_path_factory):
    out = tmp_path_factory.mktemp("plain")
    (row,) = screened(save(retina, out / "eye.jpg", quality=95), out / "out")
    return row, {name: mask_of(row, name, out / "out") for name in ("vessel", "disc")}


def test_the_masks_lie_on_the_disc_and_on_the_dark_lines(plain, retina):
    row, masks = plain
    assert point_of(row, "disc") == pytest.approx(DISC, abs=25)
    assert point_of(row, "fovea") == pytest.approx(FOVEA, abs=25)
    assert np.argwhere(masks["disc"]).mean(axis=0)[::-1] == pytest.approx(DISC, abs=25)
    darker = retina[..., 1].astype(float) < cv2.medianBlur(retina[..., 1].copy(), 41)
    assert 0.03 < masks["vessel"].mean() < 0.12
    assert darker[masks["vessel"]].mean() > 0.9


@settings(max_examples=8)
@given(
    margins=st.tuples(*[st.integers(0, 400)] * 4),
    side=st.integers(700, 2400),
    orientation=st.integers(1, 8),
)
def test_rotation_margins_and_size_move_nothing(
    plain, retina, tmp_path_factory, margins, side, orientation
):
    folder, scale = tmp_path_factory.mktemp("turned"), side / len(retina)
    eye = cv2.resize(retina, (side, side), interpolation=cv2.INTER_AREA)
    pixels = np.pad(eye, (margins[:2], margins[2:], (0, 0)))
    (row,) = screened(save_turned(pixels, folder / "eye.jpg", orientation), folder / "out")
    top, _, left, _ = margins
    for name in ("disc", "fovea"):
        expected = (point_of(plain[0], name) + 0.5) * scale - 0.5 + [left, top]
        assert point_of(row, name) == pytest.approx(expected, abs=0.004 * side)
    for name, overlap, least in (("disc", dice, 0.96), ("vessel", cl_dice, 0.88)):
        mask = mask_of(row, name, folder / "out")
        assert mask.shape == pixels.shape[:2]
        expected = cv2.resize(plain[1][name] * np.uint8(255), (side, side)) > 127
        assert overlap(mask[top : top + side, left : left + side], expected) > least


def test_every_fundus_photograph_gets_masks_and_no_other_picture_does(retina, tmp_path):
    eye = retina[::2, ::2]
    pictures = {
        "close-up": retina[400:900, 60:600],
        "blurred": DEGRADED["blurred"](eye),
        "black": eye * 0,
        "no disc": retina[450:1000, 700:1200],
        "cat": NOT_FUNDUS["cat"](eye),
    }
    paths = [save(pixels, tmp_path / name / "eye.png") for name, pixels in pictures.items()]
    out = tmp_path / "out"
    rows = dict(zip(pictures, screened(paths, out), strict=True))
    cat = rows.pop("cat")
    assert [cat[c] for c in ("vessel_mask", "disc_mask", "disc_x")] == [""] * 3
    for name, row in rows.items():
        for structure in ("vessel", "disc"):
            assert mask_of(row, structure, out).shape == pictures[name].shape[:2]
    assert mask_of(rows["close-up"], "disc", out)[DISC[1] - 400, DISC[0] - 60]
    assert not mask_of(rows["no disc"], "disc", out).any()
    assert mask_of(rows["no disc"], "vessel", out).any()


def test_a_rerun_removes_its_old_masks_but_never_a_corrected_one(retina, tmp_path):
    first, second = (save(retina[::3, ::step], tmp_path / f"{step}.jpg") for step in (3, -3))
    out = tmp_path / "out"
    (old,) = screened(first, out)
    corrected = save(np.ones((9, 9), bool), out / old["disc_mask"]).read_bytes()
    (again,) = screened(first, out)
    assert mask_of(again, "disc", out).shape == retina[::3, ::3].shape[:2]
    screened(second, out)
    assert not (out / old["vessel_mask"]).exists()
    assert (out / old["disc_mask"]).read_bytes() == corrected


def test_a_folder_of_the_users_own_masks_is_left_alone(retina, tmp_path):
    save(np.ones((9, 9), bool), tmp_path / "masks/disc/1.png")
    with pytest.raises(InputError, match="holds files of yours"):
        screened(save(retina[::3, ::3], tmp_path / "1.jpg"), tmp_path)
