"""Tables and folders of class folders, as a list of entries."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from fundoscope.clinical.terms import Eye
from fundoscope.cohorts import columns
from fundoscope.cohorts.class_folders import read_class_folders
from fundoscope.cohorts.dates import date_parser
from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.locate import as_written, locate
from fundoscope.cohorts.sheet import Sheet, read_sheet
from fundoscope.cohorts.sites import site_names, split_of_table
from fundoscope.cohorts.values import (
    is_unknown,
    parse_eye,
    parse_population,
    parse_split,
)
from fundoscope.errors import InputError, refuse_if_any

Value = TypeVar("Value")

EYEPACS_NAME = re.compile(r"(\d+)_(left|right)")


def read_cohort(tables: Sequence[Path], *, must_exist: bool = True) -> list[Entry]:
    """One entry for each row, or for each photograph in a class folder.

    Without `must_exist`, a row whose photograph is missing keeps its entry.
    """
    problems: list[str] = []
    entries = collect_cohort(tables, problems, must_exist=must_exist)
    refuse_if_any(problems)
    return entries


def collect_cohort(
    tables: Sequence[Path], problems: list[str], *, must_exist: bool = True
) -> list[Entry]:
    """Like `read_cohort`, but adds to `problems`, for a caller that has its own to report."""
    distinct = list({table.resolve(): table for table in tables}.values())
    entries = []
    for table, site in zip(distinct, site_names(distinct), strict=True):
        try:
            if table.is_dir():
                own = _with_eyepacs_names(read_class_folders(table, problems, site=site))
            else:
                sheet = read_sheet(table, expected=columns.IMAGE.spellings)
                own = entries_of(sheet, problems, site=site, must_exist=must_exist)
        except InputError as error:
            problems.append(str(error))
            continue
        # Given train.csv and test.csv, nobody means the second to be trained on.
        split = split_of_table(table) if len(distinct) > 1 else None
        named = split and not any(entry.split for entry in own)
        entries += [replace(entry, split=split) for entry in own] if named else own
    return entries


def entries_of(sheet: Sheet, problems: list[str], *, site: str, must_exist: bool) -> list[Entry]:
    """An entry for each row of a sheet. What is wrong with a row is added to `problems`."""
    names = sheet.column(columns.image_column(sheet))
    if not names:
        raise InputError(f"{sheet.name} has a header and no rows.")

    found: dict[columns.Role, str | None] = dict.fromkeys(columns.DETAILS)
    for role in found:
        try:
            found[role] = role.find(sheet)
        except InputError as error:
            problems.append(str(error))
    texts = {role: sheet.column(column) if column else [] for role, column in found.items()}

    def parsed(role: columns.Role, parse: Callable[[str], Value | None]) -> list[Value | None]:
        values: list[Value | None] = [None] * len(names)
        for index, text in enumerate(texts[role]):
            try:
                values[index] = parse(text) if text else None
            except InputError as error:
                problems.append(f"{sheet.origin(index)}, {found[role]}: {error}")
        return values

    patients = parsed(columns.PATIENT, parse_identifier)
    sites = parsed(columns.SITE, parse_identifier)
    eyes = parsed(columns.EYE, parse_eye)
    dates = parsed(columns.DATE, date_parser(texts[columns.DATE]))
    births = parsed(columns.BIRTH_DATE, date_parser(texts[columns.BIRTH_DATE]))
    populations = parsed(columns.POPULATION, parse_population)
    splits = parsed(columns.SPLIT, parse_split)
    problems += [
        f"{sheet.origin(index)}: the birth date {birth} is after the photograph's date {date}."
        for index, (birth, date) in enumerate(zip(births, dates, strict=True))
        if birth and date and birth > date
    ]
    paths = _paths(sheet, names, problems, must_exist=must_exist)
    entries = [
        Entry(
            path=paths[index],
            image=names[index],
            origin=sheet.origin(index),
            table=sheet.path,
            site=sites[index] or site,
            patient=patients[index] or "",
            eye=eyes[index],
            date=dates[index],
            birth_date=births[index],
            population=populations[index],
            split=splits[index],
            cells=row,
        )
        for index, row in enumerate(sheet.rows)
    ]
    return _with_eyepacs_names(entries)


def parse_identifier(text: str) -> str | None:
    if re.fullmatch(r"\d[.,]\d+E\+\d\d", text):
        raise InputError(
            f"{text!r} is an id that a spreadsheet has rounded, which would merge different "
            "people. Format the column as text and enter the ids again."
        )
    return None if is_unknown(text) else text


def _paths(
    sheet: Sheet, names: Sequence[str], problems: list[str], *, must_exist: bool
) -> list[Path]:
    found = locate(sheet.path, filter(None, names))
    paths = []
    for index, name in enumerate(names):
        matches = found.get(name, [])
        if not name:
            problems.append(
                f"{sheet.origin(index)}: no photograph is named. Name one, or delete the row."
            )
        elif len(matches) > 1:
            problems.append(
                f"{sheet.origin(index)}: {name!r} could be {' or '.join(map(str, matches[:3]))}. "
                "Write its folder and extension too."
            )
        elif not matches and must_exist:
            problems.append(
                f"{sheet.origin(index)}: there is no photograph {name!r} in or under "
                f"{sheet.path.parent.absolute()}. Give its name, or its path from that folder."
            )
        paths.append(matches[0] if matches else as_written(sheet.path, name))
    return paths


def _with_eyepacs_names(entries: list[Entry]) -> list[Entry]:
    """EyePACS has no patient column, and names every photograph like `10_left`."""
    if any(entry.patient for entry in entries):
        return entries
    named = []
    for entry in entries:
        parts = EYEPACS_NAME.fullmatch(entry.path.stem)
        if not parts:
            return entries
        named.append(replace(entry, patient=parts[1], eye=entry.eye or Eye(parts[2])))
    return named
