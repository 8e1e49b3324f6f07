"""Knowing a model's own patients again: from another sample of theirs, or from nothing but a score."""

import numpy as np

from confomics.arrays import Bools, Floats, Matrix
from confomics.data.dataset import Dataset
from confomics.guards.likeness import Likeness
from confomics.guards.patients import are_alike, find_patients

_NEAR = 2e-3  # In standard deviations: room for rounding.
_DECOYS = np.array([-9, -7, -5, -3, 3, 5, 7, 9]) * _NEAR
_BY_CHANCE = 1e-6
_MANY = 0.4  # Fewer occur among relatives and cell lines.
_FEWEST_PATIENTS, _FEWEST_FEATURES, _FEWEST_TWINS = 12, 30, 5


def sampled_before(own: Matrix, new: Matrix) -> Bools:
    """The rows of `new` that look like another sample of a patient in `own`, if many do."""
    if len(own) < _FEWEST_PATIENTS or own.shape[1] < _FEWEST_FEATURES or len(new) < _FEWEST_TWINS:
        return np.zeros(len(new), bool)
    twinned = Likeness(np.vstack([own, new])).twinned_among(len(own))
    return twinned & (twinned.sum() >= max(_FEWEST_TWINS, _MANY * len(new)))


def named_in_both(own: Dataset, new: Dataset, values: Matrix) -> tuple[str, set[str]]:
    """A column, and its patients who are in both cohorts. `values` has the rows of one, then the other.

    Two sites may both count from 1, so the measurements have to agree.
    """
    columns = {
        name: cells + new.annotations[name]
        for name, cells in own.annotations.items()
        if name in new.annotations
    }
    pooled = Dataset(values, own.samples + new.samples, ("",) * values.shape[1], columns)
    if not (found := find_patients(pooled, ())):
        return "", set()
    shared = set(found.names[: len(own.samples)]) & set(found.names[len(own.samples) :]) - {""}
    return found.column, shared if shared and are_alike(pooled, found.names) else set()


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
