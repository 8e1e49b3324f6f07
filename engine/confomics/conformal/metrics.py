"""Measures of how well answers and predictions match the truth."""

import math
from dataclasses import dataclass

import numpy as np

from confomics.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Share:
    """A share in which each patient counts once. `low` and `high` are NaN where it has no interval."""

    value: float
    low: float
    high: float
    hits: int  # Samples.
    samples: int
    patients: int
    by_construction: bool = False


def clopper_pearson(successes: float, trials: float, tail: float = 0.025) -> tuple[float, float]:
    """The exact interval that leaves `tail` on each side. `successes` may be fractional."""
    from scipy.special import betaincinv

    failures = trials - successes
    low = betaincinv(successes, failures + 1, tail) if successes > 0 else 0.0
    high = betaincinv(successes + 1, failures, 1 - tail) if failures > 0 else 1.0
    return float(low), float(high)


def patient_share(hits: Bools, patients: Ints, by_construction: bool = False) -> Share:
    """The mean over patients of the share of each one's samples that are hits.

    The interval counts patients, as though the samples of a patient always agreed. That is their widest
    possible spread, so repeated samples cannot make it look narrower.
    """
    sizes = np.bincount(patients)
    present = sizes > 0
    count = int(present.sum())
    if not count:
        return Share(math.nan, math.nan, math.nan, 0, 0, 0)
    successes = float((np.bincount(patients, hits)[present] / sizes[present]).sum())
    low, high = (math.nan, math.nan) if by_construction else clopper_pearson(successes, count)
    return Share(successes / count, low, high, int(hits.sum()), len(hits), count, by_construction)


def area_under_curve(support: Floats, truth: Ints) -> float:
    """The AUC of each class against the rest, averaged over the classes present. Ties count half."""
    areas = []
    for column in range(support.shape[1]):
        own, others = support[truth == column, column], np.sort(support[truth != column, column])
        if len(own) and len(others):
            beaten = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
            areas.append(beaten.mean() / (2 * len(others)))
    return float(np.mean(areas)) if areas else math.nan


def root_mean_square_error(predicted: Floats, truth: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(predicted - truth, dtype=float))))


def r_squared(predicted: Floats, truth: Floats) -> float:
    spread = float(np.std(truth, dtype=float))
    return 1 - (root_mean_square_error(predicted, truth) / spread) ** 2 if spread else math.nan
