"""How many misses chance allows one calibrated model."""

import math

import numpy as np


def chance_of_missing(missed: int, patients: int, calibrating: int, level: float) -> float:
    """At least so many. One model's own rate of misses has a beta law, so the count is beta-binomial."""
    from scipy.special import betaln

    rate = max(1, math.floor((calibrating + 1) * (1 - level) + 1e-9))
    rest, counts = max(1, calibrating + 1 - rate), np.arange(missed, patients + 1)
    ways = -math.log(patients + 1) - betaln(counts + 1, patients - counts + 1)
    return float(np.exp(ways + betaln(counts + rate, patients - counts + rest) - betaln(rate, rest)).sum())
