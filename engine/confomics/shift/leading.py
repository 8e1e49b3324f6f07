"""A shift in the few features that a model leans on, or in its score: a test over thousands misses it."""

import math
from dataclasses import replace

import numpy as np

from confomics.arrays import Floats, Ints, Matrix
from confomics.conformal.ranks import p_values
from confomics.models.scaling import standardise
from confomics.shift.comparison import SIGNIFICANCE, Comparison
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
    found, large = np.ones(new.shape[1]), sizes >= _FEWEST_IN_A_CLASS
    if sizes[~large].sum() > sizes.sum() / 10:  # A small class could lie anywhere.
        return found
    quantiles, sizes = quantiles[:, large], sizes[large]
    for feature, column in enumerate(new.T):
        values = column[~np.isnan(column)]
        if not len(values) or np.isnan(quantiles[feature]).any():
            continue
        for bounds, side in ((quantiles[feature], values), (-quantiles[feature][:, ::-1], -values)):
            excess = _LEVELS[np.searchsorted(bounds.max(axis=0), side)].mean() - _MEAN
            error = math.sqrt(_VARIANCE * (1 / len(values) + 1 / (sizes[bounds[:, 2].argmax()] - _LOST)))
            found[feature] = min(found[feature], math.erfc(excess / error / math.sqrt(2)))
    return found


def output_p_value(held_out: Floats, labels: Ints, patients: Ints, new: Floats) -> float:
    """That the model's support for the new patients is unlike that for any class: between them, or beyond.

    `held_out` and `new` are class probabilities from one fit, which saw neither.
    """
    best, fewest = np.zeros(len(new)), len(held_out)
    for label in range(new.shape[1]):
        own, scores = _log_odds(held_out[labels == label], label), _log_odds(new, label)
        if not len(own):
            return 1.0
        best = np.maximum(best, 2 * np.minimum(p_values(own, scores), p_values(-own, -scores)))
        fewest = min(fewest, len(np.unique(patients[labels == label])))
    error = math.sqrt((1 / len(new) + 1 / fewest) / 12)
    return math.erfc((0.5 - best.clip(max=1).mean()) / error / math.sqrt(2)) / 2


def beyond_p_value(old: Matrix, strata: Ints, new: Matrix) -> float:
    """That so many new patients are more typical of a class than any of its own, on the leading features.

    It serves where no one fit scored both, since the fits of other folds can be far less sure.
    """
    standard, _ = standardise(np.vstack([old, new]), np.arange(len(old) + len(new)))
    labels, found = np.unique(strata), [1.0]
    for own in (strata == label for label in labels if len(labels) > 1):
        apart = standard[: len(old)][own].mean(axis=0) - standard[: len(old)][~own].mean(axis=0)
        scores = standard @ apart**3  # Features that lead by chance then count for little.
        left = len(new) - np.arange(np.count_nonzero(scores[len(old) :] > scores[: len(old)].max()))
        found.append(len(labels) * float(np.prod(left / (left + own.sum()))))
    return min(found)


def _log_odds(probabilities: Floats, label: int) -> Floats:
    own, others = probabilities[:, label], np.delete(probabilities, label, axis=1).sum(axis=1)
    return np.log(own.astype(np.float64) + 1e-300) - np.log(others.astype(np.float64) + 1e-300)


def with_leading(comparison: Comparison, by_name: dict[str, float], of_output: float) -> Comparison:
    """The tests share one chance of a false alarm. `by_name` has the leading features' p-values."""
    shares = {f"“{name}”": found * len(by_name) for name, found in by_name.items()} | {"its score": of_output}
    overall, name = (
        min(1.0, comparison.p_value / (1 - 2 * _SHARE_OF_THE_LEVEL)),
        min(shares, key=shares.__getitem__),
    )
    leading = max(shares[name] / _SHARE_OF_THE_LEVEL, 1 / (PERMUTATIONS + 1))
    if overall <= max(leading, SIGNIFICANCE):
        return replace(comparison, p_value=min(overall, leading))
    return replace(comparison, p_value=leading, leading=name)
