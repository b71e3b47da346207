"""From a crop to the network's input. Training and screening both come through here."""

import cv2
import numpy as np
from numpy.typing import NDArray

from fundoscope.photos.field import field_mask
from fundoscope.photos.photograph import Pixels
from fundoscope.studies.schema import View

IMAGENET_MEAN = np.array([123.675, 116.28, 103.53], np.float32)
IMAGENET_SPREAD = np.array([58.395, 57.12, 57.375], np.float32)

BACKGROUND_GRID = 48
NOISE_FLOOR = 16
"""Added to the background before dividing by it, so that a dark channel's noise stays small."""


def network_input(crop: Pixels, view: View, *, tile: bool = False) -> NDArray[np.float32]:
    """Height x width x 3, and 0 outside the field, whose shape would give away the camera."""
    inside = field_mask(crop)
    if view.contrast == "local":
        cells = max(4, BACKGROUND_GRID * view.size // view.detail) if tile else BACKGROUND_GRID
        values = _relative_to_background(crop, inside, cells)
    else:
        pixels = _clahe(crop) if view.contrast == "clahe" else crop
        values = (pixels - IMAGENET_MEAN) / IMAGENET_SPREAD
    return np.asarray(cv2.copyTo(values, inside, np.zeros_like(values)), np.float32)


def _relative_to_background(
    crop: Pixels, inside: NDArray[np.uint8], cells: int
) -> NDArray[np.float32]:
    """Cancel what differs between cameras and eyes: exposure, colour cast and uneven light."""
    grid, fine = (cells, cells), (4 * cells, 4 * cells)
    stack = cv2.resize(cv2.merge([crop, inside * np.uint8(255)]), fine)
    coarse = cv2.resize(stack.astype(np.float32), grid, interpolation=cv2.INTER_AREA)
    local = cv2.GaussianBlur(coarse, (0, 0), 2.2, borderType=cv2.BORDER_CONSTANT)
    # A share of the overall colour keeps broad changes in sight, such as a pale, detached retina.
    local = local + np.float32(0.15) * coarse.mean(axis=(0, 1), dtype=np.float32)
    background = 255 * local[..., :3] / np.maximum(local[..., 3:], 1e-3)
    gain = 10 / (background + NOISE_FLOOR)
    values = cv2.multiply(crop, cv2.resize(gain, crop.shape[:2]), dtype=cv2.CV_32F)
    values -= cv2.resize(gain * background, crop.shape[:2])
    # Squashed, or the disc and reflections would drown the small dark lesions.
    squashed: NDArray[np.float32] = 3 * np.tanh(values / 3)
    return squashed


def _clahe(crop: Pixels) -> Pixels:
    lab = cv2.cvtColor(crop, cv2.COLOR_RGB2LAB)
    lab[..., 0] = cv2.createCLAHE(clipLimit=2.0, tileGridSize=(8, 8)).apply(lab[..., 0])
    return np.asarray(cv2.cvtColor(lab, cv2.COLOR_LAB2RGB))
