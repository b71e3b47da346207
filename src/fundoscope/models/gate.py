"""The gate refuses pictures that are far from all that a model was trained on."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from fundoscope.photos.field import field_mask
from fundoscope.photos.photograph import Pixels

Floats = NDArray[np.float32]


@dataclass(frozen=True, kw_only=True)
class Fence:
    """A limit on the Mahalanobis distance from the training photographs, in one respect."""

    centre: Floats
    whitening: Floats
    """Scaled so that the limit lies at 1."""

    def distance(self, looks: Floats) -> Floats:
        return np.asarray(np.linalg.norm((looks - self.centre) @ self.whitening, axis=-1))


def colour_summary(crop: Pixels) -> Floats:
    """The overall hue, and how much colour there is beyond one tint: none in a grey picture."""
    grid = 56, 56
    small = cv2.resize(crop, grid, interpolation=cv2.INTER_AREA)
    inside = cv2.resize(field_mask(crop) * np.uint8(255), grid, interpolation=cv2.INTER_AREA) == 255
    colours = (small[inside] if inside.sum() > 2 else small.reshape(-1, 3)).astype(np.float64)
    red, _, blue = (colours.mean(axis=0) + 3) / (colours.mean(axis=0) + 3).sum()
    _, second, first = np.linalg.eigvalsh(np.cov(colours.T))
    variety = np.log(max(second, 0) / (first + 1) + 1e-6)
    return np.array([red, blue, variety], np.float32)
