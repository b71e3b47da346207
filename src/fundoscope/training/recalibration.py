"""Refitting a model's calibration and thresholds on a clinic's own labels."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fundoscope.errors import InputError
from fundoscope.models.model import Model
from fundoscope.models.record import Recorded
from fundoscope.studies.labels import UNKNOWN
from fundoscope.studies.schema import ABOUT_THE_PHOTOGRAPH, Finding
from fundoscope.training.calibration import fit_operating_points, score, shortfall
from fundoscope.training.dataset import Dataset
from fundoscope.training.examples import Example
from fundoscope.training.features import FeatureCache

log = logging.getLogger(__name__)


def unseen(dataset: Dataset, record: Sequence[Recorded]) -> Dataset:
    """Leave out the patients that the model learned from: it is too sure of them."""
    rows = np.flatnonzero(~dataset.learned_by(record))
    if len(rows) < len(dataset):
        log.warning(
            "Left out %d photographs of the model's training patients.", len(dataset) - len(rows)
        )
    if not len(rows):
        raise InputError("The model was trained on all of these patients. Calibrate on others.")
    return dataset.take(rows)


def recalibrate(model: Model, dataset: Dataset, *, sensitivity: float | None) -> Model:
    """Findings with too few labels keep what they had. The network does not change."""
    asked = {name: _aiming_at(sensitivity, name, f) for name, f in model.findings.items()}
    features = FeatureCache().encode(
        model.encoder, dataset, list(map(Example, range(len(dataset))))
    )
    inside = model.within_gate(features.looks, model.calls(model.probabilities(features.pooled)))
    if not inside.all():
        log.warning("Left out %d photographs that the model's gate refuses.", (~inside).sum())
    labels = {name: np.where(inside, dataset.labels[name], UNKNOWN) for name in asked}

    groups = np.array(dataset.groups)
    lacking = {
        name: why for name, f in asked.items() if (why := shortfall(f, labels[name], groups))
    }
    said = [f"{name} has {why}" for name, why in lacking.items() if (labels[name] != UNKNOWN).any()]
    if len(lacking) == len(asked):
        raise InputError(
            "There are too few labels to calibrate on: "
            + ("; ".join(said) or "none is usable")
            + "."
        )
    for reason in said:
        log.warning("Too few labels, so left as it was: %s.", reason)
    refitted = [name for name in asked if name not in lacking]
    log.info("Refitted %s.", ", ".join(refitted))

    card = model.card
    findings = {**model.findings, **{name: asked[name] for name in refitted}}
    logits = {name: model.heads[name].logits(features.pooled) for name in findings}
    kept = {name: card.operating_points[name] for name in lacking}
    points = fit_operating_points(findings, logits, labels, dataset.sites, kept=kept)
    scores = score(findings, points, logits, labels)
    changes = {
        "study": card.study.model_copy(update={"findings": findings}),
        "operating_points": points,
        "scores": card.scores | {name: scores[name] for name in refitted},
        "recalibrated_on": int(inside.sum()),
    }
    return replace(model, card=card.model_copy(update=changes))


def _aiming_at(sensitivity: float | None, name: str, finding: Finding) -> Finding:
    if sensitivity is None or name in ABOUT_THE_PHOTOGRAPH or not finding.first_positive:
        return finding
    positive = finding.classes[finding.first_positive]
    # What the user asks for is met by the finding alone, whatever it costs in specificity.
    changes = {
        "sensitivity": finding.sensitivity | {positive: sensitivity},
        "specificity": {c: share for c, share in finding.specificity.items() if c != positive},
        "catch_all": False,
    }
    return finding.model_copy(update=changes)
