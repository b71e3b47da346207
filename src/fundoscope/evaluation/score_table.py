"""Tables of truths and scores as columns of text, which need no photographs."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import TypeVar

import numpy as np

from fundoscope.cohorts.cohort import parse_identifier
from fundoscope.cohorts.columns import DATE, EYE, IMAGE, PATIENT, SITE, SPLIT, Role
from fundoscope.cohorts.dates import date_parser
from fundoscope.cohorts.sheet import Sheet, read_sheet
from fundoscope.cohorts.sites import site_names
from fundoscope.cohorts.values import SPLITS, parse_eye, parse_number, parse_split, plain
from fundoscope.errors import InputError, refuse_if_any
from fundoscope.evaluation.cases import Cases
from fundoscope.evaluation.groups import read_groupings
from fundoscope.evaluation.remarks import Remarks
from fundoscope.evaluation.selection import select_rows
from fundoscope.stats.arrays import Floats

Value = TypeVar("Value")

DECIMAL_POINT = re.compile(r"-?\d+\.?\d*([eE][+-]?\d{1,2}|[eE]-\d{3})?")
DECIMAL_COMMA = re.compile(r"-?(0,\d+|\d+,(\d\d?|\d{4,}))")


@dataclass(frozen=True)
class ScoreTable:
    """Several sheets, end to end."""

    sheets: Sequence[Sheet]

    def __len__(self) -> int:
        return self._starts[-1]

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(sheet.rows) for sheet in self.sheets)]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for sheet in self.sheets for column in sheet.columns))

    def origin(self, row: int) -> str:
        place = bisect_right(self._starts, row) - 1
        return self.sheets[place].origin(row - self._starts[place])

    def cells(self, column: str) -> list[str]:
        return [row.get(column, "") for sheet in self.sheets for row in sheet.rows]

    def require(self, column: str) -> None:
        refuse_if_any(
            [
                f"{sheet.name} has no column {column!r}. It has {', '.join(sheet.columns)}."
                for sheet in self.sheets
                if column not in sheet.columns
            ]
        )

    def role(self, role: Role) -> list[str]:
        texts = []
        for sheet in self.sheets:
            column = role.find(sheet)
            texts += sheet.column(column) if column else [""] * len(sheet.rows)
        return texts

    def parsed(
        self, name: str, texts: Sequence[str], parse: Callable[[str], Value], problems: list[str]
    ) -> list[Value | None]:
        """Each different text is parsed once. One that is refused is None, and a problem."""
        values, refused = {}, {}
        for text in set(texts):
            try:
                values[text] = parse(text)
            except InputError as error:
                refused[text] = str(error)
        if refused:
            problems += [
                f"{self.origin(row)}, {name}: {refused[text]}"
                for row, text in enumerate(texts)
                if text in refused
            ]
        return list(map(values.get, texts))

    def numbers(self, column: str, problems: list[str]) -> Floats:
        """NaN where the cell is empty."""
        texts = self.cells(column)
        # A 0,25 in the column settles what 1,234 means.
        commas = any("," in text and DECIMAL_COMMA.fullmatch(text) for text in texts)

        def parse(text: str) -> float | None:
            if commas and "." not in text:
                text = text.replace(",", ".")
            if DECIMAL_POINT.fullmatch(text):
                return float(text)
            if text.endswith("%") and (percent := parse_number(text[:-1])) is not None:
                return round(percent / 100, 12)  # So that 57% meets a threshold of 0.57.
            return parse_number(text)

        return np.array(self.parsed(column, texts, parse, problems), float)

    def take(self, rows: Sequence[int]) -> "ScoreTable":
        if len(rows) == len(self):
            return self
        sheets = []
        for sheet, start in zip(self.sheets, self._starts, strict=False):
            own = [row - start for row in rows if 0 <= row - start < len(sheet.rows)]
            kept = [sheet.rows[row] for row in own], [sheet.row_numbers[row] for row in own]
            sheets.append(replace(sheet, rows=kept[0], row_numbers=kept[1]))
        return ScoreTable(sheets)


def read_score_table(paths: Sequence[Path], *, expected: Sequence[str]) -> ScoreTable:
    distinct = {path.resolve(): path for path in paths}.values()
    sheets = [read_sheet(path, expected=expected) for path in distinct]
    refuse_if_any([f"{sheet.name} has a header and no rows." for sheet in sheets if not sheet.rows])
    return ScoreTable(sheets)


def chosen_rows(table: ScoreTable, split: str | None, remarks: Remarks) -> ScoreTable:
    problems: list[str] = []
    texts = table.role(SPLIT)
    if split and plain(split) == "all":
        return table
    if split is None and not any(plain(text) in SPLITS for text in set(texts)):
        return table  # Such as a column "set" of internal and external.
    splits = table.parsed("split", texts, parse_split, problems)
    sites = _sites(table, problems)
    refuse_if_any(problems)
    return table.take(select_rows(splits, sites, split, remarks))


def read_cases(
    table: ScoreTable, problems: list[str], *, by: Sequence[str], remarks: Remarks
) -> Cases:
    def read(role: Role, parse: Callable[[str], str | None]) -> list[str]:
        return [value or "" for value in table.parsed(role.name, table.role(role), parse, problems)]

    parse_date = date_parser(table.role(DATE))

    def day(text: str) -> str:
        with suppress(InputError):  # A date only tells visits apart, which its text does too.
            return str(parse_date(text) or "")
        return text

    names, sites = table.role(IMAGE), _sites(table, problems)
    eyes = read(EYE, parse_eye)
    if not any(names):
        names = [table.origin(row) for row in range(len(table))]
    return Cases(
        names=names,
        sites=sites,
        ids=read(PATIENT, _name),
        eyes=eyes,
        dates=read(DATE, day),
        groupings=read_groupings(
            table.columns,
            table.cells,
            known={"site": sites, "eye": eyes},
            by=by,
            notes=remarks.notes,
        ),
    )


def _name(text: str) -> str | None:
    """An accent is the same, whether it is stored with its letter or after it."""
    return parse_identifier(unicodedata.normalize("NFC", text))


def _sites(table: ScoreTable, problems: list[str]) -> list[str]:
    """Of several tables, one with no site column is a site of its own."""
    sheets = table.sheets
    names = site_names([sheet.path for sheet in sheets]) if len(sheets) > 1 else [""]
    defaults = (name for name, sheet in zip(names, sheets, strict=True) for _ in sheet.rows)
    given = table.parsed("site", table.role(SITE), _name, problems)
    return [site or default for site, default in zip(given, defaults, strict=True)]
