"""Dates as people write them. Whether the day or the month comes first is never guessed."""

import datetime
import re
from collections.abc import Callable, Iterable
from functools import cache, partial

from fundoscope.cohorts.values import plain
from fundoscope.errors import InputError

# Not the `calendar` module's, which change with the locale.
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
TIME = re.compile(r"(t|,? +)\d{1,2}:\d\d[\d:.,]* ?([ap]m)? ?(z|utc|[+-]\d\d:?\d\d)?$")
YEAR_FIRST = re.compile(r"((?:19|20)\d\d)(?:(\d\d)(\d\d)|[-/._年 ]+(\d\d?)[-/._月 ]+(\d\d?)[日.]?)")
YEAR_LAST = re.compile(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d{4}|\d\d)")
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
MONTH = r"(?P<month>[a-z]{3,})"
YEAR = r"(?P<year>\d{4}|\d\d)"
NAMED_MONTH = [
    re.compile(r"(?:[a-z]+day, )?" + r"[-/., ]*".join(order))
    for order in ((DAY, MONTH, YEAR), (MONTH, DAY + r"\b", YEAR), (YEAR, MONTH, DAY))
]


def date_parser(column: Iterable[str]) -> Callable[[str], datetime.date | None]:
    """A parser for one column, in which a 25/12/2023 settles what 01/02/2024 means."""
    pairs = [
        (int(parts[1]), int(parts[2]))
        for text in set(column)
        if (parts := YEAR_LAST.fullmatch(_without_time(text)))
    ]
    day_first = any(second <= 12 < first <= 31 for first, second in pairs)
    month_first = any(first <= 12 < second <= 31 for first, second in pairs)
    return cache(partial(parse_date, day_first=day_first if day_first != month_first else None))


def parse_date(text: str, *, day_first: bool | None = None) -> datetime.date | None:
    """None for an empty cell. A time of day is passed over."""
    if not plain(text):
        return None
    date = _without_time(text)
    if parts := YEAR_FIRST.fullmatch(date):
        return _date(text, parts[1], int(parts[2] or parts[4]), int(parts[3] or parts[5]))
    if parts := YEAR_LAST.fullmatch(date):
        first, second = int(parts[1]), int(parts[2])
        if first > 12 or second > 12 or first == second:
            day_first = first > 12
        if day_first is None:
            one, other = _date(text, parts[3], second, first), _date(text, parts[3], first, second)
            raise InputError(f"{text!r} is ambiguous. Write {one} or {other}, year first.")
        return _date(text, parts[3], *((second, first) if day_first else (first, second)))
    for pattern in NAMED_MONTH:
        if parts := pattern.fullmatch(date):
            for month, name in enumerate(MONTHS, 1):
                if name.startswith(parts["month"]):
                    return _date(text, parts["year"], month, int(parts["day"]))
    raise _not_a_date(text)


def _without_time(text: str) -> str:
    return TIME.sub("", " ".join(text.casefold().split()))


def _date(text: str, year: str, month: int, day: int) -> datetime.date:
    full_year = int(year)
    if len(year) == 2:  # Neither a photograph nor a birth lies in the future.
        full_year += 2000 if 2000 + full_year <= datetime.date.today().year else 1900
    try:
        return datetime.date(full_year, month, day)
    except ValueError:
        raise _not_a_date(text) from None


def _not_a_date(text: str) -> InputError:
    return InputError(f"{text!r} is not a date. Write it like 2024-01-31, or leave it empty.")
