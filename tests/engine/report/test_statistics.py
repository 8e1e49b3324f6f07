from dataclasses import astuple

import numpy as np
import pytest
from scipy.stats import false_discovery_control, norm
from sklearn import metrics
from sklearn.isotonic import IsotonicRegression

from confomics.conformal.curves import brier_score, calibration_bins, net_benefit, roc
from confomics.conformal.diagnostic import auc, diagnostics
from confomics.conformal.own_coverage import coverage_quantile
from confomics.conformal.picking import pick_p_values, picked
from confomics.conformal.venn_abers import Range, left_out_range, probability_range


def scored(random, size, digits=8):
    events = random.random(size) < 0.4
    return (random.normal(size=size) + 1.2 * events).round(digits), events


def test_probability_ranges_of_a_worked_case():
    scores, events = np.array([1, 2, 3, 4, 6, 7, 8, 9]) / 10, np.array([0, 0, 1, 0, 1, 0, 1, 1], bool)
    found = probability_range(scores, events, np.array([0.5, 0.75, 0.05, 0.4]))
    assert found.low == pytest.approx([1 / 3, 0.4, 0, 1 / 3])
    assert found.high == pytest.approx([2 / 3, 1, 1 / 3, 0.6])


@pytest.mark.parametrize("size", [1, 2, 7, 40, 150])
def test_probability_ranges_equal_two_isotonic_fits_with_ties_and_repeated_patients(size):
    random = np.random.default_rng(size)
    (scores, events), new = scored(random, size, 1), scored(random, 25, 1)[0]
    patients = random.integers(size, size=size)
    weights = np.append(1 / np.bincount(patients)[patients], 1)
    found = probability_range(scores, events, new, patients)
    for label, ends in enumerate((found.low, found.high)):
        fits = [IsotonicRegression().fit([*scores, one], [*events, label], weights) for one in new]
        assert ends == pytest.approx([fit.predict([one])[0] for fit, one in zip(fits, new, strict=True)])


def test_probability_ranges_are_those_of_the_venn_abers_package():
    peer = pytest.importorskip("venn_abers").VennAbers()
    random = np.random.default_rng(0)
    (scores, events), new = scored(random, 500, 2), scored(random, 300, 2)[0]
    scores, new = norm.cdf(scores), norm.cdf(new)
    peer.fit(np.column_stack([1 - scores, scores]), events.astype(int))
    merged, ends = peer.predict_proba(np.column_stack([1 - new, new]))
    found = probability_range(scores, events, new)
    assert np.column_stack([found.low, found.high]) == pytest.approx(ends)
    assert found.merged == pytest.approx(merged[:, 1])


def test_a_patients_own_outcome_never_moves_their_range():
    scores, events = scored(np.random.default_rng(0), 90)
    patients, own = np.arange(90) // 3, np.arange(90) // 3 == 4
    first, second = (left_out_range(scores, each, patients) for each in (events, events ^ own))
    assert np.array_equal(first.merged[own], second.merged[own])
    assert not np.array_equal(first.merged, second.merged)


def test_another_prevalence_moves_a_range_by_bayes_rule():
    moved = Range(np.array([0.0, 0.5]), np.array([0.9, 1.0])).moved(0.5, 0.1)
    assert [*moved.low, *moved.high] == pytest.approx([0, 0.1, 0.5, 1])


def worked_test(copies=1, **options):
    counts = np.array([40, 2, 8, 5, 80, 15])
    events, answer = np.repeat([1, 1, 1, 0, 0, 0], counts) == 1, np.repeat([1, 0, 2, 1, 0, 2], counts)
    columns = (events, answer == 1, answer == 0, np.arange(150))
    return diagnostics(*(each.repeat(copies) for each in columns), **options)


@pytest.mark.parametrize("copies", [1, 4])
def test_predictive_values_of_a_worked_case_count_patients(copies):
    found = worked_test(copies, prevalence=0.05)
    assert astuple(found.ppv) == pytest.approx((0.457, 0.216, 0.777), abs=5e-4)
    assert astuple(found.npv) == pytest.approx((0.9974, 0.9886, 0.9998), abs=5e-5)
    assert (found.sensitivity.value, found.specificity.value) == pytest.approx((0.8, 0.8))


def test_predictive_values_are_the_cohorts_own_without_a_prevalence_and_capped_ones_have_no_interval():
    found = worked_test(errors_capped=True)
    assert (found.ppv.value, found.npv.value) == pytest.approx((40 / 45, 80 / 82))
    assert np.isnan([found.ppv.low, found.npv.high]).all()
    assert found.sensitivity.low < 0.8


def test_curves_equal_scikit_learns():
    scores, events = scored(np.random.default_rng(0), 200, 1)
    patients = np.arange(200)
    curve = roc(scores, events, patients)
    false, true, _ = metrics.roc_curve(events, scores, drop_intermediate=False)
    assert [*curve.false_positive, *curve.true_positive] == pytest.approx([*false, *true])
    assert curve.area == pytest.approx(metrics.roc_auc_score(events, scores))
    precision = metrics.precision_recall_curve(events, scores)[0]
    assert curve.precision(events.mean()) == pytest.approx(precision[-2::-1])
    chances = norm.cdf(scores)
    assert brier_score(chances, events, patients) == pytest.approx(metrics.brier_score_loss(events, chances))


def test_net_benefit_and_calibration_equal_a_count_by_hand():
    chances, events = np.repeat([0.1, 0.5, 0.9], 20), np.arange(60) % 20 < np.repeat([2, 10, 18], 20)
    found = roc(chances, events, np.arange(60)).net_benefit(np.array([0.05, 0.5, 0.95]), 0.5)
    assert found == pytest.approx([net_benefit(1, 1, 0.05, 0.5), (28 - 12) / 60, 0])
    bins = calibration_bins(chances, events, np.arange(60))
    assert [each for mean, share in bins for each in (mean, share.value)] == pytest.approx(chances[::10])


@pytest.mark.parametrize(("distance", "visits"), [(0, 1), (1.2, 1), (3, 1), (1.2, 5)])
def test_the_interval_of_the_auc_holds_the_true_one(distance, visits):
    random, patients = np.random.default_rng(0), np.arange(45).repeat(visits)
    events, true = patients < 15, norm.cdf(distance / 2**0.5)
    found = [auc(random.normal(size=45)[patients] + distance * events, events, patients) for _ in range(500)]
    assert 0.93 <= np.mean([each.low <= true <= each.high for each in found]) < 0.999
    assert np.mean([each.high - each.low for each in found]) < 0.36


def test_picks_of_a_worked_case():
    scores = np.array([0.1, 0.2, 0.3, 0.5, 0.7, 0.4, 0.6, 0.85, 0.95])
    p = pick_p_values(scores, np.arange(9) >= 5, np.arange(9), np.array([0.9, 0.8, 0.6, 0.25, 0.15]))
    assert p == pytest.approx([0.1, 0.1, 0.2, 0.4, 0.5])
    assert (picked(p, 0.3).sum(), picked(p, 0.25).sum(), picked(p, 0.2).sum()) == (2, 2, 0)


def test_picks_keep_their_error_rate_on_fresh_patients():
    random, wrong, sizes = np.random.default_rng(0), [], []
    for _ in range(1000):
        (scores, responded), (new, truth) = scored(random, 80), scored(random, 40)
        p = pick_p_values(scores, responded, np.arange(80), new)
        chosen = picked(p, 0.2)
        wrong.append((chosen & ~truth).sum() / max(chosen.sum(), 1))
        sizes.append(chosen.sum())
    assert np.array_equal(picked(p, 0.313), false_discovery_control(p) <= 0.313)
    assert np.mean(wrong) <= 0.2
    assert np.mean(sizes) > 4


def test_one_models_own_coverage_follows_its_law():
    fifth = [coverage_quantile(size, 0.95, 0.05) for size in (18, 19, 59, 199)]
    assert fifth == pytest.approx([1, 0.854, 0.897, 0.922], abs=6e-4)
    simulated = np.sort(np.random.default_rng(0).random((4000, 59)), axis=1)[:, 56]
    assert np.quantile(simulated, 0.05) == pytest.approx(fifth[2], abs=0.004)
