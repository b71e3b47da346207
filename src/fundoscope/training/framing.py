"""What a U-Net is shown: the field as another camera might have aimed at it, or a tile of it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from fundoscope.photos.field import field_mask, masked
from fundoscope.training.store import OUT_OF_VIEW, Scene


@dataclass(frozen=True, kw_only=True)
class Framing:
    x: float = 0.5
    y: float = 0.5
    side: float = 1
    """All three as shares of the scene's width."""
    degrees: float = 0
    mirrored: bool = False
    upside_down: bool = False
    round: bool = False
    clipped: float = 0
    """The share that the sensor loses at the top, and at the bottom."""

    @property
    def shows_side(self) -> bool:
        return self.side > 0.65 and abs(self.degrees) <= 25

    def of(self, scene: Scene, size: int) -> Scene:
        width = len(scene.pixels)
        # Warping skips pixels, so a picture is first brought near the size that it will have.
        working = min(width, max(size, round(size / self.side)))
        centre = np.array([self.x, self.y]) * working - 0.5
        zoom = size / (self.side * working)
        turn = cv2.getRotationMatrix2D((0, 0), self.degrees, zoom)[:, :2]
        turn = turn * [[-1 if self.mirrored else 1], [-1 if self.upside_down else 1]]
        matrix = np.column_stack([turn, (size - 1) / 2 - turn @ centre])

        def warp(picture: NDArray[np.uint8], method: int) -> NDArray[np.uint8]:
            if working < 0.8 * width:
                small = cv2.resize(picture, (working, working), interpolation=cv2.INTER_AREA)
                return np.asarray(cv2.warpAffine(small, matrix, (size, size), flags=method))
            return np.asarray(cv2.warpAffine(picture, direct, (size, size), flags=method))

        shrink = working / width
        direct = np.column_stack([turn * shrink, matrix @ [(shrink - 1) / 2, (shrink - 1) / 2, 1]])
        inside = (warp(field_mask(scene.pixels) * np.uint8(255), cv2.INTER_LINEAR) > 250) & (
            self._aperture(size)
        )
        points = scene.points @ direct[:, :2].T + direct[:, 2]
        for point in points:
            column, row = np.nan_to_num(point).round().astype(int)
            seen = 0 <= row < size and 0 <= column < size and inside[row, column]
            if not seen and not np.isnan(point[0]):
                point[:] = OUT_OF_VIEW
        masks = [warp(mask, cv2.INTER_LINEAR) * inside for mask in scene.masks]
        return Scene(
            pixels=masked(warp(scene.pixels, cv2.INTER_CUBIC), inside.view(np.uint8)),
            masks=np.array(masks, np.uint8).reshape(-1, size, size),
            points=points,
        )

    def _aperture(self, size: int) -> NDArray[np.bool_]:
        across = np.abs(np.linspace(-0.5, 0.5, size, dtype=np.float32))
        within = np.hypot(across, across[:, None]) <= (0.5 if self.round else 1)
        return np.asarray(within & (across[:, None] <= 0.5 - self.clipped))


def another_aim(scene: Scene, rng: np.random.Generator) -> Framing:
    """Narrow fields leave the disc or the fovea out, which teaches "not in view"."""
    choice, centre = rng.random(), 0.5 + rng.uniform(-0.02, 0.02, 2)
    side, rounded = rng.uniform(0.92, 1.08), True
    if choice < 0.1:  # A wider camera.
        side = rng.uniform(1.1, 1.9)
    elif choice < 0.45:
        rounded = choice < 0.35  # The rest are cropped by hand.
        side = rng.uniform(0.45, 0.9) if rounded else rng.uniform(0.3, 0.7)
        towards = rng.uniform(0, 2 * np.pi)
        reach = (0.56 - side / 2) * np.sqrt(rng.random())
        centre = 0.5 + reach * np.array([np.cos(towards), np.sin(towards)])
        seen = scene.points[scene.points[:, 0] >= 0] / len(scene.pixels)
        if len(seen) and rng.random() < 0.35:
            centre = rng.choice(seen) + rng.uniform(-0.15, 0.15, 2) * side
    return Framing(
        x=centre[0],
        y=centre[1],
        side=side,
        degrees=rng.uniform(-18, 18) if rng.random() < 0.92 else rng.uniform(-180, 180),
        mirrored=rng.random() < 0.5,
        upside_down=rng.random() < 0.25,
        round=rounded,
        clipped=rng.uniform(0.02, 0.13) if rounded and rng.random() < 0.3 else 0,
    )


def a_tile(scene: Scene, size: int, rng: np.random.Generator, *, varied: bool) -> Framing:
    """Half of them lie about something that is marked, since lesions are few."""
    width = len(scene.pixels)
    side, centre = size / width, 0.5 + rng.uniform(-0.4, 0.4, 2)
    marked = [found for m in scene.masks if (found := cv2.findNonZero(m[::2, ::2])) is not None]
    if marked and rng.random() < 0.5:
        own = marked[rng.integers(len(marked))].reshape(-1, 2)
        centre = 2 * own[rng.integers(len(own))] / width + rng.uniform(-0.4, 0.4, 2) * side
    x, y = np.clip(centre, side / 2, 1 - side / 2)
    if not varied:
        return Framing(x=x, y=y, side=side)
    return Framing(
        x=x,
        y=y,
        side=side * np.exp(rng.uniform(-0.25, 0.25)),
        degrees=rng.uniform(-180, 180),
        mirrored=rng.random() < 0.5,
    )
