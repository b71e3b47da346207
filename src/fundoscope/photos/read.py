"""From a file to an upright RGB photograph."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from fundoscope.photos.photograph import Photograph


def read_photograph(path: Path, *, min_side: int | None = None) -> Photograph:
    """Decode `path`. With `min_side`, a JPEG may be decoded smaller, down to that shorter side."""
    with Image.open(path) as image:
        width, height = image.size
        if min_side:
            image.draft("RGB", (min_side, min_side))
        pixels = np.asarray(ImageOps.exif_transpose(image).convert("RGB"))
    return Photograph(pixels=pixels, width=width, height=height)
