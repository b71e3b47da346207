import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics
from statsmodels.stats.inter_rater import cohens_kappa

from fundoscope.errors import InputError
from fundoscope.stats import binary_metrics, class_metrics

GRADES = list(range(5))


def graded(present):
    random = np.random.default_rng(0)
    truth = random.choice(present, 400)
    odds = np.round(random.normal(size=(400, 5)) - abs(truth[:, None] - np.array(GRADES)))
    return truth, softmax(odds, axis=1), np.array(present)[odds[:, present].argmax(axis=1)]


@pytest.mark.parametrize("present", [GRADES, [0, 1, 4], [2, 3]])
def test_values_agree_with_scikit_learn_whichever_classes_are_absent(present):
    truth, scores, calls = graded(present)
    found = class_metrics(truth, classes=5, scores=scores, calls=calls, resamples=200)
    aucs = [metrics.roc_auc_score(truth == k, scores[:, k]) for k in present]
    assert {name: e.value for name, e in found.overall.items()} == pytest.approx(
        {
            "macro_auc": np.mean(aucs),
            "accuracy": metrics.accuracy_score(truth, calls),
            "qwk": metrics.cohen_kappa_score(truth, calls, labels=GRADES, weights="quadratic"),
        }
    )
    assert (found.confusion == metrics.confusion_matrix(truth, calls, labels=GRADES)).all()
    assert [k for k in GRADES if found.per_class[k]["auc"].defined] == present
    assert [found.per_class[k]["auc"].value for k in present] == pytest.approx(aucs)
    assert [row["accuracy"].value for row in found.per_class] == pytest.approx(
        [metrics.accuracy_score(truth == k, calls == k) for k in GRADES]
    )


def test_kappas_interval_is_near_statsmodels():
    truth, _, calls = graded(GRADES)
    found = class_metrics(truth, classes=5, calls=calls)
    expected = cohens_kappa(found.confusion, wt="quadratic")
    limits = found.overall["qwk"].low, found.overall["qwk"].high
    assert limits == pytest.approx((expected.kappa_low, expected.kappa_upp), abs=0.01)


def test_the_macro_auc_of_two_classes_is_the_binary_auc():
    truth, scores, _ = graded([0, 1])
    both = np.c_[-scores[:, 1], scores[:, 1]]
    macro = class_metrics(truth, classes=2, scores=both).overall["macro_auc"]
    auc = binary_metrics(truth, scores=scores[:, 1])["auc"]
    assert (macro.low, macro.high) == pytest.approx((auc.low, auc.high), abs=0.002)


def test_perfect_grading_still_has_width():
    truth = np.arange(30) % 3
    found = class_metrics(truth, classes=3, scores=np.eye(3)[truth], calls=truth)
    assert all(e.low < 0.9 and e.value == e.high == 1 for e in found.overall.values())


def test_one_class_has_no_kappa_or_macro_auc():
    found = class_metrics([1, 1], classes=3, scores=np.eye(3)[[1, 1]], calls=[1, 1]).overall
    assert found["qwk"].reason and found["macro_auc"].reason


def test_classes_without_an_order_have_no_kappa_and_each_its_own_prevalence():
    calls = [0, 1, 2]
    found = class_metrics(
        calls, classes=3, calls=calls, ordinal=False, prevalences=[None, 0.1, 0.2]
    )
    assert list(found.overall) == ["accuracy"]
    assert ["ppv_at_prevalence" in row for row in found.per_class] == [False, True, True]


def test_a_class_out_of_range_is_refused():
    with pytest.raises(InputError, match=r"truth holds 3.*0 to 2"):
        class_metrics([0, 3], classes=3, calls=[0, 1])
