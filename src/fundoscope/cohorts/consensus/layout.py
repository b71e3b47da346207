"""Which columns of a sheet hold whose grades, and of what."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from fundoscope.cohorts import columns
from fundoscope.cohorts.columns import Role
from fundoscope.cohorts.sheet import Sheet
from fundoscope.cohorts.values import plain
from fundoscope.errors import InputError

GRADER = Role(
    "grader",
    "grader_id grader_name rater rater_id reader reader_id annotator observer graded_by",
    "reviewer ophthalmologist doctor",
)
ROUND = Role("round", "session reading attempt repeat")
POSITION = Role("role", "grader_role")

UNNAMED = "grade"
"""The label of grades whose column does not say what they are of."""
GRADE_COLUMNS = (UNNAMED, "grades", "grading", "label", "class", "diagnosis", "rating", "category")
NOT_GRADES = frozenset(
    {"age", "sex", "gender", "camera", "team", "id", "index", "time", "timestamp"}
    | {"note", "notes", "comment", "comments", "remark", "remarks"}
).union(*(role.spellings for role in (columns.IMAGE, *columns.DETAILS, ROUND, POSITION)))

SOME_GRADER = re.compile(r"(grader|rater|reader|annotator|observer|doctor|expert)(_?\d+|_.+|[a-z])")
SENIOR = re.compile(r"(senior|arbiter|arbitrator|adjudicator)(_?\d+|_.+)?")
EXAM = re.compile(r"(clinical_)?exam(ination)?|clinical")
ASIDE = re.compile(r"_(notes?|comments?|remarks?|date|time|confidence)$")
REPEAT = re.compile(r"_(repeat|regrade|retest|again)$")


class Voice(StrEnum):
    GRADER = "grader"
    SENIOR = "senior"
    EXAM = "exam"


@dataclass(frozen=True, kw_only=True)
class Panel:
    """What the user has said about the sheets. Every name is a `column_name`."""

    labels: Sequence[str] = ()
    graders: Sequence[str] = ()
    seniors: Sequence[str] = ()
    exam: str | None = None

    def voice_of(self, name: str) -> Voice:
        if name in self.graders:
            return Voice.GRADER
        if name in self.seniors or SENIOR.fullmatch(name):
            return Voice.SENIOR
        if name == self.exam or EXAM.fullmatch(name):
            return Voice.EXAM
        return Voice.GRADER


@dataclass(frozen=True, slots=True)
class Slot:
    """A column of grades."""

    column: str
    label: str
    grader: str | None = None
    """None where the row or the sheet says whose they are."""
    repeat: bool = False


def find_slots(sheet: Sheet, panel: Panel, known: Mapping[str, str], *, alone: bool) -> list[Slot]:
    """`known` leads from a column's name to its finding's. `alone` is for the only sheet."""
    grader_column = GRADER.find(sheet)
    given = (*panel.labels, *panel.graders, *panel.seniors, panel.exam)
    free = [
        column
        for column in sheet.columns
        if column not in GRADER.spellings
        and (column in given or not (column in NOT_GRADES or ASIDE.search(column)))
    ]
    wanted = [known.get(label, label) for label in panel.labels]
    names = {**{name: name for name in (*GRADE_COLUMNS, *panel.labels)}, **known}
    named = [slot for column in free if (slot := _named_slot(column, panel, names))]
    others = [slot for slot in named if panel.voice_of(slot.grader or "") != Voice.GRADER]
    rest = [column for column in free if column not in {slot.column for slot in others}]

    own = _own_slots(rest, wanted, known) if grader_column or not alone else []
    wide = [slot for slot in named if slot not in others]
    if own and (grader_column or not wide):
        slots = own + others
    elif grader_column:
        raise _unclear(sheet, rest, "Say which holds the grades with --label COLUMN.")
    elif len(wide) > 1 or (wide and (panel.graders or len(rest) == 1 or not alone)):
        slots = wide + others
    elif not alone and rest:
        # Ana's `a` and `b` may be two findings as well as two graders.
        raise _unclear(sheet, rest, "Name them with --label COLUMN or with --grader COLUMN.")
    elif findings := [column for column in rest if column in names]:
        raise InputError(
            f"{sheet.name} does not say whose grades the column {findings[0]} holds. Add a grader "
            "column, give a sheet for each grader, or name graders' columns with --grader COLUMN."
        )
    elif rest:
        slots = _one_for_each_column(sheet, rest) + others
    elif others:
        slots = others
    else:
        raise InputError(f"{sheet.name} has no column of grades.")
    return _labelled(sheet, slots, wanted, panel)


def _named_slot(column: str, panel: Panel, labels: Mapping[str, str]) -> Slot | None:
    """A column that names its grader: `grader_1`, `senior`, `dr_grade_ana` or `ana_dr_grade`."""
    name = REPEAT.sub("", column)
    if name in panel.graders or name in panel.seniors or name == panel.exam:
        return Slot(column, UNNAMED, name, name != column)
    if name in labels:
        return None
    label, grader = UNNAMED, name
    for spelling in sorted(labels, key=len, reverse=True):
        if name.startswith(f"{spelling}_") or name.endswith(f"_{spelling}"):
            label = labels[spelling]
            grader = name.removeprefix(f"{spelling}_").removesuffix(f"_{spelling}")
            break
    if grader in NOT_GRADES - {*panel.graders}:
        return None
    if panel.voice_of(grader) == Voice.GRADER:
        if panel.graders and grader not in panel.graders:
            return None
        if not panel.graders and grader == name and not SOME_GRADER.fullmatch(name):
            return None
    return Slot(column, label, grader, name != column)


def _own_slots(free: Sequence[str], wanted: Sequence[str], known: Mapping[str, str]) -> list[Slot]:
    """The columns of grades in a sheet where a row is one grader's."""
    slots = [Slot(column, known.get(column, column)) for column in free]
    if chosen := [slot for slot in slots if slot.label in (wanted or known.values())]:
        # Beside `quality`, a column `grade` may be the same finding or another.
        return [] if not wanted and UNNAMED in free else chosen
    usual = [slot for slot in slots if slot.column in GRADE_COLUMNS] or slots
    if len(usual) == 1:
        return [Slot(usual[0].column, UNNAMED)] if wanted else usual
    return []


def _one_for_each_column(sheet: Sheet, free: Sequence[str]) -> list[Slot]:
    """Columns named after people. They are graders only if their values are of a kind."""
    values = {column: list(filter(None, map(plain, sheet.column(column)))) for column in free}
    filled = [column for column in free if values[column]]
    for column in filled if len(filled) > 1 else ():
        elsewhere = {value for other in filled if other != column for value in values[other]}
        own = set(values[column])
        # Graders may spell grades apart, but no scale has a class for each photograph.
        if len(own) > 10 and 2 * len(own & elsewhere) < len(own):
            raise _unclear(sheet, free, "Name each grader's column with --grader COLUMN.")
    return [
        Slot(column, UNNAMED, REPEAT.sub("", column), bool(REPEAT.search(column)))
        for column in filled
    ]


def _labelled(
    sheet: Sheet, slots: Sequence[Slot], wanted: Sequence[str], panel: Panel
) -> list[Slot]:
    """Give unnamed grades the one label that they can have, and keep the wanted labels."""
    labels = list(wanted) or sorted({slot.label for slot in slots} - {UNNAMED}) or [UNNAMED]
    unnamed = [slot for slot in slots if slot.label == UNNAMED and UNNAMED not in labels]
    # A senior rules on what the graders graded, but one grader may grade something else.
    by_graders = any(panel.voice_of(slot.grader or "") == Voice.GRADER for slot in unnamed)
    if unnamed and (len(labels) > 1 or (by_graders and not wanted)):
        column = unnamed[0].column
        raise InputError(
            f"{sheet.name}: it is not clear whether {column} holds {' or '.join(labels)}. "
            f"Name it like {labels[0]}_{column}, or give one --label."
        )
    if len(labels) == 1:
        slots = [
            replace(slot, label=labels[0]) if slot.label == UNNAMED else slot for slot in slots
        ]
    return [slot for slot in slots if slot.label in labels]


def _unclear(sheet: Sheet, free: Sequence[str], advice: str) -> InputError:
    return InputError(
        f"{sheet.name}: it is not clear which columns hold grades, of "
        f"{', '.join(free or sheet.columns)}. {advice}"
    )
