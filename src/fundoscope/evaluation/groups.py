"""The columns by which results are broken down: site, camera, sex, age band and the user's own."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from fundoscope.cohorts.sheet import column_name
from fundoscope.cohorts.values import SEXES, parse_number, plain
from fundoscope.errors import InputError

MOST_GROUPS = 100
AGE_BANDS = {40: "<40", 50: "40-49", 60: "50-59", 70: "60-69"}
OLDEST_BAND = "70+"

USUAL = {
    "camera": ("camera", "camera_model", "device"),
    "sex": ("sex", "gender", "patient_sex"),
    "age": ("age", "age_years", "patient_age", "age_band", "age_group"),
}

Column = Callable[[str], Sequence[str]]
"""A column's cells, which are empty in the rows of a table that lacks it."""


def read_groupings(
    columns: Collection[str],
    cells: Column,
    *,
    known: dict[str, Sequence[str]],
    by: Sequence[str],
    notes: list[str],
) -> dict[str, Sequence[str]]:
    """`known` are columns that have been read already. Of those, only the site is always used."""
    asked = list(map(column_name, by))
    if missing := [name for name in asked if name not in columns and not any(known.get(name, ()))]:
        raise InputError(
            f"There is no column {missing[0]!r} to group by. The columns are {', '.join(columns)}."
        )
    groupings: dict[str, Sequence[str]] = {}
    for name in dict.fromkeys(("site", *USUAL, *asked)):
        sources = [cells(column) for column in USUAL.get(name, (name,)) if column in columns]
        if name in USUAL:
            sources += [known[name]] if name in known else []
            texts = _tidied(name, _first_filled(sources))
        else:
            texts = known[name] if any(known.get(name, ())) else _tidied(name, *sources or [[]])
        count = len(set(texts) - {""})
        if count > MOST_GROUPS:
            problem = (
                f"{name} has {count:,} different values, and groups are limited to {MOST_GROUPS}."
            )
            if name in asked:
                raise InputError(f"{problem} Add a column of bands, and group by that.")
            notes.append(f"{problem} Results are not broken down by it.")
        elif count:
            groupings[name] = texts
    return groupings


def _first_filled(sources: Sequence[Sequence[str]]) -> Sequence[str]:
    if len(sources) == 1:
        return sources[0]
    return [next(filter(None, row), "") for row in zip(*sources, strict=True)]


def _tidied(name: str, texts: Sequence[str]) -> Sequence[str]:
    """Spellings that differ only in case are one group, under the commonest."""
    counts = Counter(texts)
    spellings: dict[str, str] = {}
    groups = {}
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        group = _group(name, " ".join(unicodedata.normalize("NFC", text).split()))
        groups[text] = spellings.setdefault(group.casefold(), group)
    return [groups[text] for text in texts]


def _group(name: str, text: str) -> str:
    if not plain(text):
        return ""
    if name == "sex":
        return SEXES.get(plain(text), text)
    if name == "age":
        with suppress(InputError):  # Such as "60-69", which is a band already.
            age = parse_number(re.sub(r"(?i)\s*(y|yrs?|years?)$", "", text))
            if age is None or not 0 <= age < 130:  # Codes for "not known", such as -1 and 999.
                return ""
            return next((band for end, band in AGE_BANDS.items() if age < end), OLDEST_BAND)
    return re.sub(r"^(\d+)[.,]0$", r"\1", text)
