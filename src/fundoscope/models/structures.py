"""From a U-Net's output to points and masks in the photograph."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from fundoscope.models.encoder import Encoding
from fundoscope.models.model import Model
from fundoscope.photos.crop import Crop, Fundus, moved
from fundoscope.photos.field import RIM, Square, field_mask, rounded_off
from fundoscope.photos.mask import Mask
from fundoscope.studies.marks import Point
from fundoscope.studies.schema import Study, mask_head, point_head

Floats = NDArray[np.float32]

THIN_RIM = 0.004
"""Vessels and discs run up to the rim, so a U-Net's crops keep nearly all of it."""
POINT_SPREAD = 0.008
"""A point is learned as a Gaussian this wide, as a share of the view."""
TILE_OVERLAP = 0.07
EDGE = 0.004
CLOSER = 0.7
"""The width of a second look at one structure, as a share of the field."""


@dataclass(frozen=True, kw_only=True)
class Outline:
    crop: Crop
    probabilities: Floats
    """Over the crop."""
    threshold: float

    @property
    def diameter(self) -> float:
        """Of a circle with its area, in pixels of the original."""
        return (
            2 * math.sqrt((self.probabilities >= self.threshold).sum() / math.pi) / self.crop.scale
        )

    def over(self, crop: Crop, *, size: int) -> Mask:
        """As it lies over another crop."""
        return moved(self.probabilities, self.crop.square, crop.square, size=size) >= self.threshold

    def mask(self) -> Mask:
        """Of the upright original's size."""
        return self.crop.pasted(self.probabilities) >= self.threshold


def rim_for(study: Study) -> float:
    return THIN_RIM if study.structures else RIM


def find_points(model: Model, encoding: Encoding, crop: Crop) -> dict[str, Point | None]:
    """In pixels of the upright original, or None if not in view."""
    assert encoding.decoded is not None
    inside, points = field_mask(crop.pixels), {}
    for name in model.card.study.points:
        place = _peak(model.heads[point_head(name)].pixel_logits(encoding.decoded), inside)
        x, y = crop.to_original(np.array(place or (0, 0), float)).tolist()
        points[name] = place and (x, y)
    return points


def _peak(logits: Floats, inside: NDArray[np.uint8]) -> Point | None:
    # The pixels share one softmax with "not in view", whose logit is 0.
    odds = np.exp(np.clip(logits, -60, 60)) * inside
    if odds.sum() < 1:
        return None
    spread = POINT_SPREAD * len(odds)
    x, y = cv2.minMaxLoc(cv2.GaussianBlur(odds, (0, 0), 2 * spread))[3]
    reach = math.ceil(5 * spread)
    left, top = max(x - reach, 0), max(y - reach, 0)
    near = odds[top : y + reach + 1, left : x + reach + 1].astype(np.float64)
    rows, columns = np.indices(near.shape)
    return left + np.average(columns, weights=near), top + np.average(rows, weights=near)


def coarse_outlines(
    model: Model, encoding: Encoding, crop: Crop, points: dict[str, Point | None]
) -> dict[str, Outline]:
    """The masks that fall out of the pass over the whole view."""
    assert encoding.decoded is not None
    logits = {
        name: model.heads[mask_head(name)].pixel_logits(encoding.decoded)
        for name, mask in model.card.study.masks.items()
        if not mask.fine
    }
    return {name: _outline(model, name, own, crop, points) for name, own in logits.items()}


def best_outlines(
    model: Model,
    fundus: Fundus,
    names: Collection[str],
    coarse: dict[str, Outline],
    points: dict[str, Point | None],
) -> dict[str, Outline]:
    """Those of `names` that the model has, with the further passes that a mask file deserves."""
    masks = model.card.study.masks
    outlines = {
        n: _looked_at_again(model, fundus, n, coarse[n], points) for n in names if n in coarse
    }
    if fine := [name for name in names if name in masks and masks[name].fine]:
        outlines |= _fine_outlines(model, fundus, fine, points)
    return outlines


def _looked_at_again(
    model: Model, fundus: Fundus, name: str, first: Outline, points: dict[str, Point | None]
) -> Outline:
    """Closer and in a mirror, so that the two looks err differently."""
    side, size = CLOSER * fundus.field.width, model.encoder.view.size
    if not (point := points.get(name)) or first.diameter > 0.4 * side:
        return first
    crop = fundus.crop(size, square=Square.about(*point, side), rim=THIN_RIM)
    decoded = model.encoder.encode(rounded_off(crop.pixels[:, ::-1].copy())).decoded
    assert decoded is not None
    logits = model.heads[mask_head(name)].pixel_logits(decoded)[:, ::-1]
    second = _outline(model, name, logits, crop, points)
    if not second.diameter:
        return first
    earlier = moved(first.probabilities, first.crop.square, crop.square, size=size)
    mean = (earlier + second.probabilities) / 2 if first.diameter else second.probabilities
    return replace(second, probabilities=mean)


def _fine_outlines(
    model: Model, fundus: Fundus, names: Collection[str], points: dict[str, Point | None]
) -> dict[str, Outline]:
    """These take a pass for each tile: the network's memory stays small at any detail."""
    view = model.encoder.view
    crop, size = fundus.crop(view.detail, rim=THIN_RIM), view.size
    overlap = TILE_OVERLAP * size
    count = math.ceil((view.detail - overlap) / (size - overlap))
    starts = np.linspace(0, view.detail - size, count).round().astype(int)
    # A tile counts least at its edges, where it sees least of what lies around.
    ramp = np.minimum(np.arange(1, size + 1), np.arange(size, 0, -1)).astype(np.float32) ** 2
    weight = np.outer(ramp, ramp)
    sums = {name: np.zeros((view.detail, view.detail), np.float32) for name in names}
    total = np.zeros((view.detail, view.detail), np.float32)
    for top, left in product(starts, repeat=2):
        place = np.s_[top : top + size, left : left + size]
        total[place] += weight
        if crop.pixels[place].any():
            decoded = model.encoder.decode(np.ascontiguousarray(crop.pixels[place]))
            for name, own in sums.items():
                own[place] += weight * model.heads[mask_head(name)].pixel_logits(decoded)
    return {name: _outline(model, name, own / total, crop, points) for name, own in sums.items()}


def _outline(
    model: Model, name: str, logits: Floats, crop: Crop, points: dict[str, Point | None]
) -> Outline:
    probabilities = field_mask(crop.pixels) * (1 + np.tanh(logits / 2)) / 2
    if model.card.study.masks[name].fine:
        # The rim's dark edge passes for a vessel. A true one runs on inwards from it.
        brush = np.ones((2 * round(EDGE * len(logits)) + 1,) * 2, np.uint8)
        inner = probabilities * cv2.erode(field_mask(crop.pixels), brush)
        probabilities = np.minimum(probabilities, cv2.dilate(inner, brush))
    threshold = model.card.masks[name].threshold
    if name in points:  # There is one such structure at most, and it lies at its point.
        place = points[name]
        at = None if place is None else crop.from_original(np.array(place))
        probabilities *= _patch_at(probabilities >= threshold, at)
    return Outline(crop=crop, probabilities=probabilities, threshold=threshold)


def _patch_at(mask: Mask, point: NDArray[np.float64] | None) -> NDArray[np.uint8]:
    """The nearest patch with its holes filled, and with its soft edge."""
    kept = np.zeros(mask.shape, np.uint8)
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if point is None or not contours:
        return kept
    depths = [cv2.pointPolygonTest(contour, tuple(point.tolist()), True) for contour in contours]
    if max(depths) > -0.05 * len(mask):
        cv2.drawContours(kept, contours, int(np.argmax(depths)), 1, cv2.FILLED)
    return np.asarray(cv2.dilate(kept, np.ones((5, 5), np.uint8)))
