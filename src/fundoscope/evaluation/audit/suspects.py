"""Labels that a model disagrees with, when it has learned from all the other patients."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.splits import assign_folds
from fundoscope.evaluation.audit.subject import FOLDS, SEED, Rows, Subject
from fundoscope.models.encoder import Encoder
from fundoscope.photos.crop import read_crop
from fundoscope.studies.labels import UNKNOWN, Labels
from fundoscope.workers import in_parallel

FEWEST_PATIENTS = 10
"""A class with fewer takes no part: too few are left in the other folds to learn it from."""
LIKELY = 0.75
COMPONENTS = 128
STRENGTHS = (0.01, 0.1, 1.0, 10.0)

Floats = NDArray[np.float64]


@dataclass(frozen=True, kw_only=True, slots=True)
class Suspect:
    entry: Entry
    label: str
    suggested: str
    doubt: float
    """From 0.5 to 1: the model's probability of `suggested`, if it is one of the two."""

    @property
    def likely(self) -> bool:
        return self.doubt >= LIKELY


@dataclass(frozen=True, kw_only=True)
class SecondLook:
    finding: str
    classes: list[str]
    """Those with enough patients to be checked."""
    checked: int
    agreement: float
    """The model's balanced accuracy. Near chance, its doubts mean little."""
    suspects: list[Suspect]
    """The most doubtful first."""

    @property
    def likely(self) -> list[Suspect]:
        return [suspect for suspect in self.suspects if suspect.likely]


def take_second_looks(subject: Subject, stated: Labels, encoder: Encoder) -> list[SecondLook]:
    """Only `stated` labels are checked: a derived one is mended through its source."""
    learnable = {
        name: rows for name in subject.findings if len(rows := _learnable(subject, stated[name]))
    }
    if not learnable:
        return []
    needed = np.unique(np.concatenate(list(learnable.values())))

    def encode(row: int) -> NDArray[np.float32]:
        crop = read_crop(subject.entries[row].path, size=encoder.view.size)
        return encoder.encode(crop.pixels).features

    features = _reduced(np.array(list(in_parallel(encode, needed.tolist(), "Encoding")), float))
    return [
        _second_look(subject, name, rows, features[np.searchsorted(needed, rows)])
        for name, rows in learnable.items()
    ]


def _learnable(subject: Subject, labels: NDArray[np.int64]) -> Rows:
    classes = [
        number
        for number in np.unique(labels[labels != UNKNOWN])
        if subject.patients(np.flatnonzero(labels == number)) >= FEWEST_PATIENTS
    ]
    return np.flatnonzero(np.isin(labels, classes) & (len(classes) > 1))


def _reduced(features: Floats) -> Floats:
    """The main components, which make hundreds of fits quick. No label has a part in them."""
    spread = features.std(axis=0)
    scaled = features / (spread + 0.1 * spread.mean() + 1e-9)  # A rarely used channel stays quiet.
    solver = "full" if len(scaled) < 2 * scaled.shape[1] else "covariance_eigh"
    components = PCA(min(COMPONENTS, *scaled.shape), svd_solver=solver).fit_transform(scaled)
    return np.asarray(components / max(components[:, 0].std(), 1e-9))


def _second_look(subject: Subject, name: str, rows: Rows, features: Floats) -> SecondLook:
    numbers, given, counts = np.unique(
        subject.labels[name][rows], return_inverse=True, return_counts=True
    )
    classes = [subject.findings[name].classes[number] for number in numbers]
    folds = assign_folds(subject.groups[rows].tolist(), given.tolist(), folds=FOLDS, seed=SEED)
    own = np.arange(len(rows)), given

    def balanced_mean(values: Floats | NDArray[np.bool_]) -> float:
        return float(np.average(values, weights=1 / counts[given]))

    logs = max(
        (_held_out_logs(features, given, folds, strength=strength) for strength in STRENGTHS),
        key=lambda logs: balanced_mean(logs[own]),
    )
    # Another class must win both as if all were equally common, or every rare label would be in
    # doubt, and as common as they are, or the rare class would be suggested far too often.
    odds = logs - logs[own][:, None] + np.minimum(np.log(counts / counts[given, None]), 0)
    best, doubts = odds.argmax(axis=1), expit(odds.max(axis=1))
    suspects = [
        Suspect(
            entry=subject.entries[rows[place]],
            label=classes[given[place]],
            suggested=classes[best[place]],
            doubt=float(doubts[place]),
        )
        for place in np.argsort(-doubts, kind="stable")
        if best[place] != given[place]
    ]
    return SecondLook(
        finding=name,
        classes=classes,
        checked=len(rows),
        agreement=balanced_mean(logs.argmax(axis=1) == given),
        suspects=suspects,
    )


def _held_out_logs(
    features: Floats, given: Rows, folds: NDArray[np.int64], *, strength: float
) -> Floats:
    """Photographs x classes: log probabilities by the other folds, with classes weighted alike."""
    probabilities = np.zeros((len(given), given.max() + 1))
    for fold in np.unique(folds):
        held = folds == fold
        model = LogisticRegression(C=strength, class_weight="balanced", max_iter=1000)
        model.fit(features[~held], given[~held])
        probabilities[np.ix_(held, model.classes_)] = model.predict_proba(features[held])
    return np.log(probabilities + 1e-12)
