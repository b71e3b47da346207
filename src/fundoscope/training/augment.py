"""Random changes that another camera, or another day, could have made."""

import cv2
import numpy as np

from fundoscope.photos.field import field_mask, masked, rounded_off
from fundoscope.photos.photograph import Pixels


def augment(crop: Pixels, rng: np.random.Generator) -> Pixels:
    crop = _move(crop, rng, zoom=(0.92, 1.12), shift=0.02)
    inside = field_mask(crop)
    if rng.random() < 0.3:  # Many sensors clip the circle at the top and the bottom.
        clipped = round(len(crop) * rng.uniform(0.02, 0.11))
        inside[:clipped] = inside[len(crop) - clipped :] = 0
    # Interpolation darkens the rim.
    inside = np.asarray(cv2.erode(inside, np.ones((5, 5), np.uint8)))
    return masked(relight(crop, rng), inside)


def reframe_disc(crop: Pixels, rng: np.random.Generator) -> Pixels:
    """Close-ups are framed by hand and have any resolution, which must tell the network nothing."""
    size, inside = len(crop), field_mask(crop)
    if inside.mean() > 0.75 and rng.random() < 0.65:
        # In a whole photograph the rim often cuts the crop, and in a close-up it seldom does.
        towards, radius = rng.uniform(0, 2 * np.pi), size * rng.uniform(1, 1.6)
        away = (radius - size * rng.uniform(0.08, 0.48)) * np.exp(1j * towards) + size / 2 * (
            1 + 1j
        )
        field = cv2.circle(inside * 0, (round(away.real), round(away.imag)), round(radius), 1, -1)
        crop = masked(crop, inside & np.asarray(field, np.uint8))
    crop = _move(crop, rng, zoom=(0.9, 1.4), shift=0.07)
    inside = np.asarray(cv2.erode(field_mask(crop), np.ones((3, 3), np.uint8)))
    return relight(coarsen(rounded_off(masked(crop, inside)), rng), rng)


def coarsen(crop: Pixels, rng: np.random.Generator) -> Pixels:
    """Some come from a camera with fewer pixels."""
    if rng.random() > 0.3:
        return crop
    side = round(len(crop) * rng.uniform(0.45, 0.9))
    small = cv2.resize(crop, (side, side), interpolation=cv2.INTER_AREA)
    large = cv2.resize(small, crop.shape[:2], interpolation=cv2.INTER_CUBIC)
    return masked(np.asarray(large), field_mask(crop))


def relight(crop: Pixels, rng: np.random.Generator) -> Pixels:
    """Nothing moves, so masks and points still fit."""
    inside = field_mask(crop)
    crop = _soften_or_sharpen(_recolour(crop, rng), rng)
    if rng.random() < 0.2:
        noise = rng.standard_normal(crop.shape, np.float32) * np.float32(rng.uniform(0.5, 3))
        crop = np.asarray(cv2.add(crop, noise, dtype=cv2.CV_8U))
    if rng.random() < 0.3:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 96))]
        _, jpeg = cv2.imencode(".jpg", crop[..., ::-1], quality)
        crop = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB))
    return masked(crop, inside)


def _move(
    crop: Pixels, rng: np.random.Generator, *, zoom: tuple[float, float], shift: float
) -> Pixels:
    size = len(crop)
    if rng.random() < 0.5:
        crop = np.asarray(cv2.flip(crop, 1))
    if rng.random() < 0.2:
        crop = np.asarray(cv2.flip(crop, 0))
    angle = rng.uniform(-180, 180) if rng.random() < 0.25 else rng.uniform(-25, 25)
    scale = rng.uniform(*zoom)
    matrix = np.asarray(cv2.getRotationMatrix2D((size / 2, size / 2), angle, scale), np.float64)
    matrix[:, 2] += rng.uniform(-shift, shift, 2) * size
    return np.asarray(cv2.warpAffine(crop, matrix, (size, size), flags=cv2.INTER_CUBIC))


def _recolour(crop: Pixels, rng: np.random.Generator) -> Pixels:
    levels = np.linspace(0, 1, 256)[:, None]
    gamma = np.exp(rng.uniform(-0.25, 0.25) + rng.uniform(-0.08, 0.08, 3))
    gain = np.exp(rng.uniform(-0.3, 0.2) + rng.uniform(-0.15, 0.15, 3))
    haze = rng.uniform(0, 0.2) * rng.uniform(0.5, 1, 3) if rng.random() < 0.25 else np.zeros(3)
    table = np.clip((1 - haze) * gain * levels**gamma + 0.7 * haze, 0, 1)
    crop = np.asarray(cv2.LUT(crop, np.round(255 * table).astype(np.uint8)[:, None]))
    saturation = rng.uniform(0.7, 1.25)
    mixing = saturation * np.eye(3) + (1 - saturation) * np.array([0.3, 0.59, 0.11])
    return np.asarray(cv2.transform(crop, mixing))


def _soften_or_sharpen(crop: Pixels, rng: np.random.Generator) -> Pixels:
    choice = rng.random()
    if choice > 0.4:
        return crop
    soft = cv2.GaussianBlur(crop, (0, 0), rng.uniform(0.4, 1.0) * len(crop) / 448)
    if choice < 0.22:
        return np.asarray(soft)
    strength = rng.uniform(0.3, 1.2)
    return np.asarray(cv2.addWeighted(crop, 1 + strength, soft, -strength, 0))
