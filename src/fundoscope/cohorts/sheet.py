"""A CSV or Excel file as rows of text, wherever its header row is."""

import csv
import datetime
import io
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from fundoscope.errors import InputError, refuse_if_any
from fundoscope.files import FORMULA_STARTS

EXCEL_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"})
TABLE_SUFFIXES = EXCEL_SUFFIXES | {".csv", ".tsv", ".txt"}

DELIMITERS = (",", ";", "\t")
HEADER_WITHIN = 50
"""The header is looked for among this many rows."""

TOTALS = frozenset({"total", "totals", "grand_total", "sum"})

Grid = list[list[str]]


@dataclass(frozen=True, kw_only=True, slots=True)
class Sheet:
    path: Path
    worksheet: str
    """Empty unless the file is a workbook with several."""
    columns: tuple[str, ...]
    """By `column_name`, in the table's order."""
    rows: list[dict[str, str]]
    """Each has every column, trimmed."""
    row_numbers: list[int]
    """The number that a spreadsheet shows beside each row."""

    @property
    def name(self) -> str:
        return _name(self.path, self.worksheet)

    def origin(self, index: int) -> str:
        """Where to send the user to mend `rows[index]`."""
        return f"{self.name}, row {self.row_numbers[index]}"

    def column(self, name: str) -> list[str]:
        return [row[name] for row in self.rows]


def column_name(text: str) -> str:
    """The spelling by which headers are compared: "Retinopathy grade" is `retinopathy_grade`."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    # Not \w, which would drop the vowel signs of Hindi and Thai.
    kept = (letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in folded)
    return "_".join("".join(kept).split())


def read_sheet(path: Path, *, expected: Collection[str] = ()) -> Sheet:
    """Read the one table in a file. `expected` names columns that mark the header row."""
    first, *others = read_sheets(path, expected=expected)
    if others:
        names = ", ".join(repr(sheet.worksheet) for sheet in (first, *others))
        raise InputError(
            f"{path} has several worksheets that could be the table: {names}. "
            "Save each one that you need as a file of its own, or hide the others."
        )
    return first


def read_sheets(path: Path, *, expected: Collection[str] = ()) -> list[Sheet]:
    """Read every visible worksheet that has an expected column, or all if none has."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if path.suffix.lower() in EXCEL_SUFFIXES:
        grids = _read_workbook(path)
    else:
        grids = {"": _read_csv(path, expected)}
    filled = {name: grid for name, grid in grids.items() if any(map(any, grid))}
    if not filled:
        raise InputError(f"{path} is empty.")
    marked = {
        name: grid
        for name, grid in filled.items()
        if _has_any(grid[_header_index(grid, expected)], expected)
    }
    return [
        _to_sheet(path, name if len(filled) > 1 else "", grid, expected)
        for name, grid in (marked or filled).items()
    ]


def _name(path: Path, worksheet: str) -> str:
    return f"{path}, worksheet {worksheet!r}" if worksheet else str(path)


def _read_workbook(path: Path) -> dict[str, Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    merges = path.suffix.lower() != ".ods"  # The library cannot read those of ODS.
    grids = {}
    try:
        with CalamineWorkbook.from_path(path) as book:
            for tab in book.sheets_metadata:
                if tab.visible == SheetVisibleEnum.Visible:
                    sheet = book.get_sheet_by_name(tab.name, load_merged_cells=merges)
                    rows = sheet.to_python(skip_empty_area=False)
                    grids[tab.name] = [[_excel_text(value) for value in row] for row in rows]
                    _fill_down(grids[tab.name], sheet.merged_cell_ranges if merges else ())
    except (CalamineError, OSError) as error:
        raise InputError(
            f"{path} cannot be read as a workbook ({error}). "
            'Save it again as Excel, without a password, or as "CSV UTF-8".'
        ) from error
    return grids


def _fill_down(grid: Grid, merged: Sequence[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A patient's cell, merged over the rows of both eyes, belongs to both."""
    for (top, column), (bottom, _) in merged:
        for row in grid[top + 1 : bottom + 1]:
            if column < len(row) and any(row):
                row[column] = grid[top][column]


def _excel_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # Excel holds the id 7 as 7.0.
    if isinstance(value, datetime.date):
        return value.isoformat()
    return _trim(str(value))


def _read_csv(path: Path, expected: Collection[str]) -> Grid:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f'{path} is not UTF-8. Save it as "CSV UTF-8" or as Excel.') from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error

    if "\0" in text:  # No path may hold one.
        raise InputError(f'{path} is not plain text. Save it as "CSV UTF-8" or as Excel.')

    grid: Grid = []
    try:
        if declared := re.match(r'"?sep=(.)"?[,;\t]*\n', text, re.IGNORECASE):
            # Excel does not show this line, so it has no row number.
            text, delimiter = text[declared.end() :], declared[1]
        else:
            delimiter = max(DELIMITERS, key=lambda each: _fit(text, each, expected))
        # Strict, or a quotation mark that is never closed would swallow the rows after it.
        lines = io.StringIO(text)
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
            grid.append([_trim(cell) for cell in row])
    except csv.Error as error:
        raise InputError(
            f"{path}, row {len(grid) + 1}: {error}. Check the quotation marks, "
            'or save it again as "CSV UTF-8" or as Excel.'
        ) from error
    return grid


def _fit(text: str, delimiter: str, expected: Collection[str]) -> tuple[bool, int, int]:
    """How well a delimiter explains the top of the file; more is better."""
    lines = islice(io.StringIO(text[:100_000]), HEADER_WITHIN)
    grid = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    if not any(map(any, grid)):
        return True, 0, 0  # Nothing but this delimiter.
    header = grid[_header_index(grid, expected)]
    alike = sum(len(row) == len(header) > 1 for row in grid)
    return _has_any(header, expected), alike, len(header)


def _trim(cell: str) -> str:
    if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS):
        cell = cell[1:]  # Undoes `files.write_csv`.
    return cell.strip()


def _has_any(row: Sequence[str], expected: Collection[str]) -> bool:
    return any(column_name(cell) in expected for cell in row)


def _header_index(grid: Grid, expected: Collection[str]) -> int:
    """The first row with the most words, preferring one that names an expected column."""

    def likeness(index: int) -> tuple[bool, int]:
        # Numbers do not count, so that a note such as "Images, 490" loses to the header under it.
        words = sum(any(map(str.isalpha, cell)) for cell in grid[index])
        return _has_any(grid[index], expected), words

    filled = (index for index, row in enumerate(grid) if any(row))
    return max(islice(filled, HEADER_WITHIN), key=likeness)


def _is_footer(row: Sequence[str]) -> bool:
    """A total, or a rule with no letter or digit in it."""
    return next(filter(None, map(column_name, row)), "total") in TOTALS


def _to_sheet(path: Path, worksheet: str, grid: Grid, expected: Collection[str]) -> Sheet:
    start = _header_index(grid, expected)
    header = grid[start]
    places: dict[str, list[int]] = {}
    for place, heading in enumerate(header):
        if name := column_name(heading):
            places.setdefault(name, []).append(place)

    where = _name(path, worksheet)
    problems = []
    body, row_numbers = [], []
    for number, row in enumerate(grid[start + 1 :], start + 2):
        if any(row[len(header) :]):
            problems.append(
                f"{where}, row {number}: {len(row)} cells under a header of {len(header)}; the "
                f"last is {row[-1]!r}. Put quotation marks around a value that holds the "
                "separator, or give the extra column a name."
            )
        row = row + [""] * (len(header) - len(row))
        # Tables that were joined end to end repeat their header.
        if row != header and any(row[same[0]] for same in places.values()):
            body.append(row)
            row_numbers.append(number)
    if body and _is_footer(body[-1]):
        del body[-1], row_numbers[-1]

    for name, (first, *repeats) in places.items():
        if any(row[first] != row[place] for place in repeats for row in body):
            problems.append(
                f"{where}, row {start + 1}: {len(repeats) + 1} columns are named {name!r}, and "
                "they differ. Give each a name of its own."
            )
    refuse_if_any(problems)
    return Sheet(
        path=path,
        worksheet=worksheet,
        columns=tuple(places),
        rows=[{name: row[same[0]] for name, same in places.items()} for row in body],
        row_numbers=row_numbers,
    )
