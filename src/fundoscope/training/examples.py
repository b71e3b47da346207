"""What a network is shown: a dataset's photographs, and spoiled copies of some."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fundoscope.photos.photograph import Pixels
from fundoscope.photos.spoil import Fault, spoil
from fundoscope.studies.labels import UNKNOWN, Labels
from fundoscope.studies.schema import FULL_VIEW, GRADABLE, INFANT, Finding, Study
from fundoscope.training.augment import augment
from fundoscope.training.dataset import Dataset, Rows

# Blur is the commonest fault and the hardest to judge, so it comes up more often.
FAULTS = (*Fault, Fault.BLURRED, Fault.OFF_TARGET)
FEWEST_SPOILED = 48


@dataclass(frozen=True, slots=True)
class Example:
    row: int
    fault: Fault | None = None
    seed: int = 0
    augmented: bool = False

    def shown(self, crop: Pixels) -> Pixels:
        if self.fault:
            crop = spoil(crop, self.fault, np.random.default_rng(self.seed))
        return augment(crop, np.random.default_rng([self.seed, 1])) if self.augmented else crop


def draw(row: int, rng: np.random.Generator, *, spoiled: bool, augmented: bool = False) -> Example:
    fault = FAULTS[rng.integers(len(FAULTS))] if spoiled else None
    return Example(int(row), fault, int(rng.integers(2**63)), augmented)


def with_spoiled_copies(rows: Rows, study: Study, seed: int) -> list[Example]:
    """Each row as it is, then the study's share of them again, spoiled."""
    rng = np.random.default_rng([seed, len(rows)])
    share = study.schedule.spoil
    count = max(int(np.ceil(share * len(rows))), FEWEST_SPOILED) if share else 0
    chosen = np.resize(rng.permutation(rows), count)
    copies = [draw(row, rng, spoiled=True) for row in chosen]
    return [*(Example(int(row)) for row in rows), *copies]


def labels_of(examples: list[Example], dataset: Dataset, findings: Mapping[str, Finding]) -> Labels:
    return {
        name: np.array(
            [_label(name, findings, int(dataset.labels[name][e.row]), e.fault) for e in examples],
            np.int64,
        )
        for name in findings
    }


def _label(name: str, findings: Mapping[str, Finding], label: int, fault: Fault | None) -> int:
    if fault is None or name == INFANT:
        return label
    if name == GRADABLE:
        return label if fault is Fault.OFF_TARGET and FULL_VIEW in findings else 0
    if name == FULL_VIEW:
        return 0 if fault in (Fault.OFF_TARGET, Fault.CUT_OFF) else UNKNOWN
    # Spoiling can hide a disease but cannot add one. Findings that count in an ungradable
    # photograph must learn that a fault is no sign of theirs.
    finding = findings[name]
    return label if finding.strong and label < finding.first_positive else UNKNOWN
