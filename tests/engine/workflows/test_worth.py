"""The added value of the omics, and the learning curve."""

import numpy as np
import pytest
from sklearn.metrics import r2_score, roc_auc_score

from confomics.api.result import Result
from confomics.conformal.merit import concordance, explained_share, mean_auc
from confomics.methods.problem import Problem
from confomics.study.spec import AnalysisSpec
from confomics.workflows.analyse import analyse
from tests.benchmarks.added_value import KINDS, contest
from tests.simulated import annotated, cohort, repeated


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_the_auc_and_the_variance_of_a_difference_are_delongs(random):
    labels = (random.random(400) < 0.3).astype(int)
    scores = (labels * np.array([[1], [0.5]]) + random.normal(size=(2, 400)) + random.normal(size=400)).round(
        1
    )
    first, second = (mean_auc(np.c_[-one, one], labels, np.arange(400), 0 * labels).terms for one in scores)
    assert first.mean() == pytest.approx(roc_auc_score(labels, scores[0]))
    wins = np.sign(scores[:, labels == 1, None] - scores[:, None, labels == 0]) / 2
    parts = [(wins[0] - wins[1]).mean(axis=axis) for axis in (0, 1)]
    expected = sum(part.var() / len(part) for part in parts)
    assert (first - second).var() / 400 == pytest.approx(expected)


def test_the_c_index_is_that_of_lifelines(random):
    lifelines = pytest.importorskip("lifelines.utils")
    times, events, risks = (
        random.integers(1, 20, 90),
        random.random(90) < 0.6,
        random.normal(size=90).round(1),
    )
    found = concordance("", risks, times, events, np.arange(90), 0 * times).terms.mean()
    assert found == pytest.approx(lifelines.concordance_index(times, -risks, events))


def test_the_explained_share_varies_as_its_terms_say(random):
    truth = random.normal(size=(300, 200))
    predicted = 0.6 * truth + 0.5 * random.normal(size=truth.shape)
    terms = np.array(
        [explained_share(*pair, np.arange(200)).terms for pair in zip(predicted, truth, strict=True)]
    )
    assert terms[0].mean() == pytest.approx(r2_score(truth[0], predicted[0]))
    assert terms.std(axis=1).mean() / 200**0.5 == pytest.approx(terms.mean(axis=1).std(), rel=0.15)


def test_a_repeated_sample_adds_no_certainty(random):
    labels, support = random.integers(2, size=40), random.random((40, 2))
    who = np.repeat(np.arange(40), random.integers(1, 5, 40))
    once, again = (
        mean_auc(support[rows], labels[rows], rows, rows % 2).terms for rows in (np.arange(40), who)
    )
    np.testing.assert_allclose(once, again)


@pytest.mark.parametrize("kind", KINDS)
def test_a_gain_is_found_only_where_the_omics_know_more(random, kind):
    adding, repeating = (
        contest(random, kind, case, 400, method="inductive", folds=5)
        for case in ("the omics add to age", "the omics only repeat age")
    )
    assert adding.measure == {"classes": "AUC", "number": "R²", "survival": "C-index"}[kind]
    assert adding.gains[0].adds and not repeating.gains[0].adds
    assert repeating.contenders[1].merit.value > repeating.chance + 0.1


def test_every_model_is_fitted_to_whole_patients_of_the_same_folds(random, monkeypatch):
    fits, fit = [], Problem.fit
    monkeypatch.setattr(
        Problem,
        "fit",
        lambda own, rows, step: fits.append((own.values.shape[1], rows)) or fit(own, rows, step),
    )
    data = annotated(repeated(random, 64, 2, 20), age=random.normal(size=128))
    spec = AnalysisSpec(
        "y", patient="patient", covariates=("age",), method="inductive", folds=4, learning_curve=True
    )
    curve = analyse(data, spec).run.learning_curve
    rows = {width: {frozenset(own.tolist()) for at, own in fits if at == width} for width in (1, 20, 21)}
    assert len(rows[1]) == 4 and rows[1] == rows[20] < rows[21]
    assert all(row ^ 1 in own for own in rows[21] for row in own)
    sizes = [one.patients for one in curve.contenders]
    assert sizes == sorted(sizes) and abs(2 * sizes[-3] - sizes[-1]) <= 4


def test_the_report_says_whether_more_patients_would_help(random):
    def told(data):
        made = analyse(data, AnalysisSpec("y", method="inductive", folds=4, learning_curve=True))
        result = Result(made.run, made.model)
        assert len(result.tables["Learning curve"]) == len(result.summary["learning_curve"]["models"])
        return result._report().section("learning_curve").blocks[0].text

    assert "still improving" in told(cohort(random, 500, 1500, effect=0.3, informative=60))
    assert "not shown" in told(cohort(random, 100, 10, effect=4))
    assert "too small" in told(cohort(random, 12, 10))
