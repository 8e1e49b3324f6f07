"""A shift in the few features that a model leans on, which a test over thousands would miss."""

import math
from dataclasses import replace

import numpy as np

from confomics.arrays import Floats, Ints, Matrix
from confomics.shift.comparison import Comparison
from confomics.shift.mmd import PERMUTATIONS

MOST_LEADING = 10
_SHARE_OF_THE_LEVEL = 0.1
_FEWEST_IN_A_CLASS = 10
_LOST = 3  # Patients, for the coarseness of a few patients' quantiles.
_LEVELS = np.array([0, 0.05, 0.25, 0.5, 0.75, 0.95])  # Below the first quantile, then above each.
_SHARES = np.diff(_LEVELS, append=1)
_MEAN = float(_SHARES @ _LEVELS)
_VARIANCE = float(_SHARES @ np.square(_LEVELS - _MEAN))


def leading_p_values(quantiles: Floats, sizes: Ints, new: Matrix) -> Floats:
    """For each feature, that it lies above the highest class or below the lowest: no mix of them does.

    `quantiles` is by feature, class and quantile. Choosing features by the outcome spreads their classes,
    which only makes the test more cautious.
    """
    p_values, large = np.ones(new.shape[1]), sizes >= _FEWEST_IN_A_CLASS
    if sizes[~large].sum() > sizes.sum() / 10:  # A small class could lie anywhere.
        return p_values
    quantiles, sizes = quantiles[:, large], sizes[large]
    for feature, column in enumerate(new.T):
        values = column[~np.isnan(column)]
        if not len(values) or np.isnan(quantiles[feature]).any():
            continue
        for bounds, side in ((quantiles[feature], values), (-quantiles[feature][:, ::-1], -values)):
            excess = _LEVELS[np.searchsorted(bounds.max(axis=0), side)].mean() - _MEAN
            error = math.sqrt(_VARIANCE * (1 / len(values) + 1 / (sizes[bounds[:, 2].argmax()] - _LOST)))
            p_values[feature] = min(p_values[feature], math.erfc(excess / error / math.sqrt(2)))
    return p_values


def with_leading(comparison: Comparison, p_values: Floats, names: tuple[str, ...]) -> Comparison:
    """The two tests share one chance of a false alarm."""
    if not len(p_values):
        return comparison
    overall = min(1.0, comparison.p_value / (1 - _SHARE_OF_THE_LEVEL))
    leading = max(float(p_values.min()) * len(p_values) / _SHARE_OF_THE_LEVEL, 1 / (PERMUTATIONS + 1))
    if overall <= leading or replace(comparison, p_value=overall).detected:
        return replace(comparison, p_value=min(overall, leading))
    return replace(comparison, p_value=leading, leading=names[p_values.argmin()])
