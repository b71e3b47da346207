"""Which columns of a cohort hold labels, and which of their cells cannot be understood."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from fundoscope.cohorts.class_folders import CLASS_COLUMN
from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.sheet import column_name
from fundoscope.cohorts.values import plain
from fundoscope.errors import InputError
from fundoscope.studies.label_column import finding_in, own_finding, reading_from, spellings
from fundoscope.studies.labels import column_names, read_labels
from fundoscope.studies.schema import Finding, Study


@dataclass(frozen=True, kw_only=True)
class Misspelt:
    entry: Entry
    column: str
    text: str
    accepted: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Labelling:
    entries: list[Entry]
    """With each misspelt label emptied."""
    findings: dict[str, Finding]
    """All that the `derive` rules may name, whether or not they have a column."""
    present: list[str]
    """The findings that have a column."""
    misspelt: list[Misspelt]


def merged_findings(studies: Sequence[Study]) -> dict[str, Finding]:
    """A finding that is in several studies has the columns, spellings and rules of them all."""
    findings: dict[str, Finding] = {}
    for study in studies:
        for name, finding in study.labelled.items():
            first = findings.setdefault(name, finding)
            if first.classes == finding.classes:
                words = {c: first.words.get(c, ()) + more for c, more in finding.words.items()}
                findings[name] = first.model_copy(
                    update={
                        "columns": first.columns + finding.columns,
                        "words": first.words | words,
                        "derive": first.derive or finding.derive,
                    }
                )
    return findings


def choose_labels(
    entries: list[Entry],
    known: Mapping[str, Finding],
    *,
    columns: Sequence[str],
    study: Study | None,
) -> Labelling:
    """Find the labels: those of `study`, or else of `known`, and those in the named `columns`."""
    findings = dict(study.labelled if study else known)
    named = list(map(column_name, columns))
    folders = [entry for entry in entries if set(entry.cells) == {CLASS_COLUMN}]
    if folders and len(spellings(folders, CLASS_COLUMN)) > 1:
        named.append(CLASS_COLUMN)

    for column in dict.fromkeys(named):
        values = spellings(entries, column)
        if any(column in column_names(name, finding) for name, finding in findings.items()):
            continue
        # Values alone name a finding only within a study: grades 0 to 4 fit several diseases.
        name = study and finding_in(column, values, study.labelled, yes_no=study.yes_no)
        if name and name not in _present(entries, findings):
            entries = reading_from(entries, column, name)
        else:
            findings[column] = own_finding(column, values)

    present = _present(entries, findings)
    if study and not present:
        raise InputError(
            f"No table has a column for {', '.join(study.findings) or study.name}. Name the one"
            " with the labels with --label."
        )
    entries, misspelt = _without_misspelt(entries, {name: findings[name] for name in present})
    read_labels(entries, findings)  # Refuses ambiguous columns before any photograph is read.
    return Labelling(entries=entries, findings=findings, present=present, misspelt=misspelt)


def _present(entries: Sequence[Entry], findings: Mapping[str, Finding]) -> list[str]:
    columns = {column for entry in entries for column in entry.cells}
    return [name for name, one in findings.items() if columns.intersection(column_names(name, one))]


def _without_misspelt(
    entries: Sequence[Entry], findings: Mapping[str, Finding]
) -> tuple[list[Entry], list[Misspelt]]:
    entries, misspelt = list(entries), []
    for name, finding in findings.items():
        for column in column_names(name, finding):
            texts = {entry.cells.get(column, "") for entry in entries}
            wrong = {text for text in texts if plain(text) and finding.class_of(text) is None}
            for row, entry in enumerate(entries if wrong else ()):
                if (text := entry.cells.get(column, "")) in wrong:
                    misspelt.append(
                        Misspelt(entry=entry, column=column, text=text, accepted=finding.classes)
                    )
                    entries[row] = replace(entry, cells={**entry.cells, column: ""})
    return entries, misspelt
