"""Finding the same photograph twice: resized, saved again, mirrored, or with other margins.

A fingerprint is two small maps: local detail, which is mostly the vessels, and shading. Two
photographs are copies when their detail correlates closely, as it is or after a flip. In doubtful
cases the shading decides, since a retake of the same eye is seldom lit in just the same way.
"""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from fundoscope.photos.photograph import Pixels

Fingerprint = NDArray[np.int8]
Fingerprints = Sequence[Fingerprint] | NDArray[np.int8]
Floats = NDArray[np.float32]

FINGERPRINT_SIZE = 256
"""The side of the crop to take a fingerprint from. A smaller crop is placed less exactly."""

DETAIL_GRID, SHADING_GRID = 32, 8
FINGERPRINT_LENGTH = DETAIL_GRID**2 + SHADING_GRID**2

# Correlations.
SAME_DETAIL, SIMILAR_DETAIL, SAME_SHADING = 0.95, 0.88, 0.993
BLOCK = 512

# Lengths are in pixels of a crop of `SIDE`, and contrasts are fractions of the local brightness.
SIDE = 128
RIM = 5
FINE, COARSE, NEIGHBOURHOOD = 2.0, 4.0, 8.0
NOISE_CONTRAST = 0.002
LEAST_CONTRAST = 0.0004
LEAST_SHARE_OF_PEAK = 1 / 40


class _Maps(NamedTuple):
    """Each is 4 symmetric parts x photographs x cells."""

    detail: Floats
    shading: Floats


def fingerprint(crop: Pixels) -> Fingerprint:
    """`FINGERPRINT_LENGTH` bytes for the square crop of a field of view, 0 outside the field."""
    small = np.asarray(cv2.resize(crop, (SIDE, SIDE), interpolation=cv2.INTER_AREA), np.float32)
    inside = _inside_the_rim(small)
    red, green = small[..., 0], small[..., 1]
    detail = _detail(np.log(green + red / 4 + 10), inside)
    if detail is None:
        # Featureless pictures all look alike, so only the very same pixels may match.
        digest = hashlib.shake_128(crop.tobytes()).digest(FINGERPRINT_LENGTH)
        return np.frombuffer(digest, np.int8).copy()
    light = np.log(green + 4)  # Green, because red clips when a copy is brightened.
    shading = inside * (light - light[inside > 0].mean())
    return np.concatenate([_cells(detail, DETAIL_GRID), _cells(shading, SHADING_GRID)])


def find_copies(fingerprints: Fingerprints) -> list[tuple[int, int]]:
    """The sorted pairs of positions `(i, j)`, `i < j`, that hold the same photograph."""
    maps = _unpack(fingerprints)
    return [(i, j) for i, j in _matches(maps, maps) if i < j]


def find_copies_between(a: Fingerprints, b: Fingerprints) -> list[tuple[int, int]]:
    """The sorted pairs `(i, j)` for which `a[i]` and `b[j]` are the same photograph."""
    return _matches(_unpack(a), _unpack(b))


def _inside_the_rim(crop: Floats) -> Floats:
    """The rim is the strongest edge of all, and is the same in every photograph from a camera."""
    lit = (crop[..., 0] + crop[..., 1] + crop[..., 2] > 0).astype(np.float32)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * RIM + 1, 2 * RIM + 1))
    inside = cv2.erode(lit, disc, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
    return np.asarray(inside, np.float32)


def _detail(brightness: Floats, inside: Floats) -> Floats | None:
    """Detail at the scale of the vessels, equally strong everywhere; None if there is none."""

    def blur(values: Floats, sigma: float) -> Floats:
        total = cv2.GaussianBlur(values * inside, (0, 0), sigma)
        return np.asarray(total / (cv2.GaussianBlur(inside, (0, 0), sigma) + 1e-6), np.float32)

    detail = brightness - blur(brightness, COARSE)
    # Done twice, this leaves nothing of a smooth vignette.
    detail = blur(detail - blur(detail, COARSE), FINE)
    if not inside.any():
        return None
    typical, peak = np.percentile(np.abs(detail[inside > 0]), [50, 99])
    # One bright spot on a blank field does not tell one eye from another.
    if typical < max(LEAST_CONTRAST, LEAST_SHARE_OF_PEAK * peak):
        return None
    # Without this the disc would outweigh the vessels, and it is in much the same place in all.
    strength = np.sqrt(blur(detail**2, NEIGHBOURHOOD)) + NOISE_CONTRAST
    return np.asarray(inside * detail / strength, np.float32)


def _cells(values: Floats, grid: int) -> NDArray[np.int8]:
    cells = cv2.resize(values, (grid, grid), interpolation=cv2.INTER_AREA).ravel()
    return np.asarray(np.rint(cells * (127 / max(np.abs(cells).max(), 1e-6))), np.int8)


def _unpack(fingerprints: Fingerprints) -> _Maps:
    cells = np.asarray(fingerprints, np.int16).reshape(len(fingerprints), FINGERPRINT_LENGTH)
    detail, shading = np.hsplit(cells, [DETAIL_GRID**2])
    return _Maps(_symmetric_parts(detail, DETAIL_GRID), _symmetric_parts(shading, SHADING_GRID))


def _symmetric_parts(cells: NDArray[np.int16], grid: int) -> Floats:
    """Split each map, scaled to unit length, into its parts that are even or odd along each axis.

    A flip only changes the signs of these parts, so one product compares all four flips.
    """
    maps = cells.reshape(len(cells), grid, grid)
    half = grid // 2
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


def _matches(a: _Maps, b: _Maps) -> list[tuple[int, int]]:
    pairs: list[tuple[int, int]] = []
    for top in range(0, a.detail.shape[1], BLOCK):
        for left in range(top if a is b else 0, b.detail.shape[1], BLOCK):
            rows, columns = slice(top, top + BLOCK), slice(left, left + BLOCK)
            detail = _correlations(a.detail[:, rows], b.detail[:, columns])
            if detail.max() < SIMILAR_DETAIL:
                continue
            shading = _correlations(a.shading[:, rows], b.shading[:, columns])
            i, j = np.nonzero(
                detail >= np.where(shading >= SAME_SHADING, SIMILAR_DETAIL, SAME_DETAIL)
            )
            pairs += zip((i + top).tolist(), (j + left).tolist(), strict=True)
    return sorted(pairs)
