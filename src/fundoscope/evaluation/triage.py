"""The triage decision against the labels, with ungradable photographs included."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from fundoscope.clinical.terms import Status, Triage
from fundoscope.evaluation.cases import NONE, Cases, Level
from fundoscope.evaluation.comparisons import Comparison
from fundoscope.evaluation.levels import worst_rows
from fundoscope.evaluation.metrics import Estimates, Metric, over_slices
from fundoscope.screening.result import Result
from fundoscope.screening.visits import Visit, deciding
from fundoscope.stats import Estimate, Rater, paired_differences, share
from fundoscope.stats.arrays import Bools, Ints

TRIAGE = "triage"


@dataclass(frozen=True, kw_only=True)
class Needs:
    """What the labels say of each row. One with only mild disease is neither ill nor healthy."""

    ill: Bools
    """It needs a doctor."""
    healthy: Bools
    positives: Mapping[str, Bools]
    """For each disease that has labels."""


def triage_metrics(
    cases: Cases, needs: Needs, model: str, results: Sequence[Result]
) -> Iterator[Metric]:
    ranks = {level: _ranks(cases, results, level) for level in cases.units}
    graded = np.array([result.status is Status.GRADED for result in results])

    def measure(level: Level, rows: Ints) -> Estimates:
        each = worst_rows(cases.units[level], rows)
        rank = ranks[level][each]
        routine, urgent = rank == Triage.ROUTINE.rank, rank == Triage.URGENT.rank

        def anywhere(flags: Bools) -> Bools:
            return flags[worst_rows(cases.units[level], rows, flags)]

        def part(flags: Bools, among: Bools, who: str) -> Estimate:
            if not among.any():
                return Estimate.undefined(f"no {level} is labelled {who}")
            return share(flags[among], patients=cases.clusters(each[among]))

        ill, healthy = anywhere(needs.ill), ~anywhere(~needs.healthy)
        found = {
            (TRIAGE, "sensitivity"): part(~routine, ill, "as needing a doctor"),
            (TRIAGE, "specificity"): part(routine, healthy, "healthy"),
            (TRIAGE, "referred"): part(rank <= Triage.REFER.rank, ill, "as needing a doctor"),
            (TRIAGE, "healthy_urgent"): part(urgent, healthy, "healthy"),
            (TRIAGE, "graded"): share(anywhere(graded), patients=cases.clusters(each)),
            (TRIAGE, "ungradable"): share(~anywhere(graded), patients=cases.clusters(each)),
        }
        for name, flags in needs.positives.items():
            positive = anywhere(flags)
            found[name, "positives_not_routine"] = part(~routine, positive, "positive")
            found[name, "positives_urgent"] = part(urgent, positive, "positive")
        return found

    return over_slices(cases, model, np.ones(len(cases), bool), measure)


def compare_triage(
    cases: Cases, needs: Needs, results: Mapping[str, Sequence[Result]]
) -> Iterator[Comparison]:
    for first, second in combinations(results, 2):
        for level, units in cases.units.items():
            rows = np.flatnonzero(units != NONE)
            worst = worst_rows(units, rows, needs.ill, ~needs.healthy)
            worst = worst[(needs.ill | needs.healthy)[worst]]
            one, other = (
                Rater(calls=_ranks(cases, results[name], level)[worst] != Triage.ROUTINE.rank)
                for name in (first, second)
            )
            found = paired_differences(needs.ill[worst], one, other, patients=cases.clusters(worst))
            for metric in ("sensitivity", "specificity"):
                yield Comparison(first, second, TRIAGE, level, metric, found[metric])


def _ranks(cases: Cases, results: Sequence[Result], level: Level) -> Ints:
    """For each row, the triage that `screen` gives its photograph, its eye or its patient."""
    units = cases.units[level].tolist()
    members = defaultdict(list)
    for unit, result in zip(units, results, strict=True):
        members[unit].append(result)
    triages = {
        unit: (Visit(own) if level is Level.PATIENT else deciding(own)[0]).triage.rank
        for unit, own in members.items()
    }
    return np.array([triages[unit] for unit in units])
