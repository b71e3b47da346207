"""Where the disc and the fovea are, and what follows from that: the disc's crop, and coverage."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fundoscope.clinical.terms import Eye, Part
from fundoscope.models.encoder import Encoding
from fundoscope.models.model import Model
from fundoscope.models.structures import THIN_RIM, Outline, coarse_outlines, find_points
from fundoscope.photos.crop import Crop, Fundus
from fundoscope.photos.field import Field, Square, rounded_off
from fundoscope.studies.marks import Point
from fundoscope.studies.schema import DISC, FOVEA

DISCS_TO_FOVEA = 2.6
"""The fovea lies about this many disc diameters from the disc's centre."""
USUAL_SPAN = 0.38
"""That distance, as a share of a 45 degree field."""
DISC_VIEW = 1.15
"""The width of the disc's crop, in such distances: about three discs, as close-ups are framed."""
MARGINS = {Part.DISC: (DISC, 0.3), Part.MACULA: (FOVEA, 1)}
"""A part is in view if its point lies this many disc diameters inside the field."""


@dataclass(frozen=True, kw_only=True)
class Anatomy:
    field: Field
    points: dict[str, Point | None]
    outlines: dict[str, Outline]

    @classmethod
    def seen_by(cls, model: Model, encoding: Encoding, crop: Crop) -> "Anatomy":
        points = find_points(model, encoding, crop)
        outlines = coarse_outlines(model, encoding, crop, points)
        return cls(field=crop.field, points=points, outlines=outlines)

    @property
    def span(self) -> float:
        """From disc to fovea, in pixels. Unlike the disc's own size, swelling leaves it alone."""
        disc, fovea = self.points.get(DISC), self.points.get(FOVEA)
        if disc and fovea:
            return max(math.dist(disc, fovea), 0.1 * self.field.width)
        by_disc = DISCS_TO_FOVEA * self.outlines[DISC].diameter if DISC in self.outlines else 0
        return max(by_disc, USUAL_SPAN * self.field.width)

    @property
    def shows(self) -> frozenset[Part]:
        diameter = self.span / DISCS_TO_FOVEA
        return frozenset(
            part
            for part, (name, margin) in MARGINS.items()
            if (point := self.points.get(name)) and self.field.depth(*point) >= margin * diameter
        )

    @property
    def is_close_up(self) -> bool:
        """Of the disc, cut from a photograph."""
        return bool(self.points.get(DISC) and not self.points.get(FOVEA)) and not self.field.has_rim

    @property
    def side(self) -> Eye | None:
        """The disc is nasal to the fovea, which in a right eye is the picture's right."""
        disc, fovea = self.points.get(DISC), self.points.get(FOVEA)
        if not disc or not fovea or abs(disc[0] - fovea[0]) <= abs(disc[1] - fovea[1]):
            return None
        return Eye.RIGHT if disc[0] > fovea[0] else Eye.LEFT

    @property
    def disc_square(self) -> Square | None:
        """The disc with the retina around it, or None if it is not in view."""
        if not (disc := self.points.get(DISC)):
            return None
        if self.is_close_up:
            return self._largest_square(*disc)
        return Square.about(disc[0] + 0.5, disc[1] + 0.5, DISC_VIEW * self.span)

    @property
    def likely_disc_square(self) -> Square | None:
        """A user's close-ups may show a disc that the U-Net does not know for one."""
        if self.field.has_rim or any(self.points.values()):
            return self.disc_square
        return self._largest_square(self.field.x, self.field.y)

    def _largest_square(self, x: float, y: float) -> Square:
        (left, top), (right, bottom) = self.field.outline.min(0), self.field.outline.max(0)
        half = min(right - left, bottom - top) / 2
        x, y = np.clip([x, y], [left + half, top + half], [right - half, bottom - half]).tolist()
        return Square.about(x, y, 2 * float(half))


def anatomy_by(model: Model, fundus: Fundus) -> Anatomy:
    crop = fundus.crop(model.encoder.view.size, rim=THIN_RIM)
    return Anatomy.seen_by(model, model.encoder.encode(crop.pixels), crop)


def disc_crop(fundus: Fundus, square: Square, size: int) -> Crop:
    crop = fundus.crop(size, square=square, rim=THIN_RIM)
    return replace(crop, pixels=rounded_off(crop.pixels))
