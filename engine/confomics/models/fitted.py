"""Fitted learners as plain arrays, so that a saved model outlives the library that fitted it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

import numpy as np

from confomics.arrays import Floats

IMPOSSIBLE = -1e4  # The log-odds of a class that the fit never saw.


def softmax(log_odds: Floats) -> Floats:
    # NumPy is slow to reduce along a short last axis.
    odds = np.ascontiguousarray(log_odds.mT)
    odds = np.exp(odds - odds.max(axis=-2, keepdims=True))
    return (odds / odds.sum(axis=-2, keepdims=True)).mT


class Fitted(ABC):
    """Reads standardised features, in which the training mean is a row of zeros."""

    @abstractmethod
    def outputs(self, standard: Floats) -> Floats:
        """Raw outputs: a column of log-odds for each class, or one column."""

    @abstractmethod
    def contributions(self, standard: Floats) -> tuple[Floats, Floats]:
        """A baseline for each output, and Shapley values by row, column and output that add the rest."""

    @property
    def holds_patients(self) -> bool:
        return False

    def shareable(self) -> "Fitted":
        """The nearest fit that holds no patient's row. It reads the same columns."""
        return self


@dataclass(frozen=True, eq=False)
class LinearFit(Fitted):
    weights: Floats
    intercept: Floats
    kind: Literal["linear"] = "linear"

    def outputs(self, standard: Floats) -> Floats:
        return standard @ self.weights + self.intercept

    def contributions(self, standard: Floats) -> tuple[Floats, Floats]:
        return self.intercept, standard[:, :, None] * self.weights

    def followed_by(self, second: "LinearFit") -> "LinearFit":
        return LinearFit(self.weights @ second.weights, second.outputs(self.intercept))


@dataclass(frozen=True, eq=False)
class SumFit(Fitted):
    """Fits that read the same columns, added up."""

    parts: tuple[Fitted, ...]
    kind: Literal["sum"] = "sum"

    def outputs(self, standard: Floats) -> Floats:
        return np.sum([part.outputs(standard) for part in self.parts], axis=0)

    def contributions(self, standard: Floats) -> tuple[Floats, Floats]:
        baseline, found = self.parts[0].contributions(standard)
        for part in self.parts[1:]:
            more_baseline, more = part.contributions(standard)
            baseline, found = baseline + more_baseline, found + more
        return baseline, found

    @property
    def holds_patients(self) -> bool:
        return any(part.holds_patients for part in self.parts)

    def shareable(self) -> Fitted:
        return SumFit(tuple(part.shareable() for part in self.parts))
