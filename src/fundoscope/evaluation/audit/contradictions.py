"""Labels of one row that cannot all be true, by the studies' `derive` rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fundoscope.cohorts.entry import Entry
from fundoscope.studies.labels import UNKNOWN, Labels, column_names, read_labels
from fundoscope.studies.schema import Finding


@dataclass(frozen=True, kw_only=True, slots=True)
class Contradiction:
    entry: Entry
    finding: str
    label: str
    implied: str
    evidence: dict[str, str]
    """The findings that imply the other class, each with its own."""

    @property
    def because(self) -> str:
        return " and ".join(f"{name} is {label}" for name, label in self.evidence.items())


def stated_labels(entries: Sequence[Entry], findings: Mapping[str, Finding]) -> Labels:
    """What the cells themselves say, with nothing derived."""
    bare = {name: finding.model_copy(update={"derive": {}}) for name, finding in findings.items()}
    return read_labels(entries, bare)


def find_contradictions(
    entries: Sequence[Entry], findings: Mapping[str, Finding]
) -> list[Contradiction]:
    """Hide each finding's column in turn, and compare it with what the other columns imply."""
    found: dict[tuple[int, frozenset[str]], Contradiction] = {}
    for name, stated in stated_labels(entries, findings).items():
        finding = findings[name]
        if not finding.derive or (stated == UNKNOWN).all():
            continue
        others = read_labels(_without(entries, column_names(name, finding)), findings)
        differ = (stated != UNKNOWN) & (others[name] != UNKNOWN) & (stated != others[name])
        for row in np.flatnonzero(differ).tolist():
            label, implied = finding.classes[stated[row]], finding.classes[others[name][row]]
            values = {
                n: findings[n].classes[v[row]] for n, v in others.items() if v[row] != UNKNOWN
            }
            # Mild DR may well be referable, for an oedema that the table does not record.
            if implied in finding.normal and set(finding.derive.get(label, ())) - set(values):
                continue
            rule = finding.derive[implied]
            evidence = {n: values[n] for n, classes in rule.items() if values.get(n) in classes}
            # Two findings that imply each other contradict each other once.
            found.setdefault(
                (row, frozenset([name, *evidence])),
                Contradiction(
                    entry=entries[row],
                    finding=name,
                    label=label,
                    implied=implied,
                    evidence=evidence,
                ),
            )
    return [found[key] for key in sorted(found, key=lambda key: key[0])]


def _without(entries: Sequence[Entry], columns: Sequence[str]) -> list[Entry]:
    return [
        replace(entry, cells={c: text for c, text in entry.cells.items() if c not in columns})
        for entry in entries
    ]
