import shutil
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import recall_score, roc_auc_score

import fundoscope
from fundoscope import InputError
from fundoscope.api.evaluate import evaluate_folds
from fundoscope.cohorts.cohort import read_cohort
from fundoscope.models.file import load_model
from tests.phantoms import phantom, read_table, save, write_table

HOSTILE = "=1+1<b>$\\x$"


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """Twelve new eyes, two of them mislabelled, then one too small to grade and one unreadable."""
    folder = tmp_path_factory.mktemp("clinic")
    rows = []
    for n in range(14):
        save(phantom(500 + n, 150 if n == 12 else 400, spots=6 * (n % 2)), folder / f"{n}.png")
        rows.append(
            {
                "image": f"{n}.png",
                "patient": n // 2,
                "eye": "RL"[n % 2],
                "spots": (n + (n < 2)) % 2,
                "ana": n % 2,
                "camera": HOSTILE if n < 6 else "other",
            }
        )
    (folder / "13.png").write_bytes(b"")
    return write_table(folder / "clinic.csv", rows)


@pytest.fixture(scope="module")
def evaluation(clinic, spots_model, tmp_path_factory):
    out = tmp_path_factory.mktemp("evaluation")
    return fundoscope.evaluate(clinic, out=out, model=spots_model, reader="ana", prevalence=0.1)


def test_the_figures_are_those_of_screen(evaluation, clinic, spots_model, tmp_path):
    fundoscope.screen(clinic, out=tmp_path, model=spots_model, report=False)
    screened, labels = read_table(tmp_path / "results.csv"), read_table(clinic)
    columns = ("image", "status", "triage", "p_spots", "spots")
    assert [
        [row[c] for c in columns] for row in read_table(evaluation.out / "predictions.csv")
    ] == [[row[c] for c in columns] for row in screened]
    graded = [(a["spots"], b["p_spots"], b["spots"]) for a, b in zip(labels, screened, strict=True)]
    truth, scores, calls = np.array([row for row in graded if row[1]], float).T

    def found(metric):
        return evaluation.find("spots", metric).estimate

    assert found("auc").value == pytest.approx(roc_auc_score(truth, scores))
    assert found("sensitivity").value == pytest.approx(recall_score(truth, calls))
    assert found("ungradable").value == pytest.approx(1 - len(truth) / 14)
    assert found("auc").n == len(truth) < found("auc_all").n == 13
    assert evaluation.find("triage", "graded", group="site=clinic").estimate.n == 14
    assert not evaluation.leaks
    assert "No photograph, copy or patient was in its training record" in evaluation.methods


def test_a_reader_is_scored_and_compared(evaluation):
    assert evaluation.find("spots", "accuracy", model="ana").estimate.value == 12 / 14
    assert {(c.first, c.second) for c in evaluation.comparisons} == {("spots", "ana")}
    assert ">ana<" in (evaluation.out / "figures" / "spots_roc.svg").read_text()


def test_predictions_can_be_evaluated_again(evaluation, tmp_path):
    table = evaluation.out / "predictions.csv"
    again = fundoscope.evaluate(table, out=tmp_path, truth="true_spots", score=["p_spots", "spots"])
    for metric, column in (("auc", "p_spots"), ("specificity", "spots")):
        where = {"level": "patient", "group": f"camera={HOSTILE}"} if metric != "auc" else {}
        first = evaluation.find("spots", metric, **where).estimate
        second = again.find("true_spots", metric, model=column, **where).estimate
        assert (second.value, second.n) == pytest.approx((first.value, first.n), nan_ok=True)


@pytest.mark.parametrize("width", [1200, 360])
def test_the_report_opens_offline_with_names_as_text(evaluation, browser, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(evaluation.report.as_uri())
    assert all(url.startswith(("file:", "data:")) for url in requests)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".errors .heat").count() >= 1
    assert HOSTILE in page.inner_text("#cohort")
    assert "no row is negative in truth" in page.text_content("#undefined")
    page.close()


def test_every_figure_is_saved(evaluation):
    kinds = "roc precision_recall calibration prevalence confusion_spots tsne groups".split()
    saved = {path.name for path in (evaluation.out / "figures").iterdir()}
    assert {f"spots_{kind}.svg" for kind in kinds} <= saved


def test_training_photographs_copies_and_patients_are_reported(
    spotted, spots_model, tmp_path, caplog
):
    site = read_cohort([spotted])[0].site
    images = [
        (spotted.parent / "0.png", "elsewhere"),
        (save(phantom(1)[:, ::-1], tmp_path / "copy.jpg"), "elsewhere"),
        (save(phantom(900), tmp_path / "later.png"), site),
        (save(phantom(901), tmp_path / "new.png"), "elsewhere"),
    ]
    rows = [{"image": image, "site": at, "patient": "p3", "spots": 0} for image, at in images]
    bare = shutil.copy(spots_model, tmp_path / "bare.fundoscope")
    found = fundoscope.evaluate(
        write_table(tmp_path / "t.csv", rows), out=tmp_path / "out", model=[spots_model, bare]
    )
    assert [leak.kind for leak in found.leaks] == ["photograph", "copy", "patient"]
    for text in (found.warnings[0], caplog.text, found.report.read_text(encoding="utf-8")):
        assert "NOT AN INDEPENDENT TEST: 3 of the 4" in text
    assert any("no training record for bare" in note for note in found.notes)
    assert f"bare was trained on photographs from {site}" in found.warnings[1]
    assert {c.difference.value for c in found.comparisons if c.difference.defined} == {0}
    assert {c.finding for c in found.comparisons} == {"spots", "triage"}
    assert {"spots_p_spots", "bare_triage"} <= set(read_table(found.out / "predictions.csv")[0])


def test_the_bundled_model_scores_the_test_rows_by_default(tmp_path):
    rows = [
        {"image": save(phantom(n), tmp_path / f"{n}.png").name, "split": split, "diagnosis": n}
        for n, split in enumerate(["train", "train", "test"])
    ]
    table = write_table(tmp_path / "t.csv", rows)
    found = fundoscope.evaluate(table, out=tmp_path / "out", label="diagnosis")
    assert found.find("referable_dr", "positives_not_routine", model="bundled").estimate.n == 1
    assert found.find("dr_grade>=2", "ungradable").estimate.n == 1
    assert "Left out 2 rows that are not in the test split" in found.notes[0]
    aucs = [row for row in read_table(found.out / "metrics.csv") if row["metric"] == "auc"]
    assert {row["value"] for row in aucs} == {""}


def test_each_fold_is_screened_by_its_own_model(spotted, spots_model, tmp_path):
    model = load_model(spots_model)

    def with_threshold(threshold):
        point = model.card.operating_points["spots"].model_copy(update={"thresholds": (threshold,)})
        points = model.card.operating_points | {"spots": point}
        card = model.card.model_copy(update={"operating_points": points})
        return replace(model, card=card)

    entries = read_cohort([spotted])
    folds = [("1", with_threshold(0), entries[:4]), ("2", with_threshold(2), entries[4:8])]
    found = evaluate_folds(folds, out=tmp_path)
    rows = read_table(tmp_path / "predictions.csv")
    assert [row["fold"] for row in rows] == [*"11112222"]
    assert {(row["fold"], row["spots"]) for row in rows if row["spots"]} == {("1", "1"), ("2", "0")}
    assert found.find("spots", "ungradable", group="fold=2").estimate.n == 4
    assert "cross-validation in 2 folds" in found.methods
    assert not found.warnings


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"truth": "spots"}, "--truth and --score together"),
        ({"truth": "spots", "score": "ana", "model": "bundled"}, "--model is for running"),
        ({"threshold": 0.3}, "stored thresholds"),
        ({"prevalence": 9.5}, "such as 0.095"),
        ({"model": ["bundled", "bundled"]}, "named twice"),
        ({}, "No row to be scored has a label"),
    ],
)
def test_a_refusal_writes_nothing(clinic, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        fundoscope.evaluate(clinic, out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
