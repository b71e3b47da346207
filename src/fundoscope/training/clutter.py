"""Made-up disease. Anatomy is mostly marked on clear eyes, and must be found in the others too."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from fundoscope.photos.field import field_mask, masked
from fundoscope.training.store import Scene

Floats = NDArray[np.float32]

DISC_RADIUS = 0.075
"""As a share of the field. Patches leave this much about a scene's first point as it is."""


def cluttered(scene: Scene, rng: np.random.Generator, *, zoom: float, tile: bool) -> Scene:
    """`zoom` is the field's width over the scene's. Nothing that is marked gets covered."""
    inside, size = field_mask(scene.pixels), len(scene.pixels)
    pixels = scene.pixels.astype(np.float32)
    if not tile and rng.random() < 0.3:
        pixels = _hazy(pixels, inside, rng, zoom)
    else:
        free = 1 - scene.masks.max(axis=0, initial=0) / np.float32(255)
        points = [] if tile else [point for point in scene.points if point[0] >= 0]
        if points and scene.points[0, 0] >= 0:
            free *= np.clip(_distance(size, points[0]) - DISC_RADIUS * zoom * size, 0, 1)
        for _ in range(rng.integers(1, 4)):
            centre, radius = rng.uniform(0.1, 0.9, 2) * size, size * np.exp(rng.uniform(-3.9, -1.3))
            if points and rng.random() < 0.6:  # Atrophy lies beside the disc, or on the fovea.
                radius = zoom * size * rng.uniform(0.05, 0.2)
                centre = points[rng.integers(len(points))] + rng.normal(0, 0.4, 2) * radius
            pixels += (free * _patch(size, centre, radius, rng))[..., None] * _tint(pixels, rng)
    return replace(scene, pixels=masked(pixels.clip(0, 255).astype(np.uint8), inside))


def _distance(size: int, centre: NDArray[np.float64]) -> Floats:
    steps = np.arange(size, dtype=np.float32)
    return np.asarray(np.hypot(steps - float(centre[0]), steps[:, None] - float(centre[1])))


def _patch(
    size: int, centre: NDArray[np.float64], radius: float, rng: np.random.Generator
) -> Floats:
    """From 0 to 1, with a ragged edge or in pieces."""
    cells = int(np.clip(size / radius * rng.uniform(1, 5), 3, size / 3))
    noise = rng.standard_normal((cells, cells), np.float32) * np.float32(rng.uniform(0.1, 0.6))
    ragged = cv2.resize(noise, (size, size), interpolation=cv2.INTER_CUBIC)
    depth = 1 - _distance(size, centre) / np.float32(radius) + ragged
    return np.asarray(np.clip(depth * np.float32(rng.uniform(2, 12)), 0, 1), np.float32)


def _tint(pixels: Floats, rng: np.random.Generator) -> Floats:
    """What to add for a pale patch, such as atrophy or exudate, or for blood or pigment."""
    if rng.random() < 0.65:
        pale = rng.uniform([235, 170, 70], [255, 245, 210]).astype(np.float32)
        return np.asarray(np.float32(rng.uniform(0.2, 0.7)) * (pale - pixels))
    return pixels * (rng.uniform(0.3, 1) * -rng.uniform([0.1, 0.4, 0.3], 0.6)).astype(np.float32)


def _hazy(
    pixels: Floats, inside: NDArray[np.uint8], rng: np.random.Generator, zoom: float
) -> Floats:
    """As through a cataract."""
    sigma = zoom * len(pixels) * rng.uniform(0.003, 0.016)
    cover = cv2.GaussianBlur(inside.astype(np.float32), (0, 0), sigma)
    blurred = cv2.GaussianBlur(pixels, (0, 0), sigma) / np.maximum(cover, 0.05)[..., None]
    veil = np.array(cv2.mean(pixels, inside)[:3]) * rng.uniform(0.9, [1.1, 1.4, 1.6])
    return np.asarray(blurred + rng.uniform(0, 0.75) * (veil - blurred), np.float32)
