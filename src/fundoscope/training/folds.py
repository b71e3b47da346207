"""Cross-validation: by patient, or leaving out one site at a time."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.splits import assign_folds
from fundoscope.errors import InputError
from fundoscope.training.dataset import Dataset

Folds = int | Literal["site"]


@dataclass(frozen=True, kw_only=True)
class Fold:
    name: str
    learning: Dataset
    """Its validation patients are carved out of this too, so the held-out ones set nothing."""
    held_out: list[Entry]


def make_folds(dataset: Dataset, folds: Folds, *, seed: int) -> list[Fold]:
    if folds == "site":
        names = dataset.sites
        if len(set(names)) < 2:
            raise InputError("To leave a site out, give several tables or a site column.")
    else:
        patients = len(set(dataset.groups))
        if not isinstance(folds, int) or not 2 <= folds <= patients:
            raise InputError(f"folds is {folds!r}. Give 'site', or a number from 2 to {patients}.")
        numbers = assign_folds(dataset.groups, dataset.strata(), folds=folds, seed=seed)
        names = (numbers + 1).astype(str)
    groups = np.array(dataset.groups)
    return [
        Fold(
            name=name,
            # By group, since a photograph may have a copy at another site.
            learning=dataset.take(np.flatnonzero(~np.isin(groups, groups[names == name]))),
            held_out=dataset.take(np.flatnonzero(names == name)).entries,
        )
        for name in sorted(set(names.tolist()), key=lambda name: (len(name), name))
    ]
