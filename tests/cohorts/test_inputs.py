import pytest

from fundoscope.cohorts.inputs import gather
from fundoscope.errors import InputError


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "x").mkdir()
    for name in ("1_OD.jpg", "x/1_OD.jpg", "x/other.png", "._1_OD.jpg"):
        (tmp_path / name).touch()
    return tmp_path


def test_a_file_reached_twice_is_one_entry(folder):
    entries = gather([folder, folder / "x/../1_OD.jpg", folder / "x", folder / "._1_OD.jpg"])
    assert [e.path for e in entries] == [
        folder / n for n in ("1_OD.jpg", "x/1_OD.jpg", "x/other.png")
    ]
    assert not any(entry.patient for entry in entries)


def test_the_table_speaks_first_and_the_pattern_fills_in(folder):
    (folder / "t.csv").write_text("image,patient\n1_OD.jpg,ana\n1_OD.jpg,ana\ngone.jpg,bo\n")
    entries = gather([folder, folder / "t.csv"], pattern="{patient}_{eye}")
    assert [(e.patient, e.eye) for e in entries] == [
        *(("ana", "right"), ("bo", None), ("1", "right"), ("", None))
    ]


def test_one_photograph_cannot_have_two_patients(folder):
    (folder / "t.csv").write_text("image,patient\n1_OD.jpg,ana\n1_OD.jpg,bo\n")
    with pytest.raises(InputError, match=r"row 3.*'bo' here and 'ana' in .*row 2"):
        gather([folder / "t.csv"])


def test_nothing_to_screen_is_an_error(tmp_path):
    with pytest.raises(InputError, match="no photographs"):
        gather([tmp_path])
    with pytest.raises(InputError, match="no file or folder"):
        gather([tmp_path / "gone"])
