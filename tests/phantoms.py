"""Generated fundus photographs whose lesions are known."""

import csv
from types import SimpleNamespace

import cv2
import numpy as np
from PIL import Image


def phantom(seed, size=400, **lesions):
    return marked_phantom(seed, size, **lesions).pixels


def marked_phantom(
    seed, size=400, *, eye=None, spots=0, spot_colour=(250, 235, 120), spots_at=None, patch=0.0
):
    """An eye with a disc, a macula and vessels; `spots` exudates; a pale `patch` of that radius."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:size, :size] / size - 0.5
    side = {"right": 1, "left": -1}.get(eye, rng.choice([-1, 1]))
    vessels, exudates = np.zeros((2, size, size), np.uint8)
    disc = np.array([0.27 * side, rng.uniform(-0.04, 0.04)])
    light = 1 - 1.3 * (x**2 + y**2) - 0.3 * np.exp(-((x + 0.04 * side) ** 2 + y**2) / 0.004)
    light += 0.03 * cv2.resize(rng.standard_normal((24, 24)), (size, size))
    pixels = (light[..., None] * rng.uniform([180, 80, 30], [215, 110, 55])).astype(np.uint8)

    def at(points):
        return np.round((np.asarray(points) + 0.5) * size).astype(np.int32)

    def dot(centre, radius, colour, on=None):
        cv2.circle(
            pixels if on is None else on,
            at(centre).tolist(),
            round(radius * size),
            colour,
            -1,
            cv2.LINE_AA,
        )

    if patch:
        dot((-0.05 * side, rng.uniform(-0.05, 0.05)), patch, (240, 215, 190))
    # Soft and dim: with a hard edge, vessels would cut the disc into pieces that look like spots.
    glow = np.exp(-((np.hypot(x - disc[0], y - disc[1]) / 0.06) ** 4))[..., None]
    pixels = (pixels + glow * np.array([30, 30, 15])).clip(0, 255).astype(np.uint8)
    for heading in rng.uniform(0, 2 * np.pi, 14):
        turns = heading + np.cumsum(rng.normal(0, 0.15, 40))
        path = disc + 0.018 * np.cumsum(np.c_[np.cos(turns), np.sin(turns)], axis=0)
        width = max(1, round(size * rng.uniform(0.003, 0.008)))
        cv2.polylines(pixels, [at(path)], False, (125, 35, 20), width, cv2.LINE_AA)
        cv2.polylines(vessels, [at(path)], False, 255, width, cv2.LINE_AA)
    middle = rng.uniform(-0.2, 0.2, 2) if spots_at is None else np.array(spots_at)
    for _ in range(spots):
        centre = middle + rng.uniform(-0.05, 0.05, 2)
        dot(centre, 0.018, spot_colour)
        dot(centre, 0.018, 255, exudates)
    inside = np.hypot(x, y) <= 0.48
    pixels[~inside] = 0
    return SimpleNamespace(
        pixels=pixels,
        eye="right" if side == 1 else "left",
        disc=(disc + 0.5) * size,
        fovea=np.array([0.5 - 0.04 * side, 0.5]) * size,
        disc_mask=glow[..., 0] > 0.5,
        vessel_mask=(vessels > 127) & (exudates <= 127) & inside,
        exudate_mask=exudates > 127,
    )


# For each EXIF orientation, how a camera stores a picture that is to be shown upright.
STORED = {
    1: lambda pixels: pixels,
    2: lambda pixels: pixels[:, ::-1],
    3: lambda pixels: pixels[::-1, ::-1],
    4: lambda pixels: pixels[::-1],
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: lambda pixels: np.rot90(pixels),
    7: lambda pixels: pixels[::-1, ::-1].swapaxes(0, 1),
    8: lambda pixels: np.rot90(pixels, -1),
}


def save_turned(pixels, path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return save(np.ascontiguousarray(STORED[orientation](pixels)), path, exif=exif, quality=95)


def save(pixels, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def write_table(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
