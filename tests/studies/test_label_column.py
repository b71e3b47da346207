import pytest

from fundoscope import InputError
from fundoscope.studies.catalogue import load_study
from fundoscope.studies.label_column import finding_in, own_finding


@pytest.mark.parametrize(
    ("study", "column", "values", "finding"),
    [
        ("dr", "diagnosis", "0 1 2 3 4", "dr_grade"),  # APTOS
        ("dr", "level", "0 1 2", "dr_grade"),  # EyePACS
        ("dr", "retinopathy_grade", "0 1", "dr_grade"),  # IDRiD
        ("dr", "adjudicated_dr_grade", "0 4", "dr_grade"),  # Messidor-2
        ("dr", "class", "No_DR Mild Moderate Severe Proliferate_DR", "dr_grade"),
        ("dr", "class", "No_DR DR", "any_dr"),
        ("dr", "grade", "0 1 2 22", "dr_grade"),  # So that 22 is reported.
        ("dr", "cataract", "none mild moderate severe", None),
        ("dr", "label", "0 1", None),  # Any, or referable?
        ("myopia", "label", "0 1", "pathologic_myopia"),
        ("myopia", "label", "ungradable NPM PM", "myopia_class"),
        ("myopia", "category", "0 1 2 3 4", "meta_pm"),
        ("myopia", "glaucoma", "0 1", None),
        ("quality", "label", "no yes", "gradable"),
    ],
)
def test_a_column_is_a_studys_finding_only_if_it_can_be_nothing_else(
    study, column, values, finding
):
    study = load_study(study)
    assert finding_in(column, values.split(), study.findings, yes_no=study.yes_no) == finding


@pytest.mark.parametrize(
    ("values", "classes", "normal"),
    [
        (["No", "Yes"], ("0", "1"), ("0",)),
        (["0", "10", "2"], ("0", "2", "10"), ("0",)),
        (["1", "2", "3"], ("1", "2", "3"), ()),
        (["glaucoma", "Normal"], ("Normal", "glaucoma"), ("Normal",)),
        (["glaucoma", "no_glaucoma"], ("no_glaucoma", "glaucoma"), ("no_glaucoma",)),
        (["healthy", "not healthy"], ("healthy", "not healthy"), ("healthy",)),
        (["a", "healthy", "no view"], ("healthy", "a", "no view"), ("healthy",)),
        (["proliferative", "non-proliferative"], ("proliferative", "non-proliferative"), ()),
    ],
)
def test_only_classes_named_as_healthy_are_normal(values, classes, normal):
    finding = own_finding("column", values)
    assert (finding.classes, finding.normal) == (classes, normal)


@pytest.mark.parametrize("column", ["normal", "is_healthy", "no_dr"])
def test_in_a_column_about_health_yes_is_the_normal_class(column):
    finding = own_finding(column, ["0", "1"])
    assert finding.triage_of(finding.class_of("yes"), graded=()) is None
    assert finding.triage_of(finding.class_of("0"), graded=()) == "refer"


def test_a_column_of_ids_is_not_a_set_of_classes():
    with pytest.raises(InputError, match="500 different values"):
        own_finding("id", [f"p{n}" for n in range(500)])
