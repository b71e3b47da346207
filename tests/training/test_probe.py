import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from fundoscope.models.model import softmax
from fundoscope.training.probe import fit_head


def cohort():
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 3, 3000)
    features = (rng.normal(size=(3000, 6)) + np.eye(6)[labels]) * [1, 2, 3, 1, 2, 3] + 5
    return features.astype(np.float32), labels, np.arange(3000) >= 2400


def test_it_agrees_with_scikit_learn_and_ignores_unknown_labels():
    features, labels, validation = cohort()
    labels[::5] = -1
    head = fit_head(features, labels, validation, classes=3, balance=0)
    rows = (labels >= 0) & ~validation
    reference = LogisticRegression(C=1e3, max_iter=1000).fit(features[rows], labels[rows])
    assert np.abs(softmax(head.logits(features)) - reference.predict_proba(features)).mean() < 0.015


def test_an_absent_class_keeps_its_number():
    features, labels, validation = cohort()
    labels[labels == 2] = 3
    probabilities = softmax(
        fit_head(features, labels, validation, classes=4, balance=0.5).logits(features)
    )
    assert probabilities[:, 2].mean() == pytest.approx(0, abs=0.01)
    assert (probabilities.argmax(axis=1) == labels).mean() > 0.6
