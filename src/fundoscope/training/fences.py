"""Fitting a model's gate."""

import numpy as np
from numpy.typing import NDArray
from sklearn.covariance import ledoit_wolf

from fundoscope.models.gate import Fence

Floats = NDArray[np.float32]

PARTS = 5

# The limit lies past nearly all training photographs, and well past the usual one. On real
# photographs, these margins let other cameras in and keep other kinds of picture out.
PAST_THE_FARTHEST = 1.2
PAST_THE_USUAL = 3.3


def fit_fence(looks: Floats) -> Fence:
    # Each photograph is measured against the others: a fence always lies close to its own.
    part = np.arange(len(looks)) % PARTS
    distances = np.concatenate(
        [_unit_fence(looks[part != own]).distance(looks[part == own]) for own in np.unique(part)]
    )
    fence = _unit_fence(looks)
    usual, farthest = np.quantile(distances, [0.5, 0.99])
    limit = max(PAST_THE_USUAL * usual, PAST_THE_FARTHEST * farthest, 1e-6)
    return Fence(centre=fence.centre, whitening=(fence.whitening / limit).astype(np.float32))


def _unit_fence(looks: Floats) -> Fence:
    centre, spread = looks.mean(axis=0), looks.std(axis=0) + 1e-3
    standard = ((looks - centre) / spread).astype(np.float64)
    covariance = ledoit_wolf(standard)[0] if len(looks) > 2 else np.eye(len(centre))
    variances, axes = np.linalg.eigh(covariance)
    whitening = axes / np.sqrt(variances + 0.01) / spread[:, None]
    return Fence(centre=centre, whitening=whitening.astype(np.float32))
