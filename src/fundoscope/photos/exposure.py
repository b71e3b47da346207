"""Naming what is wrong with a photograph, so that the photographer can put it right."""

import cv2
import numpy as np

from fundoscope.photos.field import field_mask
from fundoscope.photos.photograph import Pixels

SMALLEST_FIELD = 320
"""In pixels across. In a smaller field, a small haemorrhage is less than a pixel or two."""

BLACK = "The frame is black: check the lens cap and the flash"
DARK = "Too dark: raise the flash, or let the pupil widen"
WASHED_OUT = "Washed out: lower the flash and check the working distance"
SHADOWED = "A shadow or a flare hides much of the retina: check the eyelid and the alignment"
CUT_OFF = "Much of the field is cut off or in shadow: centre the camera on the pupil"
BLURRED = "Blurred or hazy: refocus, and clean the lens"


def lack_of_light(crop: Pixels) -> str | None:
    """A fault that needs no model to tell."""
    brightest = np.percentile(_samples(crop).max(axis=1), 95)
    return BLACK if brightest < 4 else DARK if brightest < 24 else None


def lack_of_pixels(field_width: float) -> str | None:
    if field_width >= SMALLEST_FIELD:
        return None
    return (
        f"Too small to rule out disease: the field is {int(field_width)} px across and"
        f" {SMALLEST_FIELD} are needed, so export it at full size"
    )


def likeliest_fault(crop: Pixels) -> str:
    """The cause, for a photograph that is known to be ungradable."""
    samples = _samples(crop)
    value, green = samples.max(axis=1), samples[:, 1]
    if np.percentile(value, 90) < 55:
        return DARK
    if np.percentile(green, 20) > 145:
        return WASHED_OUT
    if cv2.countNonZero(field_mask(crop)) < 0.52 * crop.shape[0] * crop.shape[1]:
        return CUT_OFF
    darker, brighter = np.percentile(green, [25, 75])
    if np.percentile(value, 30) < 0.35 * np.percentile(value, 85) or brighter - darker > 75:
        return SHADOWED
    return BLURRED


def _samples(crop: Pixels) -> Pixels:
    pixels = crop[2::5, 2::5].reshape(-1, 3)
    inside = pixels[:, 0] > 0
    return np.asarray(pixels[inside] if inside.any() else pixels)
