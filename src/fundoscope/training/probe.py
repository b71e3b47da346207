"""Fitting a head on a frozen encoder's features, without PyTorch."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from fundoscope.models.model import Head, softmax
from fundoscope.studies.labels import UNKNOWN

PENALTIES = (1.0, 0.1, 0.01, 0.001)

Floats = NDArray[np.float64]


def fit_head(
    features: NDArray[np.float32],
    labels: NDArray[np.int64],
    validation: NDArray[np.bool_],
    *,
    classes: int,
    balance: float,
) -> Head:
    """Multinomial logistic regression, with the ridge penalty that validates best."""
    known = labels != UNKNOWN
    fitting, checking = known & ~validation, known & validation
    centre, spread = features[fitting].mean(axis=0), features[fitting].std(axis=0)
    spread += 0.1 * spread.mean() + 1e-6  # A channel that hardly ever fires stays quiet.
    inputs = np.column_stack([(features - centre) / spread, np.ones(len(features))])
    weights = np.maximum(np.bincount(labels[fitting], minlength=classes), 1) ** -balance
    fit = inputs[fitting], labels[fitting], weights
    check = inputs[checking], labels[checking], weights

    solution, solutions = np.zeros(classes * inputs.shape[1]), []
    for penalty in PENALTIES if checking.any() else PENALTIES[:2]:
        solution = minimize(
            _objective, solution, (*fit, penalty), "L-BFGS-B", jac=True, options={"maxiter": 300}
        ).x
        solutions.append(solution)
    if checking.any():
        solution = min(solutions, key=lambda candidate: _objective(candidate, *check, 0)[0])
    matrix = solution.reshape(classes, -1)
    weight = matrix[:, :-1] / spread
    bias = matrix[:, -1] - weight @ centre
    return Head(weight=weight.astype(np.float32), bias=bias.astype(np.float32))


def _objective(
    solution: Floats, inputs: Floats, labels: NDArray[np.int64], weights: Floats, penalty: float
) -> tuple[float, Floats]:
    matrix = solution.reshape(len(weights), -1)
    loss, slopes = cross_entropy(inputs @ matrix.T, labels, weights[labels] / weights[labels].sum())
    # The intercept is barely held: just enough to stay finite for a class with no examples.
    pull = matrix * np.r_[np.full(inputs.shape[1] - 1, penalty), penalty / 1000]
    return loss + float((matrix * pull).sum()) / 2, (slopes.T @ inputs + pull).ravel()


def cross_entropy(
    logits: Floats, labels: NDArray[np.int64], weights: Floats
) -> tuple[float, Floats]:
    """The weighted sum, and its gradient for each logit."""
    slopes, rows = softmax(logits), np.arange(len(labels))
    loss = -weights @ np.log(slopes[rows, labels] + 1e-300)
    slopes[rows, labels] -= 1
    return float(loss), slopes * weights[:, None]
