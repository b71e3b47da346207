"""The bundled model on `test` rows of real photographs. The model card has the full figures."""

import cv2
import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import roc_auc_score

import fundoscope
from tests.phantoms import read_table, save
from tests.pictures import DEGRADED


def rows_of(real_data, source):
    rows = read_table(real_data / source / "labels.csv")
    return [
        row | {"path": real_data / source / row["image"]} for row in rows if row["split"] == "test"
    ]


def screened(paths, tmp_path):
    return fundoscope.screen(paths, out=tmp_path / "out", report=False).results


@pytest.mark.parametrize("source", ["idrid", "rahim"])
def test_referable_eyes_are_caught_and_healthy_ones_cleared(real_data, source, tmp_path):
    rows = rows_of(real_data, source)
    pairs = list(zip(rows, screened([row["path"] for row in rows], tmp_path), strict=True))
    graded = [(row, result) for row, result in pairs if result.status == "graded"]
    assert len(graded) >= 0.9 * len(rows)
    scores = [result.answers["referable_dr"].probabilities[1] for _, result in graded]
    assert roc_auc_score([int(row["referable_dr"]) for row, _ in graded], scores) > 0.92
    assert np.mean([r.triage != "routine" for row, r in pairs if row["referable_dr"] == "1"]) >= 0.9
    # A floor against regressions, one eye under the card's figure for idrid.
    assert np.mean([r.triage == "routine" for row, r in pairs if row["dr_grade"] == "0"]) >= 0.6


def test_no_emergency_is_routine(real_data, tmp_path):
    paths = [row["path"] for row in rows_of(real_data, "jsiec") if row["emergency"] == "1"]
    assert [r.triage for r in screened(paths, tmp_path)].count("routine") == 0


def test_infant_cameras_are_recognised(real_data, tmp_path):
    results = screened([row["path"] for row in rows_of(real_data, "hvdropdb")], tmp_path)
    assert np.mean([result.population == "infant" for result in results]) >= 0.95
    assert [result.triage for result in results].count("routine") == 0


@pytest.mark.parametrize("fault", DEGRADED)
def test_no_degraded_copy_of_severe_retinopathy_is_routine(real_data, fault, tmp_path):
    severe = [
        row["path"]
        for source in ("odir", "idrid", "rahim")
        for row in rows_of(real_data, source)
        if row["dr_grade"] in ("3", "4")
    ]
    copies = [
        save(DEGRADED[fault](np.asarray(Image.open(path))), tmp_path / f"{n}.jpg", quality=90)
        for n, path in enumerate(severe)
    ]
    assert len(copies) > 70
    assert [r.triage for r in screened(copies, tmp_path)].count("routine") == 0


def test_a_small_and_a_large_file_of_one_photograph_agree(real_data, tmp_path):
    def resized(path, width, quality):
        pixels = np.asarray(Image.open(path))
        scale = width / min(pixels.shape[:2])
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=method)
        return save(pixels, tmp_path / f"{path.stem}-{width}.jpg", quality=quality)

    paths = [row["path"] for row in rows_of(real_data, "idrid")[::3]]
    small = screened([resized(path, 400, 85) for path in paths], tmp_path)
    large = screened([resized(path, 2800, 95) for path in paths], tmp_path)
    assert np.mean([a.status == b.status for a, b in zip(small, large, strict=True)]) >= 0.95
    changes = [
        abs(a.answers[name].probabilities[-1] - b.answers[name].probabilities[-1])
        for a, b in zip(small, large, strict=True)
        for name in a.answers.keys() & b.answers.keys()
    ]
    assert np.mean(np.array(changes) < 0.1) >= 0.95
