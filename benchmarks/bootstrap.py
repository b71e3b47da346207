"""The patient-level bootstrap beside a scikit-learn loop, in CPU seconds on one thread."""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from fundoscope.stats import binary_metrics
from fundoscope.stats.arrays import Bools, Floats, Ints
from fundoscope.stats.bootstrap import RESAMPLES, Bootstrap
from fundoscope.stats.measure import estimate_all
from fundoscope.stats.ranking import auc

ROWS = 15_846
PREVALENCE = 0.2


def cohort(rows: int) -> tuple[Bools, Floats, Ints]:
    """Two eyes a patient, and no tied scores, which would make the work lighter."""
    random = np.random.default_rng(0)
    truth = random.random(rows) < PREVALENCE
    return truth, expit(random.normal(size=rows) + 2 * truth - 1), np.arange(rows) // 2


def scikit_learn_loop(truth: Bools, scores: Floats, patients: Ints, resamples: int) -> None:
    random = np.random.default_rng(0)
    eyes = np.argsort(patients).reshape(-1, 2)
    for _ in range(resamples):
        rows = eyes[random.integers(len(eyes), size=len(eyes))].ravel()
        roc_auc_score(truth[rows], scores[rows])


def auc_alone(truth: Bools, scores: Floats, patients: Ints) -> None:
    bootstrap = Bootstrap(patients, [truth, scores])
    estimate_all(bootstrap, {"auc": auc(bootstrap, truth, scores)})


def every_metric(truth: Bools, scores: Floats, patients: Ints) -> None:
    binary_metrics(truth, scores=scores, calls=scores > 0.5, patients=patients, prevalence=0.1)


def seconds(work: Callable[[], None]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loops", type=int, default=RESAMPLES, help="fewer are scaled up")
    loops = parser.parse_args().loops
    columns = cohort(ROWS)
    loop = seconds(partial(scikit_learn_loop, *columns, loops)) * RESAMPLES / loops
    print(f"| {RESAMPLES:,} resamples of {ROWS:,} rows | Seconds | Times faster |")
    print("|---|---:|---:|")
    print(f"| scikit-learn loop, AUC | {loop:.1f} | 1 |")
    for name, work in (("AUC", auc_alone), ("all binary metrics", every_metric)):
        taken = min(seconds(partial(work, *columns)) for _ in range(3))
        print(f"| fundoscope, {name} | {taken:.2f} | {loop / taken:.0f} |")

    print("\n| Rows, all binary metrics | Seconds | Microseconds a row | Peak MB |")
    print("|---:|---:|---:|---:|")
    for rows in (10_000, 100_000, 1_000_000):
        columns = cohort(rows)
        tracemalloc.start()
        taken = seconds(partial(every_metric, *columns))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"| {rows:,} | {taken:.1f} | {taken / rows * 1e6:.0f} | {peak / 1e6:.0f} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
