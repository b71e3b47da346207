"""What a network is shown: a dataset's photographs, and spoiled copies of some."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from fundoscope.photos.photograph import Pixels
from fundoscope.photos.spoil import Fault, spoil
from fundoscope.studies.labels import UNKNOWN, Labels
from fundoscope.studies.schema import GRADABLE, INFANT, SWOLLEN, Finding, Study, View
from fundoscope.training.augment import augment, reframe_disc
from fundoscope.training.dataset import Dataset, Rows
from fundoscope.training.swelling import swell

# Blur is the commonest fault and the hardest to judge, so it comes up more often.
FAULTS = (*Fault, Fault.BLURRED, Fault.OFF_TARGET)
FEWEST_SPOILED = 48


@dataclass(frozen=True, slots=True)
class Example:
    row: int
    fault: Fault | None = None
    seed: int = 0
    augmented: bool = False
    tile: bool = False
    swollen: bool = False

    def shown(self, crop: Pixels, view: View) -> Pixels:
        if self.swollen:
            crop = swell(crop, np.random.default_rng(self.seed))
        if self.fault:
            crop = spoil(crop, self.fault, np.random.default_rng(self.seed))
        vary = reframe_disc if view.region == "disc" else augment
        return vary(crop, np.random.default_rng([self.seed, 1])) if self.augmented else crop


def draw(row: int, rng: np.random.Generator, *, spoiled: bool, augmented: bool = False) -> Example:
    fault = FAULTS[rng.integers(len(FAULTS))] if spoiled else None
    return Example(int(row), fault, int(rng.integers(2**63)), augmented)


def some_swollen(
    examples: list[Example], dataset: Dataset, study: Study, rng: np.random.Generator
) -> list[Example]:
    """The study's share of the sound discs that are known not to be swollen."""
    if not study.schedule.swell or SWOLLEN not in study.findings:
        return examples
    flat = dataset.labels[SWOLLEN] == 0
    return [
        replace(e, swollen=bool(flat[e.row] and not e.fault and chance < study.schedule.swell))
        for e, chance in zip(examples, rng.random(len(examples)), strict=True)
    ]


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
            [_label(name, findings[name], dataset, example) for example in examples],
            np.int64,
        )
        for name in findings
    }


def _label(name: str, finding: Finding, dataset: Dataset, example: Example) -> int:
    label, fault = int(dataset.labels[name][example.row]), example.fault
    if example.swollen and name != GRADABLE:
        return 1 if name == SWOLLEN else UNKNOWN
    if fault is None or name == INFANT:
        return label
    if name == GRADABLE:
        # Part of a field may be sound, and is left to the rule of coverage. Part of a disc is not.
        return label if fault is Fault.OFF_TARGET and not dataset.discs[example.row] else 0
    # Spoiling can hide a disease but cannot add one. Findings that count in an ungradable
    # photograph must learn that a fault is no sign of theirs.
    return label if finding.strong and label < finding.first_positive else UNKNOWN
