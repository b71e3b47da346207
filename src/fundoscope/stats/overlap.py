"""How well one mask covers another."""

import math

import numpy as np

from fundoscope.stats.arrays import Bools


def dice(found: Bools, truth: Bools) -> float:
    """NaN if both are empty."""
    sizes = np.count_nonzero(found) + np.count_nonzero(truth)
    return 2 * int(np.count_nonzero(found & truth)) / int(sizes) if sizes else math.nan


def cl_dice(found: Bools, truth: Bools) -> float:
    """Dice on centrelines (Shit et al. 2021), in which a thin vessel counts as a wide one does."""
    from skimage.morphology import skeletonize  # Slow to import.

    if not found.any() or not truth.any():
        return dice(found, truth)
    # Pillow stores true as 255, on which scikit-image crashes.
    found, truth = found.view(np.uint8) > 0, truth.view(np.uint8) > 0
    precision, recall = truth[skeletonize(found)].mean(), found[skeletonize(truth)].mean()
    return float(2 * precision * recall / (precision + recall)) if precision + recall else 0.0
