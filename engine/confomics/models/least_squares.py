"""Penalised least squares with closed-form leave-one-out."""

import numpy as np

from confomics.arrays import Floats, Matrix
from confomics.models.fitted import LinearFit


class Smoother:
    """Ridge regression on `design`, for any aims. The intercept has no penalty."""

    def __init__(self, design: Floats, penalty: Floats) -> None:
        self._means = design.mean(axis=0, dtype=np.float64)
        centred = design - self._means
        self._root = np.linalg.inv(np.linalg.cholesky(centred.T @ centred + penalty)).T
        # The fitted values are factor @ factor.T @ aims.
        self.factor = np.column_stack([centred @ self._root, np.full(len(design), len(design) ** -0.5)])
        self.slack = np.maximum(1 - np.einsum("ij,ij->i", self.factor, self.factor), 1e-12)

    def residuals(self, aims: Floats) -> Floats:
        return aims - self.factor @ (self.factor.T @ aims)

    def left_out(self, aims: Floats) -> Floats:
        """Each row's prediction by the fit to all other rows."""
        return aims - self.residuals(aims) / self.slack[:, None]

    def fit(self, aims: Floats) -> LinearFit:
        weights = self._root @ (self.factor[:, :-1].T @ aims)
        return LinearFit(weights, aims.mean(axis=0) - self._means @ weights)


class Narrowed:
    """A matrix with no more columns than rows, on which a linear fit is the same as on the original."""

    def __init__(self, standard: Matrix) -> None:
        self._standard = standard
        self._back: Floats | None = None
        if standard.shape[1] <= len(standard):
            self.design = standard.astype(np.float64)
            return
        variances, directions = np.linalg.eigh((standard @ standard.T).astype(np.float64))
        real = variances > 1e-6 * variances[-1]
        self.design = directions[:, real] * np.sqrt(variances[real])
        self._back = directions[:, real] / np.sqrt(variances[real])

    def widen(self, fit: LinearFit) -> LinearFit:
        if self._back is None:
            return fit
        dual = self._back @ fit.weights
        # A power of two changes no digit, and keeps a huge outcome within single precision.
        scale = 2.0 ** np.frexp(np.abs(dual).max(initial=0))[1]
        weights = (dual / scale).T.astype(np.float32) @ self._standard
        return LinearFit(weights.T.astype(np.float64) * scale, fit.intercept)
