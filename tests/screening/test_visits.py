import datetime
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fundoscope.clinical.programme import Sign, load_programme
from fundoscope.clinical.terms import Eye, Status, Triage
from fundoscope.cohorts.entry import Entry
from fundoscope.photos.photograph import Header
from fundoscope.screening.result import Answer, Result
from fundoscope.screening.visits import visits_of

SIDES = {"R": Eye.RIGHT, "L": Eye.LEFT, "?": None}


def result(side, triage, patient="1", path="x.jpg", **more):
    entry = Entry(path=Path(path), image="x.jpg", patient=patient, eye=SIDES[side], **more)
    if triage == "retake":
        return Result(entry=entry, status=Status.UNGRADABLE, fault="Blurred")
    days = {"urgent": 0, "refer": 42}.get(triage)
    sign = Sign(
        finding="f", triage=Triage(triage), within_days=days, says=f"A {triage} sign", topic="f"
    )
    return Result(entry=entry, status=Status.GRADED, signs=(sign,))


@pytest.mark.parametrize(
    ("photographs", "triage"),
    [
        ("R routine, L routine", "routine"),
        ("R routine, L refer", "refer"),
        ("R urgent, L retake", "urgent"),
        ("R routine, L retake", "retake"),
        ("R routine, L retake, L routine", "routine"),
        ("R routine, R routine, L retake", "retake"),
        ("R routine, L refer, L routine", "refer"),
        ("R routine", "retake"),
        ("R refer", "refer"),
        ("? routine, ? routine", "retake"),
        ("R routine, L routine, ? retake", "routine"),
        ("R routine, L routine, ? urgent", "urgent"),
    ],
)
def test_a_patients_triage(photographs, triage):
    (visit,) = visits_of([result(*words.split()) for words in photographs.split(", ")])
    assert visit.triage == triage


@given(st.lists(st.tuples(st.sampled_from("RL?"), st.sampled_from(Triage)), min_size=1))
def test_routine_needs_both_eyes_clear_and_nothing_found(photographs):
    (visit,) = visits_of([result(*photograph) for photograph in photographs])
    both = {("R", "routine"), ("L", "routine")} <= set(photographs)
    found = any(triage in ("urgent", "refer") for _, triage in photographs)
    assert (visit.triage == "routine") == (both and not found)


def test_photographs_are_never_paired_by_guessing():
    results = [
        result("R", "routine"),
        result("L", "routine", date=datetime.date(2025, 1, 1)),
        result("L", "routine", site="elsewhere"),
        result("R", "routine", patient=""),
        result("L", "urgent", patient=""),
    ]
    assert [v.triage for v in visits_of(results)] == ["urgent", *["retake"] * 3, "routine"]


def test_without_dates_last_years_photograph_does_not_replace_this_years():
    def triage(**date):
        old = [result(side, "routine", path=f"2023/{side}.jpg", **date) for side in "RL"]
        return visits_of([*old, result("R", "retake", path="2024/R.jpg", **date)])[0].triage

    assert (triage(), triage(date=datetime.date(2024, 5, 1))) == ("retake", "routine")


def test_a_header_that_says_unknown_names_no_patient():
    assert Entry(path=Path(), image="").with_header(Header(patient="UNKNOWN")).patient == ""


def test_two_photographs_of_one_eye_do_not_clear_the_other():
    def visit(right, left):
        pictured = zip("RL", (right, left), strict=True)
        own = [replace(result(s, "routine"), pictured_side=SIDES[p]) for s, p in pictured]
        return visits_of(own)[0]

    assert [visit(*sides).triage for sides in ("RL", "??", "LR", "RR", "L?")] == [
        *["routine"] * 3,
        *["retake"] * 2,
    ]
    assert "Given as a right eye, but it looks like a left" in visit(*"LR").reason(load_programme())
    assert "No photograph looks like the left eye" in visit(*"RR").reason(load_programme())


def test_swelling_is_called_out_only_when_it_is_in_both_eyes():
    programme = load_programme()
    sign = programme.sign("disc_swollen", "1", study_triage=Triage.URGENT, words="")

    def reason(*swollen):
        results = [replace(result(side, "routine"), signs=(sign,)) for side in swollen]
        return visits_of([*results, result("L", "routine")])[0].reason(programme)

    assert reason("R", "L").startswith("Both optic discs look swollen")
    assert not any("Both" in reason(*sides) for sides in ("R", "RR", "R?"))


def test_the_reason_names_each_eye_and_the_soonest_step():
    (visit,) = visits_of([result("R", "refer"), result("R", "urgent")])
    assert visit.reason(load_programme()) == (
        "Right eye: A urgent sign. A refer sign. There is no photograph of the left eye."
        " See an eye doctor the same day."
    )


def test_an_ungraded_result_cannot_be_built_to_rule_anything_out():
    entry, answers = Entry(path=Path(), image=""), {"referable_dr": Answer((1.0, 0.0), 0)}
    for wrong in ({}, {"fault": "Blurred", "answers": answers}):
        with pytest.raises(ValueError, match="rules nothing out"):
            Result(entry=entry, status=Status.UNGRADABLE, **wrong)
