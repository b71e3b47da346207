"""The model file: a zip of card.json, encoder.onnx and heads.safetensors. It holds no pickle."""

import json
import zipfile
import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from fundoscope.errors import InputError
from fundoscope.files import refuse_to_overwrite, replacing
from fundoscope.models.card import FORMAT_VERSION, Card
from fundoscope.models.encoder import Encoder
from fundoscope.models.gate import Fence
from fundoscope.models.model import Head, Model
from fundoscope.tomlfile import checked

SCREENING, ANATOMY, DISC_MODEL, LESIONS = "screening", "anatomy", "disc", "lesions"
BUNDLED_MODELS = {
    name: Path(__file__).parent / "bundled" / f"{name}.fundoscope"
    for name in (SCREENING, ANATOMY, DISC_MODEL, LESIONS)
}

LARGEST_MODEL_BYTES = 2**31
"""ONNX's own limit."""


def check_destination(path: Path, *, inputs: Iterable[Path]) -> None:
    """A new model replaces only an older model, and never one that it is made from."""
    refuse_to_overwrite([path], [*BUNDLED_MODELS.values(), *inputs])
    if path.exists() and not (path.is_file() and _holds_a_card(path)):
        raise InputError(f"{path} exists and is not a model. Give a name such as my.fundoscope.")


def _holds_a_card(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, "card.json").exists()


def save_model(model: Model, path: Path) -> None:
    arrays: dict[str, NDArray[np.float32]] = {}
    for name, head in model.heads.items():
        arrays |= {f"head.{name}.weight": head.weight, f"head.{name}.bias": head.bias}
    for name, fence in model.gate.items():
        arrays |= {f"gate.{name}.centre": fence.centre, f"gate.{name}.whitening": fence.whitening}
    arrays = {name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}
    parts = {
        "card.json": model.card.model_dump_json(indent=1).encode(),
        "encoder.onnx": model.encoder.graph,
        "heads.safetensors": safetensors.numpy.save(arrays),
    }
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content)  # No date: equal models, equal bytes.


def load_model(path: Path) -> Model:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > LARGEST_MODEL_BYTES:
                raise InputError(f"{path} holds over 2 GB, which is the limit for a model.")
            card = _read_card(archive.read("card.json"), path)
            graph = archive.read("encoder.onnx")
            arrays = safetensors.numpy.load(archive.read("heads.safetensors"))
        heads = {
            name: Head(weight=arrays[f"head.{name}.weight"], bias=arrays[f"head.{name}.bias"])
            for name in (*card.study.findings, *card.study.structures)
        }
        gate = {
            name: Fence(
                centre=arrays[f"gate.{name}.centre"], whitening=arrays[f"gate.{name}.whitening"]
            )
            for name in ("colour", "texture")
        }
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        safetensors.SafetensorError,
        EOFError,
        KeyError,
        OSError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(
            f"{path} is not a whole fundoscope model: it is damaged, half copied, or another kind"
            " of file."
        ) from error
    return Model(card=card, encoder=Encoder(graph, card.study.view), heads=heads, gate=gate)


def _read_card(text: bytes, path: Path) -> Card:
    values = json.loads(text)
    if values["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {values['format_version']}, and this fundoscope reads up"
            f" to {FORMAT_VERSION}. Upgrade fundoscope to use it."
        )
    return checked(Card, values, path)


def bundled_model(name: str = SCREENING) -> Model:
    return _load_once(BUNDLED_MODELS[name])


_load_once = cache(load_model)
