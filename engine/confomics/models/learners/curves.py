"""Features as ranks, which are steady against outliers and suit sparse counts."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from confomics.arrays import Floats, Ints, Matrix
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


def heights(features: Floats, knots: Floats) -> Floats:
    """Approximate ranks, for samples that come later."""
    return _climbed(features.astype(np.float64), knots) - _climbed(np.zeros((1, knots.shape[1])), knots)


def _climbed(features: Floats, knots: Floats) -> Floats:
    """How many of the segments between its knots each value has climbed, counted from the middle."""
    middles, slopes = (knots[1:] + knots[:-1]) / 2, 1 / np.maximum(knots[1:] - knots[:-1], _NARROWEST)
    total, ramp = np.zeros_like(features), np.empty_like(features)
    for middle, slope in zip(middles, slopes, strict=True):
        np.subtract(features, middle, out=ramp)
        ramp *= slope
        total += ramp.clip(-0.5, 0.5, out=ramp)
    return total


def centred_ranks(rows: Floats) -> Matrix:
    """Within each row: how many values are lower, less how many are higher."""
    size, order = rows.shape[1], rows.argsort(axis=1)
    ordered, places = np.take_along_axis(rows, order, 1), np.arange(size, dtype=np.float32)
    differs = np.ones((len(rows), size + 1), bool)
    differs[:, 1:-1] = ordered[:, 1:] != ordered[:, :-1]
    lower = np.maximum.accumulate(differs[:, :-1] * places, axis=1)
    higher = np.maximum.accumulate(differs[:, :0:-1] * places, axis=1)[:, ::-1]
    ranks = np.empty(rows.shape, np.float32)
    np.put_along_axis(ranks, order, lower - higher, 1)
    return ranks


@dataclass(frozen=True, eq=False)
class CurveFit(Fitted):
    """A fit that reads some columns through rising, piecewise linear curves."""

    columns: Ints
    knots: Floats  # A column for each curve.
    scales: Floats
    inner: Fitted
    usual: Floats | None = None  # The mean heights. In sparse data, a row of means ranks far above them.
    kind: Literal["curves"] = "curves"

    def outputs(self, standard: Floats) -> Floats:
        return self.inner.outputs(self._read(standard))

    def contributions(self, standard: Floats) -> tuple[Floats, Floats]:
        baseline, own = self.inner.contributions(self._read(standard))
        found = np.zeros((*standard.shape, len(baseline)))
        found[:, self.columns] = own
        return baseline, found

    def _read(self, standard: Floats) -> Floats:
        usual = 0 if self.usual is None else self.usual
        return (heights(standard[:, self.columns], self.knots) - usual) * self.scales

    @property
    def holds_patients(self) -> bool:
        return self.inner.holds_patients

    def shareable(self) -> Fitted:
        return replace(self, inner=self.inner.shareable())
