"""Graders' sheets, long or wide, as votes on photographs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fundoscope.cohorts import columns
from fundoscope.cohorts.consensus.layout import (
    GRADER,
    POSITION,
    ROUND,
    Panel,
    Slot,
    Voice,
    find_slots,
)
from fundoscope.cohorts.consensus.photographs import Graded, merge_rows
from fundoscope.cohorts.consensus.scale import UNGRADABLE, Scale, scale_for
from fundoscope.cohorts.sheet import Sheet, column_name, read_sheets
from fundoscope.cohorts.values import plain
from fundoscope.errors import InputError, refuse_if_any

Readings = dict[str, dict[int, list[int]]]
"""For each grader, for each photograph's number, that grader's votes from first to last."""


@dataclass(frozen=True, kw_only=True)
class Gradings:
    photographs: list[Graded]
    voices: dict[str, Voice]
    scales: dict[str, Scale]
    readings: dict[str, Readings]
    """By label, as `scales` is."""
    notes: list[str]


@dataclass(frozen=True, kw_only=True, slots=True)
class _Cell:
    photograph: int
    slot: Slot
    grader: str
    voice: Voice
    text: str
    turn: tuple[bool, int]
    origin: str


def read_gradings(paths: Sequence[Path], *, panel: Panel, known: Sequence[Scale]) -> Gradings:
    sheets = [
        sheet
        for path in {path.resolve(): path for path in paths}.values()
        for sheet in read_sheets(path, expected=columns.IMAGE.spellings)
    ]
    findings = {name: scale.columns[0] for scale in reversed(known) for name in scale.columns}
    problems: list[str] = []
    slots = []
    for sheet in sheets:
        try:
            columns.image_column(sheet)
            slots.append(find_slots(sheet, panel, findings, alone=len(sheets) == 1))
        except InputError as error:
            problems.append(str(error))
    refuse_if_any(problems)

    own = GRADER.spellings | ROUND.spellings | POSITION.spellings
    own |= {slot.column for some in slots for slot in some}
    merged = merge_rows(sheets, problems, leave_out=own)
    cells = [
        cell
        for parts in zip(sheets, slots, merged.numbers, _owners(sheets), strict=True)
        for cell in _cells(*parts, panel, problems)
    ]
    by_label = defaultdict(list)
    for cell in sorted(cells, key=lambda cell: cell.turn):
        by_label[cell.slot.label].append(cell)
    scales = {
        label: scale_for(label, {cell.text for cell in some}, known)
        for label, some in by_label.items()
    }
    readings = {label: _readings(by_label[label], scales[label], problems) for label in scales}

    # One row that calls a grader senior is enough.
    voices = {cell.grader: Voice.GRADER for cell in cells}
    voices |= {cell.grader: cell.voice for cell in cells if cell.voice != Voice.GRADER}
    problems += _unmet(
        panel, voices, {findings.get(name, name) for name in panel.labels} - {*scales}
    )
    refuse_if_any(problems)
    return Gradings(
        photographs=merged.photographs,
        voices=voices,
        scales=scales,
        readings=readings,
        notes=merged.notes,
    )


def _owners(sheets: Sequence[Sheet]) -> list[str]:
    """Whose each sheet is, if its rows do not say: by the first name that tells sheets apart."""
    for names in (
        [sheet.worksheet or sheet.path.stem for sheet in sheets],
        [sheet.path.resolve().parent.name for sheet in sheets],
        [f"{sheet.path.stem} {sheet.worksheet}" for sheet in sheets],
    ):
        if len(set(map(column_name, names))) == len(sheets):
            return list(map(column_name, names))
    return [column_name(sheet.name) for sheet in sheets]


def _cells(
    sheet: Sheet,
    slots: Sequence[Slot],
    numbers: Sequence[int],
    owner: str,
    panel: Panel,
    problems: list[str],
) -> Iterator[_Cell]:
    grader_column, round_column, role_column = (r.find(sheet) for r in (GRADER, ROUND, POSITION))
    name_of = cache(column_name)
    seen = set()
    for index, (row, photograph) in enumerate(zip(sheet.rows, numbers, strict=True)):
        whose = name_of(row[grader_column]) if grader_column else owner
        turn = plain(row[round_column]) if round_column else ""
        for slot in slots:
            text, grader = row[slot.column], slot.grader or whose
            if not plain(text):
                continue
            if not grader:
                problems.append(f"{sheet.origin(index)}: the grade {text!r} has no grader.")
                continue
            # A long sheet repeats the examination's column on every grader's row.
            if grader_column and slot.grader:
                if (key := (photograph, slot, plain(text))) in seen:
                    continue
                seen.add(key)
            voice = panel.voice_of(grader)
            if role_column and not slot.grader and voice == Voice.GRADER:
                voice = panel.voice_of(name_of(row[role_column]))
            if panel.graders and voice == Voice.GRADER and grader not in panel.graders:
                continue
            yield _Cell(
                photograph=photograph,
                slot=slot,
                grader=grader,
                voice=voice,
                text=text,
                turn=(slot.repeat, int(turn) if turn.isdecimal() else 0),
                origin=sheet.origin(index),
            )


def _readings(cells: Sequence[_Cell], scale: Scale, problems: list[str]) -> Readings:
    votes = {text: scale.vote(text) for text in {cell.text for cell in cells}}
    readings: Readings = {}
    for cell in cells:
        if (vote := votes[cell.text]) is None:
            problems.append(
                f"{cell.origin}: {cell.slot.column} is {cell.text!r}. Accepted: "
                f"{', '.join(scale.classes)} or their names, {UNGRADABLE}, or an empty cell."
            )
        else:
            readings.setdefault(cell.grader, {}).setdefault(cell.photograph, []).append(vote)
    return readings


def _unmet(panel: Panel, voices: Mapping[str, Voice], labels: set[str]) -> list[str]:
    found = ", ".join(voices) or "nobody"
    problems = [f"No sheet has grades of {label}." for label in sorted(labels)]
    problems += [
        f"No sheet has grades by {name!r}. There are grades by {found}."
        for name in (*panel.graders, *panel.seniors, *filter(None, [panel.exam]))
        if name not in voices
    ]
    return problems
