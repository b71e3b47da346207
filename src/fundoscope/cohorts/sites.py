"""What a table's name and place say of its site and split, where no column does."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from fundoscope.clinical.terms import Split
from fundoscope.cohorts.locate import TABLE_FOLDER_WORDS
from fundoscope.cohorts.values import SPLITS, split_named_in, words_of

GENERIC_WORDS = (
    TABLE_FOLDER_WORDS
    | set(SPLITS)
    | {"all", "cohort", "consensus", "data", "dataset", "ground", "gt", "images", "index", "list"}
    | {"manifest", "patients", "photographs", "photos", "results", "set", "sheet", "table"}
)
SPLIT_WORD = "|".join(SPLITS)
SPLIT_AFFIX = re.compile(rf"^({SPLIT_WORD})[-_. ]+|[-_. ]+({SPLIT_WORD})$", re.IGNORECASE)


def site_names(tables: Sequence[Path]) -> list[str]:
    """A name for each table. Tables share one only if they are parts of a set, in one folder."""
    places = [Path(os.path.abspath(table)) for table in tables]  # noqa: PTH100 (keeps links' names)
    routes = [_route(place) for place in places]
    # north.csv is not the same site as north/labels.csv beside it.
    folders = {route for route, place in zip(routes, places, strict=True) if route == place.parent}
    routes = [
        place if route in folders and route != place.parent else route
        for route, place in zip(routes, places, strict=True)
    ]
    return [_shortest_ending(route, set(routes) - {route}) for route in routes]


def _route(table: Path) -> Path:
    """A path that ends in the site's name."""
    name = table.name if table.is_dir() else table.stem
    if _is_generic(name):
        return table.parent.parent if _names_a_split(table.parent) else table.parent
    # north_train.csv and north_test.csv are one site, and share its patients.
    return table.parent / SPLIT_AFFIX.sub("", name)


def split_of_table(table: Path) -> Split | None:
    """As in test.csv, or test/labels.csv."""
    folder = table.absolute().parent
    return split_named_in(table.stem) or (
        split_named_in(folder.name) if _names_a_split(folder) else None
    )


def _names_a_split(folder: Path) -> bool:
    return _is_generic(folder.name) and split_named_in(folder.name) is not None


def _shortest_ending(route: Path, others: set[Path]) -> str:
    length = 1
    while any(other.parts[-length:] == route.parts[-length:] for other in others):
        length += 1
    return "/".join(route.parts[-length:])


def _is_generic(name: str) -> bool:
    words = words_of(name)
    return bool(words) and GENERIC_WORDS.issuperset(words) and not re.search(r"\d", name)
