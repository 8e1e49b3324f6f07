import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

import confomics
from confomics import ConformalClassifier, ConformalRegressor


def draw(random, size, width=30, effect=1.0):
    y = random.integers(2, size=size)
    X = random.normal(size=(size, width))
    X[:, :4] += effect * y[:, None]
    return X, y


def covered(classifier, X, y):
    return classifier.predict_set(X)[y[:, None] == classifier.classes_]


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        ConformalClassifier(),
        ConformalRegressor(),
        ConformalClassifier(LogisticRegression()),
        ConformalRegressor(Ridge()),
    ],
    ids=repr,
)
def test_scikit_learns_own_checks(estimator):
    check_estimator(estimator)


@pytest.mark.parametrize("method", ["transductive", "inductive", "cross"])
def test_the_answers_are_those_of_an_analysis(random, method):
    (X, y), (new, _) = draw(random, 60), draw(random, 8)
    found = ConformalClassifier(method=method).fit(X, y).predict_p(new)
    expected = confomics.analyse(X, outcome=y, new=new, method=method).predictions.tail(8)
    np.testing.assert_allclose(found, expected[["p(0)", "p(1)"]])


@pytest.mark.parametrize("estimator", [LogisticRegression(), LinearSVC()], ids=repr)
def test_selection_inside_keeps_the_level_where_selection_outside_loses_it(random, estimator):
    inside, outside = [], []
    for _ in range(12):
        (X, y), (new, truth) = draw(random, 80, 1500, 0), draw(random, 100, 1500, 0)
        inside.append(
            covered(ConformalClassifier(estimator, confidence=0.8, features=10).fit(X, y), new, truth)
        )
        best = np.argsort(np.abs((y - y.mean()) @ X))[-10:]
        outside.append(
            covered(ConformalClassifier(estimator, confidence=0.8).fit(X[:, best], y), new[:, best], truth)
        )
    assert np.mean(outside) < 0.7 < 0.76 < np.mean(inside)


def test_groups_keep_a_patient_on_one_side(random):
    def coverage(grouped):
        (X, y), (new, truth) = draw(random, 50, effect=0.3), draw(random, 100, effect=0.3)
        who = np.repeat(np.arange(50), 4)
        classifier = ConformalClassifier(KNeighborsClassifier(3), confidence=0.8)
        classifier.fit(X[who] + random.normal(0, 0.2, (200, 30)), y[who], who if grouped else np.arange(200))
        return covered(classifier, new, truth).mean()

    together, apart = (np.mean([coverage(grouped) for _ in range(8)]) for grouped in (True, False))
    assert apart < 0.7 < 0.76 < together


def test_labels_are_kept_as_they_are(random):
    X, y = draw(random, 90, effect=4)
    for labels in (["unknown", "Unknown"], [999, -1], [True, False], ["10", "9"], ["NA", "yes"]):
        truth = np.array(labels)[y]
        classifier = ConformalClassifier().fit(X, truth)
        assert (classifier.predict(X) == truth).all()
        assert covered(classifier, X[:10], truth[:10]).mean() > 0.7


def test_intervals_at_any_level_and_a_warning_beyond_the_cohort(random):
    X = random.normal(size=(400, 5))
    y = X[:, 0] + random.normal(size=400)
    regressor = ConformalRegressor(Ridge(), confidence=0.9).fit(pd.DataFrame(X[:200]), pd.Series(y[:200]))
    narrow, wide = (regressor.predict_interval(X[200:], level) for level in (0.625, None))
    assert (wide.lower < narrow.lower).all() and np.isfinite(wide).all()
    assert 0.8 < np.mean((wide.lower <= y[200:]) & (y[200:] <= wide.upper)) < 0.98
    with pytest.warns(confomics.ConfomicsWarning, match="99.9%"):
        assert np.isinf(regressor.predict_interval(X[200:], 0.999).upper).all()
    with pytest.raises(ValueError, match="confidence"):
        regressor.predict_interval(X, 90)


def test_it_works_in_pipelines_searches_and_pickles(random):
    X, y = draw(random, 90)
    pipeline = make_pipeline(ConformalClassifier(LogisticRegression()))
    best = GridSearchCV(pipeline, {"conformalclassifier__estimator__C": [0.1, 1]}, cv=2).fit(X, y)
    fitted = best.best_estimator_[-1]
    assert (pickle.loads(pickle.dumps(fitted)).predict_set(X) == fitted.predict_set(X)).all()
