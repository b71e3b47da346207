"""The one trainer: it fits a model from each backbone, and keeps the one that validates best."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from fundoscope.errors import InputError
from fundoscope.files import make_own_folder
from fundoscope.models.model import Model
from fundoscope.models.record import Recorded
from fundoscope.studies.schema import Method, Study
from fundoscope.training.dataset import Dataset
from fundoscope.training.features import FeatureCache
from fundoscope.training.fitting import fit, trainable
from fundoscope.training.folds import Fold
from fundoscope.training.kind import Kind
from fundoscope.training.start import Start

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Trainer:
    study: Study
    starts: Sequence[Start]
    method: Method
    kind: Kind
    folder: Path
    """For the checkpoints of fine-tuning."""
    inherited: Sequence[Recorded]
    """The records of the model files among the backbones."""
    cache: FeatureCache = field(default_factory=FeatureCache)

    def split(self, dataset: Dataset) -> Dataset:
        share, seed = self.study.schedule.validation, self.starts[0].seed
        return dataset.viewable().with_validation(share=share, seed=seed, inherited=self.inherited)

    def fit(self, dataset: Dataset) -> Model:
        study, models = trainable(self.study, dataset), []
        if self.method == "finetune":
            make_own_folder(self.folder)
        for start in self.starts:
            log.info("Training from %s.", start.description)
            model = fit(
                study,
                dataset,
                start=start,
                method=self.method,
                folder=self.folder,
                cache=self.cache,
            )
            models.append(self.kind.stamp(model))
        return models[0] if len(models) == 1 else _best(models)

    def fit_fold(self, fold: Fold) -> Model:
        log.info("Fold %s, which holds out %d photographs.", fold.name, len(fold.held_out))
        try:
            return self.fit(self.split(fold.learning))
        except InputError as error:
            raise InputError(f"Without fold {fold.name}: {error}") from error

    def remove_checkpoints(self) -> None:
        if self.method == "finetune":
            shutil.rmtree(self.folder)


def _best(models: Sequence[Model]) -> Model:
    scores = [_mean_score(model) for model in models]
    compared = {m.card.training.start: score for m, score in zip(models, scores, strict=True)}
    for start, score in compared.items():
        log.info("Mean validation score %.3f: %s.", score, start)
    best = models[int(np.argmax(scores))]
    training = best.card.training.model_copy(update={"compared": compared})
    return replace(best, card=best.card.model_copy(update={"training": training}))


def _mean_score(model: Model) -> float:
    """Of AUCs, Dice and, for a point, 1 less its error in tenths of the field."""
    card = model.card
    scores = [score.auc for score in card.scores.values()]
    scores += [mask.dice for mask in card.masks.values()]
    scores += [1 - 10 * p.distance for p in card.points.values() if p.distance is not None]
    if not (known := [score for score in scores if score is not None]):
        raise InputError("The validation photographs are all of one class: too few to compare on.")
    return float(np.mean(known))
