"""A fitted blend: a line, and a Gaussian kernel on training samples."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from confomics.arrays import Floats, Ints, Matrix
from confomics.models.fitted import Fitted, LinearFit
from confomics.models.learners.kernel_shapley import kernel_shapley


def similarity(standard: Floats, landmarks: Floats) -> Floats:
    """The Gaussian kernel at the width of the data, scaled to grow like a correlation near the centre."""
    products = (standard @ landmarks.T).astype(np.float64)
    return gaussian(products, squares(standard), squares(landmarks), _decay(standard.shape[1]))


def gaussian(products: Floats, left: Floats, right: Floats, decay: float = 0.25) -> Floats:
    """In place, from the `products` of two sets of rows and the sums of squares of each."""
    products *= 2 * decay
    products -= (decay * left.astype(products.dtype) - math.log(2))[..., None]
    products -= decay * right.astype(products.dtype)[..., None, :]
    return np.exp(products, out=products)


def squares(rows: Floats) -> Floats:
    return np.einsum("...ij,...ij->...i", rows, rows)


def _decay(width: int) -> float:
    return 1 / (4 * max(1, width))


@dataclass(frozen=True, eq=False)
class BlendFit(Fitted):
    linear: LinearFit
    background: Ints  # The columns that the kernel reads.
    landmarks: Matrix  # Training samples, in those columns.
    landmark_weights: Floats
    kind: Literal["blend"] = "blend"

    def outputs(self, standard: Floats) -> Floats:
        # In double precision, a sample's answer does not depend on its place in a batch.
        near = similarity(standard[:, self.background].astype(np.float64), self.landmarks.astype(np.float64))
        return self.linear.outputs(standard) + near @ self.landmark_weights

    def contributions(self, standard: Floats) -> tuple[Floats, Floats]:
        found = self.linear.contributions(standard)[1]
        weights, decay = 2 * self.landmark_weights, _decay(len(self.background))
        samples = standard[:, self.background].astype(np.float64)
        found[:, self.background] += kernel_shapley(samples, self.landmarks, weights, decay)
        return self.outputs(np.zeros((1, standard.shape[1])))[0], found

    @property
    def holds_patients(self) -> bool:
        return True

    def shareable(self) -> Fitted:
        """The kernel gives way to its mean slope, which is the best line through it (Stein's lemma)."""
        landmarks = self.landmarks.astype(np.float64)
        near = similarity(landmarks, landmarks)
        # No new sample will be as near to a landmark as the landmark itself.
        np.fill_diagonal(near, 0)
        near /= max(1, len(near) - 1)
        pulls = self.landmark_weights * near.sum(axis=0)[:, None]
        slopes = 2 * _decay(landmarks.shape[1]) * landmarks.T @ (pulls - near @ self.landmark_weights)
        weights = self.linear.weights.copy()
        weights[self.background] += slopes
        return LinearFit(weights, self.linear.intercept + pulls.sum(axis=0) - landmarks.mean(axis=0) @ slopes)
