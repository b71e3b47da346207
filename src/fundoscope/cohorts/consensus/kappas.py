"""How well graders agree, with each other and with themselves, and who qualifies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from fundoscope.cohorts.consensus.gradings import Gradings
from fundoscope.cohorts.consensus.layout import Voice
from fundoscope.cohorts.consensus.scale import Scale
from fundoscope.stats.agreement import Weights, cohen_kappa, fleiss_kappa
from fundoscope.stats.estimate import Estimate
from fundoscope.stats.proportions import share

QUALIFYING_KAPPA = 0.81
"""What Lu et al. 2021 asked of their graders: "almost perfect" agreement."""

Comparison = Literal["all", "between", "others", "within"]
Pairs = Mapping[int, tuple[int, int]]
"""Two votes for each photograph's number."""


@dataclass(frozen=True, kw_only=True)
class Agreement:
    label: str
    comparison: Comparison
    """`all` graders; `between` two; one and most `others`; `within` one grader's repeats."""
    grader: str = ""
    other: str = ""
    metric: str
    estimate: Estimate


@dataclass(frozen=True, kw_only=True)
class Standing:
    label: str
    grader: str
    voice: Voice
    photographs: int
    kappa_others: Estimate | None
    kappa_within: Estimate | None
    """None without repeated gradings."""

    @property
    def qualified(self) -> bool | None:
        """None where agreement with others cannot be measured, and for all but graders."""
        kappas = [k.value for k in (self.kappa_others, self.kappa_within) if k and k.defined]
        if self.voice != Voice.GRADER:
            return None
        if any(round(kappa, 9) < QUALIFYING_KAPPA for kappa in kappas):
            return False
        return True if self.kappa_others and self.kappa_others.defined else None


def measure_agreement(gradings: Gradings, label: str) -> tuple[list[Agreement], list[Standing]]:
    scale, readings = gradings.scales[label], gradings.readings[label]
    patients = _patients(gradings)
    first = {name: {i: votes[0] for i, votes in own.items()} for name, own in readings.items()}
    # Seniors see the hard cases, and the others' grades, so they are no measure of anyone.
    graders = {name: own for name, own in first.items() if gradings.voices[name] == Voice.GRADER}
    counts = np.zeros((len(patients), scale.ungradable + 1), dtype=np.intp)
    for cast in graders.values():
        counts[list(cast), list(cast.values())] += 1
    shared = counts.sum(axis=1) >= 2
    overall = fleiss_kappa(counts[shared], patients=np.array(patients)[shared])
    agreements = [Agreement(label=label, comparison="all", metric="fleiss_kappa", estimate=overall)]

    def compare(pairs: Pairs, comparison: Comparison, one: str, other: str = "") -> Estimate | None:
        estimates = _estimates(pairs, scale, patients) if pairs else {}
        agreements.extend(
            Agreement(
                label=label, comparison=comparison, grader=one, other=other, metric=name, estimate=e
            )
            for name, e in estimates.items()
        )
        return estimates.get("cohen_kappa")

    for one, other in combinations(first, 2):
        both = {i: (vote, first[other][i]) for i, vote in first[one].items() if i in first[other]}
        compare(both, "between", one, other)

    standings = []
    for name, own in readings.items():
        voice = gradings.voices[name]
        against = _against_others(first[name], counts.tolist()) if voice == Voice.GRADER else {}
        repeats = {i: (votes[0], votes[1]) for i, votes in own.items() if len(votes) > 1}
        standings.append(
            Standing(
                label=label,
                grader=name,
                voice=voice,
                photographs=len(own),
                kappa_others=compare(against, "others", name),
                kappa_within=compare(repeats, "within", name),
            )
        )
    return agreements, standings


def _patients(gradings: Gradings) -> list[str]:
    cells = (photograph.cells for photograph in gradings.photographs)
    return [f"{own['site']!r} {own['patient']!r}" if "patient" in own else "" for own in cells]


def _against_others(own: Mapping[int, int], counts: Sequence[Sequence[int]]) -> Pairs:
    """Against the others' majority, so that one poor grader does not fail the rest."""
    pairs = {}
    for photograph, vote in own.items():
        others = [count - (grade == vote) for grade, count in enumerate(counts[photograph])]
        if 2 * max(others) > sum(others):
            pairs[photograph] = vote, others.index(max(others))
    return pairs


def _estimates(pairs: Pairs, scale: Scale, patients: Sequence[str]) -> dict[str, Estimate]:
    one, other = np.array(list(pairs.values())).T
    whose = np.array([patients[photograph] for photograph in pairs])
    classes = max(scale.ungradable + 1, 2)
    estimates = {
        "agreement": share(one == other, patients=whose),
        "cohen_kappa": cohen_kappa(one, other, classes=classes, patients=whose),
    }
    if scale.ordinal and len(scale.classes) > 2:
        graded = (one != scale.ungradable) & (other != scale.ungradable)
        kinds: tuple[Weights, ...] = ("linear", "quadratic")
        for weights in kinds:
            estimates[f"{weights}_kappa"] = cohen_kappa(
                one[graded], other[graded], classes=classes, weights=weights, patients=whose[graded]
            )
    return estimates
