from itertools import permutations

import numpy as np
import pytest

from confomics.results.drift import SHARES
from confomics.shift.alarm import bets, capital, first_alarm, onset, running_ranks, stakes


def alarm(reference, stream):
    """With the share of the 5% that single samples have."""
    draws = np.random.default_rng(0).random(len(stream))
    return first_alarm(capital(bets(*running_ranks(reference, stream, draws))) * SHARES["measurements"])


def test_the_worked_case():
    factors = 0.5 * np.array([[0.04], [0.01], [0.25]]) ** -0.5
    assert capital(factors, np.array([1.0, 0, 0])) == pytest.approx([2.5, 12.5, 12.5])


def test_a_score_is_ranked_among_the_reference_and_all_earlier_ones():
    ranks, among = running_ranks(np.array([1.0, 2, 3]), np.array([5.0, 4, 5, 0]), np.array([0.9, 0, 0.6, 0]))
    assert (ranks.tolist(), among.tolist()) == ([1, 2, 2, 7], [4, 5, 6, 7])


def test_over_all_orders_the_capital_is_exactly_fair():
    orders = np.array(list(permutations(range(5))), float)
    ends = [capital(bets(*running_ranks(one[:2], one[2:], np.zeros(3))))[-1] for one in orders]
    assert np.mean(ends) == pytest.approx(1) and np.ptp(ends) > 0.1
    assert 0.999 < stakes(1_000_000).sum() <= 1


@pytest.mark.parametrize(("patients", "rounding"), [(20, 9), (200, 0)])
def test_at_most_five_percent_of_steady_streams_alarm_in_500_samples(patients, rounding):
    streams = np.random.default_rng(0).normal(size=(60, patients + 500)).round(rounding)
    assert np.mean([alarm(one[:patients], one[patients:]) is not None for one in streams]) <= 0.05


@pytest.mark.parametrize("start", [0, 250])
def test_a_drift_of_one_deviation_is_caught_within_a_median_of_thirty(start):
    delays = []
    for scores in np.random.default_rng(0).normal(size=(50, 160 + start)):
        scores[100 + start :] += 1
        found = alarm(scores[:100], scores[100:])
        delays.append(np.inf if found is None else found + 1 - start)
    assert 0 < np.median(delays) <= 30


def test_the_onset_is_where_the_bets_turn():
    assert onset(np.array([[0.5], [2], [0.1], [3], [0.9], [3]])) == 3
