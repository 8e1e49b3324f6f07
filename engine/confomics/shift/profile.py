"""A test for a shift that needs only averages of the reference cohort.

It asks whether the new patients' mean departure is that of some mix of the reference's groups (the
statistic of Chen and Qin, arXiv 1002.4547), and whether they are stranger than the strangest group.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Bools, Floats, Ints

SMALLEST_GROUP = 5  # No average of fewer patients is kept.
_MOST_FOR_THE_NOISE = 600
_SHARE_FOR_THE_MEAN = 0.8  # Of the chance of a false alarm. The rest goes to the test of strangeness.
_STEPS = np.array([sign * 2.0**-power for sign in (1, -1) for power in range(9)])
_MOST_MOVES = 200


@dataclass(frozen=True)
class ProfileTest:
    statistic: float  # The distance between the means, in standard deviations of what chance gives.
    p_value: float


@dataclass(frozen=True, eq=False)
class Profile:
    """Averages over groups of reference patients; every array has the groups first."""

    sizes: Ints
    mean: Floats  # Of each feature's departures.
    variance: Floats
    noise: Floats  # For two groups, the trace of the product of their covariance matrices.
    novelty: Floats  # The mean p-value.

    @classmethod
    def of(cls, departures: Floats, novelty: Floats, groups: Ints) -> "Profile":
        members = [groups == group for group in np.unique(groups)]
        parts = [departures[member] for member in members]
        most = max(4 * SMALLEST_GROUP, _MOST_FOR_THE_NOISE // len(parts))
        thinned = [part[:: -(-len(part) // most)] for part in parts]
        centred = [part - part.mean(axis=0) for part in thinned]
        return cls(
            np.array([len(part) for part in parts]),
            np.array([part.mean(axis=0, dtype=np.float64) for part in parts]),
            np.array([part.var(axis=0, ddof=1, dtype=np.float64) for part in parts]),
            np.array([[_noise(one, other) for other in centred] for one in centred]),
            np.array([novelty[member].mean() for member in members]),
        )

    def keep(self, kept: Bools) -> "Profile":
        """The noise stays that of all features, which is at least that of some."""
        return replace(self, mean=self.mean[:, kept], variance=self.variance[:, kept])

    def test(self, departures: Floats, novelty: Floats) -> ProfileTest:
        distance = self._distance(departures.compress(self.variance.any(axis=0), axis=1).astype(np.float64))
        # A chi-square of one degree has the longest tail that such a sum of squares can have.
        moved = math.erfc(math.sqrt(max(0.0, 1 + math.sqrt(2) * distance) / 2))
        # Ranks are bounded, so the variance of a uniform p-value serves from three patients up.
        error = np.sqrt((1 / len(novelty) + 1 / self.sizes) / 12)
        stranger = math.erfc(((self.novelty - novelty.mean()) / error).min() / math.sqrt(2)) / 2
        p_value = min(1.0, moved / _SHARE_FOR_THE_MEAN, stranger / (1 - _SHARE_FOR_THE_MEAN))
        return ProfileTest(distance, p_value)

    def _distance(self, departures: Floats) -> float:
        """To the mix of groups that explains the new patients best."""
        new, total = len(departures), departures.sum(axis=0)
        means, spread = self.mean[:, self.variance.any(axis=0)], self.variance.sum(axis=1)
        within_new = (total @ total - np.vdot(departures, departures)) / (new * (new - 1))
        within_old = means @ means.T - np.diag(spread / self.sizes)
        across = means @ total / new

        def distances(mixes: Floats) -> Floats:
            squared = within_new - 2 * mixes @ across + ((mixes @ within_old) * mixes).sum(axis=1)
            weights = mixes / (new - 1) + np.square(mixes) / (self.sizes - 1)
            # Departures are measured with estimated moments, which moves their squares by about this.
            slack = (np.square(mixes) / self.sizes) @ spread / self.sizes.sum()
            variance = 2 * ((weights @ self.noise) * weights).sum(axis=1) + np.square(slack)
            return squared / np.sqrt(variance + 1e-30)

        return _lowest_over_mixes(distances, self.sizes / self.sizes.sum())


def groups_to_average(strata: Ints) -> Ints:
    """The classes, with the tiny ones pooled and, if still too few, joined by some of the largest."""
    _, groups, sizes = np.unique(strata, return_inverse=True, return_counts=True)
    tiny = sizes[groups] < SMALLEST_GROUP
    if tiny.any():
        largest = np.flatnonzero(groups == sizes.argmax())
        lacking = max(0, SMALLEST_GROUP - int(tiny.sum()))
        tiny[largest[:lacking] if len(largest) - lacking >= SMALLEST_GROUP or not lacking else largest] = True
    return np.where(tiny, -1, groups)


def _noise(one: Floats, other: Floats) -> float:
    """Without bias, from the inner products of two centred groups."""
    products = (one @ other.T).astype(np.float64)
    size = len(one)
    if one is not other:
        return float(np.square(products).sum() / ((size - 1) * (len(other) - 1)))
    np.fill_diagonal(products, 0)
    sums = products.sum(axis=0)
    products += sums.sum() / ((size - 1) * (size - 2)) - (sums + sums[:, None]) / (size - 2)
    np.fill_diagonal(products, 0)
    return float(np.square(products).sum() / (size * (size - 3)))


def _lowest_over_mixes(function: Callable[[Floats], Floats], mix: Floats) -> float:
    """Moves towards or away from one group at a time, for as long as that helps."""
    lowest = float(function(mix[None])[0])
    for _ in range(_MOST_MOVES):
        near = (mix + _STEPS[:, None, None] * (np.eye(len(mix)) - mix)).reshape(-1, len(mix)).clip(0)
        near /= near.sum(axis=1, keepdims=True)
        found = function(near)
        if found.min() > lowest - 1e-4:
            break
        mix, lowest = near[found.argmin()], float(found.min())
    return lowest
