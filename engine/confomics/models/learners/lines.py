"""A line on favoured features, solved together with a smoother by the Woodbury identity."""

from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.caching import cached
from confomics.models.fitted import Fitted, LinearFit, SumFit
from confomics.models.learners.background import Base
from confomics.models.learners.curves import CurveFit
from confomics.models.least_squares import LEAST_SLACK, Smoother, diagonal, inverse


def gain(products: Floats, prior: Floats) -> Floats:
    """The inverse of (products + 1 / prior), in a form that allows a prior of zero."""
    root = np.sqrt(prior)
    scale = root[..., None] * root[..., None, :]
    scaled = scale * products
    diagonal(scaled)[:] += 1
    return scale * inverse(scaled)


class LeftOut:
    """Of a smoother and a line together, where the smoother alone leaves the features `unexplained`."""

    def __init__(self, smoother: Smoother, unexplained: Floats, gain: Floats) -> None:
        self._unexplained, self._reach = unexplained.mT, gain @ unexplained.mT
        leverage = np.einsum("...ji,...ji->...i", self._reach, self._unexplained)
        self._slack = np.maximum(smoother.slack - leverage, LEAST_SLACK)

    def errors(self, aims: Floats, residuals: Floats) -> Floats:
        """`residuals` is what the smoother alone leaves of the aims."""
        return (residuals - self._reach.mT @ (self._unexplained @ aims)) / self._slack[..., None]


@dataclass(frozen=True, eq=False)
class Line:
    base: Base
    columns: Ints
    prior: Floats  # The variance that each slope is allowed, over that of the noise.
    features: Floats
    unexplained: Floats
    gain: Floats

    @classmethod
    def of(cls, base: Base, columns: Ints, prior: Floats) -> "Line":
        features, left = base.features(columns), base.unexplained(columns)
        return cls(base, columns, prior, features, left, gain(features.T @ left, prior))

    def slopes(self, aims: Floats) -> Floats:
        return self.gain @ (self.unexplained.T @ aims)

    def left_out_residuals(self, aims: Floats) -> Floats:
        return self._left_out.errors(aims, self.base.smoother.residuals(aims))

    @cached
    def _left_out(self) -> LeftOut:
        return LeftOut(self.base.smoother, self.unexplained, self.gain)

    def error(self, aims: Floats) -> float:
        return self.base.lenience * float(np.square(self.left_out_residuals(aims)).sum())

    def solve(self, aims: Floats) -> tuple[Floats, LinearFit]:
        """The slopes, and the smoother's own fit."""
        slopes = self.slopes(aims)
        return slopes, self.base.smoother.fit(aims - self.features @ slopes)


def assembled(
    base: Base, columns: Ints, line: LinearFit, weights: Floats, curves: CurveFit | None = None
) -> tuple[Fitted, Ints]:
    """One fit and the columns that it reads, from a line on `columns` and weights on the base's design."""
    reads = np.unique(np.concatenate([base.columns, columns, curves.columns if curves else columns]))
    slopes = np.zeros((len(reads), len(line.intercept)))
    slopes[np.searchsorted(reads, columns)] = line.weights
    parts = base.fitted(LinearFit(slopes, line.intercept), weights, reads)
    if curves:
        parts.append(replace(curves, columns=np.searchsorted(reads, curves.columns)))
    return parts[0] if len(parts) == 1 else SumFit(tuple(parts)), reads
