"""How much of the outcome one column gives."""

import numpy as np

from confomics.arrays import Floats, Ints

_SHUFFLES = 999


def ranked(values: Floats) -> Floats:
    """Each column's ranks, centred and of length 1. Missing values come lowest, and ties share a rank."""
    ranks = np.empty(values.shape)
    for at, column in enumerate(np.where(np.isnan(values), -np.inf, values).T):
        _, value, ties = np.unique(column, return_inverse=True, return_counts=True)
        ranks[:, at] = (np.cumsum(ties) - ties / 2)[value]
    return unit_columns(ranks)


def unit_columns(values: Floats) -> Floats:
    """Centred and of length 1, with zero for a missing value and throughout a constant column."""
    present = ~np.isnan(values)
    filled = np.where(present, values, 0)
    centre = filled.sum(axis=0, dtype=np.float64) / np.maximum(present.sum(axis=0), 1)
    centred = (filled - centre.astype(values.dtype)) * present
    lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    return centred / np.where(lengths > 0, lengths, 1)


def stretches(order: Floats) -> Ints:
    """Up to ten runs of neighbouring values, of about equal size."""
    count = int(np.clip(len(order) // 6, 2, 10))
    return np.searchsorted(np.sort(order), order) * count // len(order)


def share_explained(aims: Floats, groups: Ints, least: float, chance: float) -> float:
    """The adjusted R² on the groups of the aim that they tell best.

    It is 0 when under `least`, or when more than the share `chance` of shuffled outcomes do as well.
    """
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    count = len(group)
    if not 1 < len(sizes) < count:
        return 0.0
    outcome, starts = ranked(aims)[np.argsort(group, kind="stable")], np.cumsum(sizes) - sizes

    def explained(columns: Floats) -> Floats:
        return (np.add.reduceat(columns, starts) ** 2 / sizes[:, None]).sum(axis=0)

    shares = explained(outcome)
    adjusted = 1 - (1 - shares.max()) * (count - 1) / (count - len(sizes))
    if adjusted < least:
        return 0.0
    shuffled = np.random.default_rng(0).permuted(np.tile(outcome[:, shares.argmax()], (_SHUFFLES, 1)), axis=1)
    as_good = np.count_nonzero(explained(shuffled.T) >= shares.max() - 1e-9)
    tries = max(1, outcome.shape[1] - 1)
    return float(adjusted) if tries * as_good <= chance * _SHUFFLES else 0.0
