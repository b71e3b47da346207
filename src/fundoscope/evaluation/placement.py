"""Scoring masks, points and the eye's side, in the original's pixels."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from fundoscope.clinical.terms import Eye
from fundoscope.evaluation.cases import Cases, Level
from fundoscope.evaluation.comparisons import Comparison
from fundoscope.evaluation.metrics import Metric
from fundoscope.models.model import Model
from fundoscope.photos.mask import Mask
from fundoscope.screening.reading import Readings
from fundoscope.stats.arrays import Floats
from fundoscope.stats.overlap import cl_dice, dice
from fundoscope.stats.ratios import paired_ratios, ratio_of_totals
from fundoscope.studies.marks import Marks, Point
from fundoscope.studies.schema import PICTURED_SIDE

Key = tuple[str, str]
"""A finding and a metric."""


@dataclass(frozen=True, slots=True)
class Placement:
    """Of one photograph. Every metric is one total over another, and this is its part of both."""

    parts: dict[Key, tuple[float, float]] = field(default_factory=dict)
    points: dict[str, Point | None] = field(default_factory=dict)

    def value(self, key: Key) -> float | None:
        top, bottom = self.parts.get(key, (0, 0))
        return top / bottom if bottom else None


def place(readings: Readings, models: Sequence[Model], marks: Marks, eye: Eye | None) -> Placement:
    """Each model is scored on all photographs, whatever its gate or the triage made of them."""
    placement = Placement()
    for model in models:
        study, reading = model.card.study, readings.of(model)
        for name, outline in readings.outlines_by(model, marks.masks).items():
            overlap = _overlap(outline.mask(), marks.mask(name), study.masks[name].centrelines)
            placement.parts.update({(name, metric): part for metric, part in overlap.items()})
        if not reading or not reading.anatomy:
            continue
        placement.points.update(reading.anatomy.points)
        for name in marks.points.keys() & study.points.keys():
            found, truth = reading.anatomy.points[name], marks.points[name]
            placement.parts[name, "found" if truth else "not_in_view"] = (
                bool(found) == bool(truth),
                1,
            )
            if found and truth:
                share = math.dist(found, truth) / readings.fundus.field.width
                placement.parts[name, "distance"] = min(share, 1), 1
        if eye and PICTURED_SIDE in reading.answers:
            placement.parts[PICTURED_SIDE, "accuracy"] = (
                list(Eye)[reading.answers[PICTURED_SIDE].call] is eye,
                1,
            )
    return placement


def _overlap(found: Mask, truth: Mask, centrelines: bool) -> dict[str, tuple[float, float]]:
    said, true, both = (int(np.count_nonzero(m)) for m in (found, truth, found & truth))
    # Where there is nothing and nothing is found, Dice is undefined, and the mean leaves it out.
    each = {"dice": dice, **({"cldice": cl_dice} if centrelines else {})}
    return {
        **{name: (f(found, truth), 1) if said + true else (0, 0) for name, f in each.items()},
        "dice_pooled": (2 * both, said + true),
        "pixel_sensitivity": (both, true),
        "pixel_ppv": (both, said),
    }


def keys_of(placements: Sequence[Placement]) -> list[Key]:
    keys = dict.fromkeys(key for placement in placements for key in placement.parts)
    findings = sorted({finding for finding, _ in keys})
    return sorted(keys, key=lambda key: findings.index(key[0]))


def _column(placements: Sequence[Placement], key: Key) -> Floats:
    return np.array([own.parts.get(key, (math.nan, math.nan)) for own in placements], float)


def placement_metrics(
    cases: Cases, model: str, placements: Sequence[Placement]
) -> Iterator[Metric]:
    for finding, metric in keys_of(placements):
        parts = _column(placements, (finding, metric))
        for group, members in cases.groups.items():
            if len(rows := members[~np.isnan(parts[members, 1])]):
                estimate = ratio_of_totals(parts[rows], patients=cases.clusters(rows))
                yield Metric(model, finding, Level.PHOTOGRAPH, group, metric, estimate)


def compare_placements(
    cases: Cases, placements: Mapping[str, Sequence[Placement]]
) -> Iterator[Comparison]:
    for first, second in combinations(placements, 2):
        for finding, metric in keys_of(placements[first]):
            one, other = (_column(placements[name], (finding, metric)) for name in (first, second))
            if len(rows := np.flatnonzero(~np.isnan(one[:, 1] + other[:, 1]))):
                gap = paired_ratios(one[rows], other[rows], patients=cases.clusters(rows))
                yield Comparison(first, second, finding, Level.PHOTOGRAPH, metric, gap)
