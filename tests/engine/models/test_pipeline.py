import numpy as np
import pytest
from scipy.stats import rankdata, zscore
from sklearn.decomposition import PCA
from sklearn.feature_selection import f_classif, f_regression
from sklearn.linear_model import Ridge
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeRegressor

from confomics.data.pca import principal_components
from confomics.data.value_kind import missing_means_low, value_kind
from confomics.models.learners import LEARNERS, forest
from confomics.models.scaling import standardise
from confomics.models.targets import ClassTarget, NumberTarget
from confomics.models.transforms import transform
from tests.engine.models.fits import correlated, fit, inputs, recipe


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("shape", [(60, 300), (600, 9000)])
def test_mrmr_equals_the_textbook_loop(classes, shape):
    values, random = correlated(*shape)
    signal = values[:, :3].sum(axis=1) + random.normal(size=len(values))
    outcome = signal.argsort().argsort() * classes // len(values) if classes else signal
    exact = scale(values.astype(float))
    merit = (f_classif if classes else f_regression)(exact, outcome)[0]
    picks = [merit.argmax()]
    while len(picks) < 25:
        quotient = merit / np.abs(exact[:, picks].T @ exact / len(exact)).clip(0.001).mean(axis=0)
        quotient[picks] = -1
        picks.append(quotient.argmax())
    assert (
        fit(
            recipe("linear", features=25),
            values,
            ClassTarget(outcome, classes) if classes else NumberTarget(outcome),
        ).selected.tolist()
        == picks
    )


def test_mrmr_skips_empty_columns_and_puts_a_copy_off():
    values, random = correlated(60, 8)
    labels = (values[:, 2] + values[:, 4] + random.normal(size=60) > 0).astype(int)
    values[:, 0], values[:, 1], values[:, 3] = 0.1, np.nan, values[:, 2]
    model = fit(recipe("linear", features=5), values, ClassTarget(labels, 2))
    assert len(set(model.selected)) == 5
    assert not {0, 1} & set(model.selected)
    assert set(model.selected[:2]) != {2, 3}
    assert np.isfinite(model.predict(values, np.arange(60))).all()


@pytest.mark.parametrize("features", [10, 200])
def test_linear_equals_scikit_learns_ridge(features):
    values, random = correlated(50, features)
    outcome = values[:, 0] + random.normal(size=50)
    mean, deviation = values[:40].mean(axis=0), values[:40].std(axis=0)
    peer = Ridge(alpha=features).fit((values[:40] - mean) / deviation, outcome[:40])
    ours = fit(recipe("linear"), values[:40], NumberTarget(outcome[:40])).predict(values, np.arange(40, 50))
    np.testing.assert_allclose(ours, peer.predict((values[40:] - mean) / deviation), atol=1e-4)


def test_a_forest_of_plain_arrays_answers_like_its_trees():
    values, random = correlated(80, 9)
    outcome, given = (
        NumberTarget(values[:, 0] + random.normal(size=80)),
        inputs(values, recipe("forest", {"trees": 5})),
    )
    grown, draws = forest.Forest(given)._grow(outcome)
    trees = [
        DecisionTreeRegressor(max_features=3, min_samples_leaf=5, random_state=number).fit(
            given.standard, outcome.values, draws[number]
        )
        for number in range(5)
    ]
    new = random.normal(size=(200, 9)).astype(np.float32)
    np.testing.assert_allclose(
        grown.outputs(new)[:, 0], np.mean([tree.predict(new) for tree in trees], axis=0)
    )


@pytest.mark.parametrize("tune", [False, True])
@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_learns_and_keeps_a_column_for_an_absent_class(learner, tune):
    values, random = correlated(160, 12)
    labels = random.choice([0, 2, 3], 160)
    values[np.arange(160), labels] += 5
    values[random.random(values.shape) < 0.02] = np.nan
    found = fit(recipe(learner, features=6, tune=tune), values[:100], ClassTarget(labels[:100], 4)).predict(
        values, np.arange(100, 160)
    )
    assert (found.argmax(axis=1) == labels[100:]).mean() > 0.85
    assert found[:, 1].max() < 0.05
    np.testing.assert_allclose(found.sum(axis=1), 1)


def test_standardising_survives_large_means_and_huge_values():
    values, _ = correlated(50, 3)
    awkward = np.column_stack([values[:, 0] + 1e4, values[:, 1] * 1e25, np.full(50, 0.1)]).astype(np.float32)
    standard, _ = standardise(awkward, np.arange(50))
    np.testing.assert_allclose(standard[:, :2], zscore(awkward[:, :2].astype(float)), atol=1e-4)
    assert not standard[:, 2].any()


def test_transforms():
    counts = np.array([[0, 10, 10, np.nan, 80], [5, 1, 3, 1, 0]], np.float32)
    np.testing.assert_allclose(transform("log-cpm", counts, 1)[0], np.log2(1 + counts[0] * 1e4), rtol=1e-6)
    np.testing.assert_allclose(transform("rank", counts, 1)[1], (rankdata(counts[1]) - 0.5) / 5, rtol=1e-6)
    assert np.isnan(transform("rank", counts, 1)[0, 3])
    assert transform("log", np.array([[-30, 0, 70]], np.float32), 10).tolist() == [[-2, 0, 3]]


def test_kinds_of_value():
    random = np.random.default_rng(0)
    logged = random.normal(7, 3, 500) + random.normal(size=(30, 500))
    raw = 2**logged
    kinds = {
        "logged": logged,
        "raw": raw,
        "counts": random.poisson(raw),
        "proportions": raw / raw.sum(axis=1, keepdims=True),
        "other": random.integers(0, 3, (30, 500)),
    }
    assert [value_kind(values.astype(np.float32)) for values in kinds.values()] == list(kinds)
    assert missing_means_low(np.where(logged < 4, np.nan, logged).astype(np.float32))
    assert not missing_means_low(np.where(random.random(raw.shape) < 0.2, np.nan, logged).astype(np.float32))


def test_principal_components_equal_scikit_learns():
    values, _ = correlated(70, 200)
    peer = PCA(2, svd_solver="full").fit(scale(values.astype(float)))
    found, shares = principal_components(values)
    np.testing.assert_allclose(np.abs(found), np.abs(peer.transform(scale(values.astype(float)))), atol=1e-2)
    assert shares == pytest.approx(peer.explained_variance_ratio_, abs=1e-4)
