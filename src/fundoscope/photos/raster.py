"""Ordinary picture files, in any colour mode and depth, as upright 8-bit RGB."""

import io
import struct
from collections.abc import Sequence
from typing import IO, Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image
from PIL.ImageFile import ImageFile
from PIL.TiffImagePlugin import TiffImageFile

from fundoscope.photos.photograph import Photograph, Pixels, UnreadableError

MOST_PIXELS = 200_000_000
DAMAGED = "the file is damaged or was cut short"
TOO_LARGE = f"the picture has over {MOST_PIXELS // 1_000_000} megapixels"

# Pillow has one limit for the whole process, by default below ours. It is raised, never lifted.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MOST_PIXELS)

DEPTHS = (8, 10, 12, 14, 16)
WIDENING_FACTORS = (4, 16, 64, 256, 257)
UNDECODED_GREY = 128
JPEGS = ("JPEG", "MPO")
SEPARATE_PLANES = 2


def read_raster(file: IO[bytes], formats: Sequence[str], *, min_side: int | None) -> Photograph:
    """Raises Pillow's `UnidentifiedImageError` if the file is in none of `formats`."""
    with Image.open(file, formats=tuple(formats)) as image:
        if image.format in JPEGS and _ends_in_zero(file):
            # An unfinished download ends in zeros, which libjpeg would decode as picture.
            file.seek(0)
            return read_raster(io.BytesIO(file.read().rstrip(b"\0")), formats, min_side=min_side)
        _seek_photograph(image)
        width, height = image.size
        refuse_if_too_large(width, height)
        if _may_be_deep_colour(image):
            pixels = _decode_deep_colour(file, image)
        else:
            pixels = decode(image, min_side=min_side)
        # Both libraries turn a TIFF upright themselves.
        orientation = 1 if image.format == "TIFF" else _orientation(image)
    if orientation >= 5:
        width, height = height, width
    return Photograph(pixels=_upright(pixels, orientation), width=width, height=height)


def decode(image: Image.Image, *, min_side: int | None) -> Pixels:
    """The pixels as they are stored. A JPEG is decoded at 1/2, 1/4 or 1/8 if `min_side` allows."""
    if min_side:
        image.draft(None, (min_side, min_side))
    if image.mode == "F":
        raise UnreadableError("the picture holds floating-point values: save it with 8 or 16 bits")
    if image.mode.startswith("I"):
        return to_rgb(to_8_bits(np.asarray(image)))
    if image.has_transparency_data:
        return to_rgb(np.asarray(image.convert("RGBA")))
    pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    if image.format in JPEGS and _ends_undecoded(pixels):
        raise UnreadableError(DAMAGED)
    return pixels


def refuse_if_too_large(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise UnreadableError(f"{TOO_LARGE} ({width} x {height})")


def refuse_if_several(count: int, what: str) -> None:
    if count > 1:
        raise UnreadableError(f"the file holds {count} {what}: save each as a file of its own")


def to_8_bits(values: NDArray[Any], *, bits: int | None = None) -> Pixels:
    """Keep the top 8 of the bits in use, which the values show unless `bits` gives them."""
    if values.dtype == np.uint8 and bits is None:
        return values
    if values.dtype.kind not in "iu" or values.min() < 0 or values.max() >= 2**16:
        raise UnreadableError("the picture's values do not fit 16 bits: save it with 8 or 16 bits")
    surplus = (bits or _bits_in_use(values)) - 8
    return np.asarray(values >> surplus if surplus >= 0 else values << -surplus, np.uint8)


def to_rgb(values: Pixels) -> Pixels:
    """From grey, RGB or RGBA. What is transparent turns black, like the surround of a field."""
    if values.ndim == 2:
        return np.asarray(cv2.cvtColor(values, cv2.COLOR_GRAY2RGB), np.uint8)
    if values.shape[2] == 3:
        return np.ascontiguousarray(values)
    colour = np.asarray(cv2.cvtColor(values, cv2.COLOR_RGBA2RGB), np.uint8)
    alpha = values[..., 3]
    colour[alpha < alpha.max() // 2] = 0  # Relative, as some writers leave all of alpha at 0.
    return colour


def _bits_in_use(values: NDArray[Any]) -> int:
    white = int(values.max())
    # A picture widened from 8 bits shows its scale in its steps, however dark it is.
    step = int(np.gcd.reduce(values[::4, ::4], axis=None))
    if step in WIDENING_FACTORS:
        white = max(white, 255 * step)
    return next(bits for bits in DEPTHS if white < 2**bits)


def _seek_photograph(image: ImageFile) -> None:
    """Go to the file's one photograph, passing over its previews."""
    if not isinstance(image, TiffImageFile):
        if image.format != "MPO":
            refuse_if_several(getattr(image, "n_frames", 1), "frames")
        return
    sides = {}
    for page in range(image.n_frames):
        image.seek(page)
        if not image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) & 1:  # Marks a preview.
            sides[page] = max(image.size)
    if not sides:
        raise UnreadableError("only a preview can be read, as in a camera raw file: save it as PNG")
    longest = max(sides.values())
    pages = [page for page, side in sides.items() if 2 * side > longest]
    refuse_if_several(len(pages), "pages")
    image.seek(pages[0])


def _may_be_deep_colour(image: ImageFile) -> bool:
    """Pillow would keep only the high byte, which leaves a 12-bit photograph nearly black."""
    if image.mode not in ("RGB", "RGBA"):
        return False
    if isinstance(image, TiffImageFile):
        return 16 in image.tag_v2.get(ExifTags.Base.BitsPerSample, ())
    if image.format == "PNG":
        return ";16" in str(image.tile[0].args)
    if image.format == "PPM":
        layout = image.tile[0].args  # With the greatest value, where that is not 255.
        return isinstance(layout, tuple) and layout[-1] > 255
    return image.format == "JPEG2000"  # Pillow does not tell its depth.


def _decode_deep_colour(file: IO[bytes], image: ImageFile) -> Pixels:
    tags = image.tag_v2 if isinstance(image, TiffImageFile) else None
    if tags and tags.get(ExifTags.Base.PlanarConfiguration) == SEPARATE_PLANES:
        # OpenCV would scramble them, with no error.
        raise UnreadableError("a 16-bit TIFF in separate planes cannot be read: save it as PNG")
    file.seek(0)
    content = np.frombuffer(file.read(), np.uint8)  # OpenCV cannot open every path on Windows.
    page = image.tell()
    decoded, pages = cv2.imdecodemulti(content, cv2.IMREAD_UNCHANGED, range=(page, page + 1))
    if not decoded:
        raise UnreadableError(DAMAGED)
    values = pages[0]
    colour = to_8_bits(values[..., 2::-1])
    if values.shape[2] == 4:
        colour = np.dstack([colour, to_8_bits(values[..., 3])])
    return to_rgb(colour)


def _ends_in_zero(file: IO[bytes]) -> bool:
    file.seek(-1, io.SEEK_END)
    return file.read(1) == b"\0"


def _ends_undecoded(pixels: Pixels) -> bool:
    """Where a JPEG's data stops early at a marker, libjpeg fills in grey and reports no error."""
    # A surround of that very grey would show in the top corners too.
    corners = pixels[0, [0, -1]].astype(int)
    has_grey_surround = (np.abs(corners - UNDECODED_GREY) <= 4).all(axis=1).any()
    return bool((pixels[-1] == UNDECODED_GREY).all() and not has_grey_surround)


def _orientation(image: Image.Image) -> int:
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, struct.error):  # Malformed EXIF, which viewers ignore too.
        return 1
    return int(orientation) if orientation in range(1, 9) else 1


def _upright(pixels: Pixels, orientation: int) -> Pixels:
    # OpenCV, as NumPy is several times slower at copying a turned picture.
    turned = cv2.transpose(pixels) if orientation >= 5 else pixels
    flip = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(orientation)
    return np.asarray(turned if flip is None else cv2.flip(turned, flip), np.uint8)
