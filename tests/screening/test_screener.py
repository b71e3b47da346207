"""The bundled model's safe defaults, on a public-domain photograph and on other pictures."""

import datetime
from dataclasses import replace

import cv2
import numpy as np
import pytest

from fundoscope import InputError
from fundoscope.clinical.programme import load_programme
from fundoscope.clinical.terms import Population
from fundoscope.cohorts.entry import Entry
from fundoscope.models.file import bundled_model
from fundoscope.screening.panel import Panel
from fundoscope.screening.result import Answer
from fundoscope.screening.screener import Screener
from tests.phantoms import save
from tests.pictures import DEGRADED, NOT_FUNDUS

SCREENER = Screener(panel=Panel(), programme=load_programme())


@pytest.fixture
def examine(tmp_path):
    def examine(pixels, *, screener=SCREENER, name="eye.png", quality=95, **known):
        path = save(pixels, tmp_path / name, quality=quality, compress_level=1)
        return screener.examine(Entry(path=path, image=name, **known))

    return examine


@pytest.fixture(scope="module")
def eye(retina):
    return cv2.resize(retina, (700, 700), interpolation=cv2.INTER_AREA)


def test_a_healthy_eye_is_routine_and_says_what_it_cannot_rule_out(examine, eye):
    result = examine(eye).result
    assert (result.status, result.triage, result.population) == ("graded", "routine", "adult")
    for words in ("glaucoma", "peripheral", "symptom", "12 months"):
        assert words in result.reason(SCREENER.programme)


def surrounded(eye, colour):
    padded = np.pad(eye, ((200, 200), (350, 350), (0, 0)))
    padded[padded.max(axis=2) < 20] = colour
    return padded


@pytest.mark.parametrize(
    ("change", "quality"),
    [
        pytest.param(
            lambda eye: cv2.resize(eye, (400, 400), interpolation=cv2.INTER_AREA), 95, id="400 px"
        ),
        pytest.param(
            lambda eye: cv2.resize(eye, (4000, 4000), interpolation=cv2.INTER_CUBIC),
            95,
            id="4000 px",
        ),
        pytest.param(lambda eye: eye, 70, id="quality 70"),
        pytest.param(lambda eye: surrounded(eye, 0), 95, id="margins"),
        pytest.param(lambda eye: surrounded(eye, 255), 95, id="white"),
        pytest.param(lambda eye: surrounded(eye, 128), 95, id="grey"),
        pytest.param(lambda eye: eye[60:-60], 95, id="clipped"),
        pytest.param(
            lambda eye: cv2.putText(eye.copy(), "OS 12:04", (2, 20), 0, 0.6, (255,) * 3, 2),
            95,
            id="text",
        ),
    ],
)
def test_size_quality_and_surround_do_not_change_the_result(examine, eye, change, quality):
    clean, changed = examine(eye).result, examine(change(eye), name="e.jpg", quality=quality).result
    assert (changed.status, changed.triage) == (clean.status, clean.triage)
    for name, answer in clean.answers.items():
        assert changed.answers[name].probabilities == pytest.approx(answer.probabilities, abs=0.1)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("blurred", "Blurred"),
        ("dark", "Too dark"),
        ("washed out", "Washed out"),
        ("cut off", "cut off"),
    ],
)
def test_a_bad_photograph_is_a_retake_with_its_cause(examine, eye, fault, cause):
    result = examine(DEGRADED[fault](eye)).result
    assert (result.status, result.triage, result.population) == ("ungradable", "retake", "adult")
    assert "referable_dr" not in result.answers
    assert cause in result.fault
    assert "If a retake fails too, refer" in result.reason(SCREENER.programme)


def test_a_black_frame_and_a_small_field_say_so(examine, eye):
    black = examine(np.zeros_like(eye)).result
    small = examine(np.pad(eye[::3, ::3], ((300, 300), (300, 300), (0, 0)))).result
    assert (black.status, black.triage) == (small.status, small.triage) == ("ungradable", "retake")
    assert "black" in black.fault
    assert "Too small" in small.fault


@pytest.mark.parametrize(
    "part", [np.s_[400:900, 30:530], np.s_[450:1000, 800:1350]], ids=["disc", "temporal"]
)
def test_a_view_without_both_disc_and_macula_clears_nothing(examine, retina, part):
    result = examine(retina[part]).result
    assert result.triage == "retake"
    assert "referable_dr" not in result.answers


@pytest.mark.parametrize("name", NOT_FUNDUS)
def test_other_pictures_are_not_graded(examine, eye, name):
    result = examine(NOT_FUNDUS[name](eye)).result
    assert (result.status, result.triage, result.answers) == ("not_fundus", "retake", {})
    assert "Not a standard colour fundus photograph" in result.fault


@pytest.mark.parametrize(
    ("option", "known", "population"),
    [
        ("infant", {}, "infant"),
        (None, {"population": Population.INFANT}, "infant"),
        ("infant", {"population": Population.ADULT}, "adult"),
        (
            "adult",
            {"birth_date": datetime.date(2020, 3, 1), "date": datetime.date(2021, 2, 1)},
            "infant",
        ),
        (None, {"birth_date": datetime.date.today() - datetime.timedelta(60)}, "infant"),
        (
            None,
            {"birth_date": datetime.date(2020, 3, 1), "date": datetime.date(2026, 2, 1)},
            "adult",
        ),
    ],
)
def test_an_infant_is_never_graded_as_an_adult_nor_cleared(examine, eye, option, known, population):
    screener = replace(SCREENER, population=option and Population(option))
    result = examine(eye, screener=screener, **known).result
    assert result.population == population
    assert result.triage == {"infant": "refer", "adult": "routine"}[population]
    assert ("referable_dr" in result.answers) == (population == "adult")


def yes(chance):
    return Answer((1 - chance, chance), 1)


NO = Answer((0.99, 0.01), 0)


@pytest.mark.parametrize(
    ("answers", "status", "triage"),
    [
        ({"any_dr": yes(0.9), "dr_grade": Answer((0, 1, 0, 0, 0), 1)}, "graded", "routine"),
        ({"dr_grade": Answer((0, 0, 0, 0, 1), 4)}, "graded", "urgent"),
        ({"abnormal": yes(0.6)}, "graded", "refer"),
        ({"gradable": NO, "referable_dr": yes(0.5)}, "ungradable", "retake"),
        ({"gradable": NO, "abnormal": yes(0.99)}, "ungradable", "retake"),
        ({"gradable": NO, "referable_dr": yes(0.95)}, "ungradable", "refer"),
        ({"gradable": NO, "emergency": yes(0.95)}, "ungradable", "urgent"),
        ({"full_view": NO}, "ungradable", "retake"),
        ({"full_view": NO, "any_dr": yes(0.9)}, "ungradable", "retake"),
        ({"full_view": NO, "abnormal": yes(0.6)}, "ungradable", "retake"),
        ({"full_view": NO, "abnormal": yes(0.95)}, "graded", "refer"),
        ({"full_view": NO, "emergency": yes(0.5)}, "graded", "urgent"),
        ({"infant": yes(0.9), "full_view": NO, "emergency": yes(0.99)}, "graded", "refer"),
        ({"infant": yes(0.9), "gradable": NO}, "ungradable", "retake"),
    ],
)
def test_the_triage_rule(examine, eye, answers, status, triage):
    seen = examine(eye)
    reading = replace(seen.readings[0], answers=seen.readings[0].answers | answers)
    result = SCREENER.judge(seen.result.entry, seen.crop, [reading])
    assert (result.status, result.triage) == (status, triage)


def test_a_model_that_waives_a_check_reports_but_does_not_clear(examine, eye):
    card = bundled_model().card.model_copy(update={"waives": ("full_view",)})
    screener = replace(SCREENER, panel=Panel([replace(bundled_model(), card=card)]))
    seen = examine(eye, screener=screener)
    readings = [replace(r, answers=r.answers | {"full_view": NO}) for r in seen.readings]
    result = screener.judge(seen.result.entry, seen.crop, readings)
    assert (result.status, result.triage, result.answers["abnormal"].call) == (
        "graded",
        "retake",
        0,
    )


def with_own_model(examine, eye, *, bundled, own, accepted=(True, True), **card):
    """Judge chosen answers of the bundled model and of a copy that has only the findings `own`."""
    model = bundled_model()
    study = model.card.study.keeping(own).model_copy(update={"population": card.pop("whom", None)})
    model = replace(
        model,
        card=model.card.model_copy(update={"study": study, **card}),
        heads={name: model.heads[name] for name in own},
    )
    screener = replace(SCREENER, panel=Panel([model]))
    seen = examine(eye, screener=screener)
    readings = [
        replace(reading, answers=reading.answers | answers, accepted=inside)
        for reading, answers, inside in zip(seen.readings, (bundled, own), accepted, strict=True)
    ]
    return screener.judge(seen.result.entry, seen.crop, readings)


PROLIFERATIVE, MODERATE = Answer((0, 0, 0, 0, 1), 4), Answer((0, 0, 1, 0, 0), 2)


@pytest.mark.parametrize(
    ("case", "triage"),
    [
        pytest.param(
            dict(bundled={"abnormal": yes(0.6)}, own={"abnormal": NO}), "routine", id="replaces"
        ),
        pytest.param(
            dict(bundled={"abnormal": yes(0.6)}, own={"abnormal": NO}, whom="infant"),
            "refer",
            id="for infants",
        ),
        pytest.param(
            dict(bundled={"gradable": NO}, own={"gradable": yes(1)}, whom="infant"),
            "retake",
            id="quality for infants",
        ),
        pytest.param(
            dict(
                bundled={"dr_grade": PROLIFERATIVE},
                own={"dr_grade": MODERATE},
                accepted=(True, False),
            ),
            "urgent",
            id="refuses",
        ),
        pytest.param(
            dict(bundled={}, own={"abnormal": NO}, accepted=(False, True)),
            "retake",
            id="no quality check",
        ),
        pytest.param(
            dict(bundled={}, own={"gradable": yes(1), "abnormal": NO}, accepted=(False, True)),
            "routine",
            id="own quality check",
        ),
        pytest.param(
            dict(bundled={}, own={"gradable": yes(1), "any_dr": yes(1)}, accepted=(False, True)),
            "refer",
            id="not known to be mild",
        ),
    ],
)
def test_a_users_model_replaces_a_finding_only_where_it_answers(examine, eye, case, triage):
    assert with_own_model(examine, eye, **case).triage == triage


def test_a_class_that_the_users_model_never_saw_is_still_caught(examine, eye):
    training = bundled_model().card.training
    counts = {"dr_grade": training.labels["dr_grade"] | {"4": 0}}
    result = with_own_model(
        examine,
        eye,
        bundled={"dr_grade": PROLIFERATIVE},
        own={"dr_grade": MODERATE},
        training=training.model_copy(update={"labels": counts}),
    )
    assert (result.triage, result.answers["dr_grade"].call) == ("urgent", 2)


def test_two_models_for_one_finding_are_refused():
    with pytest.raises(InputError, match="both give dr_grade"):
        Panel([replace(bundled_model()), replace(bundled_model())])


def test_a_rule_for_a_misspelt_finding_is_refused(tmp_path):
    (tmp_path / "p.toml").write_text('[findings.referrable_dr]\ntriage = "urgent"')
    with pytest.raises(InputError, match=r"referrable_dr.*referable_dr"):
        replace(SCREENER, programme=load_programme(tmp_path / "p.toml")).check_programme()
