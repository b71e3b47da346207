"""Encoding a dataset's examples, each once however many folds ask for it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from fundoscope.models.encoder import Encoder, Floats
from fundoscope.training.dataset import Dataset
from fundoscope.training.examples import Example
from fundoscope.workers import in_parallel

Kept = tuple[Floats, dict[str, Floats]]


@dataclass(frozen=True, kw_only=True)
class Features:
    pooled: NDArray[np.float32]
    looks: dict[str, NDArray[np.float32]]


class FeatureCache:
    def __init__(self) -> None:
        self._known: dict[tuple[object, ...], Kept] = {}

    def encode(self, encoder: Encoder, dataset: Dataset, examples: list[Example]) -> Features:
        def key(example: Example) -> tuple[object, ...]:
            return encoder.identity, dataset.digests[example.row], replace(example, row=0)

        def encode(example: Example) -> Kept:
            crop = dataset.crop(example.row, encoder.view.size)
            encoding = encoder.encode(example.shown(crop.pixels, encoder.view))
            return encoding.features, encoding.looks  # The rest is a megabyte each.

        new = [example for example in examples if key(example) not in self._known]
        self._known |= zip(map(key, new), in_parallel(encode, new, "Encoding"), strict=True)
        found = [self._known[key(example)] for example in examples]
        return Features(
            pooled=np.stack([features for features, _ in found]),
            looks={name: np.stack([own[name] for _, own in found]) for name in found[0][1]},
        )
