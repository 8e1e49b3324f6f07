"""A line on favoured features, solved together with a smoother by the Woodbury identity."""

from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Floats, Ints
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


def left_out_errors(
    smoother: Smoother, unexplained: Floats, gain: Floats, residuals: Floats, aims: Floats
) -> Floats:
    """Of the smoother and a line together, where the smoother alone leaves `residuals` and `unexplained`."""
    reach = unexplained @ gain
    slack = np.maximum(smoother.slack - np.einsum("...ij,...ij->...i", reach, unexplained), LEAST_SLACK)
    return (residuals - reach @ (unexplained.mT @ aims)) / slack[..., None]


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
        features, left = base.standard[:, columns], base.unexplained(columns)
        return cls(base, columns, prior, features, left, gain(features.T @ left, prior))

    def slopes(self, aims: Floats) -> Floats:
        return self.gain @ (self.unexplained.T @ aims)

    def residuals(self, aims: Floats) -> Floats:
        return self.base.smoother.residuals(aims) - self.unexplained @ self.slopes(aims)

    def left_out_residuals(self, aims: Floats) -> Floats:
        smoother = self.base.smoother
        return left_out_errors(smoother, self.unexplained, self.gain, smoother.residuals(aims), aims)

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
