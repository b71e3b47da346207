import numpy as np
import pytest

import fundoscope
from fundoscope.models.card import OperatingPoint
from fundoscope.models.file import load_model
from fundoscope.models.model import call, consistent_calls
from fundoscope.photos.field import cut_out, find_field
from fundoscope.studies.catalogue import load_study
from fundoscope.studies.schema import Finding
from tests.phantoms import phantom


def point(*thresholds):
    return OperatingPoint(temperature=1, offsets=(), thresholds=thresholds)


def test_a_grade_is_the_last_step_reached():
    grade = load_study("dr").findings["dr_grade"]
    probabilities = np.array([[0.4, 0.05, 0.3, 0.25, 0], [0.6, 0.4, 0, 0, 0], [0, 0, 0.8, 0, 0.2]])
    assert call(grade, point(0.5, 0.5, 0.5, 0.15), probabilities).tolist() == [2, 0, 4]


def test_diseases_that_share_the_probability_still_outweigh_normal():
    finding = Finding(kind="nominal", classes=["normal", "a", "b"], normal=["normal"])
    probabilities = np.array([[0.4, 0.25, 0.35], [0.6, 0.3, 0.1]])
    assert call(finding, point(0.5), probabilities).tolist() == [2, 0]


def test_a_severe_grade_is_never_called_not_referable():
    findings = {n: f for n, f in load_study("dr").findings.items() if n != "macular_oedema"}
    points = {
        "dr_grade": point(0.5, 0.5, 0.5, 0.5),
        "referable_dr": point(0.5),
        "any_dr": point(0.5),
    }
    probabilities = {name: np.array([[0.9, 0.1]] * 2) for name in findings}
    probabilities["dr_grade"] = np.eye(5)[[3, 0]]
    calls = consistent_calls(findings, points, probabilities)
    assert calls["referable_dr"].tolist() == calls["any_dr"].tolist() == [1, 0]


@pytest.fixture(scope="module")
def transformer_model(spotted, tmp_path_factory):
    path = tmp_path_factory.mktemp("transformer") / "m.fundoscope"
    name = "vit_small_patch14_dinov2.lvd142m"
    try:
        fundoscope.train("spots", spotted, label="spots", backbone=name, size=168, out=path)
    except fundoscope.InputError as error:
        if "Cannot get the backbone" in str(error):
            pytest.skip(f"{name} cannot be downloaded")
        raise
    return path


@pytest.mark.parametrize("fixture", ["spots_model", "transformer_model"])
def test_the_heatmap_finds_a_planted_lesion(request, fixture):
    model, misses = load_model(request.getfixturevalue(fixture)), []
    for seed, place in enumerate(np.random.default_rng(0).uniform(-0.27, 0.27, (10, 2))):
        eye = phantom(500 + seed, spots=6, spots_at=place)
        encoding = model.encoder.encode(cut_out(eye, find_field(eye), size=model.encoder.view.size))
        heatmap = model.heatmap("spots", encoding)
        row, column = np.unravel_index(heatmap.argmax(), heatmap.shape)
        misses.append(np.abs((np.array([column, row]) + 0.5) / len(heatmap) - 0.5 - place).max())
    # The spots reach 0.07 from their middle, and a cell is about as wide. Chance hits 1 in 12.
    assert np.mean(np.array(misses) < 0.13) >= 0.8
