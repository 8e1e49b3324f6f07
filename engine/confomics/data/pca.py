"""The first principal components, for pictures."""

import numpy as np

from confomics.arrays import Floats, Matrix

_MOST_VALUES = 5_000_000
_FEWEST_FEATURES = 500
_SPARE_DIRECTIONS, _POWER_STEPS = 10, 6


def principal_components(values: Matrix, count: int = 2) -> tuple[Floats, tuple[float, ...]]:
    """Each sample's coordinates, and each component's share of the variance.

    Features are standardised and gaps filled with the mean. A large matrix is thinned to evenly
    spaced features.
    """
    most = max(_FEWEST_FEATURES, _MOST_VALUES // max(1, len(values)))
    thinned = values[:, :: values.shape[1] // most + 1].astype(np.float64)
    present = ~np.isnan(thinned)
    thinned[~present] = 0
    thinned -= thinned.sum(axis=0) / np.maximum(present.sum(axis=0), 1)
    thinned *= present
    norms = np.sqrt(np.einsum("ij,ij->j", thinned, thinned))
    varying = norms > 1e-12
    coordinates, shares = np.zeros((len(values), count)), np.zeros(count)
    if varying.any():
        standard = (thinned[:, varying] / norms[varying]).astype(np.float32)
        # Subspace iteration: the full decomposition would cost the cube of the number of samples.
        start = np.random.default_rng(0).normal(size=(standard.shape[1], count + _SPARE_DIRECTIONS))
        basis = np.linalg.qr(standard @ start.astype(np.float32)).Q
        for _ in range(_POWER_STEPS):
            basis = np.linalg.qr(standard @ (basis.T @ standard).T).Q
        projected = (basis.T @ standard).astype(np.float64)
        variances, directions = np.linalg.eigh(projected @ projected.T)
        variances, directions = variances[::-1][:count].clip(0), directions[:, ::-1][:, :count]
        variances[varying.sum() :] = 0  # Otherwise rounding errors would be drawn.
        found = basis @ directions * np.sqrt(variances * len(values))
        coordinates[:, : len(variances)] = found * np.where(np.sum(found**3, axis=0) < 0, -1, 1)
        shares[: len(variances)] = variances / varying.sum()
    return coordinates, tuple(shares.tolist())
