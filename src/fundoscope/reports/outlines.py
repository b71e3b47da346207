"""Outlines and landmarks, as a drawing to lay over a crop."""

from collections.abc import Iterator, Mapping

import cv2
import numpy as np
from numpy.typing import NDArray

from fundoscope.models.structures import Outline
from fundoscope.photos.crop import Crop
from fundoscope.photos.mask import Mask
from fundoscope.studies.marks import Point

SIDE = 1000
"""The drawing's width, in its own units."""

# None is a colour of the retina, and cyan is the heatmap's.
COLOURS = {
    "vessel": "#2f6bff",
    "disc": "#3dff6e",
    "fovea": "#3dff6e",
    "hard_exudate": "#b44dff",
    "soft_exudate": "#ff7ae6",
    "haemorrhage": "#ffffff",
}
OTHER_COLOUR = "#c8ff3d"


def colour_of(name: str) -> str:
    return COLOURS.get(name, OTHER_COLOUR)


def drawing(crop: Crop, outlines: Mapping[str, Outline], points: Mapping[str, Point | None]) -> str:
    """An SVG. A point that has an outline needs no cross."""
    parts = [
        outline_path(o.over(crop, size=SIDE), colour_of(name), filled=name == "vessel")
        for name, o in outlines.items()
    ]
    parts += [
        cross(crop, point, colour_of(name))
        for name, point in points.items()
        if point and not (name in outlines and outlines[name].diameter)
    ]
    return svg(parts)


def svg(parts: list[str]) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {SIDE} {SIDE}" fill="none"'
        f' stroke-width="3" stroke-linejoin="round" fill-rule="evenodd">{"".join(parts)}</svg>'
    )


def outline_path(mask: Mask, colour: str, *, filled: bool = False) -> str:
    """`mask` lies over a crop of the whole field."""
    steps = "".join(f"M{' '.join(map(str, edge.ravel()))}z" for edge in _edges(mask))
    paint = f'fill="{colour}" stroke-width="1" opacity=".6"' if filled else ""
    return f'<path d="{steps}" stroke="{colour}" {paint}/>' if steps else ""


def _edges(mask: Mask) -> Iterator[NDArray[np.int64]]:
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    for contour in contours:
        corners = cv2.approxPolyDP(contour, 0.7, closed=True).reshape(-1, 2)
        yield np.round((corners + 0.5) * SIDE / len(mask)).astype(np.int64)


def cross(crop: Crop, point: Point, colour: str) -> str:
    x, y = (crop.from_original(np.array(point)) + 0.5) * SIDE / len(crop.pixels)
    # Open in the middle, where the reader wants to look.
    arms = "m-30 0h18m24 0h18m-30-30v18m0 24v18"
    return f'<path d="M{x:.0f} {y:.0f}{arms}" stroke="{colour}" stroke-width="5"/>'
