"""The record of which photographs made a model. It lies beside the model, and stays local."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fundoscope.cohorts.sheet import read_sheet
from fundoscope.errors import InputError
from fundoscope.files import write_csv

COLUMNS = ("image", "site", "patient", "use", "sha256", "fingerprint")


@dataclass(frozen=True, kw_only=True)
class Recorded:
    image: str
    site: str
    patient: str
    use: str
    """training, validation or calibration."""
    sha256: str
    fingerprint: NDArray[np.int8]


def record_path(model: Path) -> Path:
    return model.with_name(f"{model.name}.record.csv")


def write_record(model: Path, record: Iterable[Recorded]) -> None:
    rows = (
        vars(row) | {"fingerprint": base64.b32encode(row.fingerprint.tobytes()).decode()}
        for row in {(row.sha256, row.site, row.patient, row.use): row for row in record}.values()
    )
    write_csv(record_path(model), COLUMNS, rows)


def read_record(model: Path) -> Sequence[Recorded] | None:
    """None if the model came without its record."""
    if not (path := record_path(model)).exists():
        return None
    try:
        return [
            Recorded(
                **{column: row[column] for column in COLUMNS[:-1]},
                fingerprint=np.frombuffer(base64.b32decode(row["fingerprint"]), np.int8),
            )
            for row in read_sheet(path).rows
        ]
    except (KeyError, ValueError) as error:
        raise InputError(f"The training record {path} is damaged: {error}") from error
