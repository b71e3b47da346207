import math

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from benchmarks.coverage import Scenario
from fundoscope.errors import InputError
from fundoscope.stats import binary_metrics


def cohort(seed, patients=120):
    truth, scores, ids = Scenario(patients, 0.3, 0.85).cohort(np.random.default_rng(seed))
    tied = np.round(1 / (1 + np.exp(-scores)), 1)
    return {"truth": truth, "scores": tied, "calls": tied >= 0.5, "patients": ids}


def numbers(found):
    return np.array([(e.value, e.low, e.high) for e in found.values()])


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_values_agree_with_scikit_learn(seed, flipped):
    columns = cohort(seed)
    columns["truth"] ^= flipped
    truth, scores, calls, _ = columns.values()
    positive, negative = metrics.class_likelihood_ratios(truth, calls)
    expected = {
        "auc": metrics.roc_auc_score(truth, scores),
        "auprc": metrics.average_precision_score(truth, scores),
        "brier": metrics.brier_score_loss(truth, scores),
        "calibration_bias": scores.mean() - truth.mean(),
        "sensitivity": metrics.recall_score(truth, calls),
        "specificity": metrics.recall_score(~truth, ~calls),
        "accuracy": metrics.accuracy_score(truth, calls),
        "ppv": metrics.precision_score(truth, calls),
        "npv": metrics.precision_score(~truth, ~calls),
        "ppv_at_prevalence": metrics.precision_score(truth, calls),
        "npv_at_prevalence": metrics.precision_score(~truth, ~calls),
        "f1": metrics.f1_score(truth, calls),
        "lr_positive": positive,
        "lr_negative": negative,
    }
    found = binary_metrics(**columns, prevalence=truth.mean())
    assert {name: found[name].value for name in expected} == pytest.approx(expected)
    assert all(e.low < e.value < e.high for e in found.values())


def test_the_papilledema_papers_external_row():
    counts = [347, 13, 175, 970]
    truth, calls = np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts)
    found = binary_metrics(truth, calls=calls, prevalence=0.095)
    names = "sensitivity", "specificity", "accuracy", "ppv_at_prevalence", "npv_at_prevalence"
    assert [round(100 * found[name].value, 1) for name in names] == [96.4, 84.7, 87.5, 39.8, 99.6]
    sensitivity = found["sensitivity"]
    assert (sensitivity.low, sensitivity.high) == pytest.approx(binomtest(347, 360).proportion_ci())
    assert sensitivity.n == 360


@pytest.mark.parametrize("named", [True, False])
def test_row_order_does_not_matter(named):
    columns = cohort(0)
    ids = columns.pop("patients")
    if named:
        columns["patients"] = np.array([f"p{i}" if i % 5 else None for i in ids])
    order = np.random.default_rng(1).permutation(len(ids))
    shuffled = binary_metrics(**{name: column[order] for name, column in columns.items()})
    assert numbers(shuffled) == pytest.approx(numbers(binary_metrics(**columns)))


@pytest.mark.parametrize("one_row_each", [True, False])
def test_repeating_each_patients_rows_changes_no_interval(one_row_each):
    columns = cohort(0)
    if one_row_each:
        columns["patients"] = np.arange(len(columns["truth"]))
    repeated = {name: np.repeat(column, 4) for name, column in columns.items()}
    once, often = (numbers(binary_metrics(**c, prevalence=0.1)) for c in (columns, repeated))
    assert often == pytest.approx(once)


def test_a_perfect_result_is_as_uncertain_as_its_patients_are_few():
    truth = np.repeat([1, 0], [30, 90])
    patients = np.arange(120) // 3
    found = binary_metrics(truth, scores=truth, calls=truth, patients=patients, prevalence=0.1)
    for name in ("auc", "auprc", "sensitivity", "ppv"):
        assert (found[name].low, found[name].high) == pytest.approx((0.025 ** (1 / 10), 1))
    assert all(e.high - e.low > 0.01 for e in found.values() if e.defined)
    assert found["ppv_at_prevalence"].value == 1
    assert not found["lr_positive"].defined
    assert 1 < found["lr_positive"].low < found["lr_positive"].high == math.inf


def test_any_small_table_gives_an_interval_or_a_reason():
    random = np.random.default_rng(0)
    for rows in [*range(12)] * 25:
        truth, calls = random.random((2, rows)) < random.choice([0, 0.2, 0.5, 1], (2, 1))
        found = binary_metrics(
            truth,
            scores=random.integers(random.integers(1, 5), size=rows) / 2,
            calls=calls,
            patients=random.integers(random.integers(1, 20), size=rows),
            prevalence=0.1,
            resamples=100,
        )
        for e in found.values():
            assert e.defined != bool(e.reason)
            assert not e.defined or (e.low <= e.value <= e.high and e.low < e.high)


def test_one_class_leaves_the_other_classs_metrics_undefined():
    found = binary_metrics([0, 0, 0], scores=[0.1, 0.2, 0.9], calls=[0, 0, 1])
    for name in ("auc", "auprc", "sensitivity", "lr_positive"):
        assert math.isnan(found[name].value)
        assert found[name].reason == "no row is positive in truth"
    assert found["specificity"].value == pytest.approx(2 / 3)


def test_scores_and_calls_each_stand_alone():
    assert "auc" not in binary_metrics([0, 1], calls=[0, 1])
    found = binary_metrics([0, 1], scores=[-3, 40])
    assert "sensitivity" not in found
    assert found["auc"].value == 1
    assert "not probabilities" in found["brier"].reason


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give scores, calls or both"),
        ({"scores": [0.1, math.nan]}, "scores has 1 missing"),
        ({"scores": ["low", "high"]}, "only numbers"),
        ({"scores": [0.1]}, r"should have \(2,\)"),
        ({"calls": [0, 0.7]}, "calls holds 0.7"),
        ({"calls": [0, 1], "patients": ["a"]}, "patients has the shape"),
        ({"calls": [0, 1], "prevalence": 9.5}, "prevalence is 9.5"),
        ({"calls": [0, 1], "resamples": 3}, "100 or more"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        binary_metrics([0, 1], **options)
