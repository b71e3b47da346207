"""Whatever was given to screen, as one entry for each photograph."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from fundoscope.cohorts.cohort import collect_cohort
from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.pattern import fill_from_names
from fundoscope.cohorts.sheet import TABLE_SUFFIXES
from fundoscope.errors import InputError, refuse_if_any
from fundoscope.photos.find import find_photographs, is_junk

DETAILS = ("patient", "eye", "date", "birth_date", "population")


def gather(paths: Sequence[Path], *, pattern: str | None = None) -> list[Entry]:
    """Read photographs, folders and tables. The rows of tables come first.

    `pattern` fills in, from a file's name, what no table gave.
    """
    problems: list[str] = []
    tables, photographs = [], []
    for path in paths:
        if path.is_dir():
            photographs += find_photographs(path)
        elif not path.exists():
            problems.append(f"There is no file or folder {path}.")
        elif is_junk(path.name):  # As a shell's `folder/*` brings in.
            continue
        elif path.suffix.lower() in TABLE_SUFFIXES:
            tables.append(path)
        else:
            photographs.append(path)

    resolved = cache(Path.resolve)

    def identity(path: Path) -> tuple[Path, str]:
        # A link to a file is not followed: it has a name of its own, and gets a row of its own.
        return resolved(path.parent), os.path.normcase(path.name)

    by_file: dict[tuple[Path, str], Entry] = {}
    for entry in collect_cohort(tables, problems, must_exist=False):
        first = by_file.setdefault(identity(entry.path), entry)
        if first is not entry and entry.image:
            problems += _disagreements(first, entry)
    refuse_if_any(problems)
    for path in photographs:
        by_file.setdefault(identity(path), Entry(path=path, image=str(path), origin=str(path)))

    entries = list(by_file.values())
    if not entries:
        raise InputError(f"There are no photographs in {', '.join(map(str, paths)) or 'nothing'}.")
    return entries if pattern is None else fill_from_names(entries, pattern)


def _disagreements(first: Entry, second: Entry) -> list[str]:
    return [
        f"{second.origin}: {second.image!r} has the {detail} '{getattr(second, detail) or ''}' "
        f"here and '{getattr(first, detail) or ''}' in {first.origin}. Keep the right row."
        for detail in DETAILS
        if getattr(first, detail) != getattr(second, detail)
    ]
