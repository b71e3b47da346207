"""DICOM files: the photograph, and the patient, side, date and pixel spacing of the header."""

import datetime
import io
import math
from collections.abc import Callable
from typing import IO, Any, TypeVar

import numpy as np
from PIL import Image
from pydicom import Dataset, dcmread, uid
from pydicom.encaps import generate_frames
from pydicom.errors import InvalidDicomError
from pydicom.pixels.decoders.base import get_decoder
from pydicom.pixels.processing import apply_color_lut

from fundoscope.clinical.terms import Eye
from fundoscope.photos.photograph import Header, Photograph, Pixels, UnreadableError
from fundoscope.photos.raster import (
    DAMAGED,
    decode,
    refuse_if_several,
    refuse_if_too_large,
    to_8_bits,
    to_rgb,
)

Value = TypeVar("Value")

EYES = {"R": Eye.RIGHT, "OD": Eye.RIGHT, "RIGHT": Eye.RIGHT}
EYES |= {"L": Eye.LEFT, "OS": Eye.LEFT, "LEFT": Eye.LEFT}
# The content date comes last: some systems set it to the day of export.
DATES = ("AcquisitionDateTime", "AcquisitionDate", "StudyDate", "SeriesDate", "ContentDate")
JPEGS = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit)
DECODED_COLOURS = ("RGB", "MONOCHROME1", "MONOCHROME2", "PALETTE COLOR")


def read_dicom(file: IO[bytes], *, min_side: int | None = None) -> Photograph | None:
    """None if the file is not DICOM."""
    file.seek(0)
    try:
        dataset = dcmread(file, stop_before_pixels=True)
    except InvalidDicomError:
        return None
    header = _header(dataset)
    try:
        refuse_if_several(_field(dataset, int, "NumberOfFrames") or 1, "frames")
        if not dataset.get("Rows"):
            raise UnreadableError("the DICOM file has no pixels")
        refuse_if_too_large(dataset.Columns, dataset.Rows)
        file.seek(0)
        dataset = dcmread(file)
        if not dataset.get("PixelData"):
            raise UnreadableError("the DICOM file has no pixels, or was cut short")
        pixels = _decode_jpeg(dataset, min_side)
        if pixels is None:
            pixels = _decode_any(dataset)
    except UnreadableError as error:
        raise UnreadableError(str(error), header) from error
    except Exception as error:  # Each decoder has its own errors.
        raise UnreadableError(DAMAGED, header) from error
    return Photograph(pixels=pixels, width=dataset.Columns, height=dataset.Rows, header=header)


def _decode_jpeg(dataset: Dataset, min_side: int | None) -> Pixels | None:
    """Decode a colour JPEG as a JPEG file is, at reduced size. None for anything else."""
    syntax = dataset.file_meta.TransferSyntaxUID
    if syntax not in JPEGS or (dataset.SamplesPerPixel, dataset.BitsAllocated) != (3, 8):
        return None
    frames = list(generate_frames(dataset.PixelData, number_of_frames=1))
    refuse_if_several(len(frames), "frames")
    with Image.open(io.BytesIO(frames[0]), formats=("JPEG",)) as image:
        if image.size != (dataset.Columns, dataset.Rows):
            raise UnreadableError(DAMAGED)
        names_its_colours = "jfif" in image.info or "adobe_transform" in image.info
        if dataset.PhotometricInterpretation == "RGB" and not names_its_colours:
            return None  # Pillow would take it for YCbCr.
        return decode(image, min_side=min_side)


def _decode_any(dataset: Dataset) -> Pixels:
    syntax = dataset.file_meta.TransferSyntaxUID
    # Our JPEG decoder is Pillow, which stops at 8 bits.
    if not _can_decode(syntax) or (syntax in JPEGS and dataset.BitsStored > 8):
        raise UnreadableError(
            f"the DICOM compression ({syntax.name}) cannot be read: export it uncompressed"
        )
    values, layout = get_decoder(syntax).as_array(dataset)  # Turns YBR into RGB.
    refuse_if_several(int(layout["number_of_frames"]), "frames")
    colours = layout["photometric_interpretation"]
    if colours not in DECODED_COLOURS:
        raise UnreadableError(f"the DICOM colour space ({colours}) cannot be read: export as RGB")
    if colours == "PALETTE COLOR":
        return to_rgb(to_8_bits(apply_color_lut(values, dataset)))
    bits = int(layout["bits_stored"])
    if values.min() < 0:
        values = values.astype(np.int32) + 2 ** (bits - 1)
    # A header that says 16 often means only the size of the container.
    pixels = to_8_bits(values, bits=None if bits in (8, 16) else bits)
    return to_rgb(255 - pixels if colours == "MONOCHROME1" else pixels)


def _can_decode(syntax: uid.UID) -> bool:
    try:
        return get_decoder(syntax).is_available
    except NotImplementedError:
        return False


def _header(dataset: Dataset) -> Header:
    return Header(
        patient=_field(dataset, _text, "PatientID") or "",
        eye=_field(
            dataset, lambda side: EYES[_text(side).upper()], "ImageLaterality", "Laterality"
        ),
        date=_field(dataset, _date, *DATES),
        birth_date=_field(dataset, _date, "PatientBirthDate"),
        pixel_spacing_mm=_field(dataset, _spacing, "PixelSpacing"),
    )


def _field(dataset: Dataset, parse: Callable[[Any], Value], *keywords: str) -> Value | None:
    """The first of these fields that is there and makes sense."""
    for keyword in keywords:
        try:
            if value := dataset.get(keyword):
                return parse(value)
        except Exception:  # A malformed field must not cost the photograph.
            continue
    return None


def _text(value: Any) -> str:
    # pydicom splits text at backslashes.
    return (value if isinstance(value, str) else "\\".join(value)).strip()


def _date(value: Any) -> datetime.date:
    digits = str(value).strip().replace(".", "").replace("-", "")
    return datetime.date.fromisoformat(digits[:8])


def _spacing(value: Any) -> float:
    down, across = (value, value) if isinstance(value, float) else map(float, value)
    if not (0 < down < math.inf and math.isclose(down, across, rel_tol=0.01)):
        raise ValueError("not the side of a square pixel")
    return float(down)
