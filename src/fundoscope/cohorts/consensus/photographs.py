"""The rows that several graders wrote about one photograph, as one."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from fundoscope.cohorts import columns
from fundoscope.cohorts.cohort import entries_of
from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.locate import as_written
from fundoscope.cohorts.sheet import Sheet
from fundoscope.cohorts.sites import site_names
from fundoscope.cohorts.values import plain

MASK_ENDING = "_mask"


@dataclass(frozen=True, kw_only=True)
class Graded:
    image: str
    """As the first sheet to name it wrote it."""
    path: Path | None
    """None if the file was not found."""
    cells: dict[str, str | Path]
    """What the sheets say of it besides grades: the site, the patient and so on."""


@dataclass(frozen=True, kw_only=True)
class Merged:
    photographs: list[Graded]
    numbers: list[list[int]]
    """For each sheet, the photograph of each row."""
    notes: list[str]


def merge_rows(
    sheets: Sequence[Sheet], problems: list[str], *, leave_out: Collection[str]
) -> Merged:
    """Graders' sheets may be collected far from the photographs, so those need not be there."""
    entries = [entries_of(sheet, problems, site="", must_exist=False) for sheet in sheets]
    named = {entry.path for some in entries for entry in some}
    files = {path: path.resolve() for path in named if path.is_file()}
    by_name = defaultdict(set)
    for entry in (entry for some in entries for entry in some if entry.path in files):
        by_name[_name(entry)].add(files[entry.path])

    def identity(entry: Entry) -> Path | tuple[str, str]:
        found = {files[entry.path]} if entry.path in files else by_name[_name(entry)]
        return next(iter(found)) if len(found) == 1 else (entry.site, _name(entry))

    # A sheet is named after its grader, so its folder names the site.
    sites = site_names([sheet.path.with_name("labels") for sheet in sheets])
    places: dict[Path | tuple[str, str], int] = {}
    photographs: list[Graded] = []
    numbers: list[list[int]] = []
    homes, varying = [], set()
    for sheet, some, site in zip(sheets, entries, sites, strict=True):
        taken = {
            name for role in (columns.IMAGE, *columns.DETAILS) for name in role.candidates(sheet)
        }
        carried = [name for name in sheet.columns if name not in taken and name not in leave_out]
        numbers.append([])
        for entry in some:
            key = identity(entry)
            if key not in places:
                places[key] = len(photographs)
                path = None if isinstance(key, tuple) else key
                if entry.path in files:  # Its own name, even if it is a link.
                    path = entry.path
                photographs.append(Graded(image=entry.image, path=path, cells={}))
                homes.append(site)
            numbers[-1].append(places[key])
            cells = photographs[places[key]].cells
            for name, text in _details(entry).items():
                if text and cells.setdefault(name, text) != text:
                    if name == "date":  # Then it is the day of grading.
                        varying.add(name)
                        continue
                    problems.append(
                        f"{entry.origin}: {entry.image!r} has the {name} {text!r} here and "
                        f"{cells[name]!r} in an earlier row. Make them the same."
                    )
            for name in carried:
                if value := _carried(sheet, name, entry.cells[name]):
                    earlier = cells.setdefault(name, value)
                    if plain(str(earlier)) != plain(str(value)):
                        varying.add(name)

    for photograph, site in zip(photographs, homes, strict=True):
        photograph.cells.setdefault("site", site)
        for name in varying:
            photograph.cells.pop(name, None)
    return Merged(photographs=photographs, numbers=numbers, notes=_notes(photographs, varying))


def _name(entry: Entry) -> str:
    return entry.image.replace("\\", "/").removeprefix("./")


def _details(entry: Entry) -> dict[str, str]:
    return {role.name: str(getattr(entry, role.name) or "") for role in columns.DETAILS}


def _carried(sheet: Sheet, column: str, text: str) -> str | Path:
    return as_written(sheet.path, text).resolve() if text and column.endswith(MASK_ENDING) else text


def _notes(photographs: Sequence[Graded], varying: Collection[str]) -> list[str]:
    notes = []
    if varying:
        notes.append(
            "These columns differ between the rows of one photograph, and were left out: "
            f"{', '.join(sorted(varying))}."
        )
    if missing := [photograph.image for photograph in photographs if photograph.path is None]:
        notes.append(
            f"{len(missing)} of {len(photographs)} photographs, such as {missing[0]!r}, were not "
            "found beside the sheets. Their names are kept as written; training needs the files."
        )
    return notes
