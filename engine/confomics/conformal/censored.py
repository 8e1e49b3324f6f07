"""Ranking among patients of whom some were lost to follow-up, and the usual summaries of such times."""

from dataclasses import dataclass

import numpy as np

from confomics.arrays import Array, Bools, Floats

Weight = Array | int


def worst_case_p(known_stranger: Weight, known: Weight, lost_stranger: Weight, own: Weight) -> Floats:
    """The largest p-value over all ways of labelling the lost: only the strange ones join the class."""
    return np.asarray((own + known_stranger + lost_stranger) / (own + known + lost_stranger))


@dataclass(frozen=True, eq=False)
class KaplanMeier:
    times: Floats  # Distinct and rising.
    at_risk: Floats
    events: Floats

    @classmethod
    def of(cls, times: Floats, events: Bools) -> "KaplanMeier":
        distinct, place, leaving = np.unique(times, return_inverse=True, return_counts=True)
        return cls(
            distinct, leaving[::-1].cumsum()[::-1] * 1.0, np.bincount(place, events, len(distinct)) * 1.0
        )

    @property
    def surviving(self) -> Floats:
        return np.cumprod(1 - self.events / self.at_risk)

    def after(self, times: Floats | float) -> Floats:
        return np.append(1, self.surviving)[np.searchsorted(self.times, times, side="right")]

    def before(self, times: Floats | float) -> Floats:
        return np.append(1, self.surviving)[np.searchsorted(self.times, times, side="left")]

    def followed_at(self, times: Floats) -> Floats:
        return np.append(self.at_risk, 0)[np.searchsorted(self.times, times, side="left")]


def concordances(
    times: Floats, events: Bools, risks: Floats, weights: Floats | None = None
) -> tuple[Floats, Floats]:
    """For each patient: the pairs that the risks put in the right order, and those that have an order.

    Harrell's C-index is the ratio of their sums. A tie in risk counts as half, and a partner as its weight.
    """
    right, comparable = np.zeros((2, len(times)))
    failing, weights = np.flatnonzero(events), np.ones(len(times)) if weights is None else weights
    for first in np.array_split(failing, len(failing) * len(times) // 2_000_000 + 1):
        later = (times > times[first, None]) | ((times == times[first, None]) & ~events)
        agrees = later * (np.sign(risks[first, None] - risks) + 1) / 2
        for total, pairs in ((right, agrees), (comparable, later)):
            total += weights[first] @ pairs
            total[first] += pairs @ weights
    return right, comparable
