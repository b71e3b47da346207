"""Running every check, and what they found."""

from dataclasses import dataclass

import numpy as np

from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.survey import survey_readable
from fundoscope.evaluation.audit.balance import Tally, count_classes
from fundoscope.evaluation.audit.contradictions import (
    Contradiction,
    find_contradictions,
    stated_labels,
)
from fundoscope.evaluation.audit.labelling import Labelling, Misspelt
from fundoscope.evaluation.audit.overlap import Copy, Leak, describe_copies, find_leaks
from fundoscope.evaluation.audit.shortcuts import (
    OneSided,
    Shortcut,
    find_one_sided,
    measure_shortcuts,
)
from fundoscope.evaluation.audit.sources import kinds_of_file, stated_sources
from fundoscope.evaluation.audit.subject import Subject
from fundoscope.evaluation.audit.suspects import FEWEST_PATIENTS, SecondLook, take_second_looks
from fundoscope.models.encoder import Encoder
from fundoscope.studies.labels import read_labels


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """One line of the summary."""

    check: str
    """The name of its CSV file."""
    title: str
    count: int | None
    """None if the cohort gave it nothing to check."""


@dataclass(frozen=True, kw_only=True)
class Checks:
    subject: Subject
    unreadable: list[tuple[Entry, str]]
    misspelt: list[Misspelt]
    copies: list[Copy]
    leaks: list[Leak]
    contradictions: list[Contradiction]
    balance: list[Tally]
    shortcuts: list[Shortcut]
    """All that were measured, alarming or not."""
    one_sided: list[OneSided]
    second_looks: list[SecondLook]
    notes: list[str]

    @property
    def conflicts(self) -> list[Copy]:
        return [copy for copy in self.copies if copy.conflicts]

    @property
    def alarming_shortcuts(self) -> list[Shortcut]:
        """For each finding and clue, the class that it gives away most surely."""
        worst: dict[tuple[str, str], Shortcut] = {}
        for shortcut in sorted(self.shortcuts, key=lambda shortcut: -shortcut.auc.low):
            if shortcut.alarming:
                worst.setdefault((shortcut.finding, shortcut.clue), shortcut)
        return list(worst.values())

    @property
    def outcomes(self) -> list[Outcome]:
        labelled = bool(self.subject.findings)
        split = any(entry.split for entry in self.subject.entries)
        doubted = sum(len(look.likely) for look in self.second_looks)
        return [
            Outcome(check=check, title=title, count=count if ran else None)
            for check, title, count, ran in (
                ("unreadable", "Missing or unreadable files", len(self.unreadable), True),
                ("copies", "Pairs of copies", len(self.copies), True),
                ("leaks", "Leaks across splits", len(self.leaks), split),
                ("conflicts", "Copies with conflicting labels", len(self.conflicts), labelled),
                ("misspelt", "Labels not understood", len(self.misspelt), labelled),
                ("contradictions", "Contradictions in a row", len(self.contradictions), labelled),
                ("shortcuts", "Site or camera shortcuts", len(self.alarming_shortcuts), labelled),
                ("one_sided", "Sources with only positives", len(self.one_sided), labelled),
                ("label_errors", "Likely label errors", doubted, bool(self.second_looks)),
            )
        ]


def run_checks(labelling: Labelling, *, encoder: Encoder | None) -> Checks:
    """Without an `encoder`, no label errors are looked for."""
    seen, unreadable = survey_readable(labelling.entries)
    labels = read_labels(seen.entries, labelling.findings)
    subject = Subject(
        entries=seen.entries,
        groups=np.array(seen.groups, str),
        findings={name: labelling.findings[name] for name in labelling.present},
        labels={name: labels[name] for name in labelling.present},
    )
    sources = stated_sources(seen.entries)
    if subject.findings:
        sources["files"] = kinds_of_file(seen.entries)
    copies = describe_copies(subject, seen)
    notes, looks = _notes(subject), []
    if encoder:
        looks = take_second_looks(subject, stated_labels(seen.entries, subject.findings), encoder)
        if unchecked := [n for n in subject.findings if n not in {one.finding for one in looks}]:
            notes.append(
                f"Label errors were not looked for in {', '.join(unchecked)}: that takes two"
                f" classes of {FEWEST_PATIENTS} patients each."
            )
    return Checks(
        subject=subject,
        unreadable=unreadable,
        misspelt=labelling.misspelt,
        copies=copies,
        leaks=find_leaks(subject, copies),
        contradictions=find_contradictions(seen.entries, labelling.findings),
        balance=count_classes(subject, sources),
        shortcuts=measure_shortcuts(subject, sources),
        one_sided=find_one_sided(subject, sources),
        second_looks=looks,
        notes=notes,
    )


def _notes(subject: Subject) -> list[str]:
    notes = []
    if not subject.findings:
        notes.append("No column of labels was recognised. Name yours with --label COLUMN.")
    if nameless := sum(not entry.patient for entry in subject.entries):
        notes.append(
            f"No patient id for {nameless} of {len(subject.entries)} photographs. Each counts as a"
            " patient, with its copies, so a patient's other photographs may leak unseen."
        )
    return notes
