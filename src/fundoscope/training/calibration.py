"""Calibration and thresholds, from patients that the heads did not learn from."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit

from fundoscope.models.card import OperatingPoint, Score
from fundoscope.models.model import at_least, calibrated, call, consistent_calls
from fundoscope.stats.ranking import roc_curve
from fundoscope.studies.labels import UNKNOWN, Labels
from fundoscope.studies.schema import ABOUT_THE_PHOTOGRAPH, GRADABLE, Finding
from fundoscope.training.probe import cross_entropy

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

BAD_CAUGHT, GOOD_LOST = 0.9, 0.05

FEWEST_PATIENTS = 20
FEWEST_FOR_A_SITE = 15
"""A site with fewer examples counts only with the others: one odd eye would set its threshold."""


def fit_operating_points(
    findings: Mapping[str, Finding],
    logits: Mapping[str, Floats],
    labels: Labels,
    sites: NDArray[np.str_],
    *,
    kept: Mapping[str, OperatingPoint] | None = None,
) -> dict[str, OperatingPoint]:
    """Each threshold is the highest that gives its sensitivity, so it clears most healthy eyes."""
    points = dict(kept or {})
    referred = np.zeros(len(sites), bool)
    for name in sorted(findings, key=lambda name: findings[name].catch_all):
        finding = findings[name]
        if name not in points:
            points[name] = _operating_point(
                name, finding, logits[name], labels[name], sites, referred
            )
        if name not in ABOUT_THE_PHOTOGRAPH and finding.sensitivity and finding.triage != "routine":
            calls = call(finding, points[name], calibrated(logits[name], points[name]))
            referred |= calls >= finding.first_positive
    return {name: points[name] for name in findings}


def _operating_point(
    name: str,
    finding: Finding,
    logits: Floats,
    truth: NDArray[np.int64],
    sites: NDArray[np.str_],
    referred: Flags,
) -> OperatingPoint:
    point = _calibration(logits[truth != UNKNOWN], truth[truth != UNKNOWN])
    thresholds = []
    for step in finding.steps:
        scores = at_least(calibrated(logits, point), step)
        if finding.catch_all:
            scores = np.where(referred & (truth >= step), 1, scores)
        threshold = _threshold(finding, step, scores, truth, sites)
        if name == GRADABLE and not finding.sensitivity:
            threshold = max(threshold, _quality_threshold(scores, truth))
        thresholds.append(threshold)
    return point.model_copy(update={"thresholds": tuple(thresholds)})


def _calibration(logits: Floats, labels: NDArray[np.int64]) -> OperatingPoint:
    """A temperature, and an offset for each class, which undoes the balancing of classes."""

    # A class with no examples here is not thereby known to be rare, so it is left as it is.
    classes = logits.shape[1]
    present, labels = np.unique(labels, return_inverse=True)
    if len(present) < 2:
        return OperatingPoint(temperature=1, offsets=(0,) * classes, thresholds=())
    logits, offsets = logits[:, present], np.zeros(classes)

    def objective(guess: Floats) -> tuple[float, Floats]:
        scaled = logits * np.exp(guess[0])
        loss, slopes = cross_entropy(scaled + guess[1:], labels, np.ones(len(labels)))
        # The pull towards no change matters only when there are few labels.
        gradient = np.r_[(slopes * scaled).sum(), slopes.sum(axis=0)] + guess
        return loss + float(guess @ guess) / 2, gradient

    best = minimize(objective, np.zeros(1 + logits.shape[1]), jac=True, method="L-BFGS-B").x
    offsets[present] = best[1:]
    return OperatingPoint(temperature=np.exp(-best[0]), offsets=tuple(offsets), thresholds=())


def _threshold(
    finding: Finding, step: int, scores: Floats, truth: NDArray[np.int64], sites: NDArray[np.str_]
) -> float:
    # Never above a half: what is more likely than not is always called.
    threshold, name = 0.5, finding.classes[step]
    if sensitivity := finding.sensitivity.get(name):
        for rows in _each_site(truth >= step, sites):
            ranked = np.sort(scores[rows])
            last_caught = ranked[int((1 - sensitivity) * len(ranked) + 1e-9)]
            below = scores[(truth != UNKNOWN) & (scores < last_caught)]
            # Halfway to the next eye down, as the next camera will shift both a little.
            middle = expit((logit(last_caught) + logit(below.max())) / 2) if len(below) else np.nan
            threshold = min(threshold, float(np.fmin(middle, last_caught)))
    if specificity := finding.specificity.get(name):
        for rows in _each_site((truth != UNKNOWN) & (truth < finding.first_positive), sites):
            last_cleared = np.quantile(scores[rows], specificity, method="inverted_cdf")
            threshold = max(threshold, min(0.5, float(last_cleared) * 1.001))
    return threshold


def _quality_threshold(scores: Floats, truth: NDArray[np.int64]) -> float:
    """Bad photographs are rare, so even they would mostly be called good at a half."""
    good, bad = scores[truth == 1], scores[truth == 0]
    if not len(good) or not len(bad):
        return 0
    return float(min(np.quantile(bad, BAD_CAUGHT), np.quantile(good, GOOD_LOST)))


def _each_site(rows: Flags, sites: NDArray[np.str_]) -> Iterator[Flags]:
    """All sites together, then each that is large enough."""
    if rows.any():
        yield rows
    for site in np.unique(sites):
        if (own := rows & (sites == site)).sum() >= FEWEST_FOR_A_SITE:
            yield own


def score(
    findings: Mapping[str, Finding],
    points: Mapping[str, OperatingPoint],
    logits: Mapping[str, Floats],
    labels: Labels,
) -> dict[str, Score]:
    """How well each finding tells its positive classes from its normal ones."""
    probabilities = {name: calibrated(logits[name], points[name]) for name in findings}
    calls = consistent_calls(findings, points, probabilities)
    scores = {}
    for name, finding in findings.items():
        known, step = labels[name] != UNKNOWN, finding.first_positive or 1
        positive, called = labels[name][known] >= step, calls[name][known] >= step
        curve = roc_curve(positive, at_least(probabilities[name][known], step))
        scores[name] = Score(
            photographs=int(known.sum()),
            auc=None if curve.reason else float(np.trapezoid(curve.y, curve.x)),
            sensitivity=float(called[positive].mean()) if positive.any() else None,
            specificity=None if positive.all() else float((~called[~positive]).mean()),
        )
    return scores


def shortfall(finding: Finding, truth: NDArray[np.int64], groups: NDArray[np.str_]) -> str:
    """Why these labels are too few to fix the finding's thresholds, or "" if they are enough."""
    targets = {finding.classes.index(name): share for name, share in finding.sensitivity.items()}
    targets.setdefault(finding.first_positive or 1, 0)
    for step, sensitivity in targets.items():
        # To miss one eye in fifty, a threshold must have seen fifty.
        needed = max(FEWEST_PATIENTS, round(1 / max(1 - sensitivity, 0.01)))
        name = finding.classes[step]
        for rows, least, side in (
            (truth >= step, needed, "with it" if finding.kind == "binary" else f"from {name} up"),
            ((truth != UNKNOWN) & (truth < step), FEWEST_PATIENTS, "without"),
        ):
            if (count := len(set(groups[rows]))) < least:
                return f"{count} patients {side}, and {least} are needed"
    return ""
