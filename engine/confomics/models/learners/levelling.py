"""Logged features without each sample's overall level, such as its depth of sequencing."""

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.models.inputs import Inputs
from confomics.models.learners.favouring import largest

_FEATURES_FOR_A_LEVEL = 500


class Levelled:
    """Only the columns in `span` have a level. The matrix is never copied."""

    def __init__(self, inputs: Inputs, span: slice, falling: bool) -> None:
        """`falling` values, such as Ct, are lowest for the most abundant features."""
        self._standard, deviations = inputs.standard, inputs.deviations
        relative = inputs.usable[(inputs.usable >= span.start) & (inputs.usable < span.stop)]
        self._shares, self._spread = np.zeros(len(deviations)), np.ones(len(deviations))
        self._level, self.steadiest = np.zeros(len(self._standard)), relative
        if not len(relative):
            return
        brightness = inputs.means[relative] * (-1 if falling else 1)
        bright = relative[largest(brightness, min(_FEATURES_FOR_A_LEVEL, len(relative) // 4 + 10))]
        level = np.median(self._standard[:, bright] * deviations[bright], axis=1)
        self._level = level - level.mean()
        self._shares[relative] = 1 / deviations[relative]  # A unit of the level, in each standardised column.
        shared = self._level.astype(np.float32) @ self._standard / len(level)
        self._spread = np.sqrt(
            np.maximum(1 - 2 * self._shares * shared + self._shares**2 * level.var(), 1e-4)
        )
        self.steadiest = bright[np.argsort(self._spread[bright] * deviations[bright], kind="stable")]

    def is_relative(self, columns: Ints) -> Bools:
        return self._shares[columns] > 0

    def standard(self, columns: Ints) -> Matrix:
        level = np.outer(self._level, self._shares[columns])
        return ((self._standard[:, columns] - level) / self._spread[columns]).astype(np.float32)

    def products(self, rows: Matrix) -> Floats:
        """Of each of `rows` with every column as `standard` gives it."""
        return (rows @ self._standard - np.outer(rows @ self._level, self._shares)) / self._spread
