"""From the names in a table to the files that they mean."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from fundoscope.cohorts.values import split_named_in, words_of
from fundoscope.photos.find import find_photographs

Parts = tuple[str, ...]

# A table in a folder named so has its photographs in a neighbouring folder, as IDRiD has.
TABLE_FOLDER_WORDS = frozenset(
    {"groundtruth", "groundtruths", "truth", "truths", "label", "labels", "annotation"}
    | {"annotations", "metadata", "csv", "tables", "sheets", "grades", "gradings", "splits"}
)


def locate(table: Path, names: Iterable[str]) -> dict[str, list[Path]]:
    """The files that each name can mean: none if it is missing, several if it is ambiguous."""
    found: dict[str, list[Path]] = {}
    for name in names:
        if name not in found:
            path = as_written(table, name)
            found[name] = [path] if _is_file(path) else []
    lost = [name for name, paths in found.items() if not paths]
    if lost:
        matches = _search(table, table.parent, lost)
        home = table.parent.resolve()
        if not any(matches.values()) and TABLE_FOLDER_WORDS.intersection(words_of(home.name)):
            matches = _search(table, home.parent, lost)
        found |= matches
    return found


def as_written(table: Path, name: str) -> Path:
    return table.parent / name.replace("\\", "/")


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # A cell of prose is too long to be a name.
        return False


def _search(table: Path, root: Path, names: Sequence[str]) -> dict[str, list[Path]]:
    by_name: dict[str, list[tuple[Parts, Path]]] = {}
    depth = len(root.parts)
    for path in find_photographs(root):
        folders = tuple(map(_fold, path.parts[depth:-1]))
        for name in {_fold(path.name), _fold(path.stem)}:
            by_name.setdefault(name, []).append((folders, path))

    matches = {}
    for name in names:
        *given, last = _fold(name).replace("\\", "/").split("/")
        wanted = tuple(folder for folder in given if folder not in ("", "."))
        # An absolute path may come from another computer, where the folder lay elsewhere.
        moved = re.match(r"[a-zA-Z]:[\\/]|[\\/]", name) is not None
        matches[name] = [
            path
            for folders, path in by_name.get(last, ())
            if _ends_with(folders, wanted) or (moved and _ends_with(wanted, folders))
        ]
    return _keep_to_own_folders(table, depth, matches)


def _keep_to_own_folders(
    table: Path, depth: int, matches: dict[str, list[Path]]
) -> dict[str, list[Path]]:
    """train.csv means train_images/, even for a name that only test_images/ has."""
    split = split_named_in(table.stem)
    folders = {path.parts[depth:-1] for paths in matches.values() for path in paths}
    own = {parts for parts in folders if _fold(table.stem) in map(_fold, parts)} or {
        parts for parts in folders if split and split in map(split_named_in, parts)
    }
    if not own:
        return matches

    def narrowed(paths: list[Path]) -> list[Path]:
        ours = [path for path in paths if path.parts[depth:-1] in own]
        return ours or [
            path for path in paths if not any(map(split_named_in, path.parts[depth:-1]))
        ]

    return {name: narrowed(paths) for name, paths in matches.items()}


def _ends_with(parts: Parts, ending: Parts) -> bool:
    return not ending or parts[-len(ending) :] == ending


def _fold(name: str) -> str:
    # macOS stores an accent apart from its letter, and spreadsheets do not.
    return unicodedata.normalize("NFC", name).casefold()
