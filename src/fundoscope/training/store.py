"""Crops with their masks and points, decoded once and kept on disk: they may not fit in memory."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fundoscope.files import replacing
from fundoscope.photos.photograph import Pixels
from fundoscope.studies.schema import Study
from fundoscope.training.dataset import Dataset

OUT_OF_VIEW = -1e4


@dataclass(frozen=True, kw_only=True)
class Scene:
    """A picture and what is marked on it, in the order of the study's masks and points."""

    pixels: Pixels
    masks: NDArray[np.uint8]
    """Masks x height x width, from 0 to 255."""
    points: NDArray[np.float64]
    """Points x 2. NaN if unknown."""


class Store:
    def __init__(self, dataset: Dataset, study: Study, folder: Path) -> None:
        self.dataset, self.study, self.folder = dataset, study, folder
        self.identities = dataset.identities()

    def scene(self, row: int, size: int) -> Scene:
        key = self.identities[row], list(self.study.structures), size
        path = self.folder / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}.crop"
        if path.exists():
            with np.load(path) as arrays:
                return Scene(**arrays)
        scene = self._read(row, size)
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(file, **vars(scene))
        return scene

    def _read(self, row: int, size: int) -> Scene:
        crop, marks = self.dataset.crop(row, size), self.dataset.marks[row]
        masks = np.zeros((len(self.study.masks), size, size), np.uint8)
        points = np.full((len(self.study.points), 2), np.nan)
        for number, name in enumerate(self.study.masks):
            if name in marks.masks:
                masks[number] = crop.cut(marks.mask(name))
        for number, name in enumerate(self.study.points):
            if name in marks.points:
                place = marks.points[name]
                points[number] = crop.from_original(np.array(place)) if place else OUT_OF_VIEW
        return Scene(pixels=crop.pixels, masks=masks, points=points)
