"""The series for many features, against the factors that test_contributions.py holds to shap's values."""

import numpy as np

from confomics.models.learners import kernel_shapley as shapley


def test_a_batch_gives_each_samples_exact_values(monkeypatch):
    random, width = np.random.default_rng(0), 1_500
    samples, landmarks = random.normal(size=(6, width)), random.normal(size=(40, width)).astype(np.float32)
    samples[2, 0] = 30  # Too far for the series.
    given = (landmarks, random.normal(size=(40, 3)), 1 / (4 * width))
    exact, one_by_one = np.array([shapley._by_factors(one, *given) for one in samples]), []
    by_factors = shapley._by_factors
    monkeypatch.setattr(shapley, "_by_factors", lambda *asked: one_by_one.append(1) or by_factors(*asked))
    np.testing.assert_allclose(shapley.kernel_shapley(samples, *given), exact, 0, 1e-7 * np.abs(exact).max())
    assert len(one_by_one) == 1
