import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.linear_model import LassoCV

from confomics.models.learners import LEARNERS
from confomics.models.learners.blend import Blend
from confomics.models.learners.blend_fit import similarity
from confomics.models.learners.curves import climbed, knots_of
from confomics.models.least_squares import KernelRidge, Ridge, inverse
from confomics.models.pipeline import Training
from confomics.models.targets import ClassTarget, NumberTarget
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
    values, random = correlated(40, 150)
    target, given = (
        ClassTarget(random.integers(0, 3, 40), 3),
        inputs(values, recipe("blend", {"scale_steps": 0})),
    )
    blend, settings = Blend(given)._classes, given.recipe.settings
    base = blend._background.best(settings["penalty_for_classes"], target.aims)
    first, second = blend._kernel_line(base, target, settings["emphasis"]), blend._rank_line(target)
    kernels = [(line.features * line.prior) @ line.features.T for line in (first, second)]
    kernels[0] += similarity(given.standard, given.standard) / settings["penalty_for_classes"]
    expected = [
        [without(kernel, target.aims, held)[held][0] for held in np.eye(40, dtype=bool)] for kernel in kernels
    ]
    np.testing.assert_allclose(blend.left_out(target), np.mean(expected, axis=0), atol=1e-4)


def test_refits_are_blind_to_the_order_of_rows_even_among_tied_features():
    random = np.random.default_rng(0)
    values, labels = (random.random((60, 900)) < 0.04).astype(np.float32), random.integers(0, 3, 60)
    found = []
    for order in (np.arange(60), random.permutation(60)):
        training = Training(recipe("blend"), values, order, refits=True)
        found.append(training.own_probabilities(ClassTarget(labels[order], 3))[np.argsort(order)])
    np.testing.assert_allclose(*found, atol=1e-4)


def test_curves_follow_the_ranks_of_sparse_and_skewed_values():
    random = np.random.default_rng(0)
    values = np.exp(random.normal(size=(300, 3))) * (random.random((300, 3)) < [1, 0.6, 0.3])
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    heights = climbed(values, knots_of(values, 4))
    assert (
        min(np.corrcoef(height, rankdata(one))[0, 1] for height, one in zip(heights.T, values.T, strict=True))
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
    assert training.left_out_residuals(fifths, outcome[:100, None]).std() < bar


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
