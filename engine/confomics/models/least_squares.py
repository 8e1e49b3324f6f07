"""Penalised least squares with closed-form leave-one-out."""

import math
from abc import ABC, abstractmethod

import numpy as np

from confomics.arrays import Bools, Floats, Matrix
from confomics.models.fitted import LinearFit

LEAST_SLACK = 1e-12
_SMALL, _SMALL_IN_A_STACK = 45, 12


class Smoother(ABC):
    """A ridge regression that is ready for any aims. Its intercept has no penalty.

    For `residuals` and what follows from them, leading axes make a stack of separate problems.
    """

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
        return aims - self.residuals(aims) / self.slack[..., None]

    def error(self, aims: Floats) -> Floats:
        """The sum of squared leave-one-out errors."""
        return np.square(self.residuals(aims) / self.slack[..., None]).sum(axis=(-2, -1))


class Ridge(Smoother):
    def __init__(self, design: Floats, penalty: Floats) -> None:
        size = design.shape[-2]
        self._means = design.mean(axis=-2, dtype=np.float64)
        centred = design - self._means[..., None, :]
        self._root = _inverse_root(centred.mT @ centred + penalty).mT
        # The fitted values are factor @ factor.T @ aims.
        self._factor = np.full((*design.shape[:-1], design.shape[-1] + 1), size**-0.5)
        np.matmul(centred, self._root, out=self._factor[..., :-1])
        self.slack = np.maximum(1 - np.vecdot(self._factor, self._factor), LEAST_SLACK)

    def residuals(self, aims: Floats) -> Floats:
        if self._factor.ndim < aims.ndim:
            return aims - all_times(all_times(aims.mT, self._factor), self._factor.T).mT
        return aims - self._factor @ (self._factor.mT @ aims)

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
        diagonal(scaled)[:] += 1
        self._leaves = inverse(scaled)
        totals = self._leaves @ np.ones(kernel.shape[-1], kernel.dtype)
        self._shares = totals / totals.sum(axis=-1, keepdims=True)  # Of each row in the intercept.
        self._leaves -= totals[..., None] * self._shares[..., None, :]
        self.slack = np.maximum(diagonal(self._leaves), LEAST_SLACK)

    def residuals(self, aims: Floats) -> Floats:
        if self._leaves.ndim < aims.ndim:
            return all_times(aims.mT, self._leaves).mT
        return self._leaves @ aims

    def residuals_without(self, held: Bools, aims: Floats) -> Floats:
        left, reach = self.residuals(aims), self._leaves[:, held]
        errors = np.linalg.solve(reach[held], left[held])
        left -= reach @ errors
        left[held] = errors
        return left

    def fit(self, aims: Floats) -> LinearFit:
        return LinearFit(self.residuals(aims) / self._penalty, self._shares @ aims)


def all_times(stack: Floats, matrix: Floats) -> Floats:
    """`stack @ matrix` as one product, which reads the matrix once."""
    rows = stack.reshape(math.prod(stack.shape[:-1]), len(matrix))
    return (rows @ matrix).reshape(*stack.shape[:-1], matrix.shape[1])


def diagonal(matrix: Floats) -> Floats:
    """A view that can be written to."""
    return np.einsum("...ii->...i", matrix)


def inverse(matrix: Floats) -> Floats:
    """Of a positive definite matrix."""
    if matrix.ndim == 2 and len(matrix) <= 2 * _SMALL:
        return np.linalg.inv(matrix)
    root = _inverse_root(matrix)
    return root.mT @ root


def _inverse_root(matrix: Floats, root: Floats | None = None) -> Floats:
    """The inverse of the Cholesky factor. By halves it is mostly products, and thrice as quick as NumPy's."""
    root = np.zeros_like(matrix) if root is None else root
    if matrix.shape[-1] <= (_SMALL if matrix.ndim == 2 else _SMALL_IN_A_STACK):
        root[:] = np.linalg.inv(np.linalg.cholesky(matrix))
        return root
    early, late = slice(matrix.shape[-1] // 2), slice(matrix.shape[-1] // 2, None)
    first = _inverse_root(matrix[..., early, early], root[..., early, early])
    side = matrix[..., late, early] @ first.mT
    last = _inverse_root(
        matrix[..., late, late] - side @ np.ascontiguousarray(side.mT), root[..., late, late]
    )
    np.negative(last @ (side @ first), out=root[..., late, early])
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
