import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from fundoscope.stats import binary_metrics, bootstrap
from fundoscope.stats.ranking import auc, auprc


def test_weights_give_what_copying_the_rows_would():
    random = np.random.default_rng(0)
    truth, patients = random.random(90) < 0.4, np.arange(90) // 3
    scores = np.round(random.normal(size=90) + truth)
    resampler = bootstrap.Bootstrap(patients, [truth])
    weights = random.integers(3, size=(30, 5))
    for measure, reference in ((auc, roc_auc_score), (auprc, average_precision_score)):
        copies = [np.repeat(np.arange(90), times[patients]) for times in weights.T]
        found = measure(resampler, truth, scores).statistic(weights.astype(float))
        assert found == pytest.approx([reference(truth[rows], scores[rows]) for rows in copies])


def test_the_seed_fixes_the_resamples():
    def draws(seed):
        column = np.arange(50.0)
        resampler = bootstrap.Bootstrap(None, [column], seed=seed)
        total = resampler.sums(column)
        return resampler.draws([lambda weights: total(weights)[0]]).tolist()

    assert draws(1) == draws(1) != draws(2)


def test_rows_without_an_id_stand_alone():
    everyone = np.ones(7, dtype=bool)
    resampler = bootstrap.Bootstrap(["a", "a", None, None, "", np.nan, np.nan], [everyone])
    assert resampler.patients_among(everyone) == 6


def test_grouping_a_large_cohort_keeps_its_intervals(monkeypatch):
    random = np.random.default_rng(0)
    truth = np.sort(random.random(2000) < 0.3)
    columns = np.repeat([truth, random.normal(size=2000) + truth, np.arange(2000)], 2, axis=1)

    def width():
        found = binary_metrics(columns[0], scores=columns[1], patients=columns[2])["auc"]
        return found.high - found.low

    ungrouped = width()
    monkeypatch.setattr(bootstrap, "MOST_UNITS", 700)
    assert width() == pytest.approx(ungrouped, rel=0.1)
