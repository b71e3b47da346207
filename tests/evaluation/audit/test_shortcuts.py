import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from fundoscope.evaluation.audit.shortcuts import find_one_sided, measure_shortcuts
from tests.evaluation.audit.cohorts import subject_of


def test_the_auc_is_that_of_the_sites_true_rates():
    rng = np.random.default_rng(0)
    site = rng.integers(3, size=2000)
    rate = np.array([0.1, 0.4, 0.8])[site]
    ill = rng.random(2000) < rate
    [found] = measure_shortcuts(subject_of(ill, range(2000)), {"site": site.astype(str)})
    assert found.auc.value == pytest.approx(roc_auc_score(ill, rate), abs=0.02)
    assert found.alarming
    assert list(found.examples) == ["2", "0"]


@pytest.mark.parametrize(("patients", "sites"), [(20, 2), (60, 6), (60, 60), (300, 20)])
def test_chance_raises_no_alarm_even_with_many_photographs_of_each_patient(patients, sites):
    rng = np.random.default_rng(patients + sites)
    patient = np.repeat(np.arange(patients), 4)
    for _ in range(25):
        subject = subject_of((rng.random(patients) < 0.4)[patient], patient)
        sources = {"site": (patient % sites).astype(str)}
        assert not any(one.alarming for one in measure_shortcuts(subject, sources))
        assert not find_one_sided(subject, sources)


def test_a_small_source_with_only_positives_is_found_where_the_auc_misses_it():
    subject = subject_of([0, 1] * 200 + [1] * 15 + [-1] * 30, range(445))
    sites = np.array(["large"] * 400 + ["small"] * 45)
    sources = {"site": sites, "camera": sites}
    assert not any(one.alarming for one in measure_shortcuts(subject, sources))
    [found] = find_one_sided(subject, sources)
    assert (found.clue, found.source, found.positives, found.unknown) == ("site", "small", 15, 30)
