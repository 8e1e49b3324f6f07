"""The evidence of a drift in a model's history, from single samples, from batches and from outcomes.

The three share the 5%. Of a patient, only the first sample of a period counts.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.conformal.ranks import kept
from confomics.findings import Finding
from confomics.outcomes.evidence import offered_levels
from confomics.results.conditions import Condition, failed
from confomics.results.history import Alarm, History, Sign, Stream
from confomics.shift.alarm import batch_bets, bets, capital, first_alarm, onset, running_ranks, stakes

_NEIGHBOURS = 20  # Among whom the share with a known outcome is taken.
_DOUBTED = 10  # Patients after a delivery that failed its test.
SHARES: dict[Sign, float] = {"measurements": 0.4, "batches": 0.3, "outcomes": 0.3}
_HALF_SPENT_AFTER_BATCHES = 10
_SIGNS: dict[Sign, str] = {
    "measurements": "samples have drifted away from those that the model was made on",
    "batches": "batch after batch differs from the samples that the model was made on",
    "outcomes": "answers have become worse than they were for the patients who calibrated the model",
}


@dataclass(frozen=True, eq=False)
class Track:
    """One period's bets on one sign."""

    sign: Sign
    rows: Ints  # In the stream.
    factors: Floats
    staked: Floats | None = None
    firsts: Ints | None = None  # Where what is bet on begins, if that is more than one sample.

    @property
    def evidence(self) -> Floats:
        """The alarm sounds when it reaches `ALARM_AT`."""
        return capital(self.factors, self.staked) * SHARES[self.sign]

    @property
    def alarm(self) -> Alarm | None:
        if (at := first_alarm(self.evidence)) is None:
            return None
        firsts = self.rows if self.firsts is None else self.firsts
        return Alarm(int(self.rows[at]), int(firsts[onset(self.factors[: at + 1])]), self.sign)


def periods(history: History) -> list[tuple[int, int]]:
    return list(pairwise([0, *(cause.after for cause in history.causes), len(history.stream)]))


def tracks(history: History, start: int, end: int) -> list[Track]:
    rows = start + np.sort(np.unique(history.stream.patients[start:end], return_index=True)[1])
    stream = history.stream.take(rows)
    # A model for unseen sites expects each site to differ, so a site is compared only with itself.
    size = 0 if history.plan.method.ranks_sites else history.reference_patients
    between = -(np.arange(size) + 1.5) / (size + 1)
    found = [Track("measurements", rows, bets(*running_ranks(between, -stream.novelty, _draws(stream, 0))))]
    if size and len(ends := start + np.flatnonzero(~np.isnan(history.stream.batch_p[start:end]))):
        sizes = history.stream.batch_size[ends]
        factors = batch_bets(history.stream.batch_p[ends], sizes / (sizes + size))
        staked = stakes(len(ends), _HALF_SPENT_AFTER_BATCHES)
        found.append(Track("batches", ends, factors, staked, (ends - sizes + 1).clip(start)))
    if len(known := np.flatnonzero(history.answers.known[rows])):
        factors = _outcome_bets(history, stream.take(known))
        # Outcomes may come back only for the hard cases. Scaled by the share that did, a bet is still fair.
        before = np.searchsorted(known, np.arange(len(rows) + 1))
        low, high = (np.clip(known + side * _NEIGHBOURS // 2, 0, len(rows)) for side in (-1, 1))
        shares = (before[high] - before[low]) / (high - low)
        found.append(Track("outcomes", rows[known], factors * shares[:, None]))
    return found


def with_alarm(history: History) -> History:
    """Once raised, an alarm stays, whatever is added or corrected later."""
    if history.alarm:
        return history
    raised = [alarm for track in tracks(history, *periods(history)[-1]) if (alarm := track.alarm)]
    return replace(history, alarms=(*history.alarms, *sorted(raised, key=lambda one: one.at)[:1]))


def standing(history: History, before: int) -> Condition | None:
    """What the history has against the samples that follow the first `before`."""
    stream = history.stream
    if alarm := history.alarm:
        message = (
            f"The model's alarm was raised at sample “{stream.samples[alarm.at]}” of "
            f"“{stream.deliveries[alarm.at]}”: {_SIGNS[alarm.sign]}."
        )
        remedy = "Adopt the model on recent labelled samples, or find the cause, mend it and record it."
        return failed(Finding("drift-alarm", "warning", message, remedy))
    recent = [row for row in range(max(history.start, before - _DOUBTED), before) if stream.shifted[row]]
    if recent:
        text = (
            f"“{stream.deliveries[recent[-1]]}” failed the test for a shift, and few samples have come since."
        )
        return Condition("untested", text)
    return None


def _draws(stream: Stream, purpose: int) -> Floats:
    """As good as random, and the same each time."""
    return (stream.keys >> (20 * purpose)) % 2**20 / 2**20


def _outcome_bets(history: History, stream: Stream) -> Floats:
    """A sample scores the levels at which it is missed. That places it among its calibration patients."""
    outcome, pools = history.plan.outcome, history.counts.pools
    spec, nobody = replace(history.spec, class_levels=(), batch_control=False), np.zeros(len(stream), bool)
    levels = offered_levels(spec.confidence)
    misses = np.zeros(len(stream))
    for level in levels:
        misses += ~outcome.answers(stream.evidence, stream.truth, nobody, nobody * 1, spec, level).covered
    pool_of, labels = stream.groups, len(outcome.classes) if outcome.guarantee == "per-class" else 1
    if labels > 1:
        pool_of = pool_of * labels + stream.truth.clip(0).astype(np.int64)
    factors = []
    for pool in np.unique(pool_of):
        size = (
            pools[pool].calibrating if 0 <= pool < len(pools) and not history.plan.method.ranks_sites else 0
        )
        p_values = (np.arange(size + 1) + 1) / (size + 1)
        usual = np.sum([~kept(p_values, outcome.strict(level)) for level in levels], axis=0)
        own = pool_of == pool
        factors.append(
            bets(*running_ranks((usual[1:] + usual[:-1]) / 2, misses[own], _draws(stream, 1)[own]))
        )
    return np.vstack(factors)[np.argsort(np.argsort(pool_of, kind="stable"))]
