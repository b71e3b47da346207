"""Finding the same photograph twice: resized, saved again, mirrored, or with other margins.

A fingerprint is a coarse map of local detail, which is mostly the vessels. Two photographs are
copies when their maps correlate closely, as they are or after a flip.
"""

import hashlib
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from fundoscope.photos.photograph import Pixels

Fingerprint = NDArray[np.int8]
Fingerprints = Sequence[Fingerprint] | NDArray[np.int8]
Floats = NDArray[np.float32]

FINGERPRINT_SIZE = 128
"""The side of the crop to take a fingerprint from."""

GRID = 32
FINGERPRINT_LENGTH = GRID * GRID
LEAST_CORRELATION = 0.85
BLOCK = 512

# Lengths are in pixels of the crop, and contrasts are fractions of the local brightness.
RIM = 5
FINE, COARSE, NEIGHBOURHOOD = 1.5, 3.0, 6.0
NOISE_CONTRAST = 0.002
LEAST_CONTRAST = 0.001


def fingerprint(crop: Pixels) -> Fingerprint:
    """`FINGERPRINT_LENGTH` bytes for the square crop of a field of view, 0 outside the field."""
    detail = _detail(crop)
    if detail is None:
        # Featureless pictures all look alike, so only the very same pixels may match.
        digest = hashlib.shake_128(crop.tobytes()).digest(FINGERPRINT_LENGTH)
        return np.frombuffer(digest, np.int8).copy()
    cells = cv2.resize(detail, (GRID, GRID), interpolation=cv2.INTER_AREA).ravel()
    return np.asarray(np.rint(cells * (127 / np.abs(cells).max())), np.int8)


def find_copies(fingerprints: Fingerprints) -> list[tuple[int, int]]:
    """The sorted pairs of positions `(i, j)`, `i < j`, that hold the same photograph."""
    parts = _symmetric_parts(fingerprints)
    return [(i, j) for i, j in _matches(parts, parts) if i < j]


def find_copies_between(a: Fingerprints, b: Fingerprints) -> list[tuple[int, int]]:
    """The sorted pairs `(i, j)` for which `a[i]` and `b[j]` are the same photograph."""
    return _matches(_symmetric_parts(a), _symmetric_parts(b))


def _detail(crop: Pixels) -> Floats | None:
    """Detail at the scale of the vessels, equally strong everywhere; None if there is none."""
    size = (FINGERPRINT_SIZE, FINGERPRINT_SIZE)
    red, green, blue = cv2.split(cv2.resize(crop, size, interpolation=cv2.INTER_AREA))
    # The rim is the strongest edge of all, and is the same in every photograph from a camera.
    inside = cv2.erode(
        ((red | green | blue) > 0).astype(np.float32),
        cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * RIM + 1, 2 * RIM + 1)),
        borderType=cv2.BORDER_CONSTANT,
        borderValue=(0,),
    )
    if not inside.any():
        return None

    def blur(values: Floats, sigma: float) -> Floats:
        total = cv2.GaussianBlur(values * inside, (0, 0), sigma)
        return np.asarray(total / (cv2.GaussianBlur(inside, (0, 0), sigma) + 1e-6), np.float32)

    brightness = np.log(green + np.float32(0.25) * red + 10)
    detail = brightness - blur(brightness, COARSE)
    # Done twice, this leaves nothing of a smooth vignette.
    detail = blur(detail - blur(detail, COARSE), FINE)
    if np.median(np.abs(detail[inside > 0])) < LEAST_CONTRAST:
        return None
    # Without this the disc would outweigh the vessels, and it is in much the same place in all.
    strength = np.sqrt(blur(detail**2, NEIGHBOURHOOD)) + NOISE_CONTRAST
    return np.asarray(inside * detail / strength, np.float32)


def _symmetric_parts(fingerprints: Fingerprints) -> Floats:
    """Split each map into its parts that are even or odd along each axis: 4 x count x length / 4.

    A flip only changes the signs of these parts, so one product compares all four flips.
    """
    maps = np.asarray(fingerprints, np.int16).reshape(len(fingerprints), GRID, GRID)
    half = GRID // 2
    parts = np.empty((4, len(maps), half * half), np.float32)
    for index, (across, down) in enumerate([(1, 1), (-1, 1), (1, -1), (-1, -1)]):
        folded = maps[:, :half] + down * maps[:, ::-1][:, :half]
        folded = folded[:, :, :half] + across * folded[:, :, ::-1][:, :, :half]
        parts[index] = folded.reshape(len(maps), half * half)
    parts /= np.maximum(np.sqrt(np.einsum("pnk,pnk->n", parts, parts)), 1)[:, None]
    return parts


def _correlations(a: Floats, b: Floats) -> Floats:
    """For each pair, the correlation under the flip that suits it best."""
    even, odd_across, odd_down, odd_both = a @ b.transpose(0, 2, 1)
    plain = np.abs(odd_down + odd_both) + odd_across
    mirrored = np.abs(odd_down - odd_both) - odd_across
    return np.asarray(even + np.maximum(plain, mirrored))


def _matches(a: Floats, b: Floats) -> list[tuple[int, int]]:
    pairs: list[tuple[int, int]] = []
    for top in range(0, a.shape[1], BLOCK):
        for left in range(top if a is b else 0, b.shape[1], BLOCK):
            block = _correlations(a[:, top : top + BLOCK], b[:, left : left + BLOCK])
            if block.max() >= LEAST_CORRELATION:
                rows, columns = np.nonzero(block >= LEAST_CORRELATION)
                pairs += zip((rows + top).tolist(), (columns + left).tolist(), strict=True)
    return sorted(pairs)
