"""What a column named with --label, or a set of class folders, means."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from fundoscope.cohorts.class_folders import CLASS_COLUMN
from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.sheet import column_name
from fundoscope.cohorts.values import YES_NO, parse_yes_no, plain, words_of
from fundoscope.errors import InputError
from fundoscope.studies.labels import column_names
from fundoscope.studies.schema import MOST_CLASSES, Finding, Study

log = logging.getLogger(__name__)

NEUTRAL_WORDS = frozenset(
    "adjudicated category class classification consensus diagnosis final gold grade grader grading"
    " ground gt label labels level reference score severity stage standard target truth y".split()
)
"""A column whose name has no other words does not say which disease it is about."""

HEALTHY = ("0", "normal", "healthy", "none", "no", "negative", "absent", "control", "controls")
GOOD = ("gradable", "gradeable", "good", "ok", "well", "clear", "usable")
UNGRADABLE = ("ungradable", "ungradeable", "not gradable", "not gradeable")


def spellings(entries: Sequence[Entry], column: str) -> list[str]:
    """The different values of a column, each in its commonest spelling."""
    if not any(column in entry.cells for entry in entries):
        columns = dict.fromkeys(name for entry in entries for name in entry.cells)
        raise InputError(f"There is no column {column!r}. The columns are {', '.join(columns)}.")
    counts = Counter(entry.cells.get(column, "") for entry in entries)
    values: dict[str, str] = {}
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        values.setdefault(plain(text), text)
    return [text for spelling, text in sorted(values.items()) if spelling]


def finding_in(
    column: str,
    values: Sequence[str],
    findings: Mapping[str, Finding],
    *,
    yes_no: str | None = None,
) -> str | None:
    """The finding that a column holds, or None if it may hold something else.

    `cataract`, graded mild to severe, must never be taken for retinopathy, so the values decide
    only when the column's name says nothing against them. Bare yes and no mean `yes_no`.
    """
    for name, finding in findings.items():
        if column in column_names(name, finding):
            return name
    only_yes_no = all(parse_yes_no(value) is not None for value in values)

    def fit(name: str) -> float:
        finding = findings[name]
        about = words_of(" ".join((name, finding.title, *finding.columns)))
        if not set(words_of(column)) <= NEUTRAL_WORDS | set(about) or (
            only_yes_no and name != yes_no
        ):
            return 0
        known = {value: finding.class_of(value) for value in values}
        return sum(number is not None for number in known.values()) / len(values)

    # Most of the values are enough: the rest are then reported as mistakes.
    best = max(findings, key=fit, default=None) if values else None
    return best if best and fit(best) > 0.5 else None


def reading_from(entries: Sequence[Entry], column: str, name: str) -> list[Entry]:
    """The entries, with `column` standing in for the finding's own."""
    return [
        replace(entry, cells={**entry.cells, name: entry.cells[column]})
        if column in entry.cells
        else entry
        for entry in entries
    ]


def label_column(entries: Sequence[Entry], label: str | None) -> str | None:
    """The column that the user named, or else the one that class folders fill."""
    if label:
        return column_name(label)
    return CLASS_COLUMN if any(set(e.cells) == {CLASS_COLUMN} for e in entries) else None


def finding_of_label(column: str, entries: Sequence[Entry], studies: Sequence[Study]) -> str:
    """Which of the studies' findings, or of those that they are derived from, the column holds."""
    values, yes_no = spellings(entries, column), studies[0].yes_no
    findings = {name: f for study in studies for name, f in study.findings.items()}
    sources = {name: f for study in studies for name, f in study.sources.items()}
    if name := finding_in(column, values, findings | sources, yes_no=yes_no):
        return name
    for name, source in sources.items():
        if source.kind == "nominal" and None not in map(source.class_of, values):
            return name
    if len(findings) == 1:
        return next(iter(findings))
    raise InputError(
        f"It is not clear which finding {column} holds, with values such as"
        f" {', '.join(values[:8])}. Name the column after one of: {', '.join(findings)}."
    )


def own_finding(column: str, values: Sequence[str]) -> Finding:
    """A finding with the user's classes. All are referred, except those named as healthy."""
    if not 2 <= len(values) <= MOST_CLASSES:
        raise InputError(
            f"{column} has {len(values)} different values, and training needs 2 to {MOST_CLASSES}."
        )
    settings: dict[str, object] = {"columns": (column,)}
    if all(parse_yes_no(value) is not None for value in values):
        if set(words_of(column)) & {
            *HEALTHY,
            *GOOD,
        }:  # In a column `normal`, yes is the healthy one.
            words = {
                str(int(yes)): [w for w in YES_NO if YES_NO[w] is yes] for yes in (True, False)
            }
            settings |= {"kind": "nominal", "classes": ["1", "0"], "normal": ["1"], "words": words}
        return Finding.model_validate(settings | {"sensitivity": 0.9})
    if all(plain(value).isdecimal() for value in values):
        classes = sorted(map(plain, values), key=int)
        normal = [label for label in classes if int(label) == 0]
        settings["kind"] = "ordinal"
    else:
        ungradable = [value for value in values if plain(value) in UNGRADABLE][:1]
        rest = [value for value in values if value not in ungradable]
        normal = [value for value in rest if says_healthy(value, {*map(plain, (column, *rest))})]
        if len(normal) == len(rest):
            normal = []
        classes = [*ungradable, *normal, *(value for value in rest if value not in normal)]
        settings |= {"kind": "nominal", "ungradable": next(iter(ungradable), None)}
    if normal:
        settings["sensitivity"] = 0.9
    else:
        log.warning(
            "No class of %s is named normal, healthy, none or 0, so `screen` will refer them all."
            " A study file can say which are normal.",
            column,
        )
    return Finding.model_validate(settings | {"classes": classes, "normal": normal})


def says_healthy(value: str, subjects: set[str]) -> bool:
    """`no glaucoma` beside `glaucoma` does; `no view` and `non-proliferative` do not."""
    negation, _, rest = plain(value).partition(" ")
    denies_a_disease = negation in ("no", "not") and rest in subjects - {*HEALTHY, *GOOD}
    return plain(value) in HEALTHY or denies_a_disease
