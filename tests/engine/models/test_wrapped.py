import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from confomics.findings import Refusal
from confomics.models.learners.wrapped import Wrapped
from confomics.models.recipe import Recipe
from confomics.models.targets import ClassTarget, NumberTarget
from tests.engine.models.fits import correlated, fit

VALUES = correlated(120, 30)[0]
LABELS = 2 * (VALUES[:80, 0] > 0)  # The class between is absent.
NEW = np.arange(80, 120)


def wrapping(estimator, **options):
    return Recipe(Wrapped.key, Wrapped.defaults, estimator=estimator, **options)


def test_a_wrapped_estimator_answers_as_it_does_behind_a_scaler():
    found = fit(wrapping(LogisticRegression()), VALUES, ClassTarget(LABELS, 3)).predict(VALUES, NEW)
    peer = make_pipeline(StandardScaler(), LogisticRegression()).fit(VALUES[:80], LABELS)
    np.testing.assert_allclose(found[:, [0, 2]], peer.predict_proba(VALUES[NEW]), atol=1e-3)


def test_selection_comes_first_and_the_users_object_stays_unfitted():
    own = Ridge()
    model = fit(wrapping(own, features=3), VALUES, NumberTarget(VALUES[:80, 4] * 1.0))
    assert len(model.columns) == 3
    assert not hasattr(own, "coef_")
    np.testing.assert_allclose(model.predict(VALUES, NEW), VALUES[NEW, 4], atol=0.2)


@pytest.mark.parametrize("estimator", [RidgeClassifier(), make_pipeline(ExtraTreesClassifier(10))])
def test_margins_and_random_estimators_give_the_same_good_answer_twice(estimator):
    first, second = (
        fit(wrapping(estimator, features=3), VALUES, ClassTarget(LABELS, 3)).predict(VALUES, NEW)
        for _ in "12"
    )
    np.testing.assert_array_equal(first, second)
    assert np.mean(first.argmax(axis=1) == 2 * (VALUES[NEW, 0] > 0)) > 0.85


def test_an_estimator_without_class_scores_is_refused():
    with pytest.raises(Refusal, match="no score for each class"):
        fit(wrapping(Ridge()), VALUES, ClassTarget(LABELS, 3))
