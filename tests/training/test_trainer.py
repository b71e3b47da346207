import shutil
import zipfile

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import fundoscope
from fundoscope import InputError
from fundoscope.cohorts.entry import Entry
from fundoscope.models.record import read_record
from fundoscope.photos.spoil import Fault, spoil
from fundoscope.training.plan import choose_study
from tests.commands import WITHOUT_PYTORCH, run
from tests.phantoms import phantom, read_table, save, write_table
from tests.pictures import DEGRADED


def screened(paths, model, out):
    fundoscope.screen(paths, model=model, out=out, report=False)
    return read_table(out / "results.csv")


def test_a_probe_grades_patients_that_it_never_saw(spotted, spots_model, tmp_path):
    rows = screened([spotted.parent / f"{n}.png" for n in range(60, 72)], spots_model, tmp_path)
    truth = np.array([0, 0, 1, 1] * 3)
    assert roc_auc_score(truth, [float(row["p_spots"]) for row in rows]) > 0.95
    assert np.mean([int(row["spots"]) for row in rows] == truth) >= 10 / 12
    assert all(row["triage"] in ("refer", "urgent") for row in rows if row["spots"] == "1")


def test_the_record_lies_beside_the_model_and_not_in_it(spotted, spots_model):
    record = read_record(spots_model)
    assert {row.patient for row in record} == {f"p{n}" for n in range(30)}
    with zipfile.ZipFile(spots_model) as archive:
        assert archive.namelist() == ["card.json", "encoder.onnx", "heads.safetensors"]
        card = archive.read("card.json").decode()
    for private in ('"p1"', ".png", str(spotted.parent), record[0].sha256):
        assert private not in card


def test_the_same_seed_gives_the_same_file_without_pytorch(spotted, spots_model, tmp_path):
    again = tmp_path / "again.fundoscope"
    run("train", "spots", spotted, "--label", "Spots", "-o", again, before=WITHOUT_PYTORCH)
    assert again.read_bytes() == spots_model.read_bytes()


def test_a_missing_extra_gives_the_install_command(spotted, tmp_path):
    arguments = ("train", "spots", spotted, "--label", "spots", "--method", "finetune")
    done = run(*arguments, "-o", tmp_path / "m", before=WITHOUT_PYTORCH, expect=2)
    assert 'pip install ".[train]"' in done.stderr


def test_class_folders_train_a_model_for_pictures_that_the_bundled_one_refuses(tmp_path, retina):
    def red_free(seed, spots):
        return phantom(seed, spots=spots)[..., 1]

    for n in range(40):
        save(
            red_free(n, 6 * (n % 2)), tmp_path / "eyes" / ("Normal", "=flecks")[n % 2] / f"{n}.png"
        )
    (tmp_path / "eyes" / ".ipynb_checkpoints").mkdir()
    fundoscope.train("lesion", tmp_path / "eyes", out=tmp_path / "m")
    new = [save(red_free(100 + n, 6 * n), tmp_path / f"{n}.png") for n in range(2)]
    healthy, ill, colour = screened(
        [*new, save(retina, tmp_path / "r.jpg")], tmp_path / "m", tmp_path / "out"
    )
    assert (healthy["lesion"], healthy["triage"], healthy["p_referable_dr"]) == (
        "Normal",
        "routine",
        "",
    )
    assert "Checked only for lesion" in healthy["reason"]
    assert (ill["lesion"], ill["triage"]) == ("'=flecks", "refer")
    assert float(ill["p_lesion_flecks"]) > 0.5
    assert (colour["lesion"], colour["triage"]) == ("", "retake")
    assert "Not checked for lesion" in colour["reason"]

    spoiled = [
        save(degrade(np.dstack([red_free(110 + n, 6)] * 3)), tmp_path / f"{fault}{n}.png")
        for fault, degrade in DEGRADED.items()
        for n in range(3)
    ]
    rows = screened(spoiled, tmp_path / "m", tmp_path / "out")
    assert not {row["status"] for row in rows} & {"graded"}


def test_the_myopia_papers_tasks_train_from_the_command_line(tmp_path):
    def eye(seed, category):
        if category is None:
            return spoil(phantom(seed), Fault.BLURRED, np.random.default_rng(seed))
        spots = 12 * (category in (1, 3))
        return phantom(
            seed, spots=spots, spot_colour=(70, 20, 10), patch=(0, 0, 0.07, 0.07, 0.2)[category]
        )

    categories = [0, 1, 2, 3, 4, None]
    rows = [
        {
            "Image name": save(eye(n, category), tmp_path / "images" / f"{n}.png").stem,
            "META-PM": "" if category is None else f"C{category}",
            "gradable": "no" if category is None else "yes",
        }
        for n, category in enumerate(categories * 16)
    ]
    done = run("train", "myopia", write_table(tmp_path / "t.csv", rows), "-o", tmp_path / "m")
    assert "Left out lacquer_cracks, myopic_cnv, fuchs_spot, plus_lesion" in done.stderr

    new = [save(eye(200 + n, c), tmp_path / f"new{n}.png") for n, c in enumerate(categories)]
    *graded, blurred = screened(new, tmp_path / "m", tmp_path / "out")
    assert [row["meta_pm"] for row in graded] == list("01234")
    assert [row["myopia_class"] for row in graded] == ["non_pm"] * 2 + ["pm"] * 3
    assert ["pathologic myopia" in row["reason"] for row in graded] == [False] * 2 + [True] * 3
    assert sum(float(graded[0][f"p_meta_pm_{c}"]) for c in range(5)) == pytest.approx(1, abs=1e-4)
    assert (blurred["status"], blurred["meta_pm"]) == ("ungradable", "")


def test_of_several_backbones_the_best_on_validation_is_kept(spotted, tmp_path):
    study = tmp_path / "s.toml"
    study.write_text("pretrained = false\nview.size = 32\nfindings.spots = {}")
    card = fundoscope.train(
        study, spotted, backbone=["test_resnet", "bundled"], out=tmp_path / "m"
    ).card
    worse, better = card.training.compared.values()
    assert worse < better == card.scores["spots"].auc
    assert "Non-commercial" in " ".join(card.terms)


def test_a_label_column_keeps_a_study_files_finding_and_a_built_in_names_classes(tmp_path):
    study = tmp_path / "s.toml"
    study.write_text('population = "infant"\nfindings.tumour.triage = "urgent"')
    cells = [{"x": x, "dr_grade": grade} for x, grade in (("yes", "PDR"), ("no", "mild"))]
    entries = [Entry(path=tmp_path, image="", cells=row) for row in cells]
    plan, _ = choose_study(str(study), entries, label="x")
    assert (plan.population, plan.findings["tumour"].triage) == ("infant", "urgent")
    plan, _ = choose_study("mine", entries, label="dr_grade")
    assert plan.findings["dr_grade"].class_of("PDR") == 4


def test_a_backbone_named_in_a_study_file_is_never_overwritten(spotted, spots_model, tmp_path):
    (tmp_path / "s.toml").write_text(f"backbone = '{spots_model}'\nfindings.spots = {{}}")
    with pytest.raises(InputError, match="also an input"):
        fundoscope.train(tmp_path / "s.toml", spotted, out=spots_model)


def test_a_model_never_replaces_a_file_that_is_not_one(spotted, tmp_path):
    notes = shutil.copy(spotted, tmp_path / "notes.csv")
    with pytest.raises(InputError, match="not a model"):
        fundoscope.train("spots", spotted, label="spots", out=notes)
    assert notes.read_bytes() == spotted.read_bytes()


@pytest.mark.parametrize(
    ("study", "options", "message"),
    [
        ("dr", {}, "dr_grade.*The columns are image, patient, eye, split, spots.*--label"),
        ("glaucoma", {}, "no study 'glaucoma'"),
        ("dr", {"label": "grade"}, "no column 'grade'"),
        ("dr", {"label": "eye"}, "cannot be named eye"),
        ("spots", {"label": "spots", "epochs": 0}, "epochs = 0"),
        ("spots", {"label": "spots", "backbone": "resnet19"}, "neither a model file nor"),
    ],
)
def test_a_mistake_is_named(spotted, tmp_path, study, options, message):
    with pytest.raises(InputError, match=message):
        fundoscope.train(study, spotted, out=tmp_path / "m", **options)
    assert not (tmp_path / "m").exists()


def test_cross_validation_predicts_each_training_row_once_and_no_test_row(spotted, tmp_path):
    done = run("train", "spots", spotted, "--label", "spots", "--folds", 3, "-o", tmp_path / "m")
    rows = read_table(tmp_path / "m.folds" / "predictions.csv")
    assert sorted(row["image"] for row in rows) == sorted(f"{n}.png" for n in range(60))
    assert len({(row["patient"], row["fold"]) for row in rows}) == 30
    assert {row["fold"] for row in rows} == {"1", "2", "3"}
    assert np.mean([row["spots"] == row["true_spots"] for row in rows]) > 0.8
    assert "Out of fold" in done.stdout
    assert (tmp_path / "m").is_file()


def test_each_site_is_scored_by_a_model_that_never_saw_it(spotted, tmp_path):
    # The sites' labels are opposite, so only a model that saw a site could get it right.
    rows = [
        {
            "image": spotted.parent / f"{n}.png",
            "site": "ab"[n // 24],
            "spots": (n // 2 + n // 24) % 2,
        }
        for n in range(48)
    ]
    table = write_table(tmp_path / "t.csv", rows)
    trained = fundoscope.train("spots", table, label="spots", folds="site", out=tmp_path / "m")
    for site in "ab":
        auc = trained.cross_validation.find("spots", "auc_all", group=f"site={site}")
        assert auc.estimate.value < 0.1
