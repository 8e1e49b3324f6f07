from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LassoCV
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import scale

from confomics.data.identity import fingerprints
from confomics.models.learners import LEARNERS
from confomics.models.learners.blend import Blend
from confomics.models.learners.blend_refits import _kernel_errors, _rank_errors
from confomics.models.learners.curves import heights, knots_of
from confomics.models.least_squares import KernelRidge, Ridge, inverse
from confomics.models.pipeline import Training
from confomics.models.targets import ClassTarget, NumberTarget
from confomics.outcomes.bag import Bag
from confomics.outcomes.number import Number
from confomics.progress import SILENT
from tests.engine.models.fits import correlated, fit, inputs, recipe


def without(kernel, aims, held):
    """Kernel ridge with a free intercept, fitted to the rows that are not held."""
    kernel = kernel + 1e7
    return kernel[:, ~held] @ np.linalg.solve(kernel[~held][:, ~held] + np.eye((~held).sum()), aims[~held])


@pytest.mark.parametrize("dual", [False, True])
def test_smoothers_equal_refitting(dual):
    design, random = correlated(110, 100)
    design, aims, held = design.astype(float), random.normal(size=(110, 2)), np.arange(110) % 5 == 0
    kernel = design @ design.T
    smoother = KernelRidge(kernel, 30) if dual else Ridge(design, 30 * np.eye(100))
    np.testing.assert_allclose(
        aims - smoother.residuals_without(held, aims), without(kernel / 30, aims, held), atol=1e-5
    )
    np.testing.assert_allclose(
        smoother.left_out(aims)[7], without(kernel / 30, aims, np.arange(110) == 7)[7], atol=1e-5
    )
    np.testing.assert_allclose(
        smoother.fit(aims).outputs(kernel if dual else design), aims - smoother.residuals(aims)
    )


def test_the_inverse_stands_a_nearly_singular_matrix():
    design = correlated(100, 200)[0].astype(float)
    matrix = design.T @ design + 1e-5 * np.eye(200)
    np.testing.assert_allclose(inverse(matrix) @ matrix, np.eye(200), atol=1e-5)


def test_the_closed_form_for_classes_equals_refitting_without_each_row():
    values, random = correlated(40, 200)
    values[:, :50] = values[:, :50].clip(0)
    target = ClassTarget(random.integers(0, 3, 40), 3)
    values[:, 60] += 3 * target.values
    given = inputs(values, recipe("blend"))
    aims, standard, bag = target.aims, given.standard.astype(float), Blend(given)._bag

    variances = given.deviations**2
    stepped = standard * np.sqrt(variances / 2.0 ** np.round(np.log2(variances)))
    smooth = 2 * rbf_kernel(stepped, gamma=1 / 800) / 0.35
    residuals, left = (one - without(smooth, one, np.zeros(40, bool)) for one in (aims, standard))
    pulls, room = np.square(standard.T @ residuals).sum(axis=1), (standard * left).sum(axis=0)
    standing = pulls / room / ((aims * residuals).sum() / 80) / (2 * np.log(201) + 1.5)
    taper = (pulls**2 - np.sort(pulls**2)[-41]).clip(0)
    prior = (0.6 * (standing - 0.35).clip(0) + 3 * (standing - 1).clip(0)) / room
    prior *= (160 * taper / taper.sum()).clip(max=1)
    assert standing.max() > 1
    merit = f_classif(standard, target.values)[0]
    weights = (merit - np.sort(merit)[-151]).clip(0)
    ranks = scale(rankdata(values, axis=0)) * np.sqrt(weights / weights.sum())
    for errors, kernel in (
        (
            _kernel_errors(bag, aims, aims, given.recipe)[0],
            smooth + (standard * prior) @ standard.T,
        ),
        (_rank_errors(bag, aims, given.recipe), 2 * rbf_kernel(ranks, gamma=0.5)),
    ):
        expected = [without(kernel, aims, held)[held][0] for held in np.eye(40, dtype=bool)]
        np.testing.assert_allclose(aims - errors, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("size", "width", "classes", "blocks"),
    [(30, 300, 3, ()), (60, 12, 2, ()), (140, 200, 2, ()), (30, 260, 2, (200, 58)), (40, 260, 2, (2, 258))],
)
def test_an_updated_refit_equals_one_from_nothing(size, width, classes, blocks):
    values, random = correlated(size + 4, width)
    values = values * np.exp(random.normal(size=width)).astype(np.float32) + 100
    values[:, ::3] = values[:, ::3].round()
    values[size + 1, 4] += 500
    if width > size:
        values[:size, 5] = 7
    labels = np.argsort(np.argsort(values[:size, 1] + random.normal(size=size))) * classes // size
    wanted = replace(recipe("blend", {"background_features": 100}), blocks=blocks)
    known, places = Blend.joining(wanted, values, np.arange(size), True), np.array([0, 7, 20, size])
    labellings = np.array([np.append(labels, label) for label in range(classes)])
    assert known.takes(values[size:]).all()
    found = known.probabilities(values[size:], places, np.eye(classes)[labellings])
    for sample, place in enumerate(places):
        order = np.insert(np.arange(size), place, size)
        training = Training(wanted, values, np.where(order == size, size + sample, order))
        for own, labelling in zip(found[sample], labellings, strict=True):
            expected = training.own_probabilities([ClassTarget(labelling[order], classes)])[0]
            np.testing.assert_allclose(own[order], expected, atol=2e-4)
    alone = known.probabilities(values[size + 2 : size + 3], places[2:3], np.eye(classes)[labellings])
    assert np.array_equal(alone[0], found[2])


def test_gaps_and_wild_values_are_left_to_a_refit_from_nothing():
    values = correlated(33, 50)[0]
    values[30, 0], values[31, 0] = np.nan, 3e38
    assert Blend.joining(recipe("blend"), values[:30], np.arange(30), True).takes(values[30:]).tolist() == [
        0,
        0,
        1,
    ]
    assert Blend.joining(recipe("blend"), values[:31], np.arange(31), True) is None


def test_refits_are_blind_to_the_order_of_rows_even_among_tied_features():
    random = np.random.default_rng(0)
    values, labels = (random.random((60, 900)) < 0.04).astype(np.float32), random.integers(0, 3, 60)
    found = []
    for order in (np.arange(60), random.permutation(60)):
        training = Training(recipe("blend"), values, order, refits=True)
        found.append(training.own_probabilities([ClassTarget(labels[order], 3)])[0][np.argsort(order)])
    np.testing.assert_allclose(*found, atol=1e-4)


def test_curves_follow_the_ranks_of_sparse_and_skewed_values():
    random = np.random.default_rng(0)
    values = np.exp(random.normal(size=(300, 3))) * (random.random((300, 3)) < [1, 0.6, 0.3])
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    found = heights(values, knots_of(values, 8))
    assert (
        min(np.corrcoef(height, rankdata(one))[0, 1] for height, one in zip(found.T, values.T, strict=True))
        > 0.9
    )


def test_a_sparse_signal_is_fitted_as_well_as_by_a_lasso_also_in_refits():
    values, random = correlated(400, 1500)
    outcome = values[:, :5] @ [1, -1, 1, -0.7, 0.6] + random.normal(size=400) / 5
    lasso = LassoCV(cv=3, alphas=15, eps=0.01, tol=1e-3).fit(values[:100], outcome[:100])
    bar = np.std(lasso.predict(values[100:]) - outcome[100:])
    training = Training(recipe("blend"), values, np.arange(100))
    model = training.fit(NumberTarget(outcome[:100]))
    assert np.std(model.predict(values, np.arange(100, 400)) - outcome[100:]) < bar
    fifths = NumberTarget(outcome[:100].argsort().argsort() // 20 * 1.0)
    assert training.left_out_residuals([fifths], outcome[None, :100, None]).std() < bar


@pytest.mark.parametrize("width", [12, 600])
def test_the_shareable_form_holds_no_row_and_is_about_as_accurate(width):
    values, random = correlated(500, width)
    labels = (values[:, :12].sum(axis=1) + values[:, 0] * values[:, 1] + random.normal(size=500) > 0).astype(
        int
    )
    whole = fit(recipe("blend", {"plain_line_penalty": 1e3}), values, ClassTarget(labels[:100], 2))
    shared = whole.shareable()
    assert whole.holds_patients
    assert not shared.holds_patients
    assert {part.kind for part in shared.main.fitted.parts} == {"linear", "curves"}
    errors = [
        np.square(one.predict(values, np.arange(100, 500))[:, 1] - labels[100:]).mean()
        for one in (whole, shared)
    ]
    assert errors[1] < 1.1 * errors[0]


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_unit_of_an_outcome_does_not_matter_even_near_1e90(learner):
    values, random = correlated(40, 60)
    outcome = values[:30, 0].astype(float) + random.normal(size=30)
    plain, huge = (
        fit(recipe(learner), values, NumberTarget(outcome * unit)).predict(values, np.arange(30, 40)) / unit
        for unit in (1, 2.0**299)
    )
    assert np.isfinite(huge).all()
    if learner != "forest":  # Its trees break ties among equally good splits by rounding.
        np.testing.assert_allclose(huge, plain, atol=1e-3)


def test_small_effects_that_fifths_would_hide_are_found_and_the_ranking_stays_exact():
    values, random = correlated(40, 60)
    outcome = values[:, :3] @ [1, 0.2, 0.15] + random.normal(size=40) / 100
    found = []
    for settings in ({}, {"finer_guide_rows": 0}):
        known = (fingerprints(values), outcome[:, None], np.zeros(40, int))
        refits = Number().refits(Bag(recipe("blend", settings), (values,), *known, SILENT))
        found.append(refits.answers(np.arange(40), (0.8,))[..., 0].T)
    (lower, upper), (wider_lower, wider_upper) = found
    assert np.mean((lower <= outcome) & (outcome <= upper)) >= 0.8
    assert np.mean(upper - lower) < 0.5 * np.mean(wider_upper - wider_lower)
