import numpy as np
import pytest
from sklearn import metrics

from fundoscope import InputError
from tests.evaluation.tables import as_text, scores_of, trial_of


def test_binary_scores_agree_with_scikit_learn_overall_and_in_a_group(tmp_path):
    rng = np.random.default_rng(0)
    truth, ward = rng.integers(2, size=200), rng.choice(["a", "b"], 200)
    score = np.round(rng.beta(2 + 2 * truth, 4 - truth), 1)
    found = scores_of(tmp_path, as_text(truth=truth, score=score, ward=ward), by=["Ward"])
    for group, rows in (("all", ward != ""), ("ward=b", ward == "b")):
        t, s = truth[rows], score[rows]
        expected = {
            "auc": metrics.roc_auc_score(t, s),
            "auprc": metrics.average_precision_score(t, s),
            "brier": metrics.brier_score_loss(t, s),
            "sensitivity": metrics.recall_score(t, s >= 0.5),
            "f1": metrics.f1_score(t, s >= 0.5),
        }
        for name, value in expected.items():
            assert found.get("score", "truth", name, group=group).value == pytest.approx(value)


@pytest.mark.parametrize("scores", [["p"], ["p_2", "p_0", "p_1", "p_3"]])
def test_a_column_for_each_class_agrees_with_scikit_learn(tmp_path, scores):
    rng = np.random.default_rng(1)
    truth = rng.integers(3, size=90)  # The last class is only ever called.
    p = rng.dirichlet(np.ones(4), 90) + 0.3 * np.eye(4)[truth]
    p /= p.sum(axis=1, keepdims=True)
    text = as_text(truth=truth, **{f"p_{k}": p[:, k] for k in range(4)})
    found = scores_of(tmp_path, text, scores=scores)
    aucs = [metrics.roc_auc_score(truth == k, p[:, k]) for k in range(3)]
    assert found.get("p", "truth", "macro_auc").value == pytest.approx(np.mean(aucs))
    assert found.get("p", "truth=1", "auc").value == pytest.approx(aucs[1])
    kappa = metrics.cohen_kappa_score(truth, p.argmax(axis=1), weights="quadratic")
    assert found.get("p", "truth", "qwk").value == pytest.approx(kappa)
    assert "no row is positive" in found.get("p", "truth=3", "auc").reason


def test_an_absent_grade_keeps_its_distance(tmp_path):
    truth, calls = [0, 0, 1, 4, 4, 1], [0, 1, 4, 4, 1, 1]
    kappa = metrics.cohen_kappa_score(truth, calls, weights="quadratic", labels=range(5))
    found = scores_of(tmp_path, as_text(truth=truth, score=calls))
    assert found.get("score", "truth", "qwk").value == pytest.approx(kappa)


def test_grades_in_words_meet_grades_in_numbers(tmp_path):
    text = "truth,score\nNo DR,0\nmoderate NPDR,2.0\nsevere,Moderate\nPDR,4"
    assert scores_of(tmp_path, text).get("score", "truth", "accuracy").value == 0.75


def test_named_classes_have_no_kappa(tmp_path):
    text = "truth,score\nNormal,normal\npapilledema,other\nother,other\npapilledema,Papilledema"
    found = scores_of(tmp_path, text)
    assert found.get("score", "truth=papilledema", "sensitivity").value == 0.5
    assert found.get("score", "truth", "qwk") is None


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("truth,score\nyes,1\nYes,no\nno,0\nno,0", {}),
        ("truth;score\n1;0,9\n1;0,1\n0;0,2\n0;1e-120", {}),
        ("truth;score\n1;1,250\n1;0,5\n0;0,25\n0;0,3", {"threshold": 1}),
        ("truth,score\n1,57%\n1,10%\n0,56%\n0,0%", {"threshold": 0.57}),
        ("truth,score\nglaucoma,.9\nglaucoma,.1\nnormal,.2\nNormal,.3\n,.9\nnormal,", {}),
        ("truth,score\n2,.9\n3,.1\n0,.2\n1,.3", {"positive": ["2", "3"]}),
        ("truth,score\n2,1\n3,0\n0,0\n1,0", {"positive": ["2", "3"]}),
        ("truth,score\n1,1\n1,-1\n-1,-1\n-1,-1", {"positive": ["1"]}),
        ("truth,score\n1,12\n1,-3\n0,-1\n0,2", {"threshold": 3}),
        ("truth,score_0,score_1\n1,.1,.9\n1,.9,.1\n0,.8,.2\n0,.7,.3", {}),
    ],
)
def test_spellings_of_one_miss_and_no_false_alarm(tmp_path, text, options):
    found = scores_of(tmp_path, text, **options)
    assert found.get("score", "truth", "sensitivity").value == 0.5
    cleared = found.get("score", "truth", "specificity")
    assert (cleared.value, cleared.n) == (1, 2)


def test_no_threshold_is_chosen_for_scores_that_are_not_probabilities(tmp_path):
    found = scores_of(tmp_path, "truth,score\n1,12\n1,1\n0,-1\n0,2")
    assert found.get("score", "truth", "auc").value == 0.75
    assert found.get("score", "truth", "sensitivity") is None
    assert "not probabilities" in found.get("score", "truth", "brier").reason


def test_a_missing_score_is_counted_as_not_graded(tmp_path):
    found = scores_of(tmp_path, "truth,score\n1,.9\n1,\n0,n/a\n0,.2\n,.3")
    assert found.get("score", "truth", "ungradable").value == 0.5
    assert found.get("score", "truth", "auc").n == 2


def test_a_truth_of_one_class_is_no_crash(tmp_path):
    found = scores_of(tmp_path, "truth,score\n1,.9\n1,.2")
    assert found.get("score", "truth", "auc").reason == "no row is negative in truth"
    assert found.get("score", "truth", "sensitivity").value == 0.5


def test_pairs_use_only_the_rows_that_both_answered(tmp_path):
    text = "truth,score,ana,bo\n1,.9,1,1\n1,.2,1,1\n1,.1,,1\n0,.1,1,0\n0,,0,0"
    found = scores_of(tmp_path, text, readers=["ana", "bo"]).comparisons
    by_pair = {(c.second, c.metric): c.difference for c in found}
    assert {c.first for c in found} == {"score"}
    assert (by_pair["ana", "sensitivity"].value, by_pair["ana", "sensitivity"].n) == (-0.5, 2)
    assert by_pair["bo", "sensitivity"].value == pytest.approx(-2 / 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("truth,score\n1,.9\n0,high\n0,low", r"(?s)row 3, score: 'high'.*row 4, score: 'low'"),
        ("truth,score\n1,.9\n0,.1\n-1,.2", r"row 4, truth: '-1'"),
        ("truth,score\n1,.9\n0,.1\nmaybe,.2", r"row 4, truth: 'maybe'"),
        ("truth,score\n1,yes\n0,noo", r"row 3, score: 'noo'"),
        ("truth,score\n1,.9\n1,.8\n0,.1\n0,.1\n2,.2", r"'2', is first in .*row 6"),
        ("truth,score\n1,.9\n2,.1", "Say which is positive"),
        ("truth,score\n.9,1\n.1,0", "neither a grade"),
        ("truth,scores\n1,.9", "no column 'score'"),
        ("truth,score\n,.9", "empty in every row"),
        ("truth,score_0,score_1\n0,.5,.5\n1,.5,.5\n2,.5,.5", "one column for each"),
        ("truth,score_0,score_1\n0,.5,\n1,.5,.5", "row 2: score has scores for only some"),
    ],
)
def test_refusals_name_the_place(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        trial_of(tmp_path, text)


def test_a_class_that_is_only_ever_called_is_pointed_out(tmp_path):
    trial = trial_of(tmp_path, "truth,score\n0,0\n1,1\n2,9")
    assert trial.remarks.warnings[0].startswith("9 is called, but is never the truth")
