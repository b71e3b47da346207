"""What a cohort's labels say: of each model's findings, and of who needs a doctor."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from fundoscope.clinical.programme import Programme
from fundoscope.clinical.terms import Triage
from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.sheet import column_name
from fundoscope.errors import InputError
from fundoscope.evaluation.remarks import Remarks
from fundoscope.evaluation.triage import Needs
from fundoscope.models.file import DISC_MODEL, SCREENING, bundled_model
from fundoscope.models.model import Model
from fundoscope.studies.label_column import finding_of_label, label_column, reading_from, spellings
from fundoscope.studies.labels import UNKNOWN, Labels, column_names, read_labels
from fundoscope.studies.marks import Marks, read_marks
from fundoscope.studies.schema import ABOUT_THE_PHOTOGRAPH, PICTURED_SIDE, Finding, mask_head

NORMAL = "normal"


@dataclass(frozen=True, kw_only=True)
class Truths:
    findings: dict[str, Finding]
    """Those of the scored models that have labels."""
    labels: Labels
    marks: list[Marks]
    labelled: set[str]
    """Findings of every kind."""
    needs: Needs | None
    """None if only masks and points are scored."""
    readers: dict[str, Labels]


def read_truths(
    entries: Sequence[Entry],
    models: Sequence[Model],
    programme: Programme,
    *,
    label: str | None,
    readers: Sequence[str],
    remarks: Remarks,
) -> Truths:
    models = _without_strangers(entries, models, remarks)
    findings = _findings_of(models)
    studies, named = [model.card.study for model in models], None
    if column := label_column(entries, label):
        named = finding_of_label(column, entries, studies)
        entries = reading_from(entries, column, named)
        remarks.notes.append(f"The labels in {column} were read as {named}.")
    labels = _labels(entries, models)
    known = {name: f for name, f in findings.items() if (labels[name] != UNKNOWN).any()}
    masks = {name: mask for study in studies for name, mask in study.masks.items()}
    points = {name: point for study in studies for name, point in study.points.items()}
    marks = read_marks(entries, studies[0].model_copy(update={"masks": masks, "points": points}))
    labelled = {*known, *(name for own in marks for name in (*own.masks, *own.points))}
    sided = any(PICTURED_SIDE in model.findings for model in models) and any(e.eye for e in entries)
    # Most tables give the side, so that alone does not show that their labels were understood.
    if not labelled and not (sided and not findings):
        columns = dict.fromkeys(column for entry in entries for column in entry.cells)
        wanted = [*findings, *map(mask_head, masks), *(f"{name}_x" for name in points)]
        raise InputError(
            f"No row to be scored has a label for {', '.join(wanted)}. The columns are"
            f" {', '.join(columns)}. Name the one with the labels with --label."
        )
    if known and (unlabelled := [name for name in findings if name not in known]):
        remarks.notes.append(f"Not scored, for want of labels: {', '.join(unlabelled)}.")

    said = {}
    for reader in map(column_name, readers):
        name = _finding_of_reader(reader, entries, known, named)
        own = [replace(entry, cells={name: entry.cells.get(reader, "")}) for entry in entries]
        try:
            said[reader] = _labels(own, models)
        except InputError as error:
            raise InputError(f"In the reader's column {reader}: {error}") from error
        remarks.notes.append(f"The reader's column {reader} was read as {name}.")

    # The bundled findings take part in the triage, so their labels say who is ill too.
    everything, all_findings = labels, findings
    for model in map(bundled_model, (DISC_MODEL, SCREENING)):
        all_findings = {**model.findings, **all_findings}
        with suppress(InputError):  # Columns that only share a name with them.
            everything = _labels(entries, [model]) | everything
    needs = _needs(entries, all_findings, everything, programme)
    needs = replace(needs, positives={n: p for n, p in needs.positives.items() if n in known})
    return Truths(
        findings=known,
        labels=labels,
        marks=marks,
        labelled=labelled | {PICTURED_SIDE} if sided else labelled,
        needs=needs if known else None,
        readers=said,
    )


def _without_strangers(
    entries: Sequence[Entry], models: Sequence[Model], remarks: Remarks
) -> Sequence[Model]:
    """A column named `disc` may hold anything, which must not stop the other bundled models."""
    disc = bundled_model(DISC_MODEL)
    try:
        _labels(entries, [model for model in models if model is disc])
    except InputError as error:
        remarks.warnings.append(f"The disc findings were not scored. {error}")
        return [model for model in models if model is not disc]
    return models


def _findings_of(models: Sequence[Model]) -> dict[str, Finding]:
    findings: dict[str, Finding] = {}
    for model in models:
        for name, finding in model.findings.items():
            if name == PICTURED_SIDE:  # Scored with masks and points: a patient has no one side.
                continue
            if (first := findings.setdefault(name, finding)).classes != finding.classes:
                raise InputError(
                    f"The models cannot be compared on {name}: one has the classes"
                    f" {', '.join(first.classes)}, and another {', '.join(finding.classes)}."
                )
    return findings


def _labels(entries: Sequence[Entry], models: Sequence[Model]) -> Labels:
    labels: Labels = {}
    for model in models:
        read = read_labels(entries, model.card.study.labelled)
        for name in (name for name in model.findings if name != PICTURED_SIDE):
            earlier = labels.get(name, read[name])
            labels[name] = np.where(earlier == UNKNOWN, read[name], earlier)
    return labels


def _finding_of_reader(
    reader: str, entries: Sequence[Entry], findings: Mapping[str, Finding], named: str | None
) -> str:
    spellings(entries, reader)  # Refuses a column that is not there.
    columns = {column for entry in entries for column in entry.cells}
    aliases = {name: column_names(name, finding) for name, finding in findings.items()}
    in_name = [n for n in findings if any(f"_{alias}_" in f"_{reader}_" for alias in aliases[n])]
    in_table = [name for name in findings if columns.intersection(aliases[name])]
    for fitting in (
        in_name,
        [name for name in findings if name == named],
        in_table,
        list(findings),
    ):
        if len(fitting) == 1:
            return fitting[0]
    raise InputError(
        f"It is not clear which finding {reader} graded. Name the column after it, such as"
        f" {next(iter(findings))}_{reader}, or name the truth's column with --label."
    )


def _needs(
    entries: Sequence[Entry], findings: Mapping[str, Finding], labels: Labels, programme: Programme
) -> Needs:
    ill, graded, positive = np.zeros((3, len(entries)), bool)
    positives = {}
    for name, truth in labels.items():
        if name in ABOUT_THE_PHOTOGRAPH:
            continue
        finding = findings[name]
        positives[name] = truth >= finding.first_positive
        positive |= positives[name]
        graded |= truth >= bool(finding.ungradable)
        for number, label in enumerate(finding.classes):
            triage = finding.triage_of(number, graded=findings)
            sign = programme.sign(name, label, study_triage=triage, words=name)
            if sign and sign.triage is not Triage.ROUTINE:
                ill |= truth == number
    normal = read_labels(entries, {NORMAL: Finding()})[NORMAL] == 1
    stated = np.array([NORMAL in entry.cells for entry in entries])
    healthy = np.where(stated, normal, graded & ~positive) & ~ill
    return Needs(ill=ill, healthy=healthy, positives=positives)
