"""The site of a table that has no site column."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from fundoscope.cohorts.locate import TABLE_FOLDER_WORDS
from fundoscope.cohorts.values import SPLITS, words_of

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
    homes = [_home(table) for table in tables]
    names = {}
    for folders, name in homes:
        rivals = {other for other, its_name in homes if its_name == name} - {folders}
        # As many enclosing folders as it takes to tell two of a name apart.
        depth = 0
        while any(_last(rival, depth) == _last(folders, depth) for rival in rivals):
            depth += 1
        names[folders, name] = "/".join((*_last(folders, depth), name))
    return [names[home] for home in homes]


def _home(table: Path) -> tuple[tuple[str, ...], str]:
    """The site's short name, and the folders that lead to the table."""
    table = Path(os.path.abspath(table))  # noqa: PTH100 (a link keeps the name that it was given)
    *folders, own = *table.parts[1:-1], table.name if table.is_dir() else table.stem
    if not _is_generic(own) or not folders:
        # north_train.csv and north_test.csv are one site, and share its patients.
        return (table.anchor, *folders), SPLIT_AFFIX.sub("", own)
    *folders, name = folders
    return (table.anchor, *folders), name


def _is_generic(name: str) -> bool:
    words = words_of(name)
    return bool(words) and GENERIC_WORDS.issuperset(words) and not re.search(r"\d", name)


def _last(parts: tuple[str, ...], count: int) -> tuple[str, ...]:
    return parts[-count:] if count else ()
