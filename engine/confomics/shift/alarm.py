"""One cumulative alarm for a stream of samples: a conformal test martingale.

It bets that each sample ranks as stranger than the reference and all earlier ones. Without a drift the
bets are fair at best, so by Ville's inequality the capital ever reaches 20 with a chance of at most 5%.
"""

from bisect import bisect_left, insort
from collections.abc import Sequence

import numpy as np

from confomics.arrays import Floats

ALARM_AT = 20
_POWERS = (0.3, 0.5, 0.7)
_HALF_SPENT_AFTER = 50  # Samples. The rest is kept for a drift that starts later.
_MOST_CAPITAL = 1e12


def running_p_values(earlier: Floats, scores: Floats) -> Floats:
    """Each score's rank among `earlier` and the scores before it. A tie counts against an alarm."""
    seen, found = sorted(earlier.tolist()), []
    for score in scores.tolist():
        insort(seen, score)
        found.append((len(seen) - bisect_left(seen, score)) / len(seen))
    return np.array(found)


def stakes(samples: int) -> Floats:
    """What is put on a drift starting at each sample. Over an endless stream it adds up to 1."""
    return -np.diff(_HALF_SPENT_AFTER / (_HALF_SPENT_AFTER + np.arange(samples + 1)))


def capital(p_values: Floats, staked: Floats | None = None, powers: Sequence[float] = _POWERS) -> Floats:
    """After each sample. Every bet falls with the p-value, so one that is too large does no harm."""
    staked = stakes(len(p_values)) if staked is None else staked
    power = np.array(powers)
    bets, held = power * p_values[:, None] ** (power - 1), np.zeros(len(power))
    found = 1 - np.cumsum(staked)
    for place, (stake, bet) in enumerate(zip(staked, bets, strict=True)):
        held = np.minimum((held + stake) * bet, _MOST_CAPITAL)
        found[place] += held.mean()
    return found


def first_alarm(capitals: Floats) -> int | None:
    return int(np.argmax(capitals >= ALARM_AT)) if (capitals >= ALARM_AT).any() else None
