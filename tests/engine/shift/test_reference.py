from dataclasses import fields, is_dataclass

import numpy as np
import pytest

from confomics.shift.compare import compare
from confomics.shift.profile import SMALLEST_GROUP, Profile, groups_to_average
from confomics.shift.reference import Reference, make_reference


@pytest.fixture
def random():
    return np.random.default_rng(0)


def patients(random, labels, width=200):
    """Correlated, skewed features, a fifth of which follow the class."""
    loadings = np.random.default_rng(1).normal(size=(4, width)) / 2
    values = random.normal(size=(len(labels), 4)) @ loadings + random.exponential(size=(len(labels), width))
    return (values + 3 * (np.arange(width) % 15 == np.asarray(labels)[:, None])).astype(np.float32)


def reference_of(values, strata=None, selected=5):
    names = [f"gene{number}" for number in range(values.shape[1])]
    return make_reference(values, np.arange(len(values)), names, np.arange(selected), strata)


def compared(reference, new, any_mix=False):
    names = tuple(map(str, range(1000)))
    return compare(
        reference,
        new,
        np.arange(len(new)),
        reference.novelty(new),
        features=names,
        samples=names[: len(new)],
        names=("old", "new"),
        any_mix=any_mix,
    )


def p_value(reference, new, any_mix=False):
    return reference.profile_test(new, reference.novelty(new), any_mix).p_value


def numbers_in(item):
    if is_dataclass(item):
        return np.concatenate([numbers_in(getattr(item, field.name)) for field in fields(item)])
    return np.ravel([] if item is None else item).astype(float)


def test_novelty_equals_its_definition_with_and_without_rows(random):
    values = patients(random, [0] * 60, 12)
    values[random.random(values.shape) < 0.1] = np.nan
    old, new = values[:40], values[40:]

    def score(row, others):
        squared = (row - np.nanmean(others, axis=0)) ** 2
        strange = squared / (squared + 4 * np.nanvar(others, axis=0))
        strange = np.where(np.isnan(row), np.mean(~np.isnan(others), axis=0) ** 2, strange)
        return strange.mean() + strange[:5].mean()

    own = np.array([score(old[row], np.delete(old, row, axis=0)) for row in range(40)])
    expected = [(1 + np.sum(own >= score(row, old))) / 41 for row in new]
    reference = reference_of(old)
    assert reference.novelty(new).tolist() == reference.shareable().novelty(new).tolist() == expected
    assert reference.own_novelty() == pytest.approx([np.mean(own >= each) for each in own])


def test_a_shareable_reference_holds_no_value_of_any_patient(random):
    strata = np.array([0] * 30 + [1] * 20 + [2])
    values = patients(random, strata)
    values[1:, 0], values[2:, 1], values[:-1, 2] = np.nan, np.nan, 0
    shared = reference_of(values, strata).shareable()
    assert (shared.values, shared.strata, shared.patients) == (None, None, 51)
    assert shared.summary.by_class.sizes.min() >= SMALLEST_GROUP
    assert not np.isin(values[values != 0], numbers_in(shared)).any()
    mean, deviation = shared.moments.mean, np.sqrt(shared.moments.variance)
    worked_out = [mean[0], mean[1] + deviation[1], mean[2] * 51]
    assert not np.isclose(worked_out, np.nanmax(values[:, :3], axis=0), rtol=1e-3).any()
    with pytest.raises(ValueError, match="whose"):
        shared.own_novelty()


@pytest.mark.parametrize("sizes", [(30, 1), (30, 2, 3), (6, 1), (2, 2, 2), (9, 9), (5, 5, 4)])
def test_no_group_is_tiny(sizes):
    groups = groups_to_average(np.repeat(np.arange(len(sizes)), sizes))
    assert np.unique(groups, return_counts=True)[1].min() >= SMALLEST_GROUP


@pytest.mark.parametrize("measured", [np.arange(200) % 10 > 0, np.arange(200) < 5, np.arange(200) > 2])
def test_novelty_stays_valid_and_useful_with_features_unmeasured(random, measured):
    shared = reference_of(patients(random, [0] * 300)).shareable().keep(measured)
    new = patients(random, [0] * 2000)[:, measured]
    assert np.mean(shared.novelty(new) <= 0.1) < 0.13
    assert np.mean(shared.novelty(new + 8) <= shared.withholding_rate) > 0.95


def test_the_noise_is_the_trace_of_the_squared_covariance(random):
    deviations = np.linspace(0.5, 2, 40)
    groups = np.arange(16) % 2
    found = [Profile.of(random.normal(size=(16, 40)) * deviations, groups, groups).noise for _ in range(300)]
    assert np.mean(found, axis=0) == pytest.approx(np.full((2, 2), np.sum(deviations**4)), rel=0.06)


@pytest.mark.parametrize("size", [3, 12, 150])
def test_false_alarms_without_rows_stay_under_five_percent(random, size):
    whole, one_class = [], []
    for _ in range(40):
        strata = random.integers(3, size=60)
        shared = reference_of(patients(random, strata), strata).shareable()
        for label in range(3):
            whole.append(p_value(shared, patients(random, random.integers(3, size=size))))
            one_class.append(p_value(shared, patients(random, [label] * size), any_mix=True))
    assert np.mean(np.array(whole) <= 0.05) < 0.08
    assert np.mean(np.array(one_class) <= 0.05) < 0.08


@pytest.mark.parametrize("with_rows", [True, False])
def test_one_class_is_a_shift_only_where_the_mix_matters(random, with_rows):
    strata = np.arange(90) % 3
    reference = reference_of(patients(random, strata), strata)
    reference = reference if with_rows else reference.shareable()
    new = patients(random, [1] * 40)
    assert compared(reference, new).detected
    assert not compared(reference, new, any_mix=True).detected
    new[:, 20:30] += 4
    found = compared(reference, new, any_mix=True)
    assert (found.detected, found.from_averages, found.has_reference_rows) == (True, True, with_rows)
    assert {one.name for one in found.moved[:10]} >= {"20", "21", "22"}
    assert (len(found.reference_components), len(found.new_components)) == (90 * with_rows, 40)
    assert not found.scale.differs
    assert compared(reference, new * 3).scale.differs


def test_a_wider_spread_is_found_without_rows(random):
    shared = reference_of(random.normal(size=(60, 100)).astype("f4")).shareable()
    assert p_value(shared, random.normal(0, 1.3, size=(8, 100)).astype("f4")) < 0.01


def test_four_patients_are_too_few_to_average(random):
    everything = np.ones(200, bool)
    reference = Reference.of_rows(patients(random, [0] * 4), np.arange(200), everything, ~everything)
    assert compared(reference.shareable(), patients(random, [0] * 9)) is None
