"""Batches for fine-tuning. Each depends on the seed and its place alone, so runs can resume."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from fundoscope.files import replacing
from fundoscope.models.views import network_input
from fundoscope.photos.field import read_crop
from fundoscope.photos.photograph import Pixels
from fundoscope.studies.labels import UNKNOWN
from fundoscope.studies.schema import Study
from fundoscope.training.dataset import Dataset
from fundoscope.training.examples import Example, draw, labels_of, with_spoiled_copies
from fundoscope.workers import in_parallel


@dataclass(frozen=True, kw_only=True)
class Batch:
    views: NDArray[np.float32]
    """Photographs x height x width x 3."""
    labels: NDArray[np.int64]
    """Photographs x findings."""


class Batches:
    def __init__(self, dataset: Dataset, study: Study, *, seed: int, folder: Path) -> None:
        self.dataset, self.study, self.seed, self.folder = dataset, study, seed, folder
        self.rows = np.flatnonzero(~dataset.validation)
        self.steps = math.ceil(len(self.rows) / study.schedule.batch)

    def training(self, epoch: int, *, start: int) -> Iterable[Batch]:
        schedule, rng = self.study.schedule, np.random.default_rng([self.seed, epoch])
        weights = drawing_weights(self.dataset.take(self.rows), self.study)
        # Evenly spaced draws: each photograph comes up as often as its weight says, give or take 1.
        count = self.steps * schedule.batch
        places = np.searchsorted(np.cumsum(weights), (np.arange(count) + rng.random()) / count)
        rows = rng.permutation(self.rows[np.minimum(places, len(self.rows) - 1)])
        examples = [
            draw(row, rng, spoiled=rng.random() < schedule.spoil, augmented=True) for row in rows
        ]
        crops, size = self.crops, self._size(epoch)
        return in_parallel(
            lambda part: self._batch(crops, part, size),
            self._parts(examples)[start:],
            f"Epoch {epoch + 1} of {schedule.epochs}",
        )

    def validation(self) -> Iterable[Batch]:
        rows = np.flatnonzero(self.dataset.validation)
        crops, size = self.crops, self.study.view.size
        return in_parallel(
            lambda part: self._batch(crops, part, size),
            self._parts(with_spoiled_copies(rows, self.study, self.seed)),
            "Validating",
        )

    @cached_property
    def crops(self) -> Pixels:
        """Decoded once, and kept on disk: a cohort may not fit in memory."""
        size, entries = self.study.view.size, self.dataset.entries
        name = hashlib.sha256(repr((size, self.dataset.digests)).encode()).hexdigest()[:16]
        path = self.folder / f"{name}.crops"
        if not path.exists():
            for earlier in self.folder.glob("*.crops"):  # Another fold's, and gigabytes in size.
                earlier.unlink()
            with replacing(path) as draft, draft.open("wb") as file:
                for crop in in_parallel(
                    lambda e: read_crop(e.path, size=size), entries, "Cropping"
                ):
                    file.write(crop.pixels.tobytes())
        return np.memmap(path, np.uint8, "r", shape=(len(entries), size, size, 3))

    def _size(self, epoch: int) -> int:
        schedule, full = self.study.schedule, self.study.view.size
        grown = epoch / (0.6 * schedule.epochs)
        scale = schedule.start_scale + (1 - schedule.start_scale) * grown
        return full if scale >= 1 else min(full, max(32, 32 * round(scale * full / 32)))

    def _parts(self, examples: list[Example]) -> list[list[Example]]:
        batch = self.study.schedule.batch
        return [examples[first : first + batch] for first in range(0, len(examples), batch)]

    def _batch(self, crops: Pixels, examples: list[Example], size: int) -> Batch:
        views = np.empty((len(examples), size, size, 3), np.float32)
        for place, example in enumerate(examples):
            crop = np.array(crops[example.row])
            if size != len(crop):
                crop = np.asarray(cv2.resize(crop, (size, size), interpolation=cv2.INTER_AREA))
            views[place] = network_input(example.shown(crop), self.study.view)
        labels = labels_of(examples, self.dataset, self.study.findings)
        return Batch(views=views, labels=np.stack(list(labels.values()), axis=1))


def drawing_weights(dataset: Dataset, study: Study) -> NDArray[np.float64]:
    """Rare classes, small sites and photographs with many labels are drawn more often."""
    balance, weights = study.schedule.balance, np.zeros(len(dataset))
    for name, finding in study.findings.items():
        known = dataset.labels[name] != UNKNOWN
        if known.any() and not finding.auxiliary:
            labels = dataset.labels[name][known]
            rarity = np.bincount(labels)[labels] ** -balance
            weights[known] += finding.weight * rarity / rarity.mean()
    _, site, site_sizes = np.unique(dataset.sites, return_inverse=True, return_counts=True)
    weights = np.maximum(weights, weights.mean() / 10) * site_sizes[site] ** (-balance / 2)
    return np.asarray(weights / weights.sum())
