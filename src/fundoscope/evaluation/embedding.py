"""A t-SNE map of the features that a model's heads read."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fundoscope.stats.arrays import Floats, Ints

MOST_POINTS = 1000
FEWEST_POINTS = 10
COMPONENTS = 30


@dataclass(frozen=True, kw_only=True)
class Embedding:
    model: str
    rows: Ints
    points: Floats


def rows_to_map(rows: int) -> set[int]:
    """Chosen before screening, so that no other photograph's features need be kept."""
    return set(np.random.default_rng(0).permutation(rows)[:MOST_POINTS].tolist())


def embed(model: str, features: Mapping[int, NDArray[np.float32]]) -> Embedding | None:
    if len({vector.tobytes() for vector in features.values()}) < FEWEST_POINTS:
        return None
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE

    table = np.array(list(features.values()))
    reduced = PCA(min(COMPONENTS, *table.shape), random_state=0).fit_transform(table)
    tsne = TSNE(perplexity=min(30, (len(table) - 1) / 3), max_iter=500, random_state=0)
    return Embedding(model=model, rows=np.array(list(features)), points=tsne.fit_transform(reduced))
