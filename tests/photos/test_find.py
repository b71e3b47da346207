import os
from pathlib import Path

import pytest

from fundoscope.errors import InputError
from fundoscope.files import OUTPUT_MARKER
from fundoscope.photos.find import find_photographs, is_junk

needs_links = pytest.mark.skipif(os.name == "nt", reason="Links need privileges on Windows")


def found_among(folder: Path, names: list[str]) -> list[str]:
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return [path.relative_to(folder).as_posix() for path in find_photographs(folder)]


def test_whatever_may_be_a_photograph_is_found_in_order(tmp_path: Path) -> None:
    names = ["b/a.jpg", "a/a.jpg", "a.1.jpg", "a.2.jpg", "x..JPG", "é 眼.Png", ".hidden.jpg"]
    names += ["IM0001", "1.2.840.10008.7", "a.HEIC", "a.cr2", "a.jpgg", "a.ppm.gz", "a.jpg.part"]
    names += ["tables.csv/a.tif", ".visit/a.jpg"]
    assert found_among(tmp_path, names) == sorted(names, key=lambda name: name.split("/"))


def test_junk_and_other_kinds_of_file_are_passed_over(tmp_path: Path) -> None:
    names = [".DS_Store", "._a.jpg", "Thumbs.db", "__MACOSX/a.jpg", ".ipynb_checkpoints/a.jpg"]
    names += ["DICOMDIR", "labels.CSV", "report.html", "a.pdf", "dr.fundoscope", "README"]
    names += ["all.zip", "all.tar.gz", "a.mp4", ".results.csv.12.part"]
    names += [f"out/{OUTPUT_MARKER}", "out/a.jpg", "out/masks/a.png"]
    assert found_among(tmp_path, [*names, "a.jpg"]) == ["a.jpg"]


def test_an_output_folder_is_searched_when_asked_for(tmp_path: Path) -> None:
    assert found_among(tmp_path, [OUTPUT_MARKER, "a.jpg"]) == ["a.jpg"]


def test_a_class_name_is_not_junk() -> None:
    assert not any(map(is_junk, ["normal", "0", "_other", "no.dr"]))


@needs_links
def test_links_are_followed_and_loops_end(tmp_path: Path) -> None:
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "up").symlink_to(tmp_path)
    (tmp_path / "b").symlink_to(tmp_path / "a")
    (tmp_path / "broken.jpg").symlink_to(tmp_path / "gone.jpg")
    (tmp_path / "self.jpg").symlink_to(tmp_path / "self.jpg")
    assert found_among(tmp_path, ["a/1.jpg"]) == ["a/1.jpg", "b/1.jpg", "broken.jpg", "self.jpg"]


def test_a_missing_folder_is_an_error(tmp_path: Path) -> None:
    with pytest.raises(InputError, match="gone cannot be listed"):
        find_photographs(tmp_path / "gone")


def test_a_locked_folder_is_an_error(tmp_path: Path) -> None:
    locked = tmp_path / "locked"
    locked.mkdir(mode=0)
    try:
        if os.access(locked, os.R_OK):
            pytest.skip("This user can list any folder")
        with pytest.raises(InputError, match="locked cannot be listed"):
            find_photographs(tmp_path)
    finally:
        locked.chmod(0o700)
