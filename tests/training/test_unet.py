"""Masks and points through `train`, `evaluate` and `screen`, on phantoms."""

import math

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import f1_score

import fundoscope
from fundoscope import InputError
from fundoscope.models.file import load_model
from tests.commands import WITHOUT_PYTORCH, run
from tests.phantoms import marked_phantom, read_table, save, write_table

STUDY = """
include = "anatomy"
view = { size = 96, detail = 224 }
schedule = { epochs = 10, batch = 8, tiles = 3, learning_rate = 0.002, patience = 0 }
masks.spot = { fine = true }
"""
EYES = {n: marked_phantom(n, 240, spots=4) for n in range(60)}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    """Two sources, each of which marks only some of the findings."""
    folder = tmp_path_factory.mktemp("marked")

    def row(n, **cells):
        image = save(EYES[n].pixels, folder / f"{n}.png").name
        return {"image": image, "split": "train" if n % 6 else "test", **cells}

    def mask(n, name):
        return save(getattr(EYES[n], name), folder / f"{n}-{name}.png").name

    outlined = [
        row(n, vessel_mask=mask(n, "vessel_mask"), spot_mask=mask(n, "exudate_mask"))
        for n in range(18)
    ]
    located = [
        row(n, eye=e.eye, disc_mask=mask(n, "disc_mask"), fovea_x=e.fovea[0], fovea_y=e.fovea[1])
        for n, e in EYES.items()
        if n >= 18
    ]
    return write_table(folder / "a.csv", outlined), write_table(folder / "b.csv", located)


@pytest.fixture(scope="module")
def model(tables, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unet")
    (folder / "parts.toml").write_text(STUDY)
    run("train", folder / "parts.toml", *tables, "-o", folder / "parts.fundoscope")
    return folder / "parts.fundoscope"


@pytest.fixture(scope="module")
def evaluation(tables, model, tmp_path_factory):
    out = tmp_path_factory.mktemp("evaluation")
    return fundoscope.evaluate(tables, model=[model, "bundled"], out=out)


def test_each_finding_is_learned_from_the_source_that_marks_it(model, evaluation):
    assert load_model(model).card.training.marked == {
        "vessel_mask": 15,
        "spot_mask": 15,
        "disc_mask": 35,
        "disc_point": 35,
        "fovea_point": 35,
    }
    for finding, metric in (("vessel", "dice"), ("vessel", "cldice"), ("spot", "dice")):
        assert evaluation.find(finding, metric).estimate.value > 0.7
    assert evaluation.find("disc", "dice").estimate.value > 0.75
    for finding in ("disc", "fovea"):
        assert evaluation.find(finding, "found").estimate.value == 1
        assert evaluation.find(finding, "distance").estimate.value < 0.025


def test_the_figures_are_those_of_the_masks_and_points_that_screen_writes(
    tables, model, evaluation, tmp_path
):
    paths = [tables[0].parent / f"{n}.png" for n in range(0, 60, 6)]
    run("screen", *paths, "--model", model, "--masks", "-o", tmp_path, before=WITHOUT_PYTORCH)
    rows = dict(zip(range(0, 60, 6), read_table(tmp_path / "results.csv"), strict=True))

    def overlap(n):
        found = np.asarray(Image.open(tmp_path / rows[n]["spot_mask"]))
        return f1_score(EYES[n].exudate_mask.ravel(), found.ravel())

    def error(n):
        return math.dist([float(rows[n][f"fovea_{axis}"]) for axis in "xy"], EYES[n].fovea)

    dice, distance = evaluation.find("spot", "dice"), evaluation.find("fovea", "distance")
    assert dice.estimate.value == pytest.approx(np.mean([overlap(n) for n in (0, 6, 12)]))
    errors = [error(n) / (0.96 * 240) for n in rows if n >= 18]
    assert distance.estimate.value == pytest.approx(np.mean(errors), rel=0.05)


def test_the_report_compares_models_and_shows_the_worst_cases(evaluation, browser):
    assert {("vessel", "dice"), ("disc", "dice")} <= {
        (pair.finding, pair.metric) for pair in evaluation.comparisons
    }
    assert read_table(evaluation.out / "predictions.csv")[0]["parts_vessel_dice"]
    page = browser.new_page()
    page.goto(evaluation.report.as_uri())
    assert "Mean clDice" in page.inner_text("#placement")
    assert page.locator("#triage").count() == 0
    assert page.locator("#placement .drawing").first.evaluate("image => image.naturalWidth")
    page.close()


def test_what_cannot_apply_to_masks_is_refused(tables, model, spotted, tmp_path):
    out = tmp_path / "m.fundoscope"
    with pytest.raises(InputError, match="probe cannot learn masks"):
        fundoscope.train("anatomy", tables, method="probe", out=out)
    with pytest.raises(InputError, match="Give any of vessel_mask"):
        fundoscope.train("anatomy", spotted, out=out)
    with pytest.raises(InputError, match="only one of them has masks"):
        fundoscope.train("spots", spotted, label="spots", backbone=model, out=out)
    with pytest.raises(InputError, match="no probabilities"):
        fundoscope.calibrate(tables, model=model, out=out)
