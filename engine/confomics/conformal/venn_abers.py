"""A range for the probability of an event, from held-out scores (Vovk, Petej and Fedorova, 2015).

The ends are what an isotonic regression gives a new score when it joins the others without the event, and
with it. Both come from the cumulative sums, so nothing is fitted for each new score.
"""

from dataclasses import dataclass

import numpy as np

from confomics.arrays import Bools, Floats, Ints
from confomics.conformal.curves import patient_parts, sample_weights


@dataclass(frozen=True, eq=False)
class Range:
    low: Floats
    high: Floats

    @property
    def merged(self) -> Floats:
        """The one number with the least regret in log loss. Unlike the pair, it has no proof."""
        return self.high / (1 - self.low + self.high)

    def moved(self, prevalence: float, to: float) -> "Range":
        """By Bayes' rule, for a population in which the event is more or less common."""
        factor = to * (1 - prevalence) / (prevalence * (1 - to))
        low, high = (factor * end / (factor * end + 1 - end) for end in (self.low, self.high))
        return Range(low, high)


def probability_range(scores: Floats, events: Bools, new: Floats, patients: Ints | None = None) -> Range:
    """A larger score makes the event likelier. The samples of a patient count as one together."""
    weights = np.ones(len(scores)) if patients is None else sample_weights(patients)
    distinct, place = np.unique(scores, return_inverse=True)
    totals = np.bincount(place, weights, len(distinct))
    hits = np.bincount(place, weights * events, len(distinct))
    high = _with_the_event(totals, hits)
    low = 1 - _with_the_event(totals[::-1], (totals - hits)[::-1])[::-1]
    return Range(low[np.searchsorted(distinct, new, "right")], high[np.searchsorted(distinct, new, "left")])


def left_out_range(scores: Floats, events: Bools, patients: Ints) -> Range:
    """For the held-out samples themselves, each from the outcomes of other patients only."""
    low, high = np.empty((2, len(scores)))
    for own in patient_parts(patients):
        found = probability_range(scores[~own], events[~own], scores[own], patients[~own])
        low[own], high[own] = found.low, found.high
    return Range(low, high)


def _with_the_event(totals: Floats, hits: Floats) -> Floats:
    """The isotonic fit at one more event, placed before each score and after the last.

    Its pool ends where a pool of the fit without it does, and starts wherever makes its mean largest.
    """
    x, y = np.append(0, np.cumsum(totals)), np.append(0, np.cumsum(hits))
    means, end = np.ones(len(x)), 0
    while end < len(totals):
        slopes = (y[end + 1 :] - y[end]) / (x[end + 1 :] - x[end])
        end = len(totals) - int(slopes[::-1].argmin())
        np.minimum(means[:end], (y[end] - y[:end] + 1) / (x[end] - x[:end] + 1), out=means[:end])
    return np.maximum.accumulate(means)
