"""How many photographs and patients each class has: overall, and in each split, site and camera."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fundoscope.evaluation.audit.sources import Sources
from fundoscope.evaluation.audit.subject import Rows, Subject, side_of
from fundoscope.studies.labels import UNKNOWN

ALL = "all"
FEW_PATIENTS = 10


@dataclass(frozen=True, kw_only=True)
class Tally:
    finding: str
    """Empty for a count of all photographs, labelled or not."""
    by: str
    """all, split, site, camera or files."""
    group: str
    photographs: dict[str | None, int]
    """By class. None stands for an unknown label, or for any where there is no finding."""
    patients: dict[str | None, int]

    @property
    def total(self) -> int:
        return sum(self.photographs.values())


def count_classes(subject: Subject, sources: Sources) -> list[Tally]:
    tallies = []
    for by, group, rows in _groups(subject, sources):
        divisions: dict[str, dict[str | None, Rows]] = {"": {None: rows}}
        for name, finding in subject.findings.items():
            labels = subject.labels[name][rows]
            divisions[name] = {c: rows[labels == n] for n, c in enumerate(finding.classes)}
            divisions[name][None] = rows[labels == UNKNOWN]
        tallies += [
            Tally(
                finding=name,
                by=by,
                group=group,
                photographs={label: len(part) for label, part in parts.items()},
                patients={label: subject.patients(part) for label, part in parts.items()},
            )
            for name, parts in divisions.items()
        ]
    order = ["", *subject.findings]
    return sorted(tallies, key=lambda tally: order.index(tally.finding))


def thin_classes(tallies: list[Tally], finding: str) -> list[str]:
    """In words, the classes that are too rare to learn or to measure."""
    own = [tally for tally in tallies if tally.finding == finding]
    remarks = []
    for label, patients in own[0].patients.items():
        if label is None or not patients:
            continue
        if patients < FEW_PATIENTS:
            remarks.append(f"Class {label} has only {patients} patient{'s' * (patients > 1)}.")
        remarks += [
            f"Class {label} is absent from the {tally.group} split."
            for tally in own
            if tally.by == "split" and not tally.photographs[label]
        ]
    return remarks


def _groups(subject: Subject, sources: Sources) -> Iterator[tuple[str, str, Rows]]:
    yield ALL, ALL, np.arange(len(subject.entries))
    if any(entry.split for entry in subject.entries):
        sources = {"split": np.array(list(map(side_of, subject.entries)), str), **sources}
    for by, names in sources.items():
        for name in np.unique(names).tolist():
            yield by, name, np.flatnonzero(names == name)
