"""Which of several outcomes can be predicted, corrected for their number."""

import math
from dataclasses import dataclass

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.models.transforms import mid_ranks
from confomics.outcomes.kind import patient_means

FALSE_DISCOVERY = 0.05
WORTHWHILE = 0.05  # Explaining less of the variance would not visibly narrow an interval.
_FEWEST = 6
_SHARED_TRAINING = math.sqrt(2)  # Cross-validation counts each pair of patients twice.


@dataclass(frozen=True)
class Predictable:
    patients: int
    correlation: float  # Of the ranks.
    explained: float  # R².
    p_value: float
    corrected: float  # After Benjamini and Hochberg.

    @property
    def verdict(self) -> str:
        if self.corrected > FALSE_DISCOVERY:
            return "not shown"
        return "weak" if self.explained < WORTHWHILE and self.correlation**2 < 2 * WORTHWHILE else "useful"


def predictable(plain: Floats, without: Floats | None, truth: Floats, patients: Ints) -> list[Predictable]:
    """`without` has the cross-validated predictions from no features, or is None for one fixed model."""
    each = [
        _tested(
            plain[known, at],
            None if without is None else without[known, at],
            truth[known, at],
            patients[known],
        )
        for at, known in enumerate(~np.isnan(truth.T))
    ]
    p_values = np.array([one[-1] for one in each])
    order, corrected = np.argsort(-p_values), np.empty(len(each))
    corrected[order] = np.minimum.accumulate(p_values[order] * len(each) / np.arange(len(each), 0, -1))
    return [Predictable(*one, rate) for one, rate in zip(each, corrected.tolist(), strict=True)]


def _tested(
    ours: Floats, usual: Floats | None, truth: Floats, patients: Ints
) -> tuple[int, float, float, float]:
    if (count := len(np.unique(patients))) < _FEWEST or not np.ptp(truth):
        return count, math.nan, math.nan, 1.0
    # Folds differ in their mean, which the prediction without features holds and nothing else.
    centre, inflation = (truth.mean(), 1.0) if usual is None else (usual, _SHARED_TRAINING)
    explained = float(1 - np.square(truth - ours).sum() / np.square(truth - centre).sum())
    gained = ((ours - centre) / truth.std()).round(6)
    ranks = np.array([patient_means(mid_ranks(one), patients) for one in (gained, truth)], np.float64)
    if not ranks.std(axis=1).all():
        return count, math.nan, explained, 1.0
    correlation = float(np.asarray(np.corrcoef(ranks))[0, 1])
    normal = math.atanh(np.clip(correlation, -0.999999, 0.999999)) * math.sqrt((count - 3) / 1.06) / inflation
    return count, correlation, explained, math.erfc(normal / math.sqrt(2)) / 2
