"""Labels that can be told from where a photograph came from, without looking at the eye."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fundoscope.cohorts.splits import assign_folds
from fundoscope.evaluation.audit.sources import Sources
from fundoscope.evaluation.audit.subject import FOLDS, SEED, Rows, Subject
from fundoscope.stats import Estimate
from fundoscope.stats.bootstrap import Bootstrap
from fundoscope.stats.measure import FEWEST_PATIENTS, estimate_all
from fundoscope.stats.ranking import auc

ALARMING_AUC = 0.6
"""For the interval's lower end. Above 0.5, since many findings, classes and clues are tried."""
BY_CHANCE = 0.001
RESAMPLES = 500
EXAMPLES = 4


@dataclass(frozen=True, kw_only=True)
class Shortcut:
    """How well one clue alone tells one class from the rest, in patients that it has not seen."""

    finding: str
    label: str
    clue: str
    auc: Estimate
    examples: dict[str, Rows]
    """From the source that has most more of the class than its due, and the one with most less."""

    @property
    def alarming(self) -> bool:
        return self.auc.low >= ALARMING_AUC


@dataclass(frozen=True, kw_only=True)
class OneSided:
    """A source with only positives for a finding: a model can learn its camera as the disease."""

    finding: str
    clue: str
    source: str
    positives: int
    unknown: int
    examples: Rows


def measure_shortcuts(subject: Subject, sources: Sources) -> list[Shortcut]:
    shortcuts = []
    for name, finding in subject.findings.items():
        rows = subject.known(name)
        labels, groups = subject.labels[name][rows], subject.groups[rows]
        folds = assign_folds(groups.tolist(), labels.tolist(), folds=FOLDS, seed=SEED)
        present = np.unique(labels).tolist()
        for clue, of_each in sources.items():
            names, source = np.unique(of_each[rows], return_inverse=True)
            for number in present[1:] if len(present) == 2 else present:
                truth = labels == number
                patients = min(subject.patients(rows[truth]), subject.patients(rows[~truth]))
                if len(names) < 2 or patients < FEWEST_PATIENTS:
                    continue
                excess = np.bincount(source, truth - truth.mean())
                examples = {
                    str(names[end]): rows[(source == end) & (truth == wanted)][:EXAMPLES]
                    for end, wanted in ((excess.argmax(), True), (excess.argmin(), False))
                }
                shortcuts.append(
                    Shortcut(
                        finding=name,
                        label=finding.classes[number],
                        clue=clue,
                        auc=_auc(truth, _held_out_excess(truth, source, folds), groups),
                        examples=examples,
                    )
                )
    return shortcuts


def find_one_sided(subject: Subject, sources: Sources) -> list[OneSided]:
    found = []
    for name, finding in subject.findings.items():
        if not finding.first_positive:  # No class is healthy, so all are positive.
            continue
        known = subject.known(name)
        positive = subject.labels[name] >= finding.first_positive
        reported = set()
        for clue, names in sources.items():
            for source in np.unique(names[known]).tolist():
                rows = known[names[known] == source]
                if not positive[rows].all() or rows.tobytes() in reported:
                    continue
                # A few patients may all be ill by chance. With no negatives at all, toss a coin.
                rate = 0.5 if positive[known].all() else positive[known].mean()
                if rate ** subject.patients(rows) < BY_CHANCE:
                    reported.add(rows.tobytes())  # A site and its camera are one source.
                    found.append(
                        OneSided(
                            finding=name,
                            clue=clue,
                            source=source,
                            positives=len(rows),
                            unknown=int((names == source).sum()) - len(rows),
                            examples=rows[:EXAMPLES],
                        )
                    )
    return found


def _held_out_excess(
    truth: NDArray[np.bool_], source: Rows, folds: NDArray[np.int64]
) -> NDArray[np.float64]:
    """For each photograph, how much commoner the class is in its source, by the other folds."""
    scores = np.zeros(len(truth))
    for fold in np.unique(folds):
        seen = folds != fold
        excess = np.bincount(source[seen], truth[seen] - truth[seen].mean(), source.max() + 1)
        sizes = np.bincount(source[seen], minlength=len(excess))
        scores[~seen] = (excess / (sizes + 1))[source[~seen]]
    return scores.round(12)  # So that ties do not depend on the order of the sums.


def _auc(
    truth: NDArray[np.bool_], scores: NDArray[np.float64], groups: NDArray[np.str_]
) -> Estimate:
    bootstrap = Bootstrap(groups, [truth, scores], resamples=RESAMPLES, seed=SEED)
    return estimate_all(bootstrap, {"auc": auc(bootstrap, truth, scores)})[0]["auc"]
