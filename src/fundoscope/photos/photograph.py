"""A decoded photograph, and what its file says about it."""

import datetime
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from fundoscope.clinical.terms import Eye
from fundoscope.errors import InputError

Pixels = NDArray[np.uint8]
"""Height x width x RGB."""


@dataclass(frozen=True, kw_only=True)
class Header:
    """From a DICOM file; empty for the other formats."""

    patient: str = ""
    eye: Eye | None = None
    date: datetime.date | None = None
    birth_date: datetime.date | None = None
    pixel_spacing_mm: float | None = None


@dataclass(frozen=True, kw_only=True)
class Photograph:
    """Upright 8-bit RGB. `pixels` may be smaller than the original, which is `width` x `height`."""

    pixels: Pixels
    width: int
    height: int
    header: Header = field(default_factory=Header)


class UnreadableError(InputError):
    """The message gives the cause, without the path. The header is kept where it could be read."""

    def __init__(self, cause: str, header: Header | None = None) -> None:
        super().__init__(cause)
        self.header = header or Header()
