"""A folder with a folder of photographs for each class, perhaps under train/, val/ and test/."""

from pathlib import Path

from fundoscope.clinical.terms import Split
from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.values import SPLITS, plain, words_of
from fundoscope.errors import InputError
from fundoscope.photos.find import find_photographs

CLASS_COLUMN = "class"

FILLER_WORDS = frozenset({"set", "data", "images", "split"})


def read_class_folders(folder: Path, problems: list[str], *, site: str) -> list[Entry]:
    """An entry for each photograph. One that is in no class folder is added to `problems`."""
    photographs = find_photographs(folder)
    if not photographs:
        raise InputError(f"There are no photographs in {folder}.")
    depth = len(folder.parts)
    splits = {top: _split_of(top) for top in {path.parts[depth] for path in photographs}}
    entries, loose = [], []
    for path in photographs:
        folders = path.parts[depth:-1]
        split = splits[folders[0]] if folders else None
        classes = folders[1:] if split else folders
        if classes:
            entries.append(
                Entry(
                    path=path,
                    image=str(path),
                    origin=str(path),
                    site=site,
                    split=split,
                    cells={CLASS_COLUMN: classes[0]},
                )
            )
        else:
            loose.append(path)
    if not entries:
        raise InputError(
            f"{folder} has no class folders. Put each class's photographs in a folder of its "
            "own, or give a CSV or Excel table."
        )
    problems += [f"{path} is in no class folder. Move it into one, or away." for path in loose]
    return entries


def _split_of(name: str) -> Split | None:
    """`Training Set` is a split, and `test positive` is a class."""
    return SPLITS.get(plain(" ".join(word for word in words_of(name) if word not in FILLER_WORDS)))
