from datetime import date

import pytest

from fundoscope.cohorts.dates import date_parser, parse_date
from fundoscope.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        *("2024-01-25", "2024/1/25", "20240125", "2024年1月25日", "2024-01-25T23:30:00+02:00"),
        *("25/01/2024", "1/25/24 9:05 AM", "25.01.2024", "25-Jan-24", "January 25th, 2024"),
    ],
)
def test_spellings_of_one_date(text):
    assert parse_date(text) == date(2024, 1, 25)


def test_other_values_settle_the_order():
    assert date_parser(["25/12/2023"])("01/02/2024") == date(2024, 2, 1)
    assert date_parser(["12/25/2023"])("01/02/2024") == date(2024, 1, 2)


@pytest.mark.parametrize("column", [[], ["2023-12-25", "03/03/2024"], ["25/12/2023", "12/25/2023"]])
def test_the_order_is_never_guessed(column):
    with pytest.raises(InputError, match="2024-02-01 or 2024-01-02"):
        date_parser(column)("01/02/2024")


def test_a_short_year_is_not_in_the_future():
    assert parse_date("25/01/68") == date(1968, 1, 25)


@pytest.mark.parametrize("text", ["2024-02-30", "45260", "soon", "13/13/2024", "Jan 2024"])
def test_what_is_no_date_is_refused(text):
    with pytest.raises(InputError, match="not a date"):
        parse_date(text)
