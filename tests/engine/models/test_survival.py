import numpy as np
import pytest

from confomics.models.cox import cox
from confomics.models.learners import LEARNERS
from confomics.models.targets import SurvivalTarget
from tests.engine.models.fits import correlated, fit, recipe

ABLE = ["blend", "linear", "xgboost"]


def followed(log_risks, random):
    """Whole months, so that times are tied and some are zero."""
    event, lost = random.exponential(np.exp(-log_risks)), random.exponential(2, len(log_risks))
    return SurvivalTarget(np.floor(12 * np.minimum(event, lost)), event < lost)


def test_cox_equals_scikit_survivals_ridge():
    peers = pytest.importorskip("sksurv.linear_model")
    values, random = correlated(120, 6)
    target = followed(values[:, 0] - values[:, 1] / 2, random)
    outcome = np.rec.fromarrays([target.events, target.values])
    peer = peers.CoxPHSurvivalAnalysis(alpha=5 * target.events.mean()).fit(values.astype(float), outcome)
    np.testing.assert_allclose(cox(values, 5 * np.eye(6), target).weights[:, 0], peer.coef_, atol=3e-3)


def test_the_loss_is_the_partial_likelihood_and_the_aims_are_its_slope():
    random = np.random.default_rng(0)
    risks = random.normal(size=30)
    target = followed(risks, random)
    terms = [np.log(np.exp(risks[target.values >= time]).sum()) for time in target.values] - risks
    assert target.loss(risks[:, None]) == pytest.approx(terms[target.events].sum())
    slopes = [(target.loss(-step[:, None]) - target.loss(step[:, None])) / 2e-5 for step in 1e-5 * np.eye(30)]
    np.testing.assert_allclose(target.aims[:, 0], slopes, atol=1e-6)


def test_the_learners_say_whether_they_can():
    target = SurvivalTarget(np.ones(3), np.ones(3, bool))
    assert [key for key, learner in LEARNERS.items() if learner.fits(target)] == ABLE


@pytest.mark.parametrize("tune", [False, True])
@pytest.mark.parametrize("learner", ABLE)
def test_a_few_features_are_found_and_give_a_log_relative_risk(learner, tune):
    values, random = correlated(400, 300)
    truth = 0.8 * (values[:, 5] - values[:, 9])
    features = 0 if learner == "blend" else 5
    model = fit(recipe(learner, features=features, tune=tune), values, followed(truth[:200], random))
    found = model.predict(values, np.arange(200, 400))
    assert {5, 9} <= set(model.selected[:5])
    assert np.corrcoef(found, truth[200:])[0, 1] > 0.75
    assert 0.5 < np.polyfit(found, truth[200:], 1)[0] < 2


@pytest.mark.parametrize("events", [0, 1, 40])
@pytest.mark.parametrize("learner", ABLE)
def test_few_events_or_a_perfect_predictor_give_finite_risks(learner, events):
    values, _ = correlated(40, 3)
    target = SurvivalTarget(values[:, 0].argsort().argsort() * 1.0, np.arange(40) < events)
    assert np.isfinite(fit(recipe(learner), values, target).predict(values, np.arange(40))).all()
