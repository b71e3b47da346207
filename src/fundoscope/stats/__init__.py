"""Metrics and intervals, on plain arrays."""

from fundoscope.stats.binary import binary_metrics
from fundoscope.stats.calibration import CalibrationCurve, calibration_curve
from fundoscope.stats.classes import ClassMetrics, class_metrics, confusion_matrix
from fundoscope.stats.estimate import Difference, Estimate
from fundoscope.stats.paired import paired_differences
from fundoscope.stats.predictive import PredictiveValues, predictive_values, prevalence_curve
from fundoscope.stats.proportions import share
from fundoscope.stats.ranking import Curve, precision_recall_curve, roc_curve
from fundoscope.stats.rater import Rater

__all__ = [
    "CalibrationCurve",
    "ClassMetrics",
    "Curve",
    "Difference",
    "Estimate",
    "PredictiveValues",
    "Rater",
    "binary_metrics",
    "calibration_curve",
    "class_metrics",
    "confusion_matrix",
    "paired_differences",
    "precision_recall_curve",
    "predictive_values",
    "prevalence_curve",
    "roc_curve",
    "share",
]
