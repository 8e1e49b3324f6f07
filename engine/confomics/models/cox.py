"""Cox's model with a quadratic penalty."""

import numpy as np

from confomics.arrays import Floats
from confomics.models.fitted import LinearFit
from confomics.models.least_squares import inverse
from confomics.models.targets import SurvivalTarget

_MOST_STEPS = 60
_STEPS_PER_CURVATURE = 8
_SETTLED = 1e-3  # The largest change of a log relative risk.


def cox(design: Floats, penalty: Floats, target: SurvivalTarget) -> LinearFit:
    """The log relative risk against the mean row, by Newton steps that are each a weighted ridge fit.

    `penalty` is on the scale of least squares: it is multiplied by the share of rows with an event.
    """
    means = design.mean(axis=0, dtype=np.float64)
    centred, weights = design - means, np.zeros(design.shape[1])
    penalty = penalty * target.events.mean()
    log_risks = np.zeros(len(design))

    def cost(weights: Floats, log_risks: Floats) -> float:
        return target.loss(log_risks[:, None]) + float(weights @ penalty @ weights) / 2

    lowest = cost(weights, log_risks)
    for number in range(_MOST_STEPS if target.events.any() else 0):
        expected = target.expected_events(log_risks)
        if number % _STEPS_PER_CURVATURE == 0:  # It changes slowly, and is most of the work.
            weighted = (centred - expected @ centred / expected.sum()) * np.sqrt(expected)[:, None]
            gain = inverse(weighted.T @ weighted + penalty)
        step = gain @ (centred.T @ (target.events - expected) - penalty @ weights)
        change = centred @ step
        while (moves := np.abs(change).max() > _SETTLED) and (
            tried := cost(weights + step, log_risks + change)
        ) > lowest:
            step, change = step / 2, change / 2
        if not moves:
            break
        weights, log_risks, lowest = weights + step, log_risks + change, tried
    return LinearFit(weights[:, None], np.array([-means @ weights]))
