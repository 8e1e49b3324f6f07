from functools import partial

import numpy as np
import pytest

from confomics.models.learners import LEARNERS
from confomics.models.learners.kernel_shapley import kernel_shapley
from confomics.models.targets import ClassTarget, NumberTarget
from tests.engine.models.fits import coalitions, correlated, fit, recipe

NEW = np.arange(150, 153)


def curved(classes):
    values, random = correlated(153, 7)
    signal = (values[:, 0] * values[:, 1] + values[:, 2] + random.normal(size=153) / 3)[:150]
    return values, ClassTarget(np.digitize(signal, [-0.7, 0.7]), 3) if classes else NumberTarget(signal)


def test_the_kernels_worked_case():
    found = kernel_shapley(np.array([[1.0, 3.0]]), np.ones((1, 2)), np.ones((1, 1)), 0.5)[0]
    assert found[:, 0] == pytest.approx([0.1460, -0.3785], abs=1e-4)


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("learner", LEARNERS)
def test_contributions_add_up_to_the_raw_outputs(learner, classes):
    values, target = curved(classes)
    values[NEW[0], 3], values[NEW[1], 2] = np.nan, 300
    model = fit(recipe(learner), values, target)
    columns, baseline, found = model.contributions(values, NEW)
    assert found.shape == (3, len(columns), len(baseline))
    np.testing.assert_allclose(baseline + found.sum(axis=1), model.main.outputs(values, NEW), atol=1e-4)


@pytest.mark.parametrize(
    ("learner", "classes"), [("blend", True), ("blend", False), ("svm", True), ("forest", False)]
)
def test_contributions_equal_shaps_exact_explainer(learner, classes):
    shap = pytest.importorskip("shap")
    values, target = curved(classes)
    model = fit(recipe(learner), values, target)
    standard = model.main.scaler.apply(values, NEW).astype(float)
    for sample, found in zip(standard, model.contributions(values, NEW)[2], strict=True):
        peer = shap.KernelExplainer(partial(coalitions, model.main.fitted, sample), np.zeros((1, 7)))
        # With few features this explainer visits every coalition, and needs no compiler to start.
        expected = peer.shap_values(np.ones(7), nsamples=2**7, l1_reg=False, silent=True)
        np.testing.assert_allclose(found, expected.reshape(7, -1), atol=1e-4)


def test_on_sparse_data_the_average_patient_scores_as_patients_do_on_average():
    random = np.random.default_rng(0)
    labels = np.arange(200) % 2
    present = random.random((200, 300)) < 0.05 + 0.2 * labels[:, None] * (np.arange(300) < 80)
    values = (present * random.uniform(2, 6, present.shape)).astype(np.float32)
    model = fit(recipe("blend"), values, ClassTarget(labels, 2)).shareable()  # Its kernels are lines.
    scores = model.main.outputs(values, np.arange(200)) @ [-1, 1]
    assert model.contributions(values, NEW)[1] @ [-1, 1] == pytest.approx(scores.mean(), abs=1e-3)
