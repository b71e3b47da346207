"""Settling what to train: the study, with the user's options and the tables taken into account."""

import logging
from typing import Any

from fundoscope.cohorts.class_folders import CLASS_COLUMN
from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.sheet import column_name
from fundoscope.screening.tables import result_columns
from fundoscope.studies.catalogue import built_in_names, load_study
from fundoscope.studies.label_column import (
    finding_in,
    label_column,
    own_finding,
    reading_from,
    spellings,
)
from fundoscope.studies.labels import column_names
from fundoscope.studies.schema import Study
from fundoscope.tomlfile import checked

log = logging.getLogger(__name__)


def choose_study(
    name: str, entries: list[Entry], *, label: str | None
) -> tuple[Study, list[Entry]]:
    """Return the study, and entries in whose cells it finds its labels."""
    column = label_column(entries, label)
    if column and name not in built_in_names() and not name.lower().endswith(".toml"):
        study = checked(Study, {"name": column_name(name)}, "The study")
    else:
        study = load_study(name)
    if column:
        study, entries = _with_column(study, entries, column)
    result_columns(study.findings)  # Better refused now than after hours of training.
    return study, entries


def _with_column(study: Study, entries: list[Entry], column: str) -> tuple[Study, list[Entry]]:
    values = spellings(entries, column)
    if name := finding_in(column, values, study.findings, yes_no=study.yes_no):
        finding = study.findings[name]
        log.info("Reading %s as %s (%s).", column, name, finding.title or finding.kind)
        if column not in column_names(name, finding):  # So that `evaluate` finds it too.
            finding = finding.model_copy(update={"columns": (*finding.columns, column)})
        study = study.model_copy(update={"findings": {**study.findings, name: finding}})
    else:
        name = study.name if column == CLASS_COLUMN else column
        finding = own_finding(column, values).model_copy(update={"title": name.replace("_", " ")})
        log.info("Training your own finding, %s: %s.", name, ", ".join(finding.classes))
        study = amended(
            study,
            name=name,
            title="",
            population=None,
            findings={name: finding},
            sources={},
            yes_no=None,
        )
    return study, reading_from(entries, column, name)


def amended(study: Study, **changes: Any) -> Study:
    """The study with other settings, which are checked as its file's are."""
    values = study.model_dump()
    for key, value in changes.items():
        values[key] = values[key] | value if key in ("view", "schedule") else value
    return checked(Study, values, "The options")
