"""Each mask's threshold, and how well masks and points are placed, on validation photographs."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fundoscope.models.anatomy import anatomy_by
from fundoscope.models.card import MaskScore, PointScore
from fundoscope.models.model import Model
from fundoscope.models.structures import best_outlines
from fundoscope.photos.crop import Fundus
from fundoscope.training.dataset import Dataset
from fundoscope.workers import in_parallel

LEVELS = 50
LOWEST, HIGHEST = 0.2, 0.8
"""A few photographs cannot justify a threshold outside these."""

Counts = NDArray[np.float64]
"""Area outside and inside the true mask x levels of probability."""


def with_mask_thresholds(model: Model, dataset: Dataset) -> Model:
    study = model.card.study
    halves = dict.fromkeys(study.masks, MaskScore(threshold=0.5, photographs=0, dice=None))
    model = replace(model, card=model.card.model_copy(update={"masks": halves}))

    def measure(row: int) -> tuple[dict[str, Counts], dict[str, float]]:
        fundus, marks = Fundus(dataset.entries[row].path), dataset.marks[row]
        anatomy, counts = anatomy_by(model, fundus), {}
        outlines = best_outlines(model, fundus, marks.masks, anatomy.outlines, anatomy.points)
        for name in outlines:
            pasted = outlines[name].crop.pasted(outlines[name].probabilities)
            levels = np.minimum(pasted * LEVELS, LEVELS - 1).astype(int) + LEVELS * marks.mask(name)
            pixels = np.bincount(levels.ravel(), minlength=2 * LEVELS).reshape(2, LEVELS)
            counts[name] = pixels / fundus.field.width**2  # A large file counts as a small one.
        distances = {
            name: math.dist(found, truth) / fundus.field.width
            for name, found in anatomy.points.items()
            if found and (truth := marks.points.get(name))
        }
        return counts, distances

    rows = [row for row in np.flatnonzero(dataset.validation).tolist() if dataset.marks[row]]
    measured = list(in_parallel(measure, rows, "Scoring masks and points"))
    masks, points = dict(halves), {}
    for name in study.masks:
        if counts := [own[name] for own, _ in measured if name in own]:
            masks[name] = _best_threshold(counts)
    for name in study.points:
        errors = [own[name] for _, own in measured if name in own]
        mean = float(np.mean(errors)) if errors else None
        points[name] = PointScore(photographs=len(errors), distance=mean)
    return replace(model, card=model.card.model_copy(update={"masks": masks, "points": points}))


def _best_threshold(counts: list[Counts]) -> MaskScore:
    wrong, right = np.sum(counts, axis=0)[:, ::-1].cumsum(axis=1)[:, ::-1]
    if not right[0]:
        return MaskScore(threshold=0.5, photographs=len(counts), dice=None)
    dice = 2 * right / (right[0] + right + wrong)
    levels = range(round(LOWEST * LEVELS), round(HIGHEST * LEVELS) + 1)
    best = max(levels, key=lambda level: (dice[level], -abs(level - LEVELS / 2)))
    return MaskScore(threshold=best / LEVELS, photographs=len(counts), dice=float(dice[best]))
