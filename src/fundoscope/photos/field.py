"""The field of view: finding it, and cutting it out."""

import math
from dataclasses import astuple, dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from fundoscope.photos.photograph import Pixels

SEARCH_SIDE = 384
RIM = 0.02
"""Crops end a little inside the rim, where the surround's colour bleeds in."""


@dataclass(frozen=True)
class Square:
    """In pixels, from the picture's top left corner."""

    left: float
    top: float
    side: float

    @classmethod
    def about(cls, x: float, y: float, side: float) -> "Square":
        return cls(x - side / 2, y - side / 2, side)

    def scaled(self, factor: float) -> "Square":
        return Square(self.left * factor, self.top * factor, self.side * factor)

    def rounded(self) -> "Square":
        side = max(1, round(self.side))
        slack = (self.side - side) / 2
        return Square(round(self.left + slack), round(self.top + slack), side)


@dataclass(frozen=True, kw_only=True)
class Field:
    """The lit part of a photograph, in pixels."""

    x: float
    y: float
    width: float
    """The side of the square about (x, y) that holds the field: a round field's diameter."""
    outline: NDArray[np.float32]

    @property
    def square(self) -> Square:
        return Square.about(self.x, self.y, self.width)

    @property
    def has_rim(self) -> bool:
        """False for a rectangle cut from a photograph, even if a corner caught some of the rim."""
        (left, top), (right, bottom) = self.outline.min(axis=0), self.outline.max(axis=0)
        corners = [(x, y) for x in (left, right) for y in (top, bottom)]
        return sum(self.depth(x, y) > -0.03 * self.width for x, y in corners) < 2

    def depth(self, x: float, y: float) -> float:
        """How far inside the field a point lies. Negative outside it."""
        return cv2.pointPolygonTest(self.outline, (float(x), float(y)), measureDist=True)

    def scaled(self, factor: float) -> "Field":
        return Field(
            x=self.x * factor,
            y=self.y * factor,
            width=self.width * factor,
            outline=self.outline * np.float32(factor),
        )


def find_field(pixels: Pixels) -> Field:
    """Return the whole frame where no field stands out from a surround."""
    height, width = pixels.shape[:2]
    scale = SEARCH_SIDE / max(height, width)
    shape = max(1, round(width * scale)), max(1, round(height * scale))
    small = cv2.blur(cv2.resize(pixels, shape, interpolation=cv2.INTER_LINEAR), (3, 3))
    patch = _largest_patch(_lit(np.asarray(small)))
    if patch is None:
        outline = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    else:
        outline = ((patch + 0.5) * [width / shape[0], height / shape[1]]).astype(np.float32)
    low, high = outline.min(axis=0), outline.max(axis=0)
    if cv2.contourArea(outline) >= 0.96 * np.prod(high - low):  # A close-up, with no round rim.
        x, y = ((low + high) / 2).tolist()
    else:  # A circle keeps its centre when the sensor clips the top or the bottom.
        (x, y), _ = cv2.minEnclosingCircle(outline)
    return Field(x=x, y=y, width=2 * float(np.abs(outline - [x, y]).max()), outline=outline)


def _lit(small: Pixels) -> NDArray[np.uint8]:
    lit = _differs(small, np.zeros(3))
    # A grey surround may itself lie within black bands.
    left, top, width, height = cv2.boundingRect(lit)
    frame = small[top : top + height, left : left + width] if width else small
    corners = [frame[rows, columns] for rows in _ends(frame, 0) for columns in _ends(frame, 1)]
    surround = np.median([corner.mean(axis=(0, 1)) for corner in corners], axis=0)
    # A surround is black, grey or white, or on old film a dark green or blue. Retina is red.
    if np.ptp(surround) < 20 or (surround.max() < 60 and surround.argmax() != 0):
        lit &= _differs(small, surround)
    return lit


def _ends(small: Pixels, axis: int) -> tuple[slice, slice]:
    depth = max(1, small.shape[axis] // 40)
    return slice(depth), slice(-depth, None)


def _differs(small: Pixels, colour: NDArray[np.float64]) -> NDArray[np.uint8]:
    red, green, blue = (
        cv2.absdiff(plane, np.full_like(plane, round(level)))
        for plane, level in zip(cv2.split(small), colour, strict=True)
    )
    distance = cv2.max(cv2.max(red, green), blue)
    # Relative to the retina's own brightness, so that dark photographs keep their field.
    limit = np.clip(0.11 * np.percentile(distance[::3, ::3], 98), 3, 20)
    return np.asarray(distance > limit).view(np.uint8)


def _largest_patch(lit: NDArray[np.uint8]) -> NDArray[np.float64] | None:
    """The convex outline of the largest lit patch, without text or thin frames."""
    # A box filter and a threshold round off whatever sticks out, at any kernel size for free.
    reach = 2 * round(0.035 * math.sqrt(cv2.countNonZero(lit))) + 1
    share = cv2.blur(lit * np.uint8(255), (reach, reach), borderType=cv2.BORDER_REPLICATE)
    solid = cv2.bitwise_and(np.asarray(share > 120).view(np.uint8), lit)
    contours, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    largest = max(contours, key=cv2.contourArea, default=None)
    if largest is None or cv2.contourArea(largest) < 0.01 * lit.size:
        return None
    edge = _without_notch(np.asarray(largest[:, 0], np.float64))
    return np.asarray(cv2.convexHull(edge.astype(np.float32))[:, 0], np.float64)


def _without_notch(edge: NDArray[np.float64]) -> NDArray[np.float64]:
    """Where much of the edge is one circle, pull in the little that sticks out past it."""
    # Points on a circle satisfy a x + b y + c = x^2 + y^2. Try circles through three points each.
    terms, squares = np.column_stack([edge, np.ones(len(edge))]), (edge**2).sum(axis=1)
    thirds = np.linspace(0, 1, 24, endpoint=False)[:, None] + [0, 0.14, 0.5]
    picks = (thirds % 1 * len(edge)).astype(int)
    circles = (np.linalg.pinv(terms[picks]) @ squares[picks, None])[..., 0]

    def beyond(circle: NDArray[np.float64]) -> NDArray[np.float64]:
        x, y = circle[..., 0, None] / 2, circle[..., 1, None] / 2
        radius = np.sqrt(np.abs(circle[..., 2, None] + x**2 + y**2))
        return np.asarray(np.sqrt((edge[:, 0] - x) ** 2 + (edge[:, 1] - y) ** 2) - radius)

    on_circle = max(np.abs(beyond(circles)) < 1.5, key=np.sum)
    circle = np.linalg.lstsq(terms[on_circle], squares[on_circle])[0]
    excess = np.maximum(beyond(circle), 0)
    if on_circle.mean() < 0.35 or (excess > 2).mean() > 0.15:
        return edge
    outwards = edge - circle[:2] / 2
    return np.asarray(edge - outwards * (excess / (np.hypot(*outwards.T) + 1e-9))[:, None])


def cut_out(
    pixels: Pixels, field: Field, *, size: int, square: Square | None = None, rim: float = RIM
) -> Pixels:
    """The field, or the part of it in `square`, less the share `rim` of its radius."""
    square = square or field.square
    centre = np.array([field.x, field.y])
    outline = centre + (field.outline - centre) * (1 - rim) - [square.left, square.top]
    outline = (outline - square.side / 2) * size / square.rounded().side + (size - 1) / 2
    inside = np.zeros((size, size), np.uint8)
    cv2.fillConvexPoly(inside, np.round(outline).astype(np.int32), 1)
    return masked(resampled(pixels, square, size=size), inside)


def resampled(pixels: NDArray[np.uint8], square: Square, *, size: int) -> NDArray[np.uint8]:
    """Black where the square reaches past the picture."""
    left, top, side = map(int, astuple(square.rounded()))
    x0, y0 = max(left, 0), max(top, 0)
    part = pixels[y0 : top + side, x0 : left + side]
    below, right = top + side - y0 - part.shape[0], left + side - x0 - part.shape[1]
    whole = cv2.copyMakeBorder(part, y0 - top, below, x0 - left, right, cv2.BORDER_CONSTANT)
    method = cv2.INTER_AREA if side > size else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(whole, (size, size), interpolation=method))


def masked(pixels: Pixels, inside: NDArray[np.uint8]) -> Pixels:
    """Restore a crop's rule: 0 outside the field, at least 1 inside it."""
    return np.asarray(
        cv2.copyTo(cv2.max(pixels, np.ones_like(pixels)), inside, np.zeros_like(pixels))
    )


def field_mask(crop: Pixels) -> NDArray[np.uint8]:
    return np.asarray(cv2.extractChannel(crop, 0) > 0).view(np.uint8)


def rounded_off(crop: Pixels) -> Pixels:
    """Round, so that no corner tells a close-up from a whole photograph, or a turned crop."""
    middle = len(crop) // 2
    circle = cv2.circle(np.zeros(crop.shape[:2], np.uint8), (middle, middle), middle - 1, 1, -1)
    return masked(crop, field_mask(crop) & np.asarray(circle, np.uint8))
