import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from tests.evaluation.tables import scores_of


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    columns = {"site": ["a", "b"], "patient": [*map(str, range(30)), "007"], "eye": ["L", "R"]}
    frame = pd.DataFrame({name: rng.choice(values, 200) for name, values in columns.items()})
    frame["truth"] = (rng.random(200) < 0.2).astype(int)
    frame["score"] = np.round(rng.beta(2 + frame.truth, 3), 2)
    return frame


@pytest.mark.parametrize(("level", "keys"), [("patient", []), ("eye", ["eye"])])
def test_a_unit_takes_its_worst_row_and_a_patient_is_a_site_and_id(tmp_path, frame, level, keys):
    worst = frame.groupby(["site", "patient", *keys]).max()
    auc = scores_of(tmp_path, frame.to_csv(index=False)).get("score", "truth", "auc", level=level)
    assert auc.n == len(worst)
    assert auc.value == pytest.approx(roc_auc_score(worst.truth, worst.score))


def test_repeated_or_shuffled_rows_change_no_interval(tmp_path, frame):
    once, twice = (
        scores_of(tmp_path, rows.to_csv(index=False)).get("score", "truth", "auc")
        for rows in (frame, pd.concat([frame, frame]).sample(frac=1, random_state=0))
    )
    assert (twice.low, twice.high) == pytest.approx((once.low, once.high))


def test_visits_stay_apart_and_a_row_with_no_id_has_no_patient(tmp_path):
    text = "patient,date,truth,score\n1,2020-01-01,0,0\n1,2022-01-01,1,0\n,,1,1"
    found = scores_of(tmp_path, text)
    assert found.get("score", "truth", "accuracy", level="patient").value == 0.5
    assert {metric.level for metric in found.metrics} == {"photograph", "patient"}


def test_a_patient_with_two_unordered_diseases_has_no_truth(tmp_path):
    text = "patient,truth,score\n1,cyst,cyst\n1,scar,scar\n2,normal,normal\n2,cyst,cyst"
    accuracy = scores_of(tmp_path, text).get("score", "truth", "accuracy", level="patient")
    assert (accuracy.value, accuracy.n) == (1, 1)
