"""Splits that keep each patient, and each photograph with its copies, on one side."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from fundoscope.cohorts.entry import Entry


def group_names(
    entries: Sequence[Entry], contents: Sequence[str], copies: Iterable[tuple[int, int]]
) -> list[str]:
    """Name each photograph's group: all that is linked to it through patients and copies.

    `contents` are digests of the photographs. The names do not depend on the order of the rows.
    """
    names = [
        f"patient {entry.site!r} {entry.patient!r}" if entry.patient else f"photograph {content}"
        for entry, content in zip(entries, contents, strict=True)
    ]
    parents = {name: name for name in names}

    def root(name: str) -> str:
        while parents[name] != name:
            parents[name] = parents[parents[name]]
            name = parents[name]
        return name

    for first, second in copies:
        low, high = sorted((root(names[first]), root(names[second])))
        parents[high] = low
    return [root(name) for name in names]


def _shuffled_strata(
    groups: Sequence[str], strata: Sequence[Hashable], seed: int
) -> list[list[str]]:
    """A group belongs to the smallest stratum that any of its photographs is in."""
    members: dict[Hashable, set[str]] = defaultdict(set)
    for group, stratum in zip(groups, strata, strict=True):
        members[stratum].add(group)
    placed: set[str] = set()
    shuffled = []
    for stratum in sorted(members, key=lambda stratum: (len(members[stratum]), repr(stratum))):
        own = members[stratum] - placed
        placed |= own
        shuffled.append(sorted(own, key=lambda g: hashlib.sha256(f"{seed} {g}".encode()).digest()))
    return shuffled


def hold_out(
    groups: Sequence[str],
    strata: Sequence[Hashable],
    *,
    share: float,
    seed: int,
    barred: Collection[str] = (),
) -> NDArray[np.bool_]:
    """Mark about `share` of the groups of each stratum, and one if it has at least two.

    `barred` groups count towards that share, and are never marked.
    """
    held: set[str] = set()
    for stratum in _shuffled_strata(groups, strata, seed):
        count = min(max(1, round(share * len(stratum))), len(stratum) - 1)
        held.update([group for group in stratum if group not in barred][:count])
    return np.array([group in held for group in groups], bool)


def assign_folds(
    groups: Sequence[str], strata: Sequence[Hashable], *, folds: int, seed: int
) -> NDArray[np.int64]:
    """Deal the groups of each stratum round the folds."""
    dealt = [group for stratum in _shuffled_strata(groups, strata, seed) for group in stratum]
    fold_of = {group: place % folds for place, group in enumerate(dealt)}
    return np.array([fold_of[group] for group in groups], np.int64)
