import pytest

from fundoscope.evaluation.audit.contradictions import find_contradictions
from fundoscope.evaluation.audit.labelling import merged_findings
from fundoscope.studies.catalogue import load_study
from tests.evaluation.audit.cohorts import entry

FINDINGS = merged_findings([load_study(name) for name in ("quality", "dr", "myopia")])


@pytest.mark.parametrize(
    ("cells", "wrong"),
    [
        ({"dr_grade": "3", "referable_dr": "0"}, ["referable_dr"]),
        ({"dr_grade": "0", "any_dr": "yes"}, ["any_dr"]),
        ({"dr_grade": "1", "dme": "0", "referable_dr": "1"}, ["referable_dr"]),
        ({"dr_grade": "1", "dme": "1", "referable_dr": "1", "any_dr": "1"}, []),
        ({"dr_grade": "1", "referable_dr": "1"}, []),  # Perhaps for oedema.
        ({"dr_grade": "1", "dme": "", "referable_dr": "1"}, []),
        ({"dr_grade": "", "referable_dr": "1"}, []),
        ({"lacquer_cracks": "1", "meta_pm": "1", "pm": "0"}, ["pathologic_myopia"]),
        ({"myopia_class": "pm", "pm": "0"}, ["pathologic_myopia"]),
        ({"myopia_class": "pm", "quality": "poor"}, ["gradable"]),
    ],
)
def test_only_what_cannot_be_true_is_a_contradiction(cells, wrong):
    assert [one.finding for one in find_contradictions([entry(**cells)], FINDINGS)] == wrong
