import pytest

from fundoscope import InputError
from fundoscope.clinical.programme import leading, load_programme, time_frame
from fundoscope.clinical.terms import Triage


def sign(finding, label="1", *, programme=None, study_triage=Triage.REFER):
    programme = programme or load_programme()
    return programme.sign(finding, label, study_triage=study_triage, words="Own")


def own(tmp_path, text):
    (tmp_path / "ours.toml").write_text(text, encoding="utf-8-sig")
    return load_programme(tmp_path / "ours.toml")


@pytest.mark.parametrize(
    ("finding", "label", "triage", "days"),
    [
        ("emergency", "1", "urgent", 0),
        ("dr_grade", "4", "urgent", 14),
        ("dr_grade", "3", "refer", 28),
        ("dr_grade", "2", "refer", 42),
        ("referable_dr", "1", "refer", 42),
        ("pathologic_myopia", "1", "refer", 90),
        ("drusen_or_amd", "1", "refer", 42),
        ("abnormal", "1", "refer", 42),
        ("a_finding_of_the_user", "1", "refer", 42),
    ],
)
def test_the_default_rules(finding, label, triage, days):
    found = sign(finding, label)
    assert (found.triage, found.within_days) == (triage, days)


def test_mild_retinopathy_is_routine_and_is_named():
    mild = sign("dr_grade", "1", study_triage=None)
    assert mild.triage == "routine"
    assert "mild" in mild.says
    assert sign("dr_grade", "0", study_triage=None) is None


def test_the_default_rules_never_soften_a_studys_triage():
    assert sign("dr_grade", "1").triage == sign("any_dr").triage == "refer"
    urgent = sign("pathologic_myopia", study_triage=Triage.URGENT)
    assert (urgent.triage, urgent.within_days) == ("urgent", 0)


def test_a_topic_is_named_once_by_its_worst_sign():
    signs = [
        sign("any_dr", study_triage=Triage.ROUTINE),
        sign("abnormal"),
        sign("referable_dr"),
        sign("dr_grade", "4"),
    ]
    assert [s.finding for s in leading(signs)] == ["dr_grade", "abnormal"]


def test_a_services_file_changes_only_what_it_names(tmp_path):
    programme = own(tmp_path, 'recall_months = 24\n[findings.any_dr]\ntriage = "refer"')
    changed = sign("any_dr", programme=programme, study_triage=Triage.ROUTINE)
    assert (changed.triage, changed.says) == (
        "refer",
        "Signs of at least mild diabetic retinopathy",
    )
    assert sign("emergency", programme=programme) == sign("emergency")
    assert "24 months" in programme.next_step(Triage.ROUTINE, None)


def test_a_finding_made_urgent_loses_its_slow_time_frame(tmp_path):
    programme = own(tmp_path, '[findings.pathologic_myopia]\ntriage = "urgent"')
    assert sign("pathologic_myopia", programme=programme).within_days == 0


def test_no_programme_clears_an_infant_that_no_model_graded(tmp_path):
    programme = own(tmp_path, '[infant]\ntriage = "routine"')
    assert programme.infant_sign(graded=False).triage == "refer"
    assert programme.infant_sign(graded=True).triage == "routine"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("recal_months = 3", "recal_months"),
        ('[findings.abnormal]\ntriage = "soon"', "'soon'.*'urgent', 'refer' or 'routine'"),
        ("[findings.abnormal]\nwithin_days = -1", "within_days = -1"),
        ("recall_months = ", "not a TOML file"),
    ],
)
def test_a_mistake_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        own(tmp_path, text)


def test_time_frames_read_naturally():
    assert [time_frame(days) for days in (0, 1, 14, 90)] == [
        "the same day",
        "within 1 day",
        "within 2 weeks",
        "within 3 months",
    ]
