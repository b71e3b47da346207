import subprocess
import sys
from datetime import date

import pytest

from fundoscope.cohorts.cohort import read_cohort
from fundoscope.errors import InputError


def lay_out(folder, text, *files, name="labels.csv"):
    for file in (name, *files):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).touch()
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def test_columns_go_by_their_usual_names(tmp_path):
    text = (
        "File Name,PatientID,Laterality,Exam date,DOB,Population,Subset,Hospital,Grade\n"
        "a,007,OD,25/01/2024,2023-11-01,infant,val,North,2\nb,7,L,01/02/2024,,,,,\nc,NA,,,,,,,\n"
    )
    table = lay_out(tmp_path / "odir", text, "x/a.jpg", "x/b.jpg", "x/c.jpg")
    a, b, c = read_cohort([table, table])
    assert (a.path, a.image, a.origin) == (table.parent / "x/a.jpg", "a", f"{table}, row 2")
    assert (a.patient, a.eye, a.date, a.site) == ("007", "right", date(2024, 1, 25), "North")
    assert (a.birth_date, a.population, a.split) == (date(2023, 11, 1), "infant", "validation")
    assert (b.patient, b.eye, b.date, b.site) == ("7", "left", date(2024, 2, 1), "odir")
    assert (a.cells["grade"], b.cells["grade"], c.patient) == ("2", "", "")


@pytest.mark.parametrize(
    ("name", "text", "file"),
    [
        ("train.csv", "id_code,diagnosis\n000c1434d8d7,2\n", "train_images/000c1434d8d7.png"),
        ("idrid.csv", "Image name,Retinopathy grade ,,,\nIDRiD_001,3,,,\n", "a/IDRiD_001.jpg"),
        ("messidor_data.csv", "image_id,adjudicated_dr_grade\nIM01.jpg,0\n", "IMAGES/IM01.JPG"),
        ("t.csv", "image_id,filename,path\n1,a.jpg,x/a.jpg\n", "x/a.jpg"),
    ],
)
def test_published_tables(tmp_path, name, text, file):
    [entry] = read_cohort([lay_out(tmp_path, text, file, name=name)])
    assert entry.path.samefile(tmp_path / file)


def test_eyepacs_names_carry_patient_and_eye(tmp_path):
    files = "train/10_left.jpeg", "train/10_right.jpeg"
    table = lay_out(tmp_path, "image,level\n10_left,0\n10_right,1\n", *files)
    assert [(e.patient, e.eye) for e in read_cohort([table])] == [("10", "left"), ("10", "right")]


def test_all_problems_come_at_once(tmp_path):
    text = (
        "image,eye,date,birth_date,patient\na.jpg,both,,,\ngone.jpg,,,,\n,R,,,\nb,,01/02/2024,,\n"
        "a.jpg,,2020-01-01,2021-01-01,1.23E+11\n"
    )
    table = lay_out(tmp_path, text, "a.jpg", "x/b.jpg", "y/b.jpg")
    with pytest.raises(InputError, match="8 problems") as caught:
        read_cohort([table, tmp_path / "absent.csv"])
    for part in (
        *("row 2, eye: 'both'", "row 3: there is no photograph 'gone.jpg'", "row 4: no photograph"),
        *("row 5, date: '01/02/2024' is ambiguous", "row 5: 'b' could be", "row 6: the birth date"),
        *("row 6, patient: '1.23E+11'", "absent.csv"),
    ):
        assert part in str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,filename\na.jpg,b.jpg\n", "image column is ambiguous"),
        ("image,patient,subject\na.jpg,007,7\n", "patient column is ambiguous"),
        ("thing,grade\na.jpg,1\n", "no column of photographs.*thing, grade"),
        ("image,grade\n", "no rows"),
    ],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_cohort([lay_out(tmp_path, text, "a.jpg", "b.jpg")])


def test_screening_keeps_a_missing_photograph(tmp_path):
    [entry] = read_cohort([lay_out(tmp_path, "image\ngone.jpg\n")], must_exist=False)
    assert (entry.image, entry.path.exists()) == ("gone.jpg", False)


def test_class_folders(tmp_path):
    files = "Training Set/mild/p1/a.jpg", "test/none/a.jpg", "test positive/a.jpg"
    lay_out(tmp_path, "", *files, ".ipynb_checkpoints/a.jpg", "test/Thumbs.db")
    assert {(entry.split, entry.cells["class"]) for entry in read_cohort([tmp_path])} == {
        ("train", "mild"),
        ("test", "none"),
        (None, "test positive"),
    }


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([], "no photographs"),
        (["a.jpg"], "no class folders"),
        (["x/a.jpg", "b.jpg"], "b.jpg is in"),
    ],
)
def test_a_photograph_needs_a_class_folder(tmp_path, files, message):
    lay_out(tmp_path, "", *files)
    with pytest.raises(InputError, match=message):
        read_cohort([tmp_path])


def test_reading_tables_imports_nothing_heavy():
    heavy = "{'pandas', 'python_calamine'} & set(sys.modules)"
    code = f"import sys, fundoscope.cohorts.inputs; assert not {heavy}"
    subprocess.run([sys.executable, "-c", code], check=True)
