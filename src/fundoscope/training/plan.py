"""Settling what to train: the study, with the user's options and the tables taken into account."""

import logging
from typing import Any

from fundoscope.cohorts.class_folders import CLASS_COLUMN
from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.sheet import column_name
from fundoscope.cohorts.values import parse_yes_no
from fundoscope.errors import InputError
from fundoscope.screening.panel import Panel
from fundoscope.screening.tables import result_columns
from fundoscope.studies.catalogue import built_in_findings, built_in_names, load_study
from fundoscope.studies.label_column import (
    finding_in,
    finding_of_label,
    label_column,
    own_finding,
    reading_from,
    spellings,
)
from fundoscope.studies.labels import column_names
from fundoscope.studies.schema import BUNDLED, DISC, Study
from fundoscope.tomlfile import checked

log = logging.getLogger(__name__)


def choose_study(
    name: str, entries: list[Entry], *, label: str | None
) -> tuple[Study, list[Entry]]:
    """Return the study, and entries in whose cells it finds its labels."""
    column = label_column(entries, label)
    if column and name not in built_in_names() and not name.lower().endswith(".toml"):
        study = _study_of(column_name(name), column, entries)
    else:
        study = load_study(name)
    if column and study.structures:
        raise InputError(
            f"The study '{study.name}' learns masks and points, from a table's columns named as"
            " `fundoscope studies` lists them. It takes no --label and no class folders."
        )
    if column:
        study, entries = _with_column(study, entries, column, fixed=name.lower().endswith(".toml"))
    # Better refused now than after hours of training.
    panel = Panel()
    result_columns(panel.findings | study.findings, {*panel.points, *study.points}, study.masks)
    return study, entries


def _study_of(name: str, column: str, entries: list[Entry]) -> Study:
    """For a name of the user's own. Labels of the disc are learned from crops of the disc."""
    values = spellings(entries, column)
    in_words = [value for value in values if parse_yes_no(value) is None]
    for built_in in map(load_study, ("papilledema", "disc")):
        for own, finding in built_in.labelled.items():
            # Yes and no could mean anything under the name `disc`, and so could "normal".
            named = own != DISC and own in (column, name)
            swollen = len(finding.classes) - 1 in map(finding.class_of, in_words)
            if (named or swollen) and None not in map(finding.class_of, values):
                return amended(built_in, name=name, method="probe", backbone=BUNDLED)
    return checked(Study, {"name": name}, "The study")


def _with_column(
    study: Study, entries: list[Entry], column: str, *, fixed: bool
) -> tuple[Study, list[Entry]]:
    """The findings of a `fixed` study are the user's own, and are never set aside."""
    values = spellings(entries, column)
    name = finding_in(column, values, study.labelled, yes_no=study.yes_no)
    own_name = study.name if column == CLASS_COLUMN else column
    # A swollen disc under another name would lose its urgency.
    if not name and (fixed or study.view.region == "disc") and study.findings:
        name = finding_of_label(column, entries, [study])
    elif not name and own_name in built_in_findings():  # The name carries rules of triage.
        name = own_name
        study = study.model_copy(update={"findings": built_in_findings()}).keeping([name])

    if name:
        finding = study.labelled[name]
        log.info("Reading %s as %s (%s).", column, name, finding.title or finding.kind)
        if column not in column_names(name, finding):  # So that `evaluate` finds it too.
            finding = finding.model_copy(update={"columns": (*finding.columns, column)})
        part = "findings" if name in study.findings else "sources"
        changes: dict[str, object] = {part: {**getattr(study, part), name: finding}}
    else:
        name = own_name
        finding = own_finding(column, values).model_copy(update={"title": name.replace("_", " ")})
        referred = ", ".join(finding.classes[finding.first_positive :])
        cleared = ", ".join(finding.normal) or "none"
        log.info(
            "Your own finding, %s: `screen` will refer %s and clear %s.", name, referred, cleared
        )
        changes = {"name": name, "findings": {name: finding}, "sources": {}, "yes_no": None}
        if not fixed:
            changes |= {"title": "", "population": None}
    return amended(study, **changes), reading_from(entries, column, name)


def amended(study: Study, **changes: Any) -> Study:
    """The study with other settings, which are checked as its file's are."""
    values = study.model_dump()
    for key, value in changes.items():
        values[key] = values[key] | value if key in ("view", "schedule") else value
    return checked(Study, values, "The options")
