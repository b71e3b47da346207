import pytest

from fundoscope.cohorts import values
from fundoscope.errors import InputError


@pytest.mark.parametrize(
    ("texts", "spelling"),
    [
        (["2", " 2.0", "2,0", "+2", "2.00", "2.000000e+00", "\N{FULLWIDTH DIGIT TWO}"], "2"),
        (["Moderate NPDR", "moderate_npdr", " MODERATE - NPDR."], "moderate npdr"),
        (["", " ", "NA", "N/A", "NaN", "#N/A", "null", "?", "-", "--"], ""),
        (["None"], "none"),
        (["-1", "-1.0"], "-1"),
        (["20", "20.0"], "20"),
        (["2.50", "2,5"], "2.5"),
    ],
)
def test_spellings_of_one_label(texts, spelling):
    assert {values.plain(text) for text in texts} == {spelling}


@pytest.mark.parametrize(
    ("parse", "meanings"),
    [
        (values.parse_yes_no, {"Yes": True, "1.0": True, "FALSE": False, "2": None, "-1": None}),
        (values.parse_eye, {"OD": "right", "O.S.": "left", "r": "right", "Left": "left", "": None}),
        (values.parse_split, {"Training": "train", "val": "validation", "hold-out": "test"}),
        (values.parse_population, {"Adult": "adult", "neonate": "infant", "n/a": None}),
        (values.parse_sex, {"F": "female", "Male": "male", "unknown": None}),
        (values.parse_number, {"1,5": 1.5, "0,123": 0.123, "1.234": 1.234, "-2e-3": -0.002}),
        (values.parse_number, {"1,234.5": 1234.5, "1.234,5": 1234.5, "1 234": 1234, "NA": None}),
    ],
)
def test_meanings(parse, meanings):
    assert {text: parse(text) for text in meanings} == meanings


@pytest.mark.parametrize(
    ("parse", "text", "message"),
    [
        (values.parse_number, "1,234", "1234 or 1.234"),
        (values.parse_number, "inf", "not a number"),
        (values.parse_number, "1_0", "not a number"),
        (values.parse_eye, "OU", "'OU'.*OD or OS"),
        (values.parse_eye, "1", "right or left"),
        (values.parse_split, "fold 1", "train, validation or test"),
    ],
)
def test_refusals_say_what_is_accepted(parse, text, message):
    with pytest.raises(InputError, match=message):
        parse(text)
