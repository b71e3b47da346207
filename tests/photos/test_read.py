import io
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage.data import retina

from fundoscope.photos.photograph import Header, UnreadableError
from fundoscope.photos.read import read_photograph

PICTURE = np.ascontiguousarray(retina()[100:1300:10, ::9])
FORMATS = ["JPEG", "PNG", "TIFF", "BMP", "PPM", "GIF", "WEBP", "JPEG2000"]


def encoded(format_: str) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(PICTURE).save(buffer, format_, quality=95)
    return buffer.getvalue()


def cause(path: Path, content: bytes) -> str:
    path.write_bytes(content)
    with pytest.raises(UnreadableError) as refusal:
        read_photograph(path)
    return str(refusal.value)


def black_png(width: int, height: int, *, rows: int) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    head = chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    data = chunk(b"IDAT" + zlib.compress(bytes((width + 1) * rows)))
    return b"\x89PNG\r\n\x1a\n" + head + data + chunk(b"IEND")


@pytest.mark.parametrize("format_", FORMATS)
@pytest.mark.parametrize("name", ["é 眼..JPG", "a.dcm", "IM0001"])
def test_every_format_is_read_under_any_name(tmp_path: Path, format_: str, name: str) -> None:
    (tmp_path / name).write_bytes(encoded(format_))
    photograph = read_photograph(tmp_path / name)
    assert (photograph.height, photograph.width, 3) == PICTURE.shape
    assert photograph.pixels.dtype == np.uint8
    assert np.abs(photograph.pixels.astype(int) - PICTURE).mean() < 3
    assert photograph.header == Header()


@pytest.mark.parametrize("format_", FORMATS)
@pytest.mark.parametrize("kept", [0.01, 0.5, 0.95])
def test_a_truncated_file_is_unreadable(tmp_path: Path, format_: str, kept: float) -> None:
    content = encoded(format_)
    assert "damaged" in cause(tmp_path / "a", content[: int(kept * len(content))])


def test_a_jpeg_that_would_be_half_grey_is_unreadable(tmp_path: Path) -> None:
    content = encoded("JPEG")
    assert "damaged" in cause(tmp_path / "a", content[: len(content) // 2] + content[-2:])


def test_a_jpeg_whose_end_was_never_written_is_unreadable(tmp_path: Path) -> None:
    content = encoded("JPEG")
    assert "damaged" in cause(tmp_path / "a", content[: len(content) // 2] + bytes(100_000))


@pytest.mark.parametrize("padding", [bytes(500), b"a maker's notes\0"])
def test_padding_after_a_jpeg_is_harmless(tmp_path: Path, padding: bytes) -> None:
    (tmp_path / "a").write_bytes(encoded("JPEG") + padding)
    assert np.abs(read_photograph(tmp_path / "a").pixels.astype(int) - PICTURE).mean() < 3


def test_what_is_no_picture_gets_its_cause(tmp_path: Path) -> None:
    assert "empty" in cause(tmp_path / "a.jpg", b"")
    assert "not a JPEG" in cause(tmp_path / "a.jpg", np.random.default_rng(0).bytes(5000))
    assert "not a JPEG" in cause(tmp_path / "a.heic", b"\0\0\0\x18ftypheic" + bytes(500))
    with pytest.raises(UnreadableError, match="does not exist"):
        read_photograph(tmp_path / "gone.jpg")
    with pytest.raises(UnreadableError, match="not a file"):
        read_photograph(tmp_path)


def test_postscript_is_not_opened(tmp_path: Path) -> None:
    assert "not a JPEG" in cause(tmp_path / "a.jpg", encoded("EPS"))


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [14_200, 60_000])
def test_over_200_megapixels_is_refused_before_decoding(tmp_path: Path, side: int) -> None:
    assert "200 megapixels" in cause(tmp_path / "a.png", black_png(side, side, rows=1))


@pytest.mark.filterwarnings("error")
def test_a_picture_over_pillows_own_limit_is_read_quietly(tmp_path: Path) -> None:
    Image.new("L", (14_000, 13_000)).save(tmp_path / "a.jpg")
    assert read_photograph(tmp_path / "a.jpg", min_side=448).width == 14_000


def test_a_jpeg_is_read_without_importing_pydicom(tmp_path: Path) -> None:
    (tmp_path / "a.jpg").write_bytes(encoded("JPEG"))
    script = (
        "import sys, pathlib; from fundoscope.photos.read import read_photograph;"
        "read_photograph(pathlib.Path('a.jpg')); assert 'pydicom' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
