from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image
from skimage.data import retina

from fundoscope.photos.photograph import Pixels, UnreadableError
from fundoscope.photos.read import read_photograph

PICTURE = np.ascontiguousarray(retina()[100:1300:10, ::9])
GREY = np.ascontiguousarray(PICTURE[..., 0])
ORIENTATION = ExifTags.Base.Orientation

# How an upright picture is stored under each orientation, from the EXIF standard.
STORED = {
    1: PICTURE,
    2: np.fliplr(PICTURE),
    3: np.rot90(PICTURE, 2),
    4: np.flipud(PICTURE),
    5: PICTURE.swapaxes(0, 1),
    6: np.rot90(PICTURE),
    7: np.rot90(PICTURE, 2).swapaxes(0, 1),
    8: np.rot90(PICTURE, -1),
}


def assert_reads_as(path: Path, expected: Pixels, *, within: float = 0) -> None:
    photograph = read_photograph(path)
    expected = np.dstack([expected] * 3) if expected.ndim == 2 else expected
    assert (photograph.height, photograph.width, 3) == photograph.pixels.shape == expected.shape
    assert photograph.pixels.dtype == np.uint8
    assert photograph.pixels.flags.c_contiguous
    assert np.abs(photograph.pixels.astype(int) - expected).mean() <= within


def widened(pixels: Pixels, bits: int) -> np.ndarray:
    return np.rint(pixels / 255 * (2**bits - 1)).astype(np.uint16)


def exif(orientation: int) -> Image.Exif:
    tags = Image.Exif()
    tags[ORIENTATION] = orientation
    return tags


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp"])
def test_every_orientation_comes_upright(tmp_path: Path, name: str, orientation: int) -> None:
    Image.fromarray(STORED[orientation]).save(tmp_path / name, exif=exif(orientation))
    assert_reads_as(tmp_path / name, PICTURE, within=5)


@pytest.mark.parametrize("orientation", STORED)
def test_a_16_bit_tiff_is_turned_once(tmp_path: Path, orientation: int) -> None:
    tags = [(int(ORIENTATION), "H", 1, orientation)]
    tifffile.imwrite(tmp_path / "a.tif", widened(STORED[orientation], 16), extratags=tags)
    assert_reads_as(tmp_path / "a.tif", PICTURE)


@pytest.mark.filterwarnings("ignore:.*EXIF")
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp"])
@pytest.mark.parametrize(
    "tags", [exif(0), exif(9), b"Exif\0\0nonsense", b"Exif\0\0II*\0\x08\0\0\0"]
)
def test_malformed_exif_is_ignored(tmp_path: Path, name: str, tags: Image.Exif | bytes) -> None:
    Image.fromarray(PICTURE).save(tmp_path / name, exif=tags)
    assert_reads_as(tmp_path / name, PICTURE, within=4)


def test_a_reduced_jpeg_keeps_the_size_of_the_upright_original(tmp_path: Path) -> None:
    Image.fromarray(STORED[6]).resize((600, 800)).save(tmp_path / "a.jpg", exif=exif(6))
    photograph = read_photograph(tmp_path / "a.jpg", min_side=140)
    assert (photograph.width, photograph.height) == (800, 600)
    assert photograph.pixels.shape == (150, 200, 3)
    assert read_photograph(tmp_path / "a.jpg", min_side=1000).pixels.shape == (600, 800, 3)


@pytest.mark.parametrize(
    ("mode", "name"), [("RGBA", "a.png"), ("P", "a.png"), ("CMYK", "a.jpg"), ("CMYK", "a.tif")]
)
def test_every_colour_mode_gives_rgb(tmp_path: Path, mode: str, name: str) -> None:
    Image.fromarray(PICTURE).convert(mode, palette=Image.Palette.ADAPTIVE).save(tmp_path / name)
    assert_reads_as(tmp_path / name, PICTURE, within=3)


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("bits", [8, 16])
def test_a_transparent_surround_is_black(tmp_path: Path, name: str, bits: int) -> None:
    outside = (GREY < 20)[..., None]
    bgra = np.where(outside, (0, 255, 0, 0), cv2.cvtColor(PICTURE, cv2.COLOR_RGB2BGRA))
    cv2.imwrite(tmp_path / name, bgra.astype(np.uint8) if bits == 8 else widened(bgra, 16))
    assert_reads_as(tmp_path / name, np.where(outside, 0, PICTURE))


@pytest.mark.parametrize("alpha", [0, 200])
def test_an_even_alpha_changes_nothing(tmp_path: Path, alpha: int) -> None:
    Image.fromarray(np.dstack([PICTURE, np.full_like(GREY, alpha)])).save(tmp_path / "a.png")
    assert_reads_as(tmp_path / "a.png", PICTURE)


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.pnm", "a.jp2"])
@pytest.mark.parametrize("picture", [PICTURE, GREY], ids=["colour", "grey"])
def test_16_bits_give_the_same_as_8(tmp_path: Path, picture: Pixels, name: str, bits: int) -> None:
    values = widened(picture[..., ::-1] if picture.ndim == 3 else picture, bits)
    lossless = [cv2.IMWRITE_JPEG2000_COMPRESSION_X1000, 1000] if name == "a.jp2" else []
    cv2.imwrite(tmp_path / name, values, lossless)
    assert_reads_as(tmp_path / name, picture)


@pytest.mark.parametrize("picture", [PICTURE, GREY], ids=["colour", "grey"])
def test_a_big_endian_tiff_is_read(tmp_path: Path, picture: Pixels) -> None:
    tifffile.imwrite(tmp_path / "a.tif", widened(picture, 12), byteorder=">")
    assert_reads_as(tmp_path / "a.tif", picture)


def test_a_planar_16_bit_tiff_is_refused_not_scrambled(tmp_path: Path) -> None:
    planes = widened(PICTURE, 12).transpose(2, 0, 1)
    tifffile.imwrite(tmp_path / "a.tif", planes, photometric="rgb", planarconfig="separate")
    with pytest.raises(UnreadableError, match="separate planes"):
        read_photograph(tmp_path / "a.tif")


@pytest.mark.parametrize("factor", [16, 256, 257])
def test_a_dark_picture_widened_from_8_bits_stays_dark(tmp_path: Path, factor: int) -> None:
    tifffile.imwrite(tmp_path / "a.tif", (PICTURE // 20).astype(np.uint16) * factor)
    assert_reads_as(tmp_path / "a.tif", PICTURE // 20)


def test_floating_point_values_are_refused(tmp_path: Path) -> None:
    Image.fromarray(GREY / np.float32(255)).save(tmp_path / "a.tif")
    with pytest.raises(UnreadableError, match="floating-point"):
        read_photograph(tmp_path / "a.tif")


def test_a_grey_surround_is_not_taken_for_damage(tmp_path: Path) -> None:
    framed = np.pad(PICTURE, ((32, 32), (32, 32), (0, 0)), constant_values=128)
    Image.fromarray(framed).save(tmp_path / "a.jpg")
    assert_reads_as(tmp_path / "a.jpg", framed, within=3)


@pytest.mark.parametrize("name", ["a.tif", "a.gif", "a.png", "a.webp"])
def test_several_pictures_in_one_file_are_refused(tmp_path: Path, name: str) -> None:
    other = Image.fromarray(STORED[2])
    Image.fromarray(PICTURE).save(tmp_path / name, save_all=True, append_images=[other])
    with pytest.raises(UnreadableError, match=r"2 (pages|frames)"):
        read_photograph(tmp_path / name)


@pytest.mark.parametrize("name", ["a.tif", "a.mpo"])
def test_a_preview_is_passed_over(tmp_path: Path, name: str) -> None:
    preview = Image.fromarray(PICTURE[::4, ::4])
    Image.fromarray(PICTURE).save(tmp_path / name, save_all=True, append_images=[preview])
    assert_reads_as(tmp_path / name, PICTURE, within=4)


@pytest.mark.parametrize("values", [PICTURE, widened(PICTURE, 12)], ids=["8", "12"])
def test_a_preview_may_come_first(tmp_path: Path, values: np.ndarray) -> None:
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(PICTURE[::4, ::4], subfiletype=1)
        tiff.write(values)
    assert_reads_as(tmp_path / "a.tif", PICTURE)


def test_a_raw_files_preview_is_not_taken_for_the_photograph(tmp_path: Path) -> None:
    with tifffile.TiffWriter(tmp_path / "a.nef") as tiff:
        tiff.write(PICTURE[::4, ::4], subfiletype=1, subifds=1)
        tiff.write(widened(GREY, 12))
    with pytest.raises(UnreadableError, match="camera raw"):
        read_photograph(tmp_path / "a.nef")
