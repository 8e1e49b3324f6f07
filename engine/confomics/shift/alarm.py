"""One cumulative alarm for a stream of samples: a conformal test martingale.

It bets that each sample ranks as stranger than the reference and all earlier ones. Without a drift the
bets are fair, so by Ville's inequality the capital ever reaches 20 with a chance of at most 5%.
"""

from bisect import bisect_left, insort

import numpy as np

from confomics.arrays import Floats, Ints

ALARM_AT = 20
_DRIFTS = np.array([0.7, 1.4])  # In standard deviations of the score, like the next two.
_FROM_THE_START = 1.1  # It fades in the ranks, as drifted samples come to outnumber the reference.
_OF_A_BATCH = np.array([1.5, 2.5])
_HALF_SPENT_AFTER = 50  # Samples. The rest is kept for a drift that starts later.
_MOST_CAPITAL = 1e12


def running_ranks(reference: Floats, scores: Floats, draws: Floats) -> tuple[Ints, Ints]:
    """Each score's rank, from 1 for the strangest, and among how many. Its draw from 0 to 1 breaks ties."""
    seen, ranks = sorted(reference.tolist()), []
    for score, draw in zip(scores.tolist(), draws.tolist(), strict=True):
        insort(seen, score)
        lower, upper = bisect_left(seen, score), bisect_left(seen, np.nextafter(score, np.inf))
        ranks.append(len(seen) - upper + 1 + int(draw * (upper - lower)))
    return np.array(ranks, np.int64), len(reference) + 1 + np.arange(len(scores))


def bets(ranks: Ints, among: Ints) -> Floats:
    """By sample and size of drift: how much likelier that drift makes the rank. Over all ranks, 1."""
    from scipy.special import ndtr, ndtri

    drifts = np.column_stack([np.tile(_DRIFTS, (len(ranks), 1)), _FROM_THE_START * among[:1] / among])
    top, bottom = (ndtr(ndtri(rank / among)[:, None] + drifts) for rank in (ranks, ranks - 1))
    return among[:, None] * (top - bottom)


def batch_bets(p_values: Floats, shared: Floats) -> Floats:
    """On tests of batches against one reference. `shared` is the part of a test's noise that is its."""
    from scipy.special import ndtri

    # Every test repeats the reference's own noise, so two deviations of that are taken off.
    normal = -ndtri(p_values.clip(1e-3, 0.99)) - 2 * shared
    return np.exp(normal[:, None] * _OF_A_BATCH - _OF_A_BATCH**2 / 2)


def stakes(samples: int, half_spent_after: int = _HALF_SPENT_AFTER) -> Floats:
    """What is put on a drift starting at each sample. Over an endless stream it adds up to 1."""
    return -np.diff(half_spent_after / (half_spent_after + np.arange(samples + 1)))


def capital(factors: Floats, staked: Floats | None = None) -> Floats:
    """After each sample, as the mean over the columns of `factors`."""
    staked = stakes(len(factors)) if staked is None else staked
    found, held = 1 - np.cumsum(staked), np.zeros(factors.shape[1])
    for place, (stake, factor) in enumerate(zip(staked, factors, strict=True)):
        held = np.minimum((held + stake) * factor, _MOST_CAPITAL)
        found[place] += held.mean()
    return found


def first_alarm(capitals: Floats) -> int | None:
    return int(np.argmax(capitals >= ALARM_AT)) if (capitals >= ALARM_AT).any() else None


def onset(factors: Floats) -> int:
    """Where a drift that lasts to the end most likely began."""
    since = np.cumsum(np.log(np.maximum(factors[::-1], 1e-300)), axis=0)[::-1]
    return int(since.max(axis=1).argmax())
