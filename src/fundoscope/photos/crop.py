"""Squares cut from a photograph, and the way back from each to the upright original."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from fundoscope.photos.field import RIM, Field, Square, cut_out, find_field, resampled
from fundoscope.photos.photograph import Header, Pixels
from fundoscope.photos.read import read_photograph

USUAL_SIZE = 448
ENOUGH = 0.9
"""A crop is not worth a second decoding for less than a tenth of its pixels."""


@dataclass(frozen=True, kw_only=True)
class Crop:
    """Pixels are 0 outside the field, and at least 1 inside it. All else is of the original."""

    pixels: Pixels
    square: Square
    field: Field
    frame: tuple[int, int]
    """Width and height."""
    header: Header

    @property
    def scale(self) -> float:
        """The crop's pixels for each of the original's."""
        return len(self.pixels) / self.square.side

    def to_original(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray((points + 0.5) / self.scale + [self.square.left, self.square.top] - 0.5)

    def from_original(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray((points + 0.5 - [self.square.left, self.square.top]) * self.scale - 0.5)

    def cut(self, mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
        """An original's mask over the crop: how much of each pixel it covers, from 0 to 255."""
        return resampled(mask * np.uint8(255), self.square, size=len(self.pixels))

    def pasted(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        """Values over the crop, as they lie over the whole original."""
        x, y = self.to_original(np.zeros(2))
        matrix = np.array([[1 / self.scale, 0, x], [0, 1 / self.scale, y]])
        # A pixel past its edge, so that a mask reaches the edge of a photograph with no rim.
        matrix[:, 2] -= 1 / self.scale
        return np.asarray(cv2.warpAffine(np.pad(values, 1, "edge"), matrix, self.frame), np.float32)


class Fundus:
    """A photograph, decoded no larger than a field of `size` pixels needs, until more is asked."""

    def __init__(self, path: Path, *, size: int = USUAL_SIZE) -> None:
        self.path = path
        photograph = read_photograph(path, min_side=size)
        self.frame, self.header = (photograph.width, photograph.height), photograph.header
        self._pixels = photograph.pixels
        self.field = self._find_field()
        if (larger := self._decoded(size / self.field.width)) is not self._pixels:  # Wide margins.
            self._pixels = larger
            self.field = self._find_field()

    def crop(self, size: int, *, square: Square | None = None, rim: float = RIM) -> Crop:
        """Of the whole field, unless `square` names a part."""
        square = square or self.field.square
        pixels = self._decoded(size / square.side)
        shrink = pixels.shape[1] / self.frame[0]
        cut = square.scaled(shrink)
        return Crop(
            pixels=cut_out(pixels, self.field.scaled(shrink), size=size, square=cut, rim=rim),
            square=cut.rounded().scaled(1 / shrink),
            field=self.field,
            frame=self.frame,
            header=self.header,
        )

    def _find_field(self) -> Field:
        return find_field(self._pixels).scaled(self.frame[0] / self._pixels.shape[1])

    def _decoded(self, scale: float) -> Pixels:
        if self._pixels.shape[1] >= self.frame[0] * min(ENOUGH * scale, 1):
            return self._pixels
        return read_photograph(self.path, min_side=math.ceil(min(self.frame) * scale)).pixels


def moved(
    values: NDArray[np.float32], source: Square, target: Square, *, size: int
) -> NDArray[np.float32]:
    """A grid over one square of a photograph, as it lies in another."""
    step, scale = source.side / len(values), size / target.side
    shift = (np.array([source.left - target.left, source.top - target.top]) + step / 2) * scale
    matrix = np.column_stack([np.eye(2) * step * scale, shift - 0.5])
    return np.asarray(cv2.warpAffine(values, matrix, (size, size)), np.float32)


def read_crop(path: Path, *, size: int) -> Crop:
    """The whole field, at the least cost."""
    return Fundus(path, size=size).crop(size)
