"""Writing results: whole or not at all, never over an input, and with text kept as text."""

import csv
import hashlib
import math
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from fundoscope.errors import InputError

StrPath = str | os.PathLike[str]
OneOrMore = StrPath | Sequence[StrPath]

OUTPUT_MARKER = ".fundoscope-output"
"""A folder that holds this file is ours, and is passed over in a search for photographs."""

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_paths(given: OneOrMore) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))


def file_digest(path: Path) -> str:
    """How a training record knows a file again."""
    return hashlib.sha256(path.read_bytes()).hexdigest()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path that takes the place of `path` once the block has finished."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write UTF-8. None, NaN and a missing key are all an empty cell."""
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(map(_cell, columns))
        writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.6g}"
    if isinstance(value, str) and value.startswith(FORMULA_STARTS):
        return "'" + value  # A spreadsheet would otherwise run it.
    return value


def refuse_to_overwrite(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    existing = [output for output in outputs if output.exists()]
    for given in inputs if existing else ():
        for output in existing:
            if given.exists() and output.samefile(given):
                raise InputError(f"{output} is also an input. Choose another place for the output.")


def make_own_folder(folder: Path) -> Path:
    """Make a folder that we may empty, and that later runs will not search for photographs."""
    if folder.is_dir() and not (folder / OUTPUT_MARKER).exists() and any(folder.iterdir()):
        raise InputError(f"{folder} holds files of yours. Choose another place for the output.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / OUTPUT_MARKER).touch()
    return folder
