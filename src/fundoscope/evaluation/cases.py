"""Whose each row is: its patient, its eye and its groups."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from fundoscope.stats.arrays import Bools, Ints

ALL = "all"
NONE = -1


class Level(StrEnum):
    PHOTOGRAPH = "photograph"
    EYE = "eye"
    PATIENT = "patient"


@dataclass(frozen=True, kw_only=True)
class Cases:
    """Each column has a text for each row, which is empty if unknown."""

    names: Sequence[str]
    sites: Sequence[str]
    ids: Sequence[str]
    eyes: Sequence[str]
    dates: Sequence[str]
    groupings: Mapping[str, Sequence[str]]

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def patients(self) -> Ints:
        """A number for each site and id, or NONE."""
        ids = numbered(self.ids)[1]
        return _together(numbered(self.sites)[1], ids, known=ids != NONE)

    @cached_property
    def units(self) -> dict[Level, Ints]:
        """The number of each row's photograph, eye and visit, at the levels that are known."""
        sides = numbered(self.eyes)[1]
        visits = _together(self.patients, numbered(self.dates)[1], known=self.patients != NONE)
        units = {
            Level.PHOTOGRAPH: np.arange(len(self)),
            Level.EYE: _together(visits, sides, known=(visits != NONE) & (sides != NONE)),
            Level.PATIENT: visits,
        }
        return {level: numbers for level, numbers in units.items() if (numbers != NONE).any()}

    @cached_property
    def groups(self) -> dict[str, Ints]:
        """The rows of `all`, and of each group such as `site=north`."""
        groups = {ALL: np.arange(len(self))}
        for name, column in self.groupings.items():
            values, numbers = numbered(column)
            # "<40" comes before "40-49".
            for k in sorted(range(len(values)), key=lambda k: not values[k].startswith("<")):
                groups[f"{name}={values[k]}"] = np.flatnonzero(numbers == k)
        return groups

    def slices(self) -> Iterator[tuple[Level, str, Ints]]:
        """The rows of each group that have a place at each level."""
        for level, units in self.units.items():
            for group, rows in self.groups.items():
                yield level, group, rows[units[rows] != NONE]

    def clusters(self, rows: Ints) -> Ints | None:
        """What the bootstrap draws: patients, and each row that has no id."""
        return None if (self.patients[rows] == NONE).all() else self._clusters[rows]

    @cached_property
    def _clusters(self) -> Ints:
        clusters = self.patients.copy()
        alone = np.flatnonzero(clusters == NONE).tolist()
        alone.sort(key=lambda row: (self.sites[row], self.names[row]))
        clusters[alone] = clusters.max() + 1 + np.arange(len(alone))
        return clusters


def numbered(column: Sequence[str]) -> tuple[list[str], Ints]:
    """The different texts in order, and each row's place among them. An empty text is NONE."""
    values = sorted(set(column) - {""})
    places = {text: place for place, text in enumerate(values)} | {"": NONE}
    return values, np.fromiter(map(places.__getitem__, column), np.intp, len(column))


def _together(first: Ints, second: Ints, *, known: Bools) -> Ints:
    pairs = (first + 1) * (second.max() + 2) + second + 1
    return np.where(known, np.unique(pairs, return_inverse=True)[1], NONE)
