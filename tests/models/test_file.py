import json
import zipfile

import numpy as np
import onnx
import pytest

from fundoscope import InputError
from fundoscope.models.file import BUNDLED_MODELS, bundled_model, load_model, save_model

BUNDLED_MODEL = BUNDLED_MODELS["screening"]


def test_saving_what_was_loaded_changes_nothing(tmp_path):
    save_model(bundled_model(), tmp_path / "m")
    assert (tmp_path / "m").read_bytes() == BUNDLED_MODEL.read_bytes()


def test_the_bundled_model_is_small_and_says_nothing_of_where_it_was_made():
    assert BUNDLED_MODEL.stat().st_size < 20e6
    assert sum(path.stat().st_size for path in BUNDLED_MODELS.values()) < 40e6
    graph = bundled_model().encoder.graph
    assert b"site-packages" not in graph
    weights = onnx.load_from_string(graph).graph.initializer
    assert {w.data_type for w in weights if len(w.dims) == 4} == {onnx.TensorProto.FLOAT16}


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.9999])
@pytest.mark.parametrize("padded", [False, True])
def test_a_half_copied_file_is_refused(tmp_path, share, padded):
    whole = BUNDLED_MODEL.read_bytes()
    part = whole[: int(share * len(whole))]
    (tmp_path / "m").write_bytes(part.ljust(len(whole) if padded else 0, b"\0"))
    with pytest.raises(InputError, match="half copied"):
        load_model(tmp_path / "m")


def test_one_changed_weight_is_noticed(tmp_path):
    content = np.frombuffer(BUNDLED_MODEL.read_bytes(), np.uint8).copy()
    content[len(content) // 2] ^= 1
    (tmp_path / "m").write_bytes(content.tobytes())
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path / "m")


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    with zipfile.ZipFile(tmp_path / "m", "w") as archive:
        archive.writestr("card.json", json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match=r"version 2.*Upgrade"):
        load_model(tmp_path / "m")
