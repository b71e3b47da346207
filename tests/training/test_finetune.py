import subprocess
import sys
import time

import numpy as np
import pytest
import torch

import fundoscope
from fundoscope.cohorts.cohort import read_cohort
from fundoscope.models.encoder import Encoder
from fundoscope.models.file import load_model
from fundoscope.models.model import calibrated
from fundoscope.models.record import read_record
from fundoscope.models.views import network_input
from fundoscope.photos.field import cut_out, find_field
from fundoscope.studies.catalogue import load_study
from fundoscope.studies.schema import View
from fundoscope.training.dataset import gather_dataset
from fundoscope.training.export import load_graph, to_graph
from fundoscope.training.finetune import finetune
from fundoscope.training.network import Network
from fundoscope.training.start import Start
from tests.commands import run
from tests.phantoms import phantom, read_table, save

STUDY = """
backbone = "{backbone}"
pretrained = false
view.size = 128
schedule = {{ epochs = {epochs}, patience = {patience}, batch = 8, learning_rate = {rate} }}
findings.spots = {{}}
"""


def study_file(folder, backbone="test_efficientnet", epochs=12, patience=99, rate=0.003):
    path = folder / "tiny.toml"
    path.write_text(STUDY.format(backbone=backbone, epochs=epochs, patience=patience, rate=rate))
    return path


def crop_of(pixels, size=128):
    return cut_out(pixels, find_field(pixels), size=size)


def tune(path, table, folder, seed=0):
    study = load_study(str(path))
    dataset = gather_dataset(read_cohort([table]), study).with_validation(share=0.2, seed=0)
    return finetune(
        Start(study, seed).network(), study, dataset, heads={}, seed=seed, folder=folder
    )


@pytest.fixture(scope="module")
def model_path(spotted, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    study = study_file(folder, "test_resnet", epochs=30, patience=0)
    fundoscope.train(study, spotted, method="finetune", out=folder / "m.fundoscope")
    return folder / "m.fundoscope"


def test_it_learns_and_cleans_up(model_path):
    card = load_model(model_path).card
    assert card.scores["spots"].auc > 0.9
    assert card.training.epochs[-1].training_loss < card.training.epochs[0].training_loss / 2
    assert not list(model_path.parent.glob("*.training"))


def test_a_model_file_trains_further(model_path, spotted, tmp_path):
    study = study_file(tmp_path, epochs=2, rate=1e-4)
    card = fundoscope.train(
        study, spotted, method="finetune", backbone=model_path, out=tmp_path / "m"
    ).card
    assert card.scores["spots"].auc > 0.9  # Far beyond what two such epochs give from nothing.
    old, new = ({(r.sha256, r.use) for r in read_record(p)} for p in (model_path, tmp_path / "m"))
    assert old <= new


def test_a_new_process_gives_pytorchs_probabilities(model_path, tmp_path):
    model, eyes = load_model(model_path), [phantom(600 + n, spots=6 * (n % 2)) for n in range(8)]
    network = Network(model.card.study.backbone, size=128, pretrained=False).eval()
    load_graph(network, model.encoder.graph)
    views = np.stack([network_input(crop_of(eye), model.encoder.view) for eye in eyes])
    features = network(torch.from_numpy(views).permute(0, 3, 1, 2))[0].detach().numpy()
    expected = calibrated(
        model.heads["spots"].logits(features), model.card.operating_points["spots"]
    )

    paths = [save(eye, tmp_path / f"{n}.png") for n, eye in enumerate(eyes)]
    run("screen", *paths, "--model", model_path, "-o", tmp_path / "out")
    rows = read_table(tmp_path / "out" / "results.csv")
    found = {n: float(row["p_spots"]) for n, row in enumerate(rows) if row["status"] == "graded"}
    assert len(found) >= 4
    assert found == pytest.approx({n: expected[n, 1] for n in found}, abs=1e-3)


def test_a_killed_run_resumes_to_the_same_weights(spotted, tmp_path):
    study = study_file(tmp_path, epochs=5)
    script = f"""
import sys, time
from pathlib import Path
from fundoscope.training import finetune
from tests.training.test_finetune import tune
finetune.CHECKPOINT_SECONDS, learn = 0, finetune._Run.learn
def stall(run, batch):
    if (len(run.epochs), run.step) == (2, 3):
        Path({str(tmp_path / "stalled")!r}).touch()
        time.sleep(600)
    learn(run, batch)
finetune._Run.learn = stall
tune(*map(Path, sys.argv[1:]))
"""
    with subprocess.Popen([sys.executable, "-c", script, study, spotted, tmp_path / "a"]) as child:
        while child.poll() is None and not (tmp_path / "stalled").exists():
            time.sleep(0.1)
        child.kill()
    (checkpoint,) = (tmp_path / "a").glob("*.checkpoint")
    assert torch.load(checkpoint)["step"] == 3

    resumed, whole = tune(study, spotted, tmp_path / "a"), tune(study, spotted, tmp_path / "b")
    assert list((tmp_path / "a").glob("*.checkpoint")) == [checkpoint]
    assert resumed.epochs == whole.epochs
    assert np.array_equal(resumed.heads["spots"].weight, whole.heads["spots"].weight)
    assert tune(study, spotted, tmp_path / "a", seed=1).epochs != whole.epochs


def test_it_stops_early_when_validation_stalls(spotted, tmp_path):
    tuned = tune(study_file(tmp_path, epochs=60, patience=1, rate=0.05), spotted, tmp_path)
    *_, before, last = (epoch.validation_loss for epoch in tuned.epochs)
    assert len(tuned.epochs) < 60
    assert last >= before


@pytest.mark.parametrize("contrast", ["none", "clahe"])
def test_the_graph_keeps_the_networks_features(contrast):
    torch.manual_seed(0)
    network, view = (
        Network("test_resnet", size=64, pretrained=False).eval(),
        View(size=64, contrast=contrast),
    )
    crop = crop_of(phantom(0), 64)
    expected = network(torch.from_numpy(network_input(crop, view)).permute(2, 0, 1)[None])[0]
    features = Encoder(to_graph(network, 64), view).encode(crop).features
    assert features == pytest.approx(expected[0].detach().numpy(), abs=2e-3)


@pytest.mark.parametrize("name", ["legacy_xception", "densenet121", "resnet18", "test_convnext"])
def test_the_papers_backbones_freeze_their_first_stages_only(name):
    network = Network(name, size=96, pretrained=False)
    for module in network.first_stages(2):
        module.requires_grad_(False)
    network(torch.ones(2, 3, 96, 96))[0].sum().backward()
    learning = [weight.grad is not None for weight in network.parameters()]
    assert not learning[0]
    assert 0.4 < np.mean(learning) < 1
