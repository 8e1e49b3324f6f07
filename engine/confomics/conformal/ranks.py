"""The conformal rule, in exact arithmetic. A larger score is stranger."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

from confomics.arrays import Array, Bools, Floats, Ints


def exact(level: float) -> Fraction:
    """The level as it was typed: 0.9 is nine tenths, not the nearest binary fraction."""
    return Fraction(str(level))


def error_rate(level: float) -> float:
    return float(1 - exact(level))


def patients_needed(level: float) -> int:
    """The fewest calibration patients with which anything can be ruled out."""
    return math.ceil(1 / (1 - exact(level))) - 1


def highest_level(calibrating: int) -> float:
    """The highest level, in whole percent, at which these patients can rule anything out."""
    return 100 * calibrating // (calibrating + 1) / 100


def kept(p_values: Floats, level: float) -> Bools:
    # Both sides are correctly rounded quotients of integers, so equal fractions compare as equal.
    return p_values > error_rate(level)


def patient_weights(patients: Ints) -> tuple[Array, int]:
    """Whole-number weights that give each patient the same total, and that total."""
    sizes = np.bincount(patients)[patients]
    unit = math.lcm(*np.flatnonzero(np.bincount(sizes)).tolist())
    fits_a_float = unit * (len(sizes) + 1) < 2**53
    return unit // sizes.astype(np.int64 if fits_a_float else object), unit


def weight_at_least(scores: Floats, weights: Array, new_scores: Floats) -> Array:
    """For each new score, the weight of the calibration scores that are at least as strange."""
    order = np.argsort(scores)
    tails = np.append(np.cumsum(weights[order][::-1])[::-1], np.zeros(1, weights.dtype))
    return tails[np.searchsorted(scores[order], new_scores, side="left")]


def p_values(scores: Floats, new_scores: Floats) -> Floats:
    """The plain case: one calibration score for each patient."""
    return (1 + weight_at_least(scores, np.ones(len(scores), np.int64), new_scores)) / (len(scores) + 1)


def weight_to_reach(levels: Sequence[float], total: int) -> Array:
    """For each level, the least whole weight that is that share of `total`."""
    return np.array(_reach(tuple(levels), total))


@lru_cache(maxsize=256)  # Fractions are slow, and refits ask for the same again and again.
def _reach(levels: tuple[float, ...], total: int) -> tuple[int, ...]:
    return tuple(math.ceil(exact(level) * total) for level in levels)


def quantiles(values: Floats, weights: Array, reach: Array) -> Floats:
    """The smallest values whose running weight gets to `reach`; infinite where it never does."""
    order = np.argsort(values)
    return np.append(values[order], np.inf)[np.searchsorted(np.cumsum(weights[order]), reach, side="left")]
