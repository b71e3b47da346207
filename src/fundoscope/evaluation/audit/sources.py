"""Where each photograph came from: by the table, and as its file betrays."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.values import plain
from fundoscope.photos.field import Field, find_field
from fundoscope.photos.read import read_photograph
from fundoscope.workers import in_parallel

CAMERA_COLUMNS = ("camera", "camera_model", "camera_type", "camera_name", "device", "device_model")
NO_CAMERA = "not given"

COMMON = 10
"""A size that fewer photographs share is rounded: cropping gives each file a size of its own."""
OUTLINE_SIDE = 192

Sources = dict[str, NDArray[np.str_]]
"""For each clue (site, camera or files), the name of each photograph's source."""


@dataclass(frozen=True, slots=True)
class _Frame:
    width: int
    height: int
    shape: str


def stated_sources(entries: Sequence[Entry]) -> Sources:
    sources = {"site": np.array([entry.site for entry in entries], str)}
    cameras = [
        next(filter(None, (plain(entry.cells.get(c, "")) for c in CAMERA_COLUMNS)), "")
        for entry in entries
    ]
    if any(cameras):
        sources["camera"] = np.array([camera or NO_CAMERA for camera in cameras], str)
    return sources


def kinds_of_file(entries: Sequence[Entry]) -> NDArray[np.str_]:
    """Each photograph's size and field shape, in words. Together they tell most cameras apart."""
    frames = list(in_parallel(_frame, entries, "Measuring photographs"))
    counts = Counter((frame.width, frame.height) for frame in frames)

    def size(frame: _Frame) -> str:
        if counts[frame.width, frame.height] >= COMMON:
            return f"{frame.width} \N{MULTIPLICATION SIGN} {frame.height} px"
        half_octaves = round(2 * math.log2(frame.width))
        return f"about {float(f'{2 ** (half_octaves / 2):.2g}'):.0f} px wide"

    return np.array([f"{size(frame)}, {frame.shape}" for frame in frames], str)


def _frame(entry: Entry) -> _Frame:
    photograph = read_photograph(entry.path, min_side=OUTLINE_SIDE)
    return _Frame(photograph.width, photograph.height, _shape(find_field(photograph.pixels)))


def _shape(field: Field) -> str:
    extent = np.ptp(field.outline, axis=0)
    if cv2.contourArea(field.outline) >= 0.96 * extent.prod():
        return "no rim"
    return "round field" if extent.min() >= 0.95 * extent.max() else "clipped field"
