"""Held-out scores, and the p-values and intervals that they give.

Inductive prediction is the case of one fold. With several, each score is compared with the new
sample's under the same fold's model, which is cross-conformal prediction, or CV+ for numbers.
"""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from confomics.arrays import Array, Bools, Floats, Ints
from confomics.conformal.ranks import patient_weights, quantiles, weight_at_least, weight_to_reach
from confomics.parallel import blocks, in_parallel

_VALUES_PER_BLOCK = 200_000

Rescale = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class Tilt:
    """Density ratios under a covariate shift, for the calibration samples and the new ones."""

    calibration: Floats
    new: Floats

    @property
    def effective_size(self) -> float:
        return float(self.calibration.sum() ** 2 / np.square(self.calibration).sum())


def peers(labels: Array, groups: Ints, label: int | None, group: int) -> Bools:
    """The Mondrian rule: whom a sample is ranked among. A `label` of None means every class."""
    return groups == group if label is None else (groups == group) & (labels == label)


@dataclass(frozen=True, eq=False)
class Calibration:
    scores: Floats
    labels: Ints  # Zeros for a number.
    groups: Ints
    patients: Ints
    folds: Ints

    def take(self, kept: Bools | Ints) -> "Calibration":
        return Calibration(*(getattr(self, one.name)[kept] for one in fields(self)))

    def p_values(
        self, new_scores: Floats, groups: Ints, ranked_apart: Container[int] = (), tilt: Tilt | None = None
    ) -> Floats:
        """`new_scores` is by fold, sample and class. A class `ranked_apart` is ranked among its own."""
        result = np.empty(new_scores.shape[1:])
        for label in range(new_scores.shape[2]):
            apart = label if label in ranked_apart else None
            for new, pool, weights, own in self._pools(apart, groups, tilt):
                scores, folds = self.scores[pool], self.folds[pool]
                stranger = sum(
                    weight_at_least(scores[folds == fold], weights[folds == fold], of_fold[new, label])
                    for fold, of_fold in enumerate(new_scores)
                )
                result[new, label] = (stranger + own) / (weights.sum() + own)
        return result

    def intervals(
        self,
        centres: Floats,
        spreads: Floats,
        groups: Ints,
        levels: Sequence[float],
        tilt: Tilt | None = None,
        to_units: Sequence[Rescale] = (),
    ) -> tuple[Floats, Floats]:
        """Bounds by sample and level. `centres` and `spreads` are by fold and sample.

        `to_units` has an increasing function for each fold, where the scores are on another scale.
        """
        to_units = to_units or [np.asarray] * len(centres)
        lower, upper = np.empty((2, len(groups), len(levels)))
        for new, pool, weights, own in self._pools(None, groups, tilt):
            if tilt is None:
                reach = weight_to_reach(levels, int(weights.sum() + own))
            else:
                reach = np.outer(weights.sum() + own, levels) * (1 - 1e-12)  # An exact tie reaches the level.
            centre, spread, scores = centres[:, new], spreads[:, new], self.scores[pool]
            if len(centres) == 1:
                radius = spread.T * quantiles(scores, weights, reach)
                lower[new], upper[new] = to_units[0](centre.T - radius), to_units[0](centre.T + radius)
            else:
                for bound, side in ((lower, -1), (upper, 1)):
                    errors = side * scores
                    bound[new] = _plus(
                        side, centre, spread, errors, self.folds[pool], weights, reach, to_units
                    )
        return lower, upper

    def _pools(
        self, label: int | None, groups: Ints, tilt: Tilt | None
    ) -> Iterator[tuple[Bools, Bools, Array, Array | int]]:
        """For each group: its new samples, their peers, the peers' weights and a new sample's own."""
        for group in np.unique(groups):
            new, pool = groups == group, peers(self.labels, self.groups, label, group)
            if tilt is None:
                yield new, pool, *patient_weights(self.patients[pool])
            else:
                yield new, pool, tilt.calibration[pool], tilt.new[new]


def _plus(
    side: int,
    centres: Floats,
    spreads: Floats,
    scores: Floats,
    folds: Ints,
    weights: Array,
    reach: Array,
    to_units: Sequence[Rescale],
) -> Floats:
    """The CV+ bound: a quantile of every held-out error added to its own fold's prediction."""
    # Where patients weigh the same, the quantile's position is the same for every sample.
    even = len(set(weights.tolist())) == 1
    positions = np.searchsorted(np.cumsum(weights), reach, side="left")
    by_fold = [scores[folds == fold] for fold in range(len(centres))]
    edges = np.cumsum([0, *map(len, by_fold)])
    weights = weights[np.argsort(folds, kind="stable")]

    def bounds(block: slice) -> Floats:
        ends = np.full((block.stop - block.start, len(scores) + 1), np.inf)
        for fold, errors in enumerate(by_fold):
            part = ends[:, edges[fold] : edges[fold + 1]]
            np.multiply(spreads[fold, block, None], errors, out=part)
            part += centres[fold, block, None]
            np.multiply(to_units[fold](part), side, out=part)
        if not even:
            return np.array([quantiles(row[:-1], weights, reach) for row in ends])
        ends.sort(axis=1)
        return ends[:, positions]

    parts = blocks(centres.shape[1], _VALUES_PER_BLOCK // (len(scores) + 1))
    return side * np.vstack(in_parallel(bounds, parts))
