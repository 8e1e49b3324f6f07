"""How well predictions put patients in the order of their outcomes."""

import numpy as np

from confomics.arrays import Floats

_MOST_COMPARED = 1000  # Pairs grow with the square, and half a million are plenty.


def mean_concordance(predicted: Floats, truth: Floats) -> float:
    """The share of pairs with different outcomes that are in order, as the mean over the columns.

    A tie counts half, and a pair with a gap does not count.
    """
    shares, step = [], len(truth) // _MOST_COMPARED + 1
    for ours, real in zip(predicted[::step].T, truth[::step].T, strict=True):
        if (higher := real[:, None] > real).any():
            shares.append((1 + np.sign(ours[:, None] - ours)[higher].mean()) / 2)
    return float(np.mean(shares)) if shares else np.nan
