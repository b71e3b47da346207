from types import SimpleNamespace

import numpy as np
import pytest

from fundoscope.evaluation.audit.suspects import take_second_looks
from fundoscope.studies.schema import Finding, View
from tests.evaluation.audit.cohorts import subject_of


@pytest.fixture
def look_at(monkeypatch):
    """Skips the photographs: each one's features are given."""
    monkeypatch.setattr(
        "fundoscope.evaluation.audit.suspects.read_crop",
        lambda path, size: SimpleNamespace(pixels=int(path.stem)),
    )

    def look_at(subject, features):
        encoder = SimpleNamespace(
            view=View(), encode=lambda n: SimpleNamespace(features=features[n])
        )
        return take_second_looks(subject, subject.labels, encoder)

    return look_at


def test_flips_rank_first_even_in_a_rare_class(look_at):
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1, 2], [200, 70, 30])
    features = rng.normal(size=(3, 40))[truth] + rng.normal(size=(300, 40))
    labels, flipped = truth.copy(), [0, 1, 200, 270, 271]
    labels[flipped] = [1, 2, 0, 0, 1]
    finding = Finding(kind="nominal", classes=("a", "b", "c"))
    [look] = look_at(subject_of(labels, range(300), finding), features)
    assert {(int(one.entry.path.stem), one.suggested) for one in look.suspects[:5]} == {
        (row, "abc"[truth[row]]) for row in flipped
    }
    assert len(look.likely) <= len(flipped)


def test_a_model_that_knows_nothing_doubts_nothing_and_cannot_recall_a_patient(look_at):
    rng = np.random.default_rng(1)
    patient = np.repeat(np.arange(100), 3)
    features = rng.normal(size=(100, 200))[patient]
    [look] = look_at(subject_of(patient < 20, patient), features)
    assert look.agreement < 0.65
    assert not look.likely


def test_a_class_of_few_patients_is_not_checked(look_at):
    assert look_at(subject_of([0] * 30 + [1] * 30, [*range(30), *[99] * 30]), None) == []
