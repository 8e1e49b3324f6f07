"""Stepwise selection, for a number that a few features nearly determine."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.models.learners.favouring import largest
from confomics.models.recipe import Recipe
from confomics.models.targets import SurvivalTarget, Target

_LEAST_ROOM = 1e-4  # A feature of which the others leave less than this share is a copy of them.
_NOTHING = 1e-10
_ROWS_PER_FEATURE = 4
_FEWEST_PICKS_A_PASS = 4
_PACE = 0.4  # What the picks to come may gain on average, as a share of this pass's best.


@dataclass(frozen=True)
class Candidates:
    """Standardised features, which need not be at hand as one matrix."""

    count: int
    pulls: Callable[[Floats], Floats]  # Each one's squared product with a centred vector.
    rows: Callable[[Ints], Floats]  # Some of them, one in each row.


@dataclass(frozen=True, eq=False)
class Few:
    """What the search found, and the squared errors that a line on it has to be weighed against."""

    columns: Ints
    without: float  # Of the kernel or the mean.
    to_beat: float


def can_be_determined(target: Target) -> bool:
    """Censored times never nearly are."""
    return not isinstance(target, SurvivalTarget)


def few_that_outdo(
    candidates: Candidates, values: Floats, of_kernel: float, to_beat: float, recipe: Recipe
) -> Few | None:
    without = min(of_kernel, values.var() * len(values) ** 3 / (len(values) - 1) ** 2)
    goal = min(recipe.settings["sparse_unexplained"] * without, to_beat)
    columns = _stepwise(candidates, values, goal, recipe)
    return Few(columns, without, to_beat) if len(columns) else None


def _stepwise(candidates: Candidates, values: Floats, error: float, recipe: Recipe) -> Ints:
    """The features with the best extended BIC (Chen and Chen, 2008) that a greedy search finds.

    None, unless their sum of squared errors is below `error`. Several effects of one size hide each other
    at first, so the search goes on until it is well behind its best, or too slow to get there.
    """
    size = len(values)
    most = min(recipe.whole("sparse_features"), size // _ROWS_PER_FEATURE, candidates.count)
    chosen = best = np.arange(0)
    if not most or not (deviation := values.std()):
        return best
    aim = residual = (values - values.mean()) / deviation
    goal, patience = error / (size * deviation**2), recipe.settings["sparse_patience"]
    price, best_worth = prices(size, candidates.count, most), 0.0
    for _ in range(recipe.whole("sparse_passes")):
        fresh = largest(candidates.pulls(residual), recipe.whole("sparse_candidates"))
        pool = np.array(list(dict.fromkeys([*chosen.tolist(), *fresh.tolist()])))
        design = np.vstack([candidates.rows(pool), aim])
        table, pace = _Table(design @ design.T / size, len(chosen)), 0.0
        for _ in range(max(_FEWEST_PICKS_A_PASS, len(chosen) // 2)):
            if table.count >= most or not (gain := table.step()):
                break
            pace = max(pace, _PACE * gain)  # Late picks gain little, since the candidates grow stale.
            worth = -size * math.log(table.unexplained) - price[table.count]
            if worth > best_worth + 1e-6:
                best, best_worth = pool[table.inside & (table.unexplained < goal)], worth
            if worth < best_worth - patience or table.unexplained - pace * (most - table.count) > goal:
                return best
        if np.array_equal(pool[table.inside], chosen):
            break
        chosen, residual = pool[table.inside], aim - table.slopes @ design[:-1]
    return best


@lru_cache(maxsize=16)
def prices(size: int, width: int, most: int) -> list[float]:
    """What the criterion charges for each number of features."""
    counts = np.arange(1, most + 1)
    return [0, *np.cumsum(2 * np.log((width - counts + 1) / counts) + math.log(size)).tolist()]


class _Table:
    """Correlations of some features and, last, the aim. Sweeping a feature takes it into the fit, or out."""

    def __init__(self, correlations: Floats, taken: int) -> None:
        self._cells, self.count = correlations, taken
        self.inside = np.arange(len(correlations) - 1) < taken
        if taken:
            first = np.linalg.inv(correlations[:taken, :taken])
            slopes = first @ correlations[:taken]
            correlations -= correlations[:, :taken] @ slopes
            correlations[:taken], correlations[:, :taken] = slopes, slopes.T
            correlations[:taken, :taken] = -first

    @property
    def slopes(self) -> Floats:
        return self._cells[-1, :-1] * self.inside

    @property
    def unexplained(self) -> float:
        return max(float(self._cells[-1, -1]), _NOTHING)

    def step(self) -> float:
        """The gain from taking the best feature in. The weakest goes if it only stood in for later ones."""
        pivots, products = self._cells.diagonal()[:-1], self._cells[-1, :-1]
        gains = np.square(products) / np.where(pivots > _LEAST_ROOM, pivots, np.inf)
        if (gain := float(gains[best := int(gains.argmax())])) <= _NOTHING:
            return 0
        self._sweep(best)
        taken = self.inside.nonzero()[0]
        losses = np.square(products[taken]) / -pivots[taken]
        if losses[weakest := losses.argmin()] < gain / 2:
            self._sweep(taken[weakest])
        return gain

    def _sweep(self, place: int) -> None:
        row, pivot = self._cells[place].copy(), float(self._cells[place, place])
        self._cells -= row[:, None] * (row / pivot)
        self._cells[place] = self._cells[:, place] = row / abs(pivot)
        self._cells[place, place] = -1 / pivot
        self.inside[place] = pivot > 0
        self.count += 1 if pivot > 0 else -1
