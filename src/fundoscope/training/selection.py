"""Trying several backbones, and keeping the one that validates best."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from fundoscope.errors import InputError
from fundoscope.models.card import Method
from fundoscope.models.model import Model
from fundoscope.studies.schema import Study
from fundoscope.training.dataset import Dataset
from fundoscope.training.features import FeatureCache
from fundoscope.training.start import Start
from fundoscope.training.trainer import fit

log = logging.getLogger(__name__)


def fit_best(
    study: Study,
    dataset: Dataset,
    *,
    starts: Sequence[Start],
    method: Method,
    folder: Path,
    cache: FeatureCache,
) -> Model:
    models = []
    for start in starts:
        log.info("Training from %s.", start.description)
        models.append(fit(study, dataset, start=start, method=method, folder=folder, cache=cache))
    if len(models) == 1:
        return models[0]
    aucs = [_mean_auc(model) for model in models]
    compared = {start.description: auc for start, auc in zip(starts, aucs, strict=True)}
    for description, auc in compared.items():
        log.info("Mean validation AUC %.3f: %s.", auc, description)
    best = models[int(np.argmax(aucs))]
    training = best.card.training.model_copy(update={"compared": compared})
    return replace(best, card=best.card.model_copy(update={"training": training}))


def _mean_auc(model: Model) -> float:
    aucs = [score.auc for score in model.card.scores.values() if score.auc is not None]
    if not aucs:
        raise InputError("The validation photographs are all of one class: too few to compare on.")
    return float(np.mean(aucs))
