from fractions import Fraction

import numpy as np
import pytest
from crepes import ConformalClassifier
from hypothesis import given
from hypothesis import strategies as st

from confomics.conformal.batch_control import controlled_regions
from confomics.conformal.calibration import Calibration, Tilt
from confomics.conformal.full_regression import Piece, bounds
from confomics.conformal.ranks import kept, p_values, patient_weights, patients_needed
from confomics.conformal.scores import class_scores


def calibration(scores, patients=None, labels=None, folds=None):
    zeros = np.zeros(len(scores), int)
    patients = np.arange(len(scores)) if patients is None else patients
    labels, folds = (zeros if part is None else np.array(part) for part in (labels, folds))
    return Calibration(np.array(scores, float), labels, zeros, np.array(patients), folds)


def threshold(held_out, level, tilt=None):
    lower, upper = held_out.intervals(np.zeros((1, 1)), np.ones((1, 1)), np.zeros(1, int), [level], tilt)
    assert lower == -upper
    return upper.item()


@pytest.mark.parametrize(
    ("size", "level", "expected"),
    [
        (9, 0.8, 8),
        (9, 0.9, 9),
        (19, 0.9, 18),
        (19, 0.95, 19),
        (62, 0.95, 60),
        (74, 0.68, 51),
        (99, 0.9, 90),
        (6, 0.9, np.inf),
        (18, 0.95, np.inf),
    ],
)
def test_thresholds_are_exact(size, level, expected):
    assert threshold(calibration(range(1, size + 1)), level) == expected


def test_patients_needed():
    assert [patients_needed(level) for level in (0.8, 0.9, 0.95, 0.99)] == [4, 9, 19, 99]


def test_ties_count_for_the_new_sample():
    found = p_values(np.full(19, 0.5), np.array([0.5, 0.6]))
    assert found.tolist() == [1, 0.05]
    assert kept(found, 0.95).tolist() == [True, False]


def test_each_patient_weighs_the_same():
    held_out = calibration([1, 2, 3, 4, 5, 6], patients=[0, 1, 2, 2, 2, 2])
    assert [threshold(held_out, level) for level in (0.5, 0.75, 0.8)] == [2, 6, np.inf]


def test_weights_stay_exact_when_their_common_multiple_is_huge():
    patients = np.repeat(np.arange(60), np.arange(1, 61))
    weights, unit = patient_weights(patients)
    assert {sum(weights[patients == patient]) for patient in range(60)} == {unit}
    held_out = calibration(patients, patients=patients)
    assert held_out.p_values(np.array([[[57.0]]]), np.zeros(1, int)).item() == 4 / 61
    assert threshold(held_out, 0.9) == 54


def test_the_new_samples_weight_sits_at_infinity():
    tilt = Tilt(np.array([1.0, 1, 6]), np.array([2.0]))
    assert [threshold(calibration([1, 2, 3]), level, tilt) for level in (0.8, 0.9)] == [3, np.inf]


def test_scores():
    probabilities = np.array([[0.6, 0.3, 0.1]])
    assert class_scores("aps", probabilities)[0] == pytest.approx([0.6, 0.9, 1.0])
    margins = class_scores("margin", probabilities)
    assert np.tanh(class_scores("margin-odds", probabilities) / 2) == pytest.approx(margins)
    assert 1 / (1 + np.exp(-class_scores("hinge", probabilities)[0])) == pytest.approx([0.4, 0.7, 0.9])
    assert class_scores("margin", probabilities)[0] == pytest.approx([-0.3, 0.3, 0.5])


def test_a_class_absent_from_calibration_is_never_excluded():
    held_out = calibration([0.1] * 30, labels=[0, 2] * 15)
    assert held_out.p_values(np.full((1, 1, 3), 0.9), np.zeros(1, int), (0, 1, 2)).tolist() == [
        [1 / 16, 1, 1 / 16]
    ]


@given(
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 9)), min_size=1, max_size=40),
    st.lists(st.integers(0, 7), min_size=2, max_size=2),
    st.integers(50, 99),
)
def test_p_values_and_intervals_equal_their_definitions(held, new, percent):
    scores, patients = map(np.array, zip(*held, strict=True))
    folds = patients % 2
    held_out = calibration(scores, patients, folds=folds)
    weights = [Fraction(1, int((patients == patient).sum())) for patient in patients]
    total, level = len(set(patients)) + 1, Fraction(percent, 100)

    expected = (1 + sum(w for w, s, f in zip(weights, scores, folds, strict=True) if s >= new[f])) / Fraction(
        total
    )
    found = held_out.p_values(np.array(new, float)[:, None, None], np.zeros(1, int))
    assert found.item() == float(expected)
    assert kept(found, percent / 100).item() == (expected > 1 - level)

    ends = np.array(new)[folds] + scores
    reached = [
        end for end in ends if sum(w for w, e in zip(weights, ends, strict=True) if e <= end) >= level * total
    ]
    _, upper = held_out.intervals(
        np.array(new, float)[:, None], np.ones((2, 1)), np.zeros(1, int), [percent / 100]
    )
    assert upper.item() == min(reached, default=np.inf)


@pytest.mark.parametrize("per_class", [False, True])
def test_p_values_equal_those_of_crepes(per_class):
    random = np.random.default_rng(0)
    scores, labels, new = (
        random.random(200).round(2),
        random.integers(0, 3, 200),
        random.random((50, 3)).round(2),
    )
    peer = ConformalClassifier().fit(scores, bins=labels if per_class else None)
    expected = [
        peer.predict_p(new, bins=np.full(50, label) if per_class else None, smoothing=False)[:, label]
        for label in range(3)
    ]
    ours = calibration(scores, labels=labels)
    np.testing.assert_allclose(
        ours.p_values(new[None], np.zeros(50, int), (0, 1, 2) * per_class), np.transpose(expected), atol=1e-15
    )


@pytest.mark.parametrize("seed", range(20))
def test_full_regression_bounds_equal_a_grid_search(seed):
    random = np.random.default_rng(seed)
    slopes = np.append(random.normal(0, 0.6, 18), [1, -1])
    piece = Piece(-6.0, 8.0, 1.0, random.normal(size=20), slopes)
    grid = np.linspace(-6, 8, 140_001)
    stranger = (np.abs(piece.offsets[:, None] + slopes[:, None] * (grid - 1)) >= np.abs(grid - 1)).sum(axis=0)
    for level, found in zip((0.6, 0.8, 0.9), bounds([piece], (0.6, 0.8, 0.9)).T, strict=True):
        inside = grid[kept((1 + stranger) / 21, level)]
        assert found == pytest.approx([inside.min(), inside.max()], abs=2e-4)


def test_batch_control_bounds_the_wrong_share_of_single_answers():
    random = np.random.default_rng(0)
    plain, controlled = [], []
    for _ in range(300):
        truth = random.integers(0, 2, 400)
        support = 1 / (1 + np.exp(-random.normal(1.5 * truth - 0.75)))
        scores = np.column_stack([support, 1 - support])
        p = p_values(scores[np.arange(300), truth[:300]], scores[300:])
        for shares, regions in (
            (plain, kept(p, 0.9)),
            (controlled, controlled_regions(p, np.zeros(100, bool), 0.9)),
        ):
            single = regions.sum(axis=1) == 1
            shares.append((single & ~regions[np.arange(100), truth[300:]]).sum() / max(1, single.sum()))
    assert 0.02 < np.mean(controlled) <= 0.1 < np.mean(plain)
