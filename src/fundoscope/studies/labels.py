"""From a cohort's cells to class numbers."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.sheet import column_name
from fundoscope.cohorts.values import plain
from fundoscope.errors import refuse_if_any
from fundoscope.studies.schema import PICTURED_SIDE, Finding

UNKNOWN = -1
Labels = dict[str, NDArray[np.int64]]
"""For each finding, a class number or UNKNOWN for each photograph."""

_NO_COLUMN = -2


def column_names(name: str, finding: Finding) -> list[str]:
    return list(dict.fromkeys(map(column_name, (name, *finding.columns))))


def read_labels(entries: Sequence[Entry], findings: Mapping[str, Finding]) -> Labels:
    """Read each finding's column, then fill its gaps from the findings that imply it."""
    problems: list[str] = []
    labels = {name: _read(entries, name, finding, problems) for name, finding in findings.items()}
    refuse_if_any(list(dict.fromkeys(problems)))
    # Twice, since two findings may each imply the other.
    for name, finding in [*findings.items()] * 2:
        _derive(name, finding, findings, labels)
    return {name: np.maximum(values, UNKNOWN) for name, values in labels.items()}


def _read(
    entries: Sequence[Entry], name: str, finding: Finding, problems: list[str]
) -> NDArray[np.int64]:
    if name == PICTURED_SIDE:
        return np.array([finding.classes.index(e.eye) if e.eye else UNKNOWN for e in entries])
    names = column_names(name, finding)
    numbers: dict[str, int | None] = {}
    labels = np.full(len(entries), _NO_COLUMN)
    for row, entry in enumerate(entries):
        columns = [column for column in names if column in entry.cells]
        if not columns:
            continue
        if len(columns) > 1 and columns[0] != names[0]:
            problems.append(
                f"{entry.site}: the columns {' and '.join(columns)} could each be {name}."
                f" Rename the right one to {name}."
            )
        text = entry.cells[columns[0]]
        if text not in numbers:
            numbers[text] = finding.class_of(text) if plain(text) else UNKNOWN
        if (number := numbers[text]) is None:
            problems.append(
                f"{entry.origin}: {columns[0]} is {text!r}. Accepted: {_accepted(finding)},"
                f" or an empty cell if unknown. {finding.advice}".rstrip()
            )
        else:
            labels[row] = number
    return labels


def _accepted(finding: Finding) -> str:
    if finding.kind == "binary":
        return "0, 1, no, yes"
    return ", ".join(
        f"{name} ({finding.in_words(number)})" if name in finding.words else name
        for number, name in enumerate(finding.classes)
    )


def matches(
    rule: Mapping[str, Sequence[str]], findings: Mapping[str, Finding], labels: Labels
) -> NDArray[np.bool_] | bool:
    """Where any finding in one rule of `Finding.derive` has one of the classes listed for it."""
    found: NDArray[np.bool_] | bool = False
    for source, classes in rule.items():
        if source in labels:
            found |= np.isin(labels[source], [findings[source].classes.index(c) for c in classes])
    return found


def _derive(name: str, finding: Finding, findings: Mapping[str, Finding], labels: Labels) -> None:
    own = labels[name]
    # Where a table has a column that could make the eye positive but leaves the cell empty, the
    # eye is not known to be negative.
    in_doubt = np.zeros(len(own), bool)
    for label, rule in finding.derive.items():
        derived = (own < 0) & matches(rule, findings, labels)
        if label in finding.normal:
            derived &= ~in_doubt
        elif label != finding.ungradable:
            for source in rule:
                in_doubt |= labels[source] == UNKNOWN
        own[derived] = finding.classes.index(label)
    own[(own == _NO_COLUMN) & in_doubt] = UNKNOWN
