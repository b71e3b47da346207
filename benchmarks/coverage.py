"""How often the 95% intervals hold the truth, on simulated cohorts with correlated eyes."""

import argparse
from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from fundoscope.stats.arrays import Bools, Floats, Ints
from fundoscope.stats.binary import call_measures
from fundoscope.stats.bootstrap import Bootstrap
from fundoscope.stats.measure import estimate_all
from fundoscope.stats.ranking import auc

DISEASE_CORRELATION = 0.8
SCORE_CORRELATION = 0.6
TWO_EYES = 0.9
METRICS = ("auc", "sensitivity", "specificity")


@dataclass(frozen=True)
class Scenario:
    """Scores are normal in each class, and the threshold lies midway between the classes."""

    patients: int
    prevalence: float
    auc: float

    @property
    def separation(self) -> float:
        return float(np.sqrt(2) * ndtri(self.auc))

    @property
    def truths(self) -> dict[str, float]:
        right = float(ndtr(self.separation / 2))
        return {"auc": self.auc, "sensitivity": right, "specificity": right}

    def cohort(self, random: np.random.Generator) -> tuple[Bools, Floats, Ints]:
        """Truth, scores (positive over 0) and patients."""
        eyes = 1 + (random.random(self.patients) < TWO_EYES)
        patients = np.repeat(np.arange(self.patients), eyes)

        def normal(correlation: float) -> Floats:
            shared, own = random.normal(size=self.patients), random.normal(size=len(patients))
            return np.sqrt(correlation) * shared[patients] + np.sqrt(1 - correlation) * own

        truth = normal(DISEASE_CORRELATION) < ndtri(self.prevalence)
        return truth, normal(SCORE_CORRELATION) + self.separation * (truth - 0.5), patients


SCENARIOS = (
    Scenario(100, 0.3, 0.80),
    Scenario(100, 0.3, 0.90),
    Scenario(100, 0.3, 0.95),
    Scenario(100, 0.3, 0.98),
    Scenario(200, 0.1, 0.90),
    Scenario(200, 0.3, 0.98),
    Scenario(500, 0.1, 0.95),
    Scenario(500, 0.3, 0.99),
)


def coverage(scenario: Scenario, *, cohorts: int, resamples: int) -> dict[str, float]:
    random = np.random.default_rng(0)
    truths = scenario.truths
    held: Counter[str] = Counter()
    for seed in range(cohorts):
        truth, scores, patients = scenario.cohort(random)
        # The steps of `binary_metrics`, less the metrics that are not scored here.
        bootstrap = Bootstrap(patients, [truth], resamples=resamples, seed=seed)
        measures = call_measures(bootstrap, truth, scores > 0)
        measures["auc"] = auc(bootstrap, truth, scores)
        found, _ = estimate_all(bootstrap, {name: measures[name] for name in METRICS})
        held.update(name for name, e in found.items() if e.low <= truths[name] <= e.high)
    return {name: held[name] / cohorts for name in METRICS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cohorts", type=int, default=2000)
    parser.add_argument("--resamples", type=int, default=2000)
    options = parser.parse_args()
    print("| Patients | Prevalence | True AUC | True sensitivity and specificity ", end="")
    print("| AUC covered | Sensitivity covered | Specificity covered |")
    print("|---:" * 7 + "|")
    for scenario in SCENARIOS:
        held = coverage(scenario, cohorts=options.cohorts, resamples=options.resamples)
        cells = [str(scenario.patients), f"{scenario.prevalence:.0%}", f"{scenario.auc:.2f}"]
        cells += [f"{scenario.truths['sensitivity']:.2f}", *(f"{x:.1%}" for x in held.values())]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
