from xml.etree import ElementTree

import numpy as np

from fundoscope.models.card import Epoch
from fundoscope.reports import figures


def texts(svg):
    return {element.text for element in ElementTree.fromstring(svg).iter()}


def test_names_stay_text():
    names = [r"$\bad{$", "<b>&", "_\u773c"]
    assert set(names) <= texts(figures.confusion(np.eye(3, dtype=int), names))
    kinds = {name: np.array([k]) for k, name in enumerate([*names, "a\x1bb"])}
    assert {*names, "a b"} <= texts(figures.scatter(np.eye(4)[:, :2], kinds))


def test_learning_curves():
    epochs = [Epoch(training_loss=1 / n, validation_loss=2 / n) for n in (1, 2, 3)]
    assert {"Training: m", "Validation: m"} <= texts(figures.learning({"m": epochs}))
