from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageOps
from skimage.data import retina

from fundoscope.cohorts.copies import (
    BLOCK,
    FINGERPRINT_LENGTH,
    FINGERPRINT_SIZE,
    Fingerprint,
    find_copies,
    find_copies_between,
    fingerprint,
)
from fundoscope.photos.crop import read_crop
from fundoscope.photos.photograph import Pixels
from tests.phantoms import phantom

RETINA = Image.fromarray(retina()).resize((600, 600))
CHANGES: dict[str, Callable[[Image.Image], Image.Image]] = {
    "saved again": lambda image: image,
    "resized": lambda image: image.resize((330, 330)),
    "mirrored": ImageOps.mirror,
    "flipped": ImageOps.flip,
    "upside down": lambda image: image.rotate(180),
    "other margins": lambda image: ImageOps.expand(image, (150, 20, 90, 45)),
    "darker": lambda image: ImageEnhance.Brightness(image).enhance(0.8),
    "brighter": lambda image: ImageEnhance.Brightness(image).enhance(1.2),
}


def saved(image: Image.Image, folder: Path, quality: int = 70) -> Fingerprint:
    image.save(folder / "a.jpg", quality=quality)
    return fingerprint(read_crop(folder / "a.jpg", size=FINGERPRINT_SIZE).pixels)


def lookalike(seed: int, *, disc: bool, vessels: int, noise: float) -> Pixels:
    """The same field, shading and disc for every seed."""
    rng = np.random.default_rng(seed)
    radius = np.hypot(*np.mgrid[-1:1:256j, -1:1:256j])[..., None]
    picture = (1 - 0.4 * radius**2) * [190 + seed, 90, 40]
    if disc:
        cv2.circle(picture, (190, 128), 18, (250, 220, 160), -1)
    for _ in range(vessels):
        cv2.line(picture, (190, 128), rng.integers(256, size=2).tolist(), (120, 40, 20), 2)
    picture += rng.normal(0, noise, picture.shape)
    return (np.clip(picture, 1, 255) * (radius < 1)).astype(np.uint8)


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_photograph_is_a_copy(tmp_path: Path, change: str) -> None:
    prints = [saved(RETINA, tmp_path, 95), saved(CHANGES[change](RETINA), tmp_path)]
    assert find_copies(prints) == [(0, 1)]


def test_the_same_parts_in_other_places_are_not_a_copy(tmp_path: Path) -> None:
    assert find_copies([saved(RETINA, tmp_path), saved(RETINA.rotate(10), tmp_path)]) == []


@pytest.mark.parametrize(
    ("disc", "vessels", "noise"),
    [(False, 0, 0), (False, 0, 3), (True, 0, 0), (True, 0, 3), (True, 8, 0)],
)
def test_lookalikes_are_not_copies(disc: bool, vessels: int, noise: float) -> None:
    pictures = [lookalike(seed, disc=disc, vessels=vessels, noise=noise) for seed in range(20)]
    assert find_copies([fingerprint(picture) for picture in pictures]) == []


def test_phantoms_are_not_copies() -> None:
    assert find_copies([fingerprint(phantom(seed, 200)) for seed in range(40)]) == []


def test_real_overlap_is_found_and_fellow_eyes_are_not(real_data: Path) -> None:
    names = ["idrid/images/train_310.jpg", "idrid_lesions/images/51.jpg"]
    names += [f"chase/images/0{child}{eye}.jpg" for child in range(1, 6) for eye in "LR"]
    crops = [read_crop(real_data / name, size=FINGERPRINT_SIZE).pixels for name in names]
    assert find_copies([fingerprint(crop) for crop in crops]) == [(0, 1)]


def test_featureless_pictures_match_only_when_identical() -> None:
    levels = [0, 1, 2, 200, 0, 200]
    prints = [fingerprint(np.full((64, 64, 3), level, np.uint8)) for level in levels]
    assert find_copies(prints) == [(0, 4), (3, 5)]


def test_a_fingerprint_survives_as_bytes(tmp_path: Path) -> None:
    original = saved(RETINA, tmp_path)
    assert len(original.tobytes()) == FINGERPRINT_LENGTH
    assert find_copies_between([np.frombuffer(original.tobytes(), np.int8)], [original]) == [(0, 0)]


def test_pairs_are_found_across_blocks() -> None:
    prints = np.random.default_rng(0).integers(
        -128, 128, (2 * BLOCK + 9, FINGERPRINT_LENGTH), np.int8
    )
    prints[[3, BLOCK, -1]] = prints[[1, 1, BLOCK + 1]]
    assert find_copies(prints) == [(1, 3), (1, BLOCK), (3, BLOCK), (BLOCK + 1, 2 * BLOCK + 8)]
    assert find_copies_between(prints[BLOCK:], prints[:BLOCK]) == [(0, 1), (0, 3)]


def test_nothing_has_no_copies() -> None:
    assert find_copies([]) == []
    assert find_copies_between([], [fingerprint(np.asarray(RETINA))]) == []
