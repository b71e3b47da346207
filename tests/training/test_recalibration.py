import numpy as np
import pytest

import fundoscope
from fundoscope import InputError
from fundoscope.models.file import load_model
from fundoscope.models.record import read_record
from tests.commands import WITHOUT_PYTORCH, run
from tests.phantoms import phantom, read_table, save, write_table


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """Its spots are fewer and fainter than those that the model learned from."""
    folder = tmp_path_factory.mktemp("clinic")
    eyes = [phantom(1000 + n, spots=n % 2, spot_colour=(225, 150, 80)) for n in range(44)]
    rows = [
        {"image": save(e, folder / f"{n}.png").name, "spots": n % 2} for n, e in enumerate(eyes)
    ]
    return write_table(folder / "clinic.csv", rows)


def test_the_asked_sensitivity_is_reached_with_the_same_network(clinic, spots_model, tmp_path):
    out = tmp_path / "local.fundoscope"
    arguments = ("calibrate", clinic, "--model", spots_model, "--sensitivity", 0.95, "-o", out)
    run(*arguments, before=WITHOUT_PYTORCH)
    caught = []
    for model in (spots_model, out):
        fundoscope.screen(clinic, model=model, out=tmp_path / "out", report=False)
        rows = read_table(tmp_path / "out" / "results.csv")[1::2]
        caught.append(np.mean([row["spots"] == "1" for row in rows]))
    assert caught[0] < 0.95 <= caught[1]
    assert load_model(out).encoder.graph == load_model(spots_model).encoder.graph
    assert [row.use for row in read_record(out)].count("calibration") == 44


def test_too_few_labels_are_refused(clinic, spots_model, tmp_path):
    few = write_table(clinic.with_name("few.csv"), read_table(clinic)[:12])
    with pytest.raises(InputError, match=r"too few.*6 patients with it, and 20 are needed"):
        fundoscope.calibrate(few, model=spots_model, out=tmp_path / "m")
    assert not list(tmp_path.iterdir())


def test_the_models_own_training_patients_do_not_count(spotted, spots_model, tmp_path, caplog):
    with pytest.raises(InputError, match="3 patients with it"):
        fundoscope.calibrate(spotted, model=spots_model, out=tmp_path / "m")
    assert "Left out 48 photographs" in caplog.text


def test_it_never_overwrites_the_model_that_it_refits(clinic, spots_model):
    with pytest.raises(InputError, match="also an input"):
        fundoscope.calibrate(clinic, model=spots_model, out=spots_model)
