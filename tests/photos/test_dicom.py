import datetime
import io
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from PIL import Image
from pydicom import Dataset, uid
from pydicom.dataelem import RawDataElement
from pydicom.encaps import encapsulate
from pydicom.tag import Tag
from skimage.data import retina

from fundoscope.clinical.terms import Eye
from fundoscope.photos.photograph import Header, Photograph, Pixels, UnreadableError
from fundoscope.photos.read import read_photograph

PICTURE = np.ascontiguousarray(retina()[100:1300:10, :1404:9])
GREY = np.ascontiguousarray(PICTURE[..., 0])
YBR = np.asarray(Image.fromarray(PICTURE).convert("YCbCr"))
LOSSLESS = [uid.ExplicitVRLittleEndian, uid.RLELossless, uid.JPEGLSLossless, uid.JPEG2000Lossless]


def dicom(values: np.ndarray = PICTURE, colours: str = "RGB", bits: int = 8) -> Dataset:
    dataset = Dataset()
    dataset.SOPClassUID = uid.OphthalmicPhotography8BitImageStorage
    dataset.PatientID = "007"
    dataset.set_pixel_data(values, colours, bits)
    return dataset


def compressed(dataset: Dataset, syntax: uid.UID) -> Dataset:
    if syntax.is_compressed:
        dataset.compress(syntax)
    return dataset


def encoded(format_: str, picture: Pixels = PICTURE, **options: Any) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(picture).save(buffer, format_, **options)
    return buffer.getvalue()


def wrapping(stream: bytes, syntax: uid.UID, colours: str) -> Dataset:
    dataset = dicom()
    dataset.file_meta.TransferSyntaxUID = syntax
    dataset.PhotometricInterpretation = colours
    dataset.PixelData = encapsulate([stream], fragments_per_frame=2, has_bot=False)
    return dataset


@pytest.fixture
def path(tmp_path: Path) -> Path:
    return tmp_path / "1.2.840.7"


def read(dataset: Dataset, path: Path, min_side: int | None = None) -> Photograph:
    dataset.save_as(path, enforce_file_format=True)
    return read_photograph(path, min_side=min_side)


def error(photograph: Photograph, expected: Pixels = PICTURE) -> float:
    assert (photograph.height, photograph.width, 3) == photograph.pixels.shape == PICTURE.shape
    assert photograph.pixels.dtype == np.uint8
    return float(np.abs(photograph.pixels.astype(int) - np.atleast_3d(expected)).mean())


def refusal(dataset: Dataset, path: Path) -> str:
    with pytest.raises(UnreadableError) as raised:
        read(dataset, path)
    assert raised.value.header.patient == "007"
    return str(raised.value)


@pytest.mark.parametrize("syntax", LOSSLESS)
@pytest.mark.parametrize(("values", "colours"), [(PICTURE, "RGB"), (YBR, "YBR_FULL")])
def test_colours_are_right(path: Path, values: Pixels, colours: str, syntax: uid.UID) -> None:
    assert error(read(compressed(dicom(values, colours), syntax), path)) < 1


@pytest.mark.parametrize("colours", ["YBR_FULL_422", "YBR_FULL", "RGB"])
@pytest.mark.parametrize("options", [{"subsampling": 1}, {"keep_rgb": True}])
def test_a_jpeg_is_converted_once(path: Path, colours: str, options: dict[str, Any]) -> None:
    stream = encoded("JPEG", quality=95, **options)
    assert error(read(wrapping(stream, uid.JPEGBaseline8Bit, colours), path)) < 3


@pytest.mark.parametrize("colours", ["YBR_FULL", "RGB"])
def test_the_header_names_the_colours_of_a_bare_jpeg(path: Path, colours: str) -> None:
    buffer = io.BytesIO()
    channels = (PICTURE if colours == "RGB" else YBR).tobytes()
    image = Image.frombytes("YCbCr", PICTURE.shape[1::-1], channels)
    image.save(buffer, "JPEG", quality=95, subsampling=0)
    without_jfif = buffer.getvalue()[:2] + buffer.getvalue()[20:]
    assert error(read(wrapping(without_jfif, uid.JPEGBaseline8Bit, colours), path)) < 3


def test_a_jpeg_is_decoded_at_reduced_size(path: Path) -> None:
    photograph = read(wrapping(encoded("JPEG"), uid.JPEGBaseline8Bit, "YBR_FULL_422"), path, 30)
    assert (photograph.width, photograph.height) == (156, 120)
    assert photograph.pixels.shape == (30, 39, 3)


@pytest.mark.parametrize("colours", ["YBR_RCT", "YBR_ICT"])
def test_jpeg_2000_is_converted_once(path: Path, colours: str) -> None:
    stream = encoded("JPEG2000", no_jp2=True, mct=1, irreversible=colours == "YBR_ICT")
    assert error(read(wrapping(stream, uid.JPEG2000, colours), path)) < 1


def test_planes_are_interleaved(path: Path) -> None:
    dataset = dicom()
    dataset.PlanarConfiguration = 1
    dataset.PixelData = PICTURE.transpose(2, 0, 1).tobytes()
    assert error(read(dataset, path)) == 0


def test_a_palette_is_applied(path: Path) -> None:
    image = Image.fromarray(PICTURE).quantize()
    dataset = dicom(np.asarray(image), "PALETTE COLOR")
    tables = np.array(image.getpalette(), "<u2").reshape(256, 3).T * 257
    for colour, table in zip(["Red", "Green", "Blue"], tables, strict=True):
        dataset.add_new(f"{colour}PaletteColorLookupTableDescriptor", "US", [256, 0, 16])
        dataset.add_new(f"{colour}PaletteColorLookupTableData", "OW", table.tobytes())
    assert error(read(dataset, path), np.asarray(image.convert("RGB"))) == 0


@pytest.mark.parametrize("syntax", LOSSLESS)
@pytest.mark.parametrize(("used", "stated"), [(12, 12), (12, 16), (16, 16)])
def test_16_bits_give_the_same_as_8(path: Path, used: int, stated: int, syntax: uid.UID) -> None:
    values = np.rint(PICTURE / 255 * (2**used - 1)).astype(np.uint16)
    assert error(read(compressed(dicom(values, "RGB", stated), syntax), path)) == 0


def test_grey_is_read_the_right_way_round(path: Path) -> None:
    deep = GREY.astype(np.uint16) * 16
    assert error(read(dicom(GREY, "MONOCHROME2"), path), GREY) == 0
    assert error(read(dicom(4095 - deep, "MONOCHROME1", 12), path), GREY) == 0
    assert error(read(dicom(deep.astype(np.int16) - 2048, "MONOCHROME2", 12), path), GREY) == 0


def test_the_header_is_read(path: Path) -> None:
    dataset = dicom()
    dataset.ImageLaterality, dataset.Laterality = "L", "R"
    dataset.AcquisitionDateTime, dataset.ContentDate = "20240229101500.5+0100", "20250101"
    dataset.PatientBirthDate = "19600102"
    dataset.PixelSpacing = [0.006, 0.006]
    assert read(dataset, path).header == Header(
        patient="007",
        eye=Eye.LEFT,
        date=datetime.date(2024, 2, 29),
        birth_date=datetime.date(1960, 1, 2),
        pixel_spacing_mm=0.006,
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("spacing", [b"0,006\\0,006 ", b"0\\0 ", b"0.006\\0.012 ", b"nan\\nan "])
def test_malformed_fields_give_way_to_the_next(path: Path, spacing: bytes) -> None:
    dataset = dicom()
    fields = [("ImageLaterality", "CS", b"? "), ("Laterality", "CS", b"r ")]
    fields += [("AcquisitionDate", "DA", b"00000000"), ("StudyDate", "DA", b"2024.02.29")]
    fields += [("PatientBirthDate", "DA", b"unknown "), ("PixelSpacing", "DS", spacing)]
    for keyword, kind, value in fields:
        dataset[keyword] = RawDataElement(Tag(keyword), kind, len(value), value, 0, False, True)
    expected = Header(patient="007", eye=Eye.RIGHT, date=datetime.date(2024, 2, 29))
    assert read(dataset, path).header == expected


def test_a_file_that_is_also_a_tiff_keeps_its_header(path: Path) -> None:
    dataset = dicom()
    dataset.preamble = encoded("TIFF")[:128]
    assert read(dataset, path).header.patient == "007"


def test_several_frames_are_refused(path: Path) -> None:
    assert "3 frames" in refusal(dicom(np.stack([PICTURE] * 3)), path)


@pytest.mark.parametrize("missing", [["PixelData"], ["PixelData", "Rows", "Columns"]])
def test_no_pixels_are_refused(path: Path, missing: list[str]) -> None:
    dataset = dicom()
    for keyword in missing:
        del dataset[keyword]
    assert "no pixels" in refusal(dataset, path)


def test_over_200_megapixels_is_refused(path: Path) -> None:
    dataset = dicom()
    dataset.Rows = dataset.Columns = 15_000
    assert "200 megapixels" in refusal(dataset, path)


def test_an_unknown_compression_is_named(path: Path) -> None:
    assert "MPEG2" in refusal(wrapping(bytes(100), uid.MPEG2MPML, "YBR_PARTIAL_420"), path)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("syntax", LOSSLESS)
def test_a_truncated_file_keeps_its_header(path: Path, syntax: uid.UID) -> None:
    read(compressed(dicom(), syntax), path)
    path.write_bytes(path.read_bytes()[:-5000])
    with pytest.raises(UnreadableError, match="cut short") as raised:
        read_photograph(path)
    assert raised.value.header.patient == "007"
