"""Batches for fine-tuning. Each depends on the seed and its place alone, so runs can resume."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from fundoscope.models.views import network_input
from fundoscope.studies.labels import UNKNOWN
from fundoscope.studies.schema import Study
from fundoscope.training.augment import coarsen, relight
from fundoscope.training.clutter import cluttered
from fundoscope.training.dataset import Dataset, Rows
from fundoscope.training.examples import Example, draw, labels_of, some_swollen, with_spoiled_copies
from fundoscope.training.framing import Framing, a_tile, another_aim
from fundoscope.training.store import Scene, Store
from fundoscope.workers import in_parallel

VALIDATION_TILES = 4


@dataclass(frozen=True, kw_only=True)
class Batch:
    views: NDArray[np.float32]
    """Photographs x height x width x 3."""
    labels: NDArray[np.int64]
    """Photographs x findings."""
    masks: NDArray[np.uint8]
    """Photographs x masks x height x width."""
    outlined: NDArray[np.bool_]
    """Photographs x masks: which of them are known."""
    points: NDArray[np.float64]
    """Photographs x points x 2, as in a `Scene`."""


class Batches:
    def __init__(self, dataset: Dataset, study: Study, *, seed: int, folder: Path) -> None:
        self.dataset, self.study, self.seed = dataset, study, seed
        self.store = Store(dataset, study, folder)
        self.fine = np.array([mask.fine for mask in study.masks.values()], bool)
        self.outlined = _marked([marks.masks for marks in dataset.marks], study.masks)
        located = _marked([marks.points for marks in dataset.marks], study.points)
        self.tiled = self.outlined[:, self.fine].any(axis=1)
        self.whole = np.any(
            [
                *(dataset.labels[name] != UNKNOWN for name in study.findings),
                self.outlined[:, ~self.fine].any(axis=1) | located.any(axis=1),
            ],
            axis=0,
        )
        learning = ~dataset.validation
        self.tiles = int((self.tiled & learning).sum()) * study.schedule.tiles
        self.steps = math.ceil(((self.whole & learning).sum() + self.tiles) / study.schedule.batch)

    def training(self, epoch: int, *, start: int) -> Iterable[Batch]:
        schedule, rng = self.study.schedule, np.random.default_rng([self.seed, epoch])
        learning, count = ~self.dataset.validation, self.steps * schedule.batch
        examples = []
        if len(rows := np.flatnonzero(self.whole & learning)):
            weights = drawing_weights(self.dataset.take(rows), self.study)
            examples = [
                draw(row, rng, spoiled=rng.random() < schedule.spoil, augmented=True)
                for row in _drawn(rows, weights, count - self.tiles, rng)
            ]
            examples = some_swollen(examples, self.dataset, self.study, rng)
        if len(rows := np.flatnonzero(self.tiled & learning)):
            examples += [
                replace(draw(row, rng, spoiled=False, augmented=True), tile=True)
                for row in _drawn(rows, np.ones(len(rows)), count - len(examples), rng)
            ]
            examples = [examples[place] for place in rng.permutation(count)]
        return in_parallel(
            lambda part: self._batch(part, self._size(epoch)),
            self._parts(examples)[start:],
            f"Epoch {epoch + 1} of {schedule.epochs}",
        )

    def validation(self) -> Iterable[Batch]:
        held = self.dataset.validation
        examples = with_spoiled_copies(np.flatnonzero(self.whole & held), self.study, self.seed)
        examples += [
            Example(row, seed=row * VALIDATION_TILES + number, tile=True)
            for row in np.flatnonzero(self.tiled & held).tolist()
            for number in range(VALIDATION_TILES)
        ]
        size = self.study.view.size
        return in_parallel(
            lambda part: self._batch(part, size), self._parts(examples), "Validating"
        )

    def _size(self, epoch: int) -> int:
        schedule, full = self.study.schedule, self.study.view.size
        grown = epoch / (0.6 * schedule.epochs)
        scale = schedule.start_scale + (1 - schedule.start_scale) * grown
        return full if scale >= 1 else min(full, max(32, 32 * round(scale * full / 32)))

    def _parts(self, examples: list[Example]) -> list[list[Example]]:
        batch = self.study.schedule.batch
        return [examples[first : first + batch] for first in range(0, len(examples), batch)]

    def _batch(self, examples: list[Example], size: int) -> Batch:
        view, findings = self.study.view, self.study.findings
        labels = np.array(list(labels_of(examples, self.dataset, findings).values()), np.int64)
        labels = labels.reshape(len(findings), len(examples)).T
        scenes = []
        for own, example in zip(labels, examples, strict=True):
            if not self.study.structures:
                scenes.append(self._plain(example, size))
                continue
            scene, framing = self._framed(example)
            scenes.append(scene)
            # A U-Net's only classes are the eye's sides.
            known = (own != UNKNOWN) & framing.shows_side & (not example.tile)
            own[:] = np.where(known, own ^ framing.mirrored, UNKNOWN)
        tiles = np.array([example.tile for example in examples])
        pictures = zip(scenes, tiles, strict=True)
        return Batch(
            views=np.stack([network_input(s.pixels, view, tile=tile) for s, tile in pictures]),
            labels=np.ascontiguousarray(labels),
            masks=np.stack([scene.masks for scene in scenes]),
            outlined=self.outlined[[e.row for e in examples]] & (self.fine == tiles[:, None]),
            points=np.where(tiles[:, None, None], np.nan, [scene.points for scene in scenes]),
        )

    def _plain(self, example: Example, size: int) -> Scene:
        scene = self.store.scene(example.row, self.study.view.size)
        crop = scene.pixels
        if size != len(crop):
            crop = np.asarray(cv2.resize(crop, (size, size), interpolation=cv2.INTER_AREA))
        return replace(scene, pixels=example.shown(crop, self.study.view))

    def _framed(self, example: Example) -> tuple[Scene, Framing]:
        view, rng = self.study.view, np.random.default_rng(example.seed)
        if example.tile:
            scene = self.store.scene(example.row, view.detail)
            framing = a_tile(scene, view.size, rng, varied=example.augmented)
        else:  # Twice the size, so that a narrow field is as sharp as a real one.
            scene = self.store.scene(example.row, 2 * view.size)
            framing = another_aim(scene, rng) if example.augmented else Framing()
        scene = framing.of(scene, view.size)
        if example.augmented:
            if rng.random() < self.study.schedule.clutter:
                scene = cluttered(scene, rng, zoom=1 / framing.side, tile=example.tile)
            scene = replace(scene, pixels=relight(coarsen(scene.pixels, rng), rng))
        return scene, framing


def _marked(rows: Iterable[Iterable[str]], names: Iterable[str]) -> NDArray[np.bool_]:
    return np.array([[name in own for name in names] for own in rows], bool)


def _drawn(rows: Rows, weights: NDArray[np.float64], count: int, rng: np.random.Generator) -> Rows:
    """Evenly spaced draws: each photograph comes up as often as its weight says, give or take 1."""
    shares = np.cumsum(weights / weights.sum())
    places = np.searchsorted(shares, (np.arange(count) + rng.random()) / count)
    return rng.permutation(rows[np.minimum(places, len(rows) - 1)])


def drawing_weights(dataset: Dataset, study: Study) -> NDArray[np.float64]:
    """Rare classes and marks, small sites and photographs with many labels are drawn more often."""
    balance, weights = study.schedule.balance, np.zeros(len(dataset))
    for name, finding in study.findings.items():
        known = dataset.labels[name] != UNKNOWN
        if known.any() and not finding.auxiliary:
            labels = dataset.labels[name][known]
            rarity = np.bincount(labels)[labels] ** -balance
            weights[known] += finding.weight * rarity / rarity.mean()
    coarse = {name: mask for name, mask in study.masks.items() if not mask.fine}
    for structures, marked in (
        (coarse, _marked([marks.masks for marks in dataset.marks], coarse)),
        (study.points, _marked([marks.points for marks in dataset.marks], study.points)),
    ):
        for structure, known in zip(structures.values(), marked.T, strict=True):
            weights[known] += structure.weight * max(known.mean(), 1e-9) ** -balance
    _, site, site_sizes = np.unique(dataset.sites, return_inverse=True, return_counts=True)
    weights = np.maximum(weights, weights.mean() / 10) * site_sizes[site] ** (-balance / 2)
    return np.asarray(weights / weights.sum())
