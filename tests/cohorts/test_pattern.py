from datetime import date
from pathlib import Path

import pytest

from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.pattern import fill_from_names
from fundoscope.errors import InputError


def filled(name, pattern):
    [entry] = fill_from_names([Entry(path=Path(name), image=name)], pattern)
    return entry.patient, entry.eye, entry.date


@pytest.mark.parametrize(
    ("name", "pattern", "parts"),
    [
        ("de_la_cruz_OS.jpg", "{patient}_{eye}", ("de_la_cruz", "left", None)),
        ("01L.jpg", "{patient}{eye}", ("01", "left", None)),
        ("1221_OD_f_1.jpg", "{patient}_{eye}_{}", ("1221", "right", None)),
        ("(a.b) 007 20240201.jpg", "({_}) {patient} {date}", ("007", None, date(2024, 2, 1))),
    ],
)
def test_parts_of_a_name(name, pattern, parts):
    assert filled(name, pattern) == parts


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("{patient", "brace"),
        ("{side}", "unknown part"),
        ("{}", "takes nothing"),
        ("{eye}{eye}", "twice"),
        ("{patient}{}", "nothing to show"),
        ("{patient}+{eye}", "matches no name"),
        ("{patient}_{date}", "ambiguous"),
    ],
)
def test_refusals(pattern, message):
    with pytest.raises(InputError, match=message):
        filled("7_01-02-2024.jpg", pattern)
