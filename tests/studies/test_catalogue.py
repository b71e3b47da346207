import pytest

from fundoscope import InputError
from fundoscope.studies.catalogue import built_in_names, load_study


def own(tmp_path, text):
    (tmp_path / "my study.toml").write_text(text)
    return load_study(str(tmp_path / "my study.toml"))


@pytest.mark.parametrize("name", built_in_names())
def test_every_built_in_study_survives_the_model_card(name):
    study = load_study(name)
    assert type(study).model_validate_json(study.model_dump_json()) == study


def test_an_included_finding_can_be_changed_in_part(tmp_path):
    study = own(tmp_path, 'include = ["dr"]\n[findings.referable_dr]\nsensitivity = 0.97')
    assert study.name == "my_study"
    assert study.findings["referable_dr"].sensitivity == {"1": 0.97}
    assert study.findings["referable_dr"].derive == load_study("dr").findings["referable_dr"].derive


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[schedule]\nepoch = 3", "schedule.epoch"),
        ("[view]\nsize = 100000", "view.size = 100000"),
        ("[findings.a]\nsensitivity = 90", "sensitivity"),
        ('[findings.a]\nclasses = ["x", "y"]', "nominal"),
        ('[findings.a]\nkind = "nominal"\nclasses = ["x", "X"]', "different classes"),
        ('[findings.a]\nkind = "nominal"\nclasses = ["x", "y"]\nnormal = ["y"]', "first"),
        ('[findings.a]\nkind = "nominal"\nclasses = ["x", "y"]\nnormal = 3', "normal"),
        ("[findings.a]\nderive.1 = { b = [1] }", "'b', which is not a finding"),
        ('[findings.a]\ntriage = "retake"', "triage"),
        ('include = ["cataract"]', "dr, lesions, myopia"),
        ("[masks.a]\n[findings.b]", "train b in a study with no masks"),
        ("view.size = 100\n[points.a]", "multiple of 32"),
        ("view.detail = 200\n[masks.a]\nfine = true", "detail"),
        ("[findings.pictured_side]", "U-Net"),
        ("findings = 3", "findings"),
    ],
)
def test_a_mistake_is_refused_by_name(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        own(tmp_path, text)
