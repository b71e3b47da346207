from pathlib import Path

import pytest

from fundoscope import InputError
from fundoscope.clinical.programme import Sign, load_programme
from fundoscope.clinical.terms import Eye, Status, Triage
from fundoscope.cohorts.entry import Entry
from fundoscope.evaluation.cases import Cases
from fundoscope.evaluation.remarks import Remarks
from fundoscope.evaluation.triage import triage_metrics
from fundoscope.evaluation.truths import read_truths
from fundoscope.models.file import bundled_model
from fundoscope.screening.result import Result


def entry(patient="", eye=None, **cells):
    return Entry(path=Path("a.jpg"), image="a.jpg", patient=patient, eye=eye, cells=cells)


def truths_of(entries, **options):
    options = {"label": None, "readers": (), "remarks": Remarks()} | options
    return read_truths(entries, [bundled_model()], load_programme(), **options)


def result(entry, triage):
    if triage == "retake":
        return Result(entry=entry, status=Status.UNGRADABLE, fault="Blurred")
    sign = Sign(finding="x", triage=Triage(triage), within_days=0, says="x", topic="x")
    return Result(entry=entry, status=Status.GRADED, signs=(sign,))


def test_who_is_ill_and_who_is_healthy():
    needs = truths_of(
        [
            entry(dr_grade="0"),
            entry(dr_grade="1"),
            entry(dr_grade="2"),
            entry(dr_grade="1", dme="1"),
            entry(dr_grade="0", normal="0"),
            entry(dr_grade="", normal="1"),
            entry(dr_grade=""),
        ]
    ).needs
    assert needs.ill.tolist() == [0, 0, 1, 1, 0, 0, 0]
    assert needs.healthy.tolist() == [1, 0, 0, 0, 0, 1, 0]


def test_a_readers_grades_give_the_findings_that_follow_from_them():
    entries = [entry(diagnosis="0", ana="2"), entry(diagnosis="3", ana="")]
    truths = truths_of(entries, label="diagnosis", readers=["Ana"])
    assert truths.labels["referable_dr"].tolist() == [0, 1]
    assert truths.readers["ana"]["referable_dr"].tolist() == [1, -1]


def test_a_column_of_another_disease_is_never_taken_for_retinopathy():
    with pytest.raises(InputError, match="not clear which finding cataract"):
        truths_of([entry(cataract="mild"), entry(cataract="severe")], label="cataract")


def test_hand_counts_at_each_level():
    rows = [
        ("a", Eye.RIGHT, "4", "urgent"),
        ("a", Eye.LEFT, "2", "routine"),
        ("b", Eye.RIGHT, "0", "retake"),
        ("b", Eye.RIGHT, "0", "routine"),
        ("b", Eye.LEFT, "0", "routine"),
        ("c", Eye.RIGHT, "3", "retake"),
        ("c", Eye.LEFT, "0", "urgent"),
        ("d", Eye.RIGHT, "0", "routine"),
    ]
    entries = [entry(patient, eye, dr_grade=grade) for patient, eye, grade, _ in rows]
    results = [result(one, row[3]) for one, row in zip(entries, rows, strict=True)]
    ids, eyes, *_ = zip(*rows, strict=True)
    blank = [""] * len(rows)
    cases = Cases(names=blank, sites=blank, ids=ids, eyes=eyes, dates=blank, groupings={})
    found = {
        (m.finding, m.metric, m.level): (round(m.estimate.value * m.estimate.n), m.estimate.n)
        for m in triage_metrics(cases, truths_of(entries).needs, "m", results)
        if m.estimate.defined
    }
    expected = {
        ("triage", "sensitivity", "photograph"): (2, 3),
        ("triage", "referred", "photograph"): (1, 3),
        ("triage", "specificity", "photograph"): (3, 5),
        ("triage", "healthy_urgent", "photograph"): (1, 5),
        ("triage", "graded", "photograph"): (6, 8),
        ("referable_dr", "positives_not_routine", "photograph"): (2, 3),
        ("referable_dr", "positives_urgent", "photograph"): (1, 3),
        ("triage", "specificity", "eye"): (3, 4),
        ("triage", "sensitivity", "patient"): (2, 2),
        ("triage", "specificity", "patient"): (1, 2),  # d has an eye missing.
    }
    assert {key: found[key] for key in expected} == expected
