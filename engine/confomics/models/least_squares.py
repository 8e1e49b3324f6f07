"""Penalised least squares with closed-form leave-one-out."""

from abc import ABC, abstractmethod

import numpy as np

from confomics.arrays import Bools, Floats, Matrix
from confomics.models.fitted import LinearFit

LEAST_SLACK = 1e-12
_SMALL = 45


class Smoother(ABC):
    """A ridge regression that is ready for any aims. Its intercept has no penalty."""

    slack: Floats  # One minus each row's leverage.

    @abstractmethod
    def residuals(self, aims: Floats) -> Floats: ...

    @abstractmethod
    def residuals_without(self, held: Bools, aims: Floats) -> Floats:
        """Of every row, from the fit to the rows that are not `held`."""

    @abstractmethod
    def fit(self, aims: Floats) -> LinearFit: ...

    def left_out(self, aims: Floats) -> Floats:
        """Each row's prediction by the fit to all other rows."""
        return aims - self.residuals(aims) / self.slack[:, None]


class Ridge(Smoother):
    def __init__(self, design: Floats, penalty: Floats) -> None:
        self._means = design.mean(axis=0, dtype=np.float64)
        centred = design - self._means
        self._root = _inverse_root(centred.T @ centred + penalty).T
        # The fitted values are factor @ factor.T @ aims.
        self._factor = np.column_stack([centred @ self._root, np.full(len(design), len(design) ** -0.5)])
        self.slack = np.maximum(1 - np.einsum("ij,ij->i", self._factor, self._factor), LEAST_SLACK)

    def residuals(self, aims: Floats) -> Floats:
        return aims - self._factor @ (self._factor.T @ aims)

    def residuals_without(self, held: Bools, aims: Floats) -> Floats:
        inside, outside = self._factor[~held], self._factor[held]
        shared = np.eye(inside.shape[1]) - outside.T @ outside
        return aims - self._factor @ np.linalg.solve(shared, inside.T @ aims[~held])

    def fit(self, aims: Floats) -> LinearFit:
        weights = self._root @ (self._factor[:, :-1].T @ aims)
        return LinearFit(weights, aims.mean(axis=0) - self._means @ weights)


class KernelRidge(Smoother):
    """With a weight for each row. `kernel` compares every row with every other."""

    def __init__(self, kernel: Floats, penalty: float) -> None:
        self._penalty = penalty
        scaled = kernel / penalty
        scaled.flat[:: len(kernel) + 1] += 1
        self._leaves = inverse(scaled)
        totals = self._leaves.sum(axis=0)
        self._shares = totals / totals.sum()  # Of each row in the intercept.
        self._leaves -= np.outer(totals, self._shares)
        self.slack = np.maximum(self._leaves.diagonal(), LEAST_SLACK)

    def residuals(self, aims: Floats) -> Floats:
        return self._leaves @ aims

    def residuals_without(self, held: Bools, aims: Floats) -> Floats:
        left, reach = self.residuals(aims), self._leaves[:, held]
        errors = np.linalg.solve(reach[held], left[held])
        left -= reach @ errors
        left[held] = errors
        return left

    def fit(self, aims: Floats) -> LinearFit:
        return LinearFit(self.residuals(aims) / self._penalty, self._shares @ aims)


def inverse(matrix: Floats) -> Floats:
    """Of a positive definite matrix."""
    if len(matrix) <= 2 * _SMALL:
        return np.linalg.inv(matrix)
    root = _inverse_root(matrix)
    return root.T @ root


def _inverse_root(matrix: Floats) -> Floats:
    """The inverse of the Cholesky factor. By halves it is mostly products, and thrice as quick as NumPy's."""
    if len(matrix) <= _SMALL:
        return np.linalg.inv(np.linalg.cholesky(matrix))
    half, root = len(matrix) // 2, np.zeros_like(matrix)
    root[:half, :half] = first = _inverse_root(matrix[:half, :half])
    side = matrix[half:, :half] @ first.T
    root[half:, half:] = last = _inverse_root(matrix[half:, half:] - side @ side.T)
    root[half:, :half] = -last @ side @ first
    return root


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
