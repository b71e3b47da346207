"""The paper's system, on phantoms: a disc crop, three classes, folds and an external site."""

import cv2
import numpy as np
import pytest

import fundoscope
from fundoscope import InputError
from fundoscope.clinical.programme import load_programme
from fundoscope.cohorts.entry import Entry
from fundoscope.models.file import load_model
from fundoscope.screening.panel import Panel
from fundoscope.screening.screener import Screener
from tests.phantoms import marked_phantom, read_table, save, write_table

CLASSES = ("normal", "other", "papilledema")


def with_disc(seed, kind, eye=None):
    """Papilledema is a wide, pink blur over the disc's vessels; another disc is white."""
    own = marked_phantom(seed, eye=eye)
    y, x = np.mgrid[:400, :400]
    radius = {"normal": 27, "other": 27, "papilledema": 42}[kind]
    cover = np.exp(-((np.hypot(x - own.disc[0], y - own.disc[1]) / radius) ** 6))[..., None]
    if kind == "papilledema":
        disc = cv2.GaussianBlur(own.pixels, (0, 0), 2.5) + np.array([55.0, 50, 55])
    else:
        disc = own.pixels + np.array([80.0, 95, 45] if kind == "normal" else [70.0, 130, 190])
    pixels = (own.pixels * (1 - cover) + disc * cover).clip(0, 255)
    # Too green for the bundled gate, so that the study's own model judges every one.
    return (pixels * [0.5, 1, 0.9]).astype(np.uint8), own.disc


def site(folder, patients):
    rows = []
    for patient in patients:
        for number, eye in enumerate(("right", "left")):
            kind = CLASSES[patient % 3]
            pixels, _ = with_disc(2 * patient + number, kind, eye)
            path = save(pixels, folder / f"{patient}{eye}.png", compress_level=1)
            rows.append({"image": path.name, "patient": patient, "eye": eye, "disc": kind})
    return write_table(folder / f"{folder.name}.csv", rows)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return site(tmp_path_factory.mktemp("home"), range(21))


@pytest.fixture(scope="module")
def external(tmp_path_factory):
    return site(tmp_path_factory.mktemp("external"), range(30, 36))


@pytest.fixture(scope="module")
def trained(home):
    out = home.parent / "papilledema.fundoscope"
    return fundoscope.train(
        "papilledema", home, method="probe", backbone="bundled", folds=5, out=out
    )


def test_five_folds_and_an_external_site_tell_the_three_classes(trained, external, tmp_path):
    outside = fundoscope.evaluate(external, model=trained.out, out=tmp_path)
    for evaluation in (trained.cross_validation, outside):
        for name in CLASSES:
            assert evaluation.find(f"papilledema={name}", "auc").estimate.value > 0.95
    folds = {row["fold"] for row in read_table(trained.cross_validation.out / "predictions.csv")}
    assert len(folds) == 5
    low = trained.card.operating_points["papilledema"].thresholds[1]
    rows = [row for row in read_table(tmp_path / "predictions.csv") if row["papilledema"]]
    assert len(rows) >= 10
    for row in rows:
        called = row["papilledema"] == "papilledema"
        assert called == (float(row["p_papilledema_papilledema"]) >= low)


def test_papilledema_in_both_eyes_is_urgent_and_called_out(trained, external, tmp_path):
    fundoscope.screen(external, model=trained.out, out=tmp_path, report=False)
    for row in read_table(tmp_path / "patients.csv"):
        ill = CLASSES[int(row["patient"]) % 3] == "papilledema"
        assert ("papilledema in both eyes" in row["reason"]) == ill
        assert row["triage"] == "urgent" or not ill


def test_the_heatmap_lies_on_the_disc_and_a_close_up_is_graded_too(trained, tmp_path):
    screener = Screener(panel=Panel([load_model(trained.out)]), programme=load_programme())
    pixels, disc = with_disc(100, "papilledema")
    x, y = disc.round().astype(int)
    whole, close_up = (
        screener.examine(Entry(path=save(own, tmp_path / f"{len(own)}.png"), image=""))
        for own in (pixels, cv2.resize(pixels[y - 68 : y + 68, x - 68 : x + 68], (360, 360)))
    )
    heatmap = whole.heatmap("papilledema")
    hottest = np.array(cv2.minMaxLoc(heatmap)[3]) * len(whole.crop.pixels) / len(heatmap)
    assert whole.crop.to_original(hottest) == pytest.approx(disc, abs=50)
    for seen in (whole, close_up):
        assert (seen.result.triage, seen.result.answers["papilledema"].call) == ("urgent", 2)


def test_it_fine_tunes_a_densenet_unless_told_otherwise(external, tmp_path):
    card = fundoscope.train("papilledema", external, epochs=1, size=64, out=tmp_path / "m").card
    assert (card.study.backbone, card.training.method) == ("densenet121.ra_in1k", "finetune")
    assert card.study.view.region == "disc"


def test_unproven_swelling_trains_the_disc_study_and_never_papilledema(home, tmp_path):
    rows = read_table(home)[:18]
    table = write_table(
        home.parent / "swollen.csv",
        [row | {"disc": row["disc"].replace("papilledema", "swollen")} for row in rows],
    )
    with pytest.raises(InputError, match="the study `disc`"):
        fundoscope.train("papilledema", table, out=tmp_path / "m")
    card = fundoscope.train("mine", table, label="disc", out=tmp_path / "m").card
    assert {"disc_swollen", "disc_other"} <= card.study.findings.keys()
    assert card.study.view.region == "disc"
