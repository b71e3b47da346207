"""Good photographs spoiled on purpose: public data has few ungradable ones to learn from."""

from enum import StrEnum

import cv2
import numpy as np
from numpy.typing import NDArray

from fundoscope.photos.field import cut_out, field_mask, find_field, masked
from fundoscope.photos.photograph import Pixels


class Fault(StrEnum):
    BLURRED = "blurred"
    DARK = "dark"
    WASHED_OUT = "washed_out"
    SHADOWED = "shadowed"
    CUT_OFF = "cut_off"
    OFF_TARGET = "off_target"
    """Sharp and well lit, but of a part that cannot hold both the disc and the macula."""


def spoil(crop: Pixels, fault: Fault, rng: np.random.Generator) -> Pixels:
    """Return a crop of the same size with a fault that is too bad to overlook."""
    inside = field_mask(crop)
    if fault in (Fault.CUT_OFF, Fault.OFF_TARGET):
        kept = _half(len(crop), rng) if fault is Fault.CUT_OFF else _side_view(len(crop), rng)
        rest = masked(crop, inside & kept)
        return cut_out(rest, find_field(rest), size=len(crop))
    change = {
        Fault.BLURRED: _blur,
        Fault.DARK: _darken,
        Fault.WASHED_OUT: _wash_out,
        Fault.SHADOWED: _shadow,
    }[fault]
    spoiled = change(crop.astype(np.float32), inside, rng)
    spoiled += rng.standard_normal(crop.shape, np.float32) * np.float32(rng.uniform(0, 1.5))
    return masked(np.clip(spoiled, 0, 255).round().astype(np.uint8), inside)


Floats = NDArray[np.float32]
Mask = NDArray[np.uint8]


def _blur(crop: Floats, inside: Mask, rng: np.random.Generator) -> Floats:
    sigma = len(crop) * np.exp(rng.uniform(np.log(0.006), np.log(0.025)))
    across = sigma * rng.choice([1, 1, 0.5])  # Defocus, or movement.
    light = cv2.GaussianBlur(crop, (0, 0), sigma, sigmaY=across)
    if rng.random() < 0.5:  # A blurred eye keeps a sharp rim; a blurred file does not.
        cover = cv2.GaussianBlur(inside.astype(np.float32), (0, 0), sigma, sigmaY=across)
        light = light / np.maximum(cover, 0.05)[..., None]
    return np.asarray(light, np.float32)


def _darken(crop: Floats, inside: Mask, rng: np.random.Generator) -> Floats:
    return crop * np.float32(rng.uniform(6, 22) / max(cv2.mean(crop, inside)))


def _wash_out(crop: Floats, inside: Mask, rng: np.random.Generator) -> Floats:
    if rng.random() < 0.3:  # Too much flash.
        gain = rng.uniform(300, 450) / cv2.mean(crop, inside)[1]
        return crop * np.float32(gain) + np.float32(rng.uniform(0, 80))
    veil = rng.uniform(190, 255) * rng.uniform([0.95, 0.88, 0.8], 1)
    return np.asarray(crop + rng.uniform(0.7, 0.93) * (veil - crop), np.float32)


def _shadow(crop: Floats, inside: Mask, rng: np.random.Generator) -> Floats:
    """An eyelid, a small pupil or a flare over the centre and at least half of the field."""
    along, _ = _axes(len(crop), rng)
    cover = np.clip((along + rng.uniform(0.1, 0.25)) / rng.uniform(0.05, 0.2) + 0.5, 0, 1)
    colour = rng.uniform(8, 30) if rng.random() < 0.6 else rng.uniform(190, 255)
    tint = colour * rng.uniform([0.95, 0.7, 0.6], 1)
    return np.asarray(crop + 0.97 * cover[..., None] * (tint - crop), np.float32)


def _half(size: int, rng: np.random.Generator) -> Mask:
    along, _ = _axes(size, rng)
    return (along > rng.uniform(-0.05, 0.15)).view(np.uint8)


def _side_view(size: int, rng: np.random.Generator) -> Mask:
    along, across = _axes(size, rng)
    radius = rng.uniform(0.2, 0.29)
    along = along - (0.48 - radius)
    if rng.random() < 0.3:  # Cropped by hand.
        return (np.maximum(np.abs(along), np.abs(across)) < 0.9 * radius).view(np.uint8)
    return (np.hypot(along, across) < radius).view(np.uint8)


def _axes(size: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Coordinates from -0.5 to 0.5, turned by a random angle."""
    angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.5 else rng.integers(4) * np.pi / 2
    cos, sin = np.float32(np.cos(angle)), np.float32(np.sin(angle))
    x = np.linspace(-0.5, 0.5, size, dtype=np.float32)
    return x * cos + x[:, None] * sin, x[:, None] * cos - x * sin
