"""Shapley values of `exp(-decay |sample - landmarks|²) @ weights` against a sample of zeros.

The kernel is a product over features, of `1 + t (exp(x) - 1)` where a feature is present with the chance t
and x is what it adds to the exponent. Each value is an integral over t from 0 to 1.
"""

from math import comb, factorial

import numpy as np

from confomics.arrays import Floats, Matrix
from confomics.parallel import blocks

_NODES = 8  # Of Gauss-Legendre quadrature.
_VALUES_PER_BLOCK = 50_000
_SMALL = 0.03  # Up to this x, three terms of a series are right to one part in a million.
_ORDERS = (1, 2, 3)


def kernel_shapley(samples: Floats, landmarks: Matrix, weights: Floats, decay: float) -> Floats:
    """By sample, feature and output."""
    shares = np.empty((*samples.shape, weights.shape[1]))
    reach = np.abs(samples) * (2 * np.abs(landmarks).max(axis=0, initial=0) + np.abs(samples))
    small = decay * reach.max(axis=1, initial=0) < _SMALL
    if small.any():
        shares[small] = _by_series(samples[small], landmarks, weights, decay)
    for row in np.flatnonzero(~small):
        shares[row] = _by_factors(samples[row], landmarks, weights, decay)
    return shares


def _quadrature() -> tuple[Floats, Floats]:
    nodes, node_weights = np.polynomial.legendre.leggauss(_NODES)
    return (nodes + 1) / 2, node_weights / 2


def _by_factors(sample: Floats, landmarks: Matrix, weights: Floats, decay: float) -> Floats:
    shares, (nodes, node_weights) = np.zeros((len(sample), weights.shape[1])), _quadrature()
    for part in blocks(len(landmarks), _VALUES_PER_BLOCK // len(sample)):
        near = landmarks[part].astype(np.float64)
        at_zero = np.exp(-decay * np.einsum("ij,ij->i", near, near))
        change = np.expm1(decay * sample * (2 * near - sample))
        for node, weight in zip(nodes, node_weights, strict=True):
            factors = 1 + node * change
            shares += (change / factors).T @ (
                weights[part] * (weight * at_zero * factors.prod(axis=1))[:, None]
            )
    return shares


def _by_series(samples: Floats, landmarks: Matrix, weights: Floats, decay: float) -> Floats:
    """Among many features every x is small, and sums of its powers are products of matrices.

    The log of a factor is the series of a coin's cumulants, and a feature's share is its slope in t.
    """
    (t, node_weights), near = _quadrature(), landmarks.astype(np.float64)
    cumulants = np.array([t, t * (1 - t), t * (1 - t) * (1 - 2 * t)])
    slopes = np.array([t**0, 1 - 2 * t, 1 - 6 * t * (1 - t)])
    powers = [near, squared := near * near, squared * near]
    rise, fall = 2 * decay * samples, -decay * samples * samples
    rises, falls = ([1.0, one, one * one, one * one * one] for one in (rise, fall))

    def term(order: int, power: int) -> Floats:
        """Of x to that order over its factorial, what goes with that power of the landmark."""
        return np.asarray(comb(order, power) / factorial(order) * rises[power] * falls[order - power])

    sums = [
        term(order, 0).sum(axis=1)[:, None]
        + sum(term(order, power) @ powers[power - 1].T for power in _ORDERS[:order])
        for order in _ORDERS
    ]
    products = np.exp(np.stack(sums, axis=-1) @ cumulants - decay * squared.sum(axis=1)[:, None])
    integrals = products @ (slopes * node_weights).T
    shares = np.zeros((weights.shape[1], *samples.shape))
    for order in _ORDERS:
        pulls = integrals[..., order - 1] * weights.T[:, None]
        shares += term(order, 0) * pulls.sum(axis=-1, keepdims=True)
        for power in _ORDERS[:order]:
            shares += term(order, power) * (pulls @ powers[power - 1])
    return shares.transpose(1, 2, 0)
