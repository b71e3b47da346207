"""From a file to an upright RGB photograph, or to the reason why there is none."""

from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import IO

from PIL import Image, UnidentifiedImageError

from fundoscope.photos.photograph import Photograph, UnreadableError
from fundoscope.photos.raster import DAMAGED, TOO_LARGE, read_raster

# Pillow opens many more, some through outside programs (EPS runs Ghostscript).
FORMATS = ("JPEG", "PNG", "BMP", "PPM", "GIF", "WEBP", "JPEG2000")
UNKNOWN_FORMAT = (
    "the file is damaged, or is not a JPEG, PNG, TIFF, BMP, PPM, GIF, WebP, JPEG 2000 or DICOM "
    "picture"
)


def read_photograph(path: Path, *, min_side: int | None = None) -> Photograph:
    """Decode `path`. With `min_side`, a JPEG may be decoded smaller, down to that shorter side.

    Raises `UnreadableError`, whatever is wrong with the file. The pixels may be read-only.
    """
    with _open(path) as file:
        try:
            return _decode(file, min_side)
        except UnreadableError:
            raise
        except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
            raise UnreadableError(TOO_LARGE) from error
        except MemoryError as error:
            raise UnreadableError("there is not enough memory to read the picture") from error
        except Exception as error:  # Decoders raise all kinds, and one file must not end a batch.
            raise UnreadableError(DAMAGED) from error


def _open(path: Path) -> IO[bytes]:
    try:
        status = path.stat()
        if not S_ISREG(status.st_mode):  # Opening a pipe would wait for ever.
            raise UnreadableError("this is not a file")
        if not status.st_size:
            raise UnreadableError("the file is empty")
        return path.open("rb")
    except FileNotFoundError as error:
        raise UnreadableError("the file does not exist") from error
    except OSError as error:
        raise UnreadableError(f"the file cannot be opened ({error.strerror})") from error


def _decode(file: IO[bytes], min_side: int | None) -> Photograph:
    with suppress(UnidentifiedImageError):
        return read_raster(file, FORMATS, min_side=min_side)

    from fundoscope.photos.dicom import read_dicom  # pydicom is slow to import.

    # DICOM before TIFF: a file can be both, and only as DICOM does it name the patient.
    if photograph := read_dicom(file, min_side=min_side):
        return photograph
    with suppress(UnidentifiedImageError):
        return read_raster(file, ("TIFF",), min_side=min_side)
    raise UnreadableError(UNKNOWN_FORMAT)
