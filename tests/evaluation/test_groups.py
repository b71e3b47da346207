import pytest

from fundoscope import InputError
from tests.evaluation.tables import as_text, trial_of


def test_usual_groups_however_they_are_spelled(tmp_path):
    text = as_text(
        truth=[0, 1, 0, 1],
        score=[0, 1, 0, 1],
        Hospital=["S\u00e3o", "Sa\u0303o", "b", "b"],
        Gender=["F", "female", "M", ""],
        Age=[39.9, "40 years", 70, 999],
        Camera=["Topcon", "topcon", "Topcon", "n/a"],
    )
    groups = {name: rows.tolist() for name, rows in trial_of(tmp_path, text).cases.groups.items()}
    assert groups == {
        "all": [0, 1, 2, 3],
        "site=S\u00e3o": [0, 1],
        "site=b": [2, 3],
        "camera=Topcon": [0, 1, 2],
        "sex=female": [0, 1],
        "sex=male": [2],
        "age=<40": [0],
        "age=40-49": [1],
        "age=70+": [2],
    }


@pytest.mark.parametrize(("by", "message"), [("ward", "no column 'ward'"), ("n", "101 different")])
def test_refusals(tmp_path, by, message):
    text = as_text(truth=[1] * 101, score=[1] * 101, n=range(101))
    with pytest.raises(InputError, match=message):
        trial_of(tmp_path, text, by=[by])
