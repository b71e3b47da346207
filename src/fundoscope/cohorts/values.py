"""What a cell means, however it is spelled.

An empty cell is unknown, and parses to None. A value that is not accepted raises `InputError`,
with a message to which the caller adds the row and the column.
"""

import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Literal, TypeVar

from fundoscope.clinical.terms import Eye, Population, Split
from fundoscope.errors import InputError

Meaning = TypeVar("Meaning")
Sex = Literal["female", "male"]

# "none" is not among them: it is a grade of retinopathy.
UNKNOWN = frozenset({"", "na", "n/a", "n.a", "nan", "#n/a", "<na>", "nat", "null", "?"})


def _spellings(meanings: Mapping[Meaning, str]) -> dict[str, Meaning]:
    return {word: meaning for meaning, words in meanings.items() for word in words.split(", ")}


YES_NO = _spellings(
    {
        True: "yes, y, true, t, 1, positive, pos, present",
        False: "no, n, false, f, 0, negative, neg, absent",
    }
)
EYES = _spellings(
    {
        Eye.RIGHT: "right, r, od, o.d, re, rt, right eye",
        Eye.LEFT: "left, l, os, o.s, le, lt, left eye",
    }
)
SPLITS = _spellings(
    {
        Split.TRAIN: "train, training",
        Split.VALIDATION: "validation, val, valid, dev, tune, tuning",
        Split.TEST: "test, testing, holdout, hold out, held out",
    }
)
POPULATIONS = _spellings(
    {
        Population.ADULT: "adult, adults",
        Population.INFANT: "infant, infants, baby, neonate, neonatal, newborn, preterm",
    }
)
SEXES: dict[str, Sex] = _spellings({"female": "female, f, woman", "male": "male, m, man"})


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """The spelling by which labels are compared; "" if the cell says that it is unknown."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("\N{MINUS SIGN}", "-").strip()
    if re.fullmatch(r"[+-]?\d([.,]\d+)?e[+-]\d\d?", folded):  # As numpy.savetxt writes grades.
        folded = f"{Decimal(folded.replace(',', '.')):f}"
    # A number keeps its sign: -1 often stands for "not graded", and must not become grade 1.
    if number := re.fullmatch(r"([+-]?\d+)(?:[.,](\d*?)0*)?", folded):
        whole = number[1].removeprefix("+")
        return f"{whole}.{number[2]}" if number[2] else whole
    words = re.sub(r"[\s_\-\u2010-\u2015]+", " ", folded).rstrip(". ").lstrip()
    return "" if words in UNKNOWN else words


def is_unknown(text: str) -> bool:
    """For an id, where a word that stands in for one must not join strangers into a patient."""
    return not text.isdecimal() and plain(text) in ("", "none", "unknown", "anonymous", "anon")


def parse_yes_no(text: str) -> bool | None:
    """None if the text is not such a word."""
    return YES_NO.get(plain(text))


def parse_number(text: str) -> float | None:
    """Read 1.5, 1,5, 1,234.5 or 1.234,5. Refuse 1,234, which has two meanings."""
    if not plain(text):
        return None
    number = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-").strip()
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", number):
        raise InputError(
            f"{text!r} is ambiguous. Write {number.replace(',', '')} or {number.replace(',', '.')}."
        )
    if re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,2})?", number):
        return float(number.replace(",", "."))
    grouped = r"([+-]?[1-9]\d{0,2}([,.' ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?"
    if parts := re.fullmatch(grouped, number):
        return float(f"{parts[1].replace(parts[2], '')}.{parts[3] or 0}")
    raise InputError(f"{text!r} is not a number. Write it like 12 or 0.5, with no unit.")


def parse_eye(text: str) -> Eye | None:
    return _look_up(text, EYES, "right or left, R or L, OD or OS")


def parse_split(text: str) -> Split | None:
    return _look_up(text, SPLITS, "train, validation or test")


def parse_population(text: str) -> Population | None:
    return _look_up(text, POPULATIONS, "adult or infant")


def parse_sex(text: str) -> Sex | None:
    return _look_up(text, SEXES, "female or male, F or M")


def split_named_in(name: str) -> Split | None:
    """The one split that a file's or folder's name mentions, as "trainLabels" does."""
    named = {SPLITS[word] for word in words_of(name) if word in SPLITS}
    return named.pop() if len(named) == 1 else None


def words_of(name: str) -> list[str]:
    """The words of a file's or folder's name, in lower case and without numbers."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def _look_up(text: str, meanings: Mapping[str, Meaning], accepted: str) -> Meaning | None:
    word = plain(text)
    if word in ("", "unknown"):
        return None
    if word not in meanings:
        raise InputError(f"{text!r} is not understood. Write {accepted}, or leave it empty.")
    return meanings[word]
