"""Masks as files: white where the structure is, and of the upright photograph's size."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from fundoscope.photos.photograph import UnreadableError
from fundoscope.photos.read import FORMATS

Mask = NDArray[np.bool_]

SEVERAL = "it has more than two shades or colours. Save each structure as a mask of its own"


def read_mask(path: Path | None, frame: tuple[int, int]) -> Mask:
    """One colour on black or on nothing, 1 on 0 included. Raises `UnreadableError` otherwise."""
    if path is None:
        return np.zeros(frame[::-1], bool)
    try:
        with Image.open(path, formats=(*FORMATS, "TIFF")) as image:
            if sorted(image.size) == sorted(frame):  # Or it is not worth decoding.
                ImageOps.exif_transpose(image, in_place=True)
            if image.size != frame:
                raise UnreadableError(
                    f"it is {image.width} x {image.height} px, and the upright photograph is"
                    f" {frame[0]} x {frame[1]}"
                )
            planes = _planes(image)
    except UnreadableError:
        raise
    except Exception as error:  # Decoders raise all kinds.
        raise UnreadableError("it is damaged, or is not a picture") from error

    levels = np.maximum.reduce(planes)
    mask: Mask = levels > 127
    # Soft edges and JPEG noise spread thinly over many levels. A second class fills one.
    counts = np.bincount(levels.ravel(), minlength=256)
    between = counts[32:224]
    second = between.max() > (0.15 * counts[32:].sum() if np.count_nonzero(counts) > 5 else 0)
    if second or between.sum() > 0.15 * levels.size:
        raise UnreadableError(SEVERAL)
    if any(0.1 < (plane[mask] > 127).mean() < 0.9 for plane in planes if mask.any()):
        raise UnreadableError(SEVERAL)
    if mask.mean() > 0.6:
        raise UnreadableError("most of it is marked. Save the structure white on black")
    return mask


def _planes(image: Image.Image) -> list[NDArray[np.uint8]]:
    """Scaled so that the brightest value is 255."""
    if image.has_transparency_data:
        layer = np.asarray(image.convert("RGBA"))
        colour, alpha = layer[..., :3], layer[..., 3:]
        opaque = alpha[..., 0] > alpha.max() // 2
        values = colour * opaque[..., None]
        if opaque.any() and not opaque.all() and not np.ptp(colour[opaque], axis=0).any():
            values = alpha  # From a painting program, in one ink, which may be black.
    elif image.mode == "P" or len(image.getbands()) > 1:
        values = np.asarray(image.convert("RGB"))
    else:
        values = np.asarray(image)[..., None]
    scale = np.float32(255 / (float(values.max()) or 1))
    return [(plane * scale).round().clip(0).astype(np.uint8) for plane in np.moveaxis(values, 2, 0)]


def centre_of(mask: Mask) -> tuple[float, float] | None:
    rows, columns = np.nonzero(mask)
    return (float(columns.mean()), float(rows.mean())) if len(rows) else None


def as_png(mask: Mask) -> bytes:
    """One bit deep."""
    return cv2.imencode(".png", mask.view(np.uint8), [cv2.IMWRITE_PNG_BILEVEL, 1])[1].tobytes()
