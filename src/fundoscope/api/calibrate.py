"""`fundoscope calibrate`."""

from pathlib import Path

from fundoscope.cohorts.cohort import read_cohort
from fundoscope.errors import InputError
from fundoscope.files import OneOrMore, StrPath, as_paths
from fundoscope.models.card import Card
from fundoscope.models.file import (
    BUNDLED_MODELS,
    SCREENING,
    check_destination,
    load_model,
    save_model,
)
from fundoscope.models.record import read_record, write_record
from fundoscope.studies.label_column import finding_of_label, label_column, reading_from
from fundoscope.training.dataset import gather_dataset
from fundoscope.training.recalibration import recalibrate, unseen


def calibrate(
    tables: OneOrMore,
    *,
    out: StrPath,
    model: StrPath | None = None,
    sensitivity: float | None = None,
    label: str | None = None,
) -> Card:
    """Refit the calibration and thresholds of a model to `tables`.

    `model` is a file, or the bundled "screening" (the default) or "disc".
    `sensitivity` replaces the one that each finding's study asks for. `test` rows are left alone.
    """
    if sensitivity is not None and not 0.5 <= sensitivity < 1:
        raise InputError(
            f"The sensitivity is {sensitivity}. Give 0.5 or more and under 1, as 0.95."
        )
    source, destination = Path(model or BUNDLED_MODELS[SCREENING]), Path(out)
    source = source if source.is_file() else BUNDLED_MODELS.get(str(source), source)
    check_destination(destination, inputs=[source])
    original, record = load_model(source), read_record(source) or []
    entries, study = read_cohort(as_paths(tables)), original.card.study
    if study.structures:
        raise InputError(f"{source} finds masks and points, and has no probabilities to calibrate.")
    if column := label_column(entries, label):
        name = finding_of_label(column, entries, [study])
        entries = reading_from(entries, column, name)
    dataset = unseen(gather_dataset(entries, study).viewable(), record)
    refitted = recalibrate(original, dataset, sensitivity=sensitivity)
    write_record(destination, [*record, *dataset.record("calibration")])
    save_model(refitted, destination)
    return refitted.card
