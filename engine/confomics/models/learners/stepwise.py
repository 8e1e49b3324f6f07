"""Stepwise selection, for a number that a few features nearly determine."""

import math

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.models.inputs import Inputs
from confomics.models.learners.favouring import largest

_LEAST_ROOM = 1e-4  # A feature of which the others leave less than this share is a copy of them.
_NOTHING = 1e-10
_ROWS_PER_FEATURE = 4
_FEWEST_PICKS_A_PASS = 4


def stepwise(inputs: Inputs, values: Floats) -> Ints:
    """The features with the best extended BIC (Chen and Chen, 2008) that a greedy search finds.

    Several effects of one size hide each other at first, so it goes on until it is well behind its best.
    """
    standard, usable, recipe = inputs.standard, inputs.usable, inputs.recipe
    size, most = len(values), min(round(recipe.optional("sparse_features")), len(values) // _ROWS_PER_FEATURE)
    chosen = best = usable[:0]
    if not most or np.ptp(values) == 0:
        return best
    aim = residual = (values - values.mean()) / values.std()
    counts = np.arange(1, min(most, len(usable)) + 1)
    prices = np.append(0, np.cumsum(2 * np.log((len(usable) - counts + 1) / counts) + math.log(size)))
    best_worth = 0.0
    for _ in range(recipe.whole("sparse_passes")):
        pull = np.abs(residual.astype(np.float32) @ standard)[usable]
        fresh = usable[largest(pull, recipe.whole("sparse_candidates"))]
        pool = np.array(list(dict.fromkeys([*chosen.tolist(), *fresh.tolist()])))
        design = np.column_stack([standard[:, pool], aim])
        table = _Table(design.T @ design / size, len(chosen))
        worth = -math.inf
        for _ in range(max(_FEWEST_PICKS_A_PASS, len(chosen) // 2)):
            if table.inside.sum() >= most or not table.step():
                break
            worth = -size * math.log(table.unexplained) - prices[table.inside.sum()]
            if worth > best_worth + 1e-6:
                best, best_worth = pool[table.inside], worth
        if worth < best_worth - recipe.settings["sparse_patience"]:
            break
        chosen, residual = pool[table.inside], aim - design[:, :-1] @ table.slopes
    return best


class _Table:
    """Correlations of some features and, last, the aim. Sweeping a feature takes it into the fit, or out."""

    def __init__(self, correlations: Floats, taken: int) -> None:
        self._cells = correlations
        self.inside = np.zeros(len(correlations) - 1, bool)
        for place in range(taken):
            self._sweep(place)

    @property
    def slopes(self) -> Floats:
        return self._cells[-1, :-1] * self.inside

    @property
    def unexplained(self) -> float:
        return max(float(self._cells[-1, -1]), _NOTHING)

    def step(self) -> bool:
        """Take the best feature in, and the weakest out if it only stood in for later ones."""
        pivots, products = self._cells.diagonal()[:-1], self._cells[-1, :-1]
        gains = np.square(products) / np.where(pivots > _LEAST_ROOM, pivots, np.inf)
        if gains.max() <= _NOTHING:
            return False
        self._sweep(int(gains.argmax()))
        taken = np.flatnonzero(self.inside)
        losses = np.square(products[taken]) / -pivots[taken]
        if losses.min() < gains.max() / 2:
            self._sweep(taken[losses.argmin()])
        return True

    def _sweep(self, place: int) -> None:
        row, pivot = self._cells[place].copy(), self._cells[place, place]
        self._cells -= row[:, None] * (row / pivot)
        self._cells[place] = self._cells[:, place] = row / abs(pivot)
        self._cells[place, place] = -1 / pivot
        self.inside[place] = pivot > 0
