from pathlib import Path

import pytest

from fundoscope import InputError
from fundoscope.cohorts.entry import Entry
from fundoscope.studies.catalogue import load_study
from fundoscope.studies.labels import read_labels


def labels(study, *rows):
    entries = [
        Entry(path=Path(), image="", origin=f"row {n}", cells=row) for n, row in enumerate(rows, 2)
    ]
    return {k: v.tolist() for k, v in read_labels(entries, load_study(study).findings).items()}


@pytest.mark.parametrize(
    "text", ["2", "2.0", "2,0", " Moderate ", "moderate NPDR", "MODERATE_NPDR"]
)
def test_spellings_of_a_grade_are_one_grade(text):
    assert labels("dr", {"dr_grade": text})["dr_grade"] == [2]


def test_a_grade_implies_any_and_referable_and_an_empty_cell_implies_nothing():
    found = labels("dr", *({"dr_grade": grade} for grade in ("0", "1", "2", "4", "", "NA")))
    assert found["any_dr"] == [0, 1, 1, 1, -1, -1]
    assert found["referable_dr"] == [0, 0, 1, 1, -1, -1]


def test_oedema_makes_a_mild_eye_referable_and_unknown_oedema_leaves_it_unknown():
    rows = [{"dr_grade": "1", "dme": dme} for dme in ("yes", "no", "")]
    assert labels("dr", *rows)["referable_dr"] == [1, 0, -1]


def test_a_tables_own_column_wins_over_the_rule():
    assert labels("dr", {"dr_grade": "1", "referable_dr": "1"})["referable_dr"] == [1]


@pytest.mark.parametrize(
    ("category", "cracks", "pathologic"),
    [("0", "0", 0), ("1", "0", 0), ("1", "1", 1), ("2", "0", 1), ("C4", "", 1), ("1", "", -1)],
)
def test_pathologic_myopia_is_category_two_or_more_or_any_plus_lesion(category, cracks, pathologic):
    found = labels("myopia", {"meta_pm": category, "lacquer_cracks": cracks})
    assert found["pathologic_myopia"] == [pathologic]


def test_the_three_class_task_and_its_parts_imply_each_other():
    whole = labels("myopia", *({"myopia_class": c} for c in ("Ungradable", "non-PM", "PM")))
    assert (whole["gradable"], whole["pathologic_myopia"]) == ([0, 1, 1], [-1, 0, 1])
    parts = [{"gradable": g, "pm": pm} for g, pm in (("0", ""), ("1", "0"), ("1", "1"))]
    assert labels("myopia", *parts)["myopia_class"] == [0, 1, 2]


def test_every_bad_label_is_reported_at_once():
    with pytest.raises(InputError) as refusal:
        labels("dr", {"dr_grade": "5"}, {"dr_grade": "1"}, {"dr_grade": "-1"}, {"any_dr": "maybe"})
    for part in ("row 2: dr_grade is '5'", "row 4: dr_grade is '-1'", "'maybe'", "2 (moderate)"):
        assert part in str(refusal.value)


def test_two_columns_for_one_finding_are_ambiguous():
    with pytest.raises(InputError, match="icdr and retinopathy_grade"):
        labels("dr", {"icdr": "1", "retinopathy_grade": "2"})
