"""From a cohort's cells to the masks and points that are marked on its photographs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.locate import locate
from fundoscope.cohorts.sheet import column_name
from fundoscope.cohorts.values import parse_number, plain
from fundoscope.errors import InputError, refuse_if_any
from fundoscope.files import file_digest
from fundoscope.photos.mask import Mask, centre_of, read_mask
from fundoscope.photos.photograph import UnreadableError
from fundoscope.photos.read import read_photograph
from fundoscope.studies.schema import Structure, Study, mask_head
from fundoscope.workers import in_parallel

NOT_IN_VIEW = ("not in view", "not visible", "absent", "none")

Point = tuple[float, float]


@dataclass(frozen=True, kw_only=True)
class Marks:
    """Those of one photograph. What is unknown is left out."""

    masks: dict[str, Path | None] = field(default_factory=dict)
    """None where the table says that there is no such structure."""
    points: dict[str, Point | None] = field(default_factory=dict)
    """In pixels of the upright original, or None if not in view."""
    frame: tuple[int, int] = (0, 0)

    def __bool__(self) -> bool:
        return bool(self.masks or self.points)

    def mask(self, name: str) -> Mask:
        return read_mask(self.masks[name], self.frame)

    @property
    def identity(self) -> str:
        digests = {name: path and file_digest(path) for name, path in self.masks.items()}
        return repr((digests, self.points))


def read_marks(entries: Sequence[Entry], study: Study) -> list[Marks]:
    """Every mask is opened, so that all problems are told at once and before any long work."""
    if not study.structures:
        return [Marks()] * len(entries)
    named = [
        {
            name: text
            for name, mask in study.masks.items()
            if plain(text := _cell(entry, [mask_head(name), *mask.columns]))
        }
        for entry in entries
    ]
    by_table: dict[Path, list[str]] = defaultdict(list)
    for entry, texts in zip(entries, named, strict=True):
        by_table[entry.table or entry.path] += [
            text for text in texts.values() if plain(text) not in NOT_IN_VIEW
        ]
    files = {table: locate(table, texts) for table, texts in by_table.items()}

    def read(row: int) -> Marks | str:
        entry = entries[row]
        found = files[entry.table or entry.path]
        try:
            masks = {name: _file(text, found.get(text)) for name, text in named[row].items()}
            return _checked(entry, masks, study)
        except InputError as error:
            return f"{entry.origin}: {error}"

    marks = list(in_parallel(read, range(len(entries)), "Reading masks"))
    refuse_if_any([problem for problem in marks if isinstance(problem, str)])
    return [own for own in marks if isinstance(own, Marks)]


def _cell(entry: Entry, names: Sequence[str]) -> str:
    return next((entry.cells[c] for c in map(column_name, names) if c in entry.cells), "")


def _file(text: str, matches: list[Path] | None) -> Path | None:
    if matches is None:
        return None
    if not matches:
        raise InputError(f"there is no mask {text!r}. Give its path from the table's folder.")
    if len(matches) > 1:
        raise InputError(f"the mask {text!r} could be {' or '.join(map(str, matches[:3]))}.")
    return matches[0]


def _checked(entry: Entry, masks: dict[str, Path | None], study: Study) -> Marks:
    points: dict[str, Point | None] = {}
    for name, point in study.points.items():
        points |= _point(entry, name, point)
    if not masks and not points:
        return Marks()
    try:
        photograph = read_photograph(entry.path, min_side=1)
    except UnreadableError as error:
        raise InputError(f"cannot read {entry.image}: {error}.") from error
    width, height = frame = photograph.width, photograph.height
    for name, place in points.items():
        # Shares of the width, and -1 for "none", would otherwise pass for the top left corner.
        if place and (max(place) <= 1 or not (0 <= place[0] <= width and 0 <= place[1] <= height)):
            raise InputError(
                f"{name} is at ({place[0]:g}, {place[1]:g}). Give pixels of the upright photograph,"
                f" which is {width} x {height}, or write 'not in view'."
            )
    for name, path in masks.items():
        try:
            mask = read_mask(path, frame)
        except UnreadableError as error:
            raise InputError(f"cannot use the mask {path}: {error}.") from error
        if name in study.points and name not in points:
            points[name] = centre_of(mask)
    return Marks(masks=masks, points=points, frame=frame)


def _point(entry: Entry, name: str, point: Structure) -> dict[str, Point | None]:
    texts = [_cell(entry, [f"{stem}_{axis}" for stem in (name, *point.columns)]) for axis in "xy"]
    said = {plain(text) for text in texts} - {""}
    if not said:
        return {}
    if said <= set(NOT_IN_VIEW):
        return {name: None}
    try:
        x, y = map(parse_number, texts)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    if x is None or y is None:
        raise InputError(f"give both {name}_x and {name}_y, or neither.")
    return {name: (x, y)}
