"""Copies, and what they and shared patients do to splits and labels."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.survey import Survey
from fundoscope.evaluation.audit.subject import Subject, side_of
from fundoscope.studies.labels import UNKNOWN


@dataclass(frozen=True, kw_only=True, slots=True)
class Copy:
    first: Entry
    second: Entry
    kind: Literal["listed twice", "identical", "near-copy"]
    conflicts: dict[str, tuple[str, str]]
    """The findings on which the two disagree, with the class of each."""

    @property
    def leaks(self) -> bool:
        return side_of(self.first) != side_of(self.second)


@dataclass(frozen=True, kw_only=True, slots=True)
class Leak:
    cause: Literal["copy", "patient"]
    entries: list[Entry]
    """A pair of copies, or all photographs of a patient. They are in more than one split."""


def describe_copies(subject: Subject, seen: Survey) -> list[Copy]:
    def describe(a: int, b: int) -> Copy:
        first, second = seen.entries[a], seen.entries[b]
        kind: Literal["listed twice", "identical", "near-copy"] = "near-copy"
        if seen.digests[a] == seen.digests[b]:
            kind = "listed twice" if first.path.resolve() == second.path.resolve() else "identical"
        conflicts = {}
        for name, finding in subject.findings.items():
            one, other = subject.labels[name][[a, b]]
            if UNKNOWN != one != other != UNKNOWN:
                conflicts[name] = finding.classes[one], finding.classes[other]
        return Copy(first=first, second=second, kind=kind, conflicts=conflicts)

    return [describe(a, b) for a, b in seen.copies]


def find_leaks(subject: Subject, copies: list[Copy]) -> list[Leak]:
    patients: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in subject.entries:
        if entry.patient:
            patients[entry.site, entry.patient].append(entry)
    leaks = [Leak(cause="copy", entries=[c.first, c.second]) for c in copies if c.leaks]
    return leaks + [
        Leak(cause="patient", entries=entries)
        for entries in patients.values()
        if len(set(map(side_of, entries))) > 1
    ]
