"""The cohort under audit, as every check sees it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fundoscope.clinical.terms import Split
from fundoscope.cohorts.entry import Entry
from fundoscope.studies.labels import UNKNOWN, Labels
from fundoscope.studies.schema import Finding

FOLDS = 5
SEED = 0

Rows = NDArray[np.intp]


@dataclass(frozen=True, kw_only=True)
class Subject:
    entries: list[Entry]
    """The photographs that can be read."""
    groups: NDArray[np.str_]
    """Photographs of one patient, and their copies, share a name."""
    findings: dict[str, Finding]
    """Those that have a column."""
    labels: Labels
    """As training would read them, with gaps filled from the findings that imply them."""

    def known(self, name: str) -> Rows:
        return np.flatnonzero(self.labels[name] != UNKNOWN)

    def patients(self, rows: Rows) -> int:
        """A photograph with no patient id counts as one, together with its copies."""
        return len(set(self.groups[rows].tolist()))


def side_of(entry: Entry) -> Split:
    """Training uses a row that has no split."""
    return entry.split or Split.TRAIN
