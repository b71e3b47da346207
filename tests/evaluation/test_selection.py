import pytest

from fundoscope import InputError
from fundoscope.clinical.terms import Split
from fundoscope.evaluation.remarks import Remarks
from fundoscope.evaluation.selection import select_rows

SPLITS, SITES = [Split.TRAIN, Split.TEST, None, None], ["a", "a", "a", "external"]


@pytest.mark.parametrize(
    ("wanted", "rows"), [(None, [1, 3]), ("Test", [1]), ("train", [0]), ("all", [0, 1, 2, 3])]
)
def test_the_rows_and_a_note_on_the_rest(wanted, rows):
    remarks = Remarks()
    assert select_rows(SPLITS, SITES, wanted, remarks) == rows
    assert bool(remarks.notes) == (wanted != "all")


def test_training_rows_alone_are_scored_with_a_warning():
    remarks = Remarks()
    assert select_rows([Split.TRAIN], ["a"], None, remarks) == [0]
    assert "flatter" in remarks.warnings[0]


@pytest.mark.parametrize("wanted", ["validation", "tset"])
def test_a_split_that_is_not_there_is_refused(wanted):
    with pytest.raises(InputError, match="train"):
        select_rows(SPLITS, SITES, wanted, Remarks())
