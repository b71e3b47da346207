import datetime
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
