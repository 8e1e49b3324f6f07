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
    order = np.argsort(scores)
    weights = np.ones(len(scores)) if patients is None else sample_weights(patients)[order]
    scores = scores[order]
    last = np.flatnonzero(scores != np.append(scores[1:], np.nan))  # Of each run of equal scores.
    x, y = np.zeros((2, len(last) + 1))
    x[1:], y[1:] = weights.cumsum()[last], (weights * events[order]).cumsum()[last]
    low, high = _isotonic_fits(x, y)
    # Few scores change either end, and searching among those alone is quicker.
    changes = np.flatnonzero((low[1:] != low[:-1]) | (high[1:] != high[:-1]))
    steps, stretches = np.append(scores[last[changes]], np.nan), np.append(changes, len(last))
    below = steps.searchsorted(new)
    return Range(low[stretches].take(below + (steps.take(below) == new)), high[stretches].take(below))


def left_out_range(scores: Floats, events: Bools, patients: Ints) -> Range:
    """For the held-out samples themselves, each from the outcomes of other patients only."""
    low, high = np.empty((2, len(scores)))
    for own in patient_parts(patients):
        found = probability_range(scores[~own], events[~own], scores[own], patients[~own])
        low[own], high[own] = found.low, found.high
    return Range(low, high)


def _isotonic_fits(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """At one more patient without the event, and with it, placed before each score and after the last.

    With the event, its pool ends where a pool of the fit without it does, and starts wherever makes its mean
    largest. Without the event it is the other way round. Those pools meet at the corners of the convex hull.
    """
    corners = np.arange(len(x))
    while True:
        across, up = x[corners], y[corners]
        slopes = (up[1:] - up[:-1]) / (across[1:] - across[:-1])
        convex = np.ones(len(corners), bool)
        convex[1:-1] = slopes[1:] > slopes[:-1]
        if convex.all():
            break
        corners = corners[convex]
    low, high = np.zeros(len(x)), np.ones(len(x))
    for at in corners.tolist():
        hits, sizes = y - y[at], x - x[at]
        np.minimum(high[:at], (1 - hits[:at]) / (1 - sizes[:at]), out=high[:at])
        np.maximum(low[at:], hits[at:] / (sizes[at:] + 1), out=low[at:])
    return np.minimum.accumulate(low[::-1])[::-1], np.maximum.accumulate(high)
