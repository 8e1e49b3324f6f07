import numpy as np

from confomics.guards.again import named_in_both, sampled_before, scored_before
from tests.simulated import dataset

RANDOM = np.random.default_rng(0)
PEOPLE = RANDOM.normal(size=(80, 300))


def sampled(rows, noise):
    return (PEOPLE[rows] + noise * RANDOM.normal(size=PEOPLE[rows].shape)).astype(np.float32)


def test_patients_are_known_by_their_scores_even_after_rounding():
    own, fresh = RANDOM.normal(size=(2, 200, 2))
    assert scored_before(own, np.r_[own[:12].round(4), fresh[:30]]).tolist() == [True] * 12 + [False] * 30
    assert not scored_before(own, fresh).any() and not scored_before(own[:, :1], fresh[:, :1]).any()
    assert not scored_before(own.round(), fresh.round()).any()


def test_second_visits_are_known_unless_they_are_few():
    first = sampled(slice(40), 0.7)
    assert sampled_before(first, sampled(slice(30, 50), 0.7)).tolist() == [True] * 10 + [False] * 10
    assert not sampled_before(first, sampled(slice(38, 80), 0.7)).any()


def test_a_name_in_both_cohorts_counts_only_if_the_measurements_agree():
    def shared(rows):
        own, new = (
            dataset(sampled(part, 2), prefix, patient=range(20))
            for part, prefix in ((slice(20), "A"), (rows, "B"))
        )
        return named_in_both(own, new, np.vstack([own.values, new.values]))[1]

    assert len(shared(slice(20))) == 20 and not shared(slice(20, 40))
