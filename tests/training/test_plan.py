from pathlib import Path

import pytest

from fundoscope import InputError
from fundoscope.cohorts.class_folders import CLASS_COLUMN
from fundoscope.cohorts.entry import Entry
from fundoscope.studies.labels import read_labels
from fundoscope.training.plan import choose_study


def planned(name, column, values):
    entries = [Entry(path=Path(), image="", cells={column: value}) for value in values.split()]
    study, entries = choose_study(name, entries, label=None if column == CLASS_COLUMN else column)
    labels = read_labels(entries, study.labelled)
    first = next(iter(study.findings))
    return study.view.region, first, labels[first].tolist()


@pytest.mark.parametrize(
    ("name", "column", "values", "expected"),
    [
        ("papilledema", CLASS_COLUMN, "0 1", ("disc", "papilledema", [0, 2])),
        ("papilledema", "label", "no yes", ("disc", "papilledema", [0, 2])),
        ("mine", "papilledema", "no yes", ("disc", "papilledema", [0, 2])),
        ("mine", CLASS_COLUMN, "Pseudopapilledema Papilledema", ("disc", "papilledema", [1, 2])),
        ("mine", "opinion", "normal other swollen", ("disc", "disc_swollen", [0, 0, 1])),
        ("disc", CLASS_COLUMN, "normal swollen", ("disc", "disc_swollen", [0, 1])),
        ("disc", "label", "0 1", ("disc", "disc_swollen", [0, 1])),
        ("mine", "disc", "0 1", ("field", "disc", [0, 1])),
        ("mine", "label", "normal other", ("field", "label", [0, 1])),
    ],
)
def test_a_swollen_disc_keeps_its_meaning_however_it_is_labelled(name, column, values, expected):
    assert planned(name, column, values) == expected


@pytest.mark.parametrize("values", ["normal swollen", "0 1 2", "well ill"])
def test_classes_that_may_not_be_papilledema_are_refused(values):
    with pytest.raises(InputError, match="Accepted: normal"):
        planned("papilledema", CLASS_COLUMN, values)
