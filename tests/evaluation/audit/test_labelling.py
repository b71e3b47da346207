import pytest

from fundoscope import InputError
from fundoscope.evaluation.audit.labelling import choose_labels
from fundoscope.studies.catalogue import load_study
from tests.evaluation.audit.cohorts import entry

DR = load_study("dr")
ENTRIES = [entry(n, level=str(n), second=str(n), dme="0") for n in range(5)]


@pytest.mark.parametrize(
    ("columns", "study", "present"),
    [
        ([], None, ["macular_oedema"]),
        (["DME"], None, ["macular_oedema"]),
        (["Level"], None, ["macular_oedema", "level"]),
        (["level", "second"], DR, ["dr_grade", "macular_oedema", "second"]),
    ],
)
def test_a_column_is_a_known_finding_only_by_its_name_or_within_a_study(columns, study, present):
    assert choose_labels(ENTRIES, DR.findings, columns=columns, study=study).present == present


def test_labels_that_were_asked_for_must_be_there():
    with pytest.raises(InputError, match="no column 'grade'"):
        choose_labels(ENTRIES, {}, columns=["grade"], study=None)
    with pytest.raises(InputError, match="No table has a column for gradable"):
        choose_labels(ENTRIES, {}, columns=[], study=load_study("quality"))
