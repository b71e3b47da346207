"""Looking metrics up, and putting them in words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from fundoscope.evaluation.cases import ALL, Level
from fundoscope.evaluation.comparisons import Comparison
from fundoscope.evaluation.metrics import Metric
from fundoscope.stats import Estimate

UNDEFINED = "\N{EM DASH}"

SHARES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "accuracy": "Accuracy",
    "ppv": "PPV",
    "npv": "NPV",
    "ppv_at_prevalence": "PPV at {prevalence} prevalence",
    "npv_at_prevalence": "NPV at {prevalence} prevalence",
}
TRIAGE_SHARES = {
    "ungradable": "Not graded",
    "graded": "Graded",
    "referred": "Ill, and referred or urgent",
    "healthy_urgent": "Healthy, but urgent",
    "positives_not_routine": "Positives not routine",
    "positives_urgent": "Positives urgent",
}
PLACEMENT_SHARES = {
    "pixel_sensitivity": "True pixels found",
    "pixel_ppv": "Found pixels true",
    "distance": "Mean error, of the field's width",
    "found": "In view, and found",
    "not_in_view": "Not in view, and said so",
}
PERCENTAGES = SHARES | TRIAGE_SHARES | PLACEMENT_SHARES
TITLES = {
    "auc": "AUC",
    "auc_all": "AUC, ungraded included",
    "macro_auc": "Macro-AUC",
    "macro_auc_all": "Macro-AUC, ungraded included",
    "auprc": "Area under precision-recall",
    "qwk": "Quadratic-weighted kappa",
    **SHARES,
    "f1": "F1",
    "lr_positive": "Positive likelihood ratio",
    "lr_negative": "Negative likelihood ratio",
    "brier": "Brier score",
    "calibration_bias": "Calibration bias",
    "calibration_slope": "Calibration slope",
    **TRIAGE_SHARES,
    "dice": "Mean Dice",
    "cldice": "Mean clDice",
    "dice_pooled": "Dice of all pixels",
    **PLACEMENT_SHARES,
}


@dataclass(frozen=True)
class Scores:
    metrics: Sequence[Metric]
    comparisons: Sequence[Comparison]
    prevalence: float | None

    @cached_property
    def _index(self) -> dict[tuple[str, str, str, Level, str], Estimate]:
        return {(m.model, m.finding, m.metric, m.level, m.group): m.estimate for m in self.metrics}

    def get(
        self,
        model: str,
        finding: str,
        metric: str,
        *,
        level: Level = Level.PHOTOGRAPH,
        group: str = ALL,
    ) -> Estimate | None:
        return self._index.get((model, finding, metric, level, group))

    def title(self, metric: str) -> str:
        return TITLES[metric].format(prevalence=f"{100 * (self.prevalence or 0):g}%")


def in_words(metric: str, estimate: Estimate | None) -> str:
    """As in a paper: "96.4% (93.9 to 98.1)". Empty if it does not apply."""
    if estimate is None:
        return ""
    if not estimate.defined:
        return UNDEFINED
    scale, digits, unit = (100, 1, "%") if metric in PERCENTAGES else (1, 3, "")
    if metric.startswith("lr_") or metric in ("calibration_slope", "distance"):
        digits = 2
    value, low, high = (
        "\N{INFINITY}" if math.isinf(x) else f"{x * scale:z.{digits}f}"
        for x in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value}{unit} ({low} to {high})".replace("-", "\N{MINUS SIGN}")
