import numpy as np
import pytest

from confomics.shift.alarm import capital, first_alarm, running_p_values, stakes


def alarm(reference, stream):
    return first_alarm(capital(running_p_values(reference, stream)))


def test_the_worked_case():
    found = capital(np.array([0.04, 0.01, 0.25]), np.array([1.0, 0, 0]), powers=(0.5,))
    assert found == pytest.approx([2.5, 12.5, 12.5])


def test_a_score_is_ranked_among_the_reference_and_all_earlier_ones():
    assert running_p_values(np.array([1.0, 2, 3]), np.array([5.0, 4, 5, 0])).tolist() == [
        1 / 4,
        2 / 5,
        2 / 6,
        1,
    ]


def test_the_stakes_never_exceed_the_capital():
    assert 0.999 < stakes(1_000_000).sum() <= 1


@pytest.mark.parametrize("rounding", [9, 0])
@pytest.mark.parametrize("patients", [20, 200])
def test_at_most_five_percent_of_steady_streams_ever_alarm(patients, rounding):
    streams = np.random.default_rng(0).normal(size=(100, patients + 500)).round(rounding)
    assert np.mean([alarm(one[:patients], one[patients:]) is not None for one in streams]) <= 0.05


@pytest.mark.parametrize("start", [0, 15, 250])
def test_a_drift_of_one_deviation_is_caught_within_a_median_of_thirty(start):
    delays = []
    for scores in np.random.default_rng(0).normal(size=(100, 200 + start)):
        scores[100 + start :] += 1
        found = alarm(scores[:100], scores[100:])
        delays.append(np.inf if found is None else found + 1 - start)
    assert 0 < np.median(delays) <= 30
