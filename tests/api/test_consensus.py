import csv

import numpy as np
import openpyxl
import pytest
from sklearn.metrics import cohen_kappa_score

from fundoscope.api.consensus import consensus
from fundoscope.cohorts.cohort import read_cohort
from fundoscope.errors import InputError
from fundoscope.studies.catalogue import load_study
from fundoscope.studies.labels import read_labels

WIDE = "a,2,2.0,Moderate,\nb,0,1,0,mild\nc,3,4,3,\nd,0,,,\n"
LONG = (
    "a,Ana,2\na,Bo,2.0\na,Cy,Moderate\nb,ana,0\nb,Bo,1\nb,Cy,0\nb,Di,mild\n"
    "c,Ana,3\nc,Bo,4\nc,Cy,3\nd,Ana,0\n"
)
EACH = {
    "ana.csv": "image,dr_grade\na,2\nb,0\nc,3\nd,0\n",
    "bo.csv": "filename;ICDR\nimages\\a.jpg;2,0\nb.jpg;1\nc;4\n",
    "cy.csv": "image,dr_grade\na,Moderate\nb,0\nc,3\n",
    "senior.csv": "image,dr_grade\nb,mild\n",
}


@pytest.fixture
def run(tmp_path):
    (tmp_path / "in/images").mkdir(parents=True)
    for name in "abcd":
        (tmp_path / f"in/images/{name}.jpg").touch()

    def run(sheets, **options):
        sheets = {"grades.csv": sheets} if isinstance(sheets, str) else sheets
        for name, text in sheets.items():
            (tmp_path / "in" / name).parent.mkdir(exist_ok=True)
            (tmp_path / "in" / name).write_text(text)
        return consensus([tmp_path / "in" / n for n in sheets], out=tmp_path / "out", **options)

    return run


def rows(result, name="consensus.csv"):
    with result.table.with_name(name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def column(result, name):
    return [row[name] for row in rows(result)]


@pytest.mark.parametrize(
    ("sheets", "options"),
    [
        ("image,grader,dr_grade\n" + LONG, {"seniors": ["Di"]}),
        ("image,Reader,grade\n" + LONG, {"seniors": "Di", "labels": "dr_grade"}),
        ("image,Ana,Bo,Cy,Di\n" + WIDE, {"seniors": ["Di"], "labels": ["dr_grade"]}),
        ("image,Grader 1,Grader 2,Grader 3,Senior\n" + WIDE, {"labels": ["dr_grade"]}),
        ("image,dr_grade_ana,dr_grade_bo,cy_dr_grade,senior\n" + WIDE, {}),
        (
            "image,ana,bo,cy,senior,senior_notes\n" + WIDE.replace("\n", ",dim\n"),
            {"labels": "icdr"},
        ),
        (EACH, {}),
    ],
)
def test_every_layout_gives_a_table_that_trains(run, sheets, options):
    result = run(sheets, **options)
    entries = read_cohort([result.table])
    assert [entry.path.name for entry in entries] == ["a.jpg", "b.jpg", "c.jpg", "d.jpg"]
    assert read_labels(entries, load_study("dr").findings)["dr_grade"].tolist() == [2, 1, -1, -1]
    assert column(result, "dr_grade_basis") == ["unanimous", "arbitrated", *["unresolved"] * 2]
    differ, alone = rows(result, "unresolved.csv")
    assert (differ["image"], "no senior" in differ["reason"]) == ("../in/images/c.jpg", True)
    assert alone["reason"] == "fewer than two gradings"


def test_a_worksheet_for_each_grader(tmp_path):
    book = openpyxl.Workbook()
    for name, grade in {"Ana": 1, "Bo": "mild", "Cy": 2}.items():
        tab = book.create_sheet(name)
        tab.append(["image", "dr_grade"])
        tab.append(["a.jpg", grade])
    book.save(tmp_path / "grades.xlsx")
    result = consensus(tmp_path / "grades.xlsx", out=tmp_path, rule="majority")
    assert result.verdicts["dr_grade"][0].votes == {"ana": "1", "bo": "1", "cy": "2"}
    assert (column(result, "image"), column(result, "dr_grade")) == (["a.jpg"], ["1"])
    assert "not found" in result.notes[-1]


def test_a_sheet_kept_apart_from_the_photographs_joins_by_name(run):
    result = run({"bo/x.csv": "image,grade\na,1\n", "x.csv": "image,grade\na,1\n"})
    assert (column(result, "image"), column(result, "grade")) == (["../in/images/a.jpg"], ["1"])


@pytest.mark.parametrize(
    ("text", "grades"),
    [
        (WIDE, ["2", "0", "3", ""]),
        ("a,yes,1,Y,\nb,no,FALSE,1,\n", ["1", "0"]),
        ("a,Drusen,drusen,scar,\nb,Scar,scar,scar,\n", ["Drusen", "Scar"]),
    ],
)
def test_spellings_agree_without_a_named_finding(run, text, grades):
    assert column(run("image,ana,bo,cy,senior\n" + text, rule="majority"), "grade") == grades


def test_the_examination_is_one_more_voice(run):
    long = "image,grader,grade,slit lamp\na,ana,1,2\na,bo,2,2\nb,ana,1,0\nb,bo,1,0\n"
    assert column(run(long, exam="slit lamp", rule="majority"), "grade") == ["2", "1"]
    assert column(run("image,ana,bo,exam\na,1,1,0\nb,1,1,1\n"), "grade") == ["", "1"]


def test_several_findings_and_a_role_column(run):
    result = run(
        "image,grader,role,dr_grade,DME\na,ana,,2,yes\na,bo,,2,no\na,cy,Senior,3,1\n"
        "b,ana,,ungradable,0\nb,bo,,Ungradable,0\n"
    )
    assert (column(result, "dr_grade"), column(result, "macular_oedema")) == (["2", ""], ["1", "0"])
    assert (column(result, "dr_grade_basis")[1], result.unresolved) == ("ungradable", [])


def test_details_are_carried_over(run):
    result = run(
        "image,grader,grade,Patient ID,eye,split,age,disc_mask,comment,date\n"
        "a,ana,1,=007,OD,test,61,m/a.png,dim,2024-01-01\na,bo,1,=007,R,,61,m/a.png,ok,2024-01-02\n"
    )
    [entry] = read_cohort([result.table])
    assert (entry.patient, entry.eye, entry.split, entry.site) == ("=007", "right", "test", "in")
    assert (entry.cells["age"], entry.cells["disc_mask"]) == ("61", "../in/m/a.png")
    assert not {"comment", "date", "grader"} & set(entry.cells)


def test_kappas_and_qualification(run):
    random = np.random.default_rng(0)
    truth = random.integers(5, size=120)
    errors = {"ana": 0.02, "ana_repeat": 0.02, "bo": 0.02, "cy": 0.02, "cy_repeat": 0.5, "di": 0.6}
    votes = {
        name: np.where(random.random(120) < error, random.integers(5, size=120), truth)
        for name, error in errors.items()
    }
    lines = [["image", *votes], *zip(range(120), *votes.values(), strict=True)]
    result = run("\n".join(",".join(map(str, line)) for line in lines), qualified_only=True)

    found = {
        (row["comparison"], row["grader"], row["other"], row["metric"]): float(row["value"])
        for row in rows(result, "agreement.csv")
    }
    assert found["between", "ana", "di", "quadratic_kappa"] == pytest.approx(
        cohen_kappa_score(votes["ana"], votes["di"], weights="quadratic"), abs=1e-5
    )
    assert found["within", "cy", "", "cohen_kappa"] == pytest.approx(
        cohen_kappa_score(votes["cy"], votes["cy_repeat"]), abs=1e-5
    )
    qualified = {row["grader"]: row["qualified"] for row in rows(result, "graders.csv")}
    assert qualified == {"ana": "1", "bo": "1", "cy": "0", "di": "0"}
    agreed = [str(a) if a == b else "" for a, b in zip(votes["ana"], votes["bo"], strict=True)]
    assert column(result, "grade") == agreed


def test_a_repeat_is_not_a_second_vote(run):
    result = run("image,grader,round,grade\na,ana,2,1\na,ana,1,0\na,bo,1,0\nb,ana,1,1\nb,ana,2,1\n")
    assert column(result, "grade") == ["0", ""]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("image,grader,dr_grade\na,ana,7\na,bo,2\n", {}, r"row 2: dr_grade is '7'.*0, 1, 2, 3, 4"),
        ("image,ana,bo\na,2,Moderate\nb,1,mlid\n", {}, "row 3: bo is 'mlid'"),
        ("image,grader,grade\na,,1\na,bo,2\n", {}, "row 2.*no grader"),
        ("image,grader,grade,eye\na,ana,1,R\na,bo,1,L\n", {}, "row 3.*'left' here and 'right'"),
        ("image,grader,x,y\na,ana,1,1\n", {}, "--label"),
        ("image,grader,grade,quality\na,ana,1,1\n", {}, "--label"),
        ("image,grader1,grader2,quality_score\na,1,1,1\n", {}, "whether grader1 holds gradable"),
        ("image,dr_grade,dme\na,1,0\n", {}, "does not say whose"),
        ("image,grader,grade\na,ana,1\nb,bo,1\n", {}, "graded twice"),
        ("image,ana,bo\na,1,1\n", {"seniors": ["cy"]}, "by 'cy'.*ana, bo"),
        ("image,ana,bo\na,1,1\n", {"rule": "mean"}, "unanimous or majority"),
        ("image,ana,kg\n" + "".join(f"{i},1,{i + 50}\n" for i in range(20)), {}, "--grader"),
    ],
)
def test_refusals(run, text, options, message):
    with pytest.raises(InputError, match=message):
        run(text, **options)


def test_an_input_is_never_overwritten(tmp_path):
    (tmp_path / "graders.csv").write_text("image,ana,bo\na,1,1\n")
    with pytest.raises(InputError, match="also an input"):
        consensus(tmp_path / "graders.csv", out=tmp_path)
