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
from fundoscope.screening.population import pictured_population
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
NO_MACULA, NO_DISC = {"fovea": None}, {"disc": None}


def judged(seen, answers, points=None, *, screener=SCREENER):
    """With these answers in place of the models' own, and these points out of view."""
    each = [
        replace(r, answers={name: answers.get(name, a) for name, a in r.answers.items()})
        for r in seen.readings.each
        if not (r.of_disc and points and "disc" in points)
    ]
    anatomy = replace(seen.readings.anatomy, points=seen.readings.anatomy.points | (points or {}))
    readings = replace(
        seen.readings, each=each, anatomy=anatomy, population=pictured_population(each)
    )
    return screener.judge(seen.result.entry, readings)


@pytest.fixture(scope="module")
def seen(eye, tmp_path_factory):
    path = save(eye, tmp_path_factory.mktemp("eye") / "eye.png", compress_level=1)
    return SCREENER.examine(Entry(path=path, image="eye.png"))


@pytest.mark.parametrize(
    ("answers", "points", "status", "triage"),
    [
        ({"any_dr": yes(0.9), "dr_grade": Answer((0, 1, 0, 0, 0), 1)}, {}, "graded", "routine"),
        ({"dr_grade": Answer((0, 0, 0, 0, 1), 4)}, {}, "graded", "urgent"),
        ({"abnormal": yes(0.6)}, {}, "graded", "refer"),
        ({"disc_swollen": yes(0.3)}, {}, "graded", "urgent"),
        ({"disc_other": yes(0.6)}, {}, "graded", "refer"),
        ({"gradable": NO, "referable_dr": yes(0.5)}, {}, "ungradable", "retake"),
        ({"gradable": NO, "abnormal": yes(0.99)}, {}, "ungradable", "retake"),
        ({"gradable": NO, "referable_dr": yes(0.95)}, {}, "ungradable", "refer"),
        ({"gradable": NO, "emergency": yes(0.95)}, {}, "ungradable", "urgent"),
        ({"gradable": NO, "disc_swollen": yes(0.95)}, {}, "ungradable", "urgent"),
        ({}, NO_MACULA, "graded", "retake"),
        ({}, NO_DISC, "graded", "retake"),
        ({}, NO_DISC | NO_MACULA, "ungradable", "retake"),
        ({"any_dr": yes(0.9)}, NO_DISC | NO_MACULA, "ungradable", "retake"),
        ({"abnormal": yes(0.6)}, NO_DISC | NO_MACULA, "ungradable", "retake"),
        ({"abnormal": yes(0.95)}, NO_DISC | NO_MACULA, "graded", "refer"),
        ({"emergency": yes(0.5)}, NO_MACULA, "graded", "urgent"),
        ({"disc_swollen": yes(0.3)}, NO_MACULA, "graded", "urgent"),
        ({"abnormal": yes(0.6)}, NO_DISC, "graded", "refer"),
        ({"infant": yes(0.9), "emergency": yes(0.99)}, NO_DISC | NO_MACULA, "graded", "refer"),
        ({"infant": yes(0.9), "disc_swollen": yes(0.99)}, {}, "graded", "refer"),
        ({"infant": yes(0.9), "gradable": NO}, {}, "ungradable", "retake"),
    ],
)
def test_the_triage_rule(seen, answers, points, status, triage):
    result = judged(seen, answers, points)
    assert (result.status, result.triage) == (status, triage)


def test_a_finding_is_ruled_out_only_where_its_part_is_in_view(seen):
    of_disc = judged(seen, {"emergency": yes(0.5)}, NO_MACULA).answers
    of_macula = judged(seen, {}, NO_DISC).answers
    assert {"disc_swollen", "emergency"} <= of_disc.keys()
    assert "referable_dr" not in of_disc
    assert "referable_dr" in of_macula
    assert "disc_swollen" not in of_macula


def test_half_a_disc_can_show_swelling_but_cannot_rule_it_out(seen):
    field = seen.readings.anatomy.field
    at_the_rim = {"disc": (field.x - 0.49 * field.width, field.y)}

    def result(answers):
        anatomy = replace(seen.readings.anatomy, points=seen.readings.anatomy.points | at_the_rim)
        return judged(replace(seen, readings=replace(seen.readings, anatomy=anatomy)), answers)

    assert (result({}).triage, result({"disc_swollen": yes(0.5)}).triage) == ("retake", "urgent")
    assert "disc_swollen" not in result({}).answers


def test_a_users_unet_that_misses_the_disc_does_not_hide_its_swelling(examine, eye):
    anatomy = bundled_model("anatomy")
    head = anatomy.heads["disc_point"]
    blind = replace(
        anatomy, heads=anatomy.heads | {"disc_point": replace(head, bias=head.bias - 99)}
    )
    screener = replace(SCREENER, panel=Panel([blind]))
    seen = examine(eye, screener=screener)
    assert (seen.result.triage, seen.result.points["disc"]) == ("retake", None)
    assert judged(seen, {"disc_swollen": yes(0.5)}, screener=screener).triage == "urgent"

    study = blind.card.study.model_copy(update={"population": Population.INFANT})
    for_infants = replace(blind, card=blind.card.model_copy(update={"study": study}))
    assert examine(eye, screener=replace(SCREENER, panel=Panel([for_infants]))).result.points[
        "disc"
    ]


def test_a_view_of_the_disc_with_a_likely_sign_settles_nothing(seen):
    assert judged(seen, {"abnormal": yes(0.4)}, NO_MACULA).settles == {"disc"}
    assert not judged(seen, {"abnormal": yes(0.6)}, NO_MACULA).settles


def test_a_model_that_learned_from_close_ups_reports_but_does_not_clear(examine, eye):
    card = bundled_model().card.model_copy(update={"waives": ("macula",)})
    screener = replace(SCREENER, panel=Panel([replace(bundled_model(), card=card)]))
    result = judged(examine(eye, screener=screener), {}, NO_MACULA, screener=screener)
    assert (result.status, result.triage) == ("graded", "retake")
    assert result.answers["abnormal"].call == 0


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
    first, *others, last = seen.readings.each
    each = [
        replace(first, answers=first.answers | bundled, accepted=accepted[0]),
        *others,
        replace(last, answers=last.answers | own, accepted=accepted[1]),
    ]
    return screener.judge(
        seen.result.entry, replace(seen.readings, each=each, population=pictured_population(each))
    )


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
