"""The audit as CSV files, which hold everything that it found."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from fundoscope.cohorts.entry import Entry
from fundoscope.evaluation.audit.checks import Checks

Row = dict[str, object]

PHOTOGRAPH = "image origin site patient split"
PAIR = "image_a image_b origin_a origin_b site_a site_b patient_a patient_b split_a split_b"


@dataclass(frozen=True, slots=True)
class Table:
    columns: str
    """With spaces between them."""
    rows: Callable[[Checks], Iterator[Row]]


def _photograph(entry: Entry, suffix: str = "") -> Row:
    return {column + suffix: getattr(entry, column) for column in PHOTOGRAPH.split()}


def _unreadable(checks: Checks) -> Iterator[Row]:
    for entry, cause in checks.unreadable:
        yield _photograph(entry) | {"cause": cause}


def _copies(checks: Checks) -> Iterator[Row]:
    for copy in checks.copies:
        pair = _photograph(copy.first, "_a") | _photograph(copy.second, "_b")
        yield pair | {
            "kind": copy.kind,
            "leak": int(copy.leaks),
            "conflict": int(bool(copy.conflicts)),
        }


def _leaks(checks: Checks) -> Iterator[Row]:
    for number, leak in enumerate(checks.leaks, 1):
        for entry in leak.entries:
            yield _photograph(entry) | {"leak": number, "cause": leak.cause}


def _conflicts(checks: Checks) -> Iterator[Row]:
    for copy in checks.conflicts:
        pair = _photograph(copy.first, "_a") | _photograph(copy.second, "_b")
        for name, (first, second) in copy.conflicts.items():
            yield pair | {"finding": name, "label_a": first, "label_b": second}


def _misspelt(checks: Checks) -> Iterator[Row]:
    for one in checks.misspelt:
        accepted = ", ".join(one.accepted)
        yield _photograph(one.entry) | {
            "column": one.column,
            "value": one.text,
            "accepted": accepted,
        }


def _contradictions(checks: Checks) -> Iterator[Row]:
    for one in checks.contradictions:
        labels = {"finding": one.finding, "label": one.label, "implied": one.implied}
        yield _photograph(one.entry) | labels | {"because": one.because}


def _balance(checks: Checks) -> Iterator[Row]:
    for tally in checks.balance:
        for label, count in tally.photographs.items():
            yield {
                "finding": tally.finding,
                "by": tally.by,
                "group": tally.group,
                "label": label,
                "photographs": count,
                "patients": tally.patients[label],
            }


def _shortcuts(checks: Checks) -> Iterator[Row]:
    for one in checks.shortcuts:
        auc = {"auc": one.auc.value, "low": one.auc.low, "high": one.auc.high, "n": one.auc.n}
        what = {"finding": one.finding, "label": one.label, "clue": one.clue}
        yield {**what, **auc, "alarm": int(one.alarming)}


def _one_sided(checks: Checks) -> Iterator[Row]:
    return map(vars, checks.one_sided)


def _label_errors(checks: Checks) -> Iterator[Row]:
    for look in checks.second_looks:
        for rank, suspect in enumerate(look.suspects, 1):
            yield _photograph(suspect.entry) | {
                "finding": look.finding,
                "rank": rank,
                "label": suspect.label,
                "suggested": suspect.suggested,
                "doubt": suspect.doubt,
                "likely": int(suspect.likely),
            }


TABLES = {
    "unreadable.csv": Table(f"{PHOTOGRAPH} cause", _unreadable),
    "copies.csv": Table(f"{PAIR} kind leak conflict", _copies),
    "leaks.csv": Table(f"leak cause {PHOTOGRAPH}", _leaks),
    "conflicts.csv": Table(f"{PAIR} finding label_a label_b", _conflicts),
    "misspelt.csv": Table(f"{PHOTOGRAPH} column value accepted", _misspelt),
    "contradictions.csv": Table(f"{PHOTOGRAPH} finding label implied because", _contradictions),
    "balance.csv": Table("finding by group label photographs patients", _balance),
    "shortcuts.csv": Table("finding label clue auc low high n alarm", _shortcuts),
    "one_sided.csv": Table("finding clue source positives unknown", _one_sided),
    "label_errors.csv": Table(
        f"{PHOTOGRAPH} finding rank label suggested doubt likely", _label_errors
    ),
}
