"""Features as approximate ranks: a line on those is steady against outliers and sparse counts."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.models.fitted import Fitted

_TAIL = 0.05  # The share of rows beyond each outermost knot.
_NARROWEST = 0.02  # Standard deviations. Even a tie is climbed gradually, so rounding cannot matter.


def knots_of(features: Floats, segments: int) -> Floats:
    """Evenly spaced quantiles of each column, in rows."""
    return _quantile_weights(len(features), segments) @ np.sort(features, axis=0)


@cache
def _quantile_weights(size: int, segments: int) -> Floats:
    """Each quantile is a mean over neighbouring rows, so that it is no one patient's value."""
    places = np.linspace(_TAIL, 1 - _TAIL, segments + 1) * (size - 1)
    weights = (2 - np.abs(np.arange(size) - places[:, None])).clip(0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def climbed(features: Floats, knots: Floats) -> Floats:
    """How many of the segments between its knots each value has climbed, counted from the middle."""
    ramps = features - ((knots[1:] + knots[:-1]) / 2)[:, None]
    ramps /= np.maximum(knots[1:] - knots[:-1], _NARROWEST)[:, None]
    return ramps.clip(-0.5, 0.5, out=ramps).sum(axis=0)


@dataclass(frozen=True, eq=False)
class CurveFit(Fitted):
    """A sum of one piecewise linear curve for each of some columns."""

    columns: Ints
    knots: Floats  # A column for each curve.
    weights: Floats
    kind: Literal["curves"] = "curves"

    def _heights(self, standard: Floats) -> Floats:
        return climbed(standard[:, self.columns].astype(np.float64), self.knots)

    def outputs(self, standard: Floats) -> Floats:
        return self._heights(standard) @ self.weights

    def contributions(self, standard: Floats) -> tuple[Floats, Floats]:
        usual = self._heights(np.zeros((1, standard.shape[1])))[0]
        found = np.zeros((*standard.shape, self.weights.shape[1]))
        found[:, self.columns] = (self._heights(standard) - usual)[:, :, None] * self.weights
        return usual @ self.weights, found
