"""Knowing a model's own patients again when it holds none of their rows, but only a score for each."""

import numpy as np

from confomics.arrays import Bools, Floats

_NEAR = 2e-3  # In standard deviations: room for rounding.
_DECOYS = np.array([-9, -7, -5, -3, 3, 5, 7, 9]) * _NEAR
_BY_CHANCE = 1e-6


def scored_before(own: Floats, new: Floats) -> Bools:
    """The rows of `new` that repeat a row of `own`, if far more do than miss one narrowly."""
    from scipy.spatial import KDTree
    from scipy.special import bdtrc

    nobody, spread = np.zeros(len(new), bool), own.std(axis=0)
    # Where patients tie with each other, a stranger can tie with them too.
    if len(new) < 3 or not spread.any() or len(np.unique(own, axis=0)) < len(own):
        return nobody
    known, new = (side[:, spread > 0] / spread[spread > 0] for side in (own, new))
    tree = KDTree(known)
    again, *decoys = (tree.query(new + step, p=np.inf)[0] < _NEAR for step in (0, *_DECOYS))
    chance = (np.count_nonzero(decoys) + 1) / (np.size(decoys) + 1)
    return again if again.any() and bdtrc(again.sum() - 1, len(new), chance) < _BY_CHANCE else nobody
