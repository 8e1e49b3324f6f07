"""Each feature's mean and variance in a cohort, and how far a sample lies from them."""

from dataclasses import dataclass

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.parallel import blocks

_HALF_WAY = 4.0  # A squared distance, in variances, that counts half of the most that a feature can.
_VALUES_PER_BLOCK = 100_000
_FEWEST_TO_HIDE = 3  # A mean and a variance give two values away.


@dataclass(frozen=True, eq=False)
class Moments:
    patients: int
    count: Ints  # Of the patients who have a value.
    mean: Floats
    variance: Floats

    @classmethod
    def of(cls, values: Matrix) -> "Moments":
        # Measured from its lowest value, a constant feature has a variance of exactly zero.
        origin = np.nan_to_num(np.fmin.reduce(values, axis=0)).astype(np.float64)
        count = np.zeros(values.shape[1], np.int64)
        total, squares = np.zeros((2, values.shape[1]))
        for rows in row_blocks(values):
            present = ~np.isnan(values[rows])
            shifted = np.where(present, values[rows] - origin, 0)
            count += present.sum(axis=0)
            total += shifted.sum(axis=0)
            squares += np.square(shifted).sum(axis=0)
        mean = total / np.maximum(count, 1)
        return cls(len(values), count, origin + mean, (squares / np.maximum(count, 1) - mean**2).clip(0))

    def keep(self, kept: Bools) -> "Moments":
        return Moments(self.patients, self.count[kept], self.mean[kept], self.variance[kept])

    def departures(self, values: Floats, left_out: bool = False) -> Floats:
        """Signed distances from the mean, bounded by 1, so that one wild value cannot outweigh many.

        With `left_out`, the rows are the cohort's own, and each is measured against the others.
        A gap stays NaN.
        """
        distance, variance = values - self.mean, self.variance
        if left_out:
            stretch = self.count / np.maximum(self.count - 1, 1)
            variance = stretch * (variance - np.square(distance) / np.maximum(self.count - 1, 1)).clip(0)
            distance *= stretch
        reach = np.square(distance)
        reach += _HALF_WAY * variance + 1e-30
        return np.divide(distance, np.sqrt(reach, out=reach), out=reach)


def row_blocks(values: Floats) -> list[slice]:
    return blocks(len(values), _VALUES_PER_BLOCK // max(1, values.shape[1]))


def telling_values(values: Matrix) -> Bools:
    """The values that follow from their feature's moments: all others are missing, or all are equal."""
    present = ~np.isnan(values)
    telling = present & (present.sum(axis=0) < _FEWEST_TO_HIDE)
    for extreme in (np.fmin, np.fmax):
        apart = present & (values != extreme.reduce(values, axis=0))
        telling |= apart & (apart.sum(axis=0) < _FEWEST_TO_HIDE)
    return telling


def discreet_moments(values: Matrix) -> Moments:
    """The moments, once each telling value has been replaced by a round number of the usual size."""
    telling = telling_values(values)
    if not telling.any():
        return Moments.of(values)
    usual = np.float32(f"{values[telling].mean(dtype=np.float64):.1g}")
    return Moments.of(np.where(telling, usual, values))
