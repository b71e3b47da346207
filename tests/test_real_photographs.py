"""The bundled models on `test` rows of real photographs. The model card has the full figures."""

import math

import cv2
import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import f1_score, roc_auc_score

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


def test_vessels_disc_and_fovea_are_where_the_makers_marked_them(real_data, tmp_path):
    def dice(row, result, name, source):
        found = np.asarray(Image.open(tmp_path / result.masks[name])).ravel()
        truth = np.asarray(Image.open(real_data / source / row[f"{name}_mask"])).ravel()
        return f1_score(truth > 0, found > 0)

    for source, name, floor in (("chase", "vessel", 0.77), ("drishti", "disc", 0.93)):
        rows = rows_of(real_data, source)[:6]
        paths = [row["path"] for row in rows]
        results = fundoscope.screen(paths, out=tmp_path, masks=True, report=False).results
        assert (
            np.mean([dice(*pair, name, source) for pair in zip(rows, results, strict=True)]) > floor
        )

    rows = rows_of(real_data, "idrid")[::4]
    errors = [
        math.dist(result.points[name], (float(row[f"{name}_x"]), float(row[f"{name}_y"]))) / 768
        for row, result in zip(rows, screened([row["path"] for row in rows], tmp_path), strict=True)
        for name in ("disc", "fovea")
    ]
    assert np.median(errors) < 0.009


def test_a_swollen_disc_is_urgent_in_a_close_up_and_in_a_whole_photograph(real_data, tmp_path):
    rows = rows_of(real_data, "kim_discs")[::3]
    results = screened([row["path"] for row in rows], tmp_path)
    for swollen, (low, high) in ((True, (0.85, 1)), (False, (0, 0.1))):
        own = [
            r for row, r in zip(rows, results, strict=True) if (row["disc"] == "swollen") == swollen
        ]
        assert low <= np.mean([result.triage == "urgent" for result in own]) <= high
    assert "routine" not in {result.triage for result in results}

    whole = [row["path"] for row in rows_of(real_data, "jsiec") if row["disc"] == "swollen"]
    assert [r.answers["disc_swollen"].call for r in screened(whole, tmp_path)] == [1, 1]
