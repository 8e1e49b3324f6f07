import numpy as np
import pytest

from confomics.models.fitted import LinearFit
from confomics.models.pipeline import Pipeline, Stage
from confomics.models.scaling import Scaler
from confomics.models.targets import ClassTarget, NumberTarget, SurvivalTarget
from confomics.shift import refinement
from confomics.shift.alignment import Site, balancing_weights
from confomics.shift.refinement import refined

WIDTH = 40
MEAN, DEVIATION = np.linspace(4, 12, WIDTH), np.linspace(0.5, 2, WIDTH)
EVERY = np.ones(WIDTH, bool)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def fit(outputs=1):
    scaler = Scaler(np.arange(WIDTH), MEAN, MEAN, DEVIATION)
    weights = np.outer(np.arange(WIDTH) < 4, np.arange(1, outputs + 1))
    return Pipeline(
        0 if outputs == 1 else outputs, Stage(scaler, LinearFit(weights, np.zeros(outputs))), None
    )


def site(values, clinical=~EVERY, falling=False):
    return Site(values.astype(np.float32), np.ones(len(values)), clinical, falling)


def read(pipeline, values):
    return pipeline.main.scaler.apply(values, np.arange(len(values)))


@pytest.mark.parametrize("sign", [1, -1])
def test_each_features_own_offset_and_gain_are_undone(random, sign):
    standard = random.normal(size=(2000, WIDTH))
    local = sign * (MEAN + standard * DEVIATION) * random.uniform(0.5, 3, WIDTH) + random.normal(30, 3, WIDTH)
    found = site(local, falling=sign < 0)
    assert np.abs(read(found.aligned(fit()), local) - standard).mean() < 0.04
    assert found.agreement(fit().main.scaler) == pytest.approx(np.corrcoef(local.mean(axis=0), MEAN)[0, 1])


def test_a_site_that_needs_no_aligning_is_hardly_disturbed(random):
    local = MEAN + random.normal(size=(8, WIDTH)) * DEVIATION
    aligned = site(local).aligned(fit()).main.scaler
    assert np.abs(aligned.mean - MEAN).mean() < np.abs(local.mean(axis=0) - MEAN).mean() / 2


def test_gaps_stay_at_the_mean_and_clinical_ones_as_they_are(random):
    local = 100 + random.normal(size=(12, WIDTH))
    local[:, 0], local[:, 2] = np.nan, 7
    columns = np.arange(WIDTH)
    aligned = site(local, columns == 1, falling=True).aligned(fit())
    found = read(aligned, local)
    assert np.isfinite(found).all()
    assert not found[:, 0].any()
    assert found[:, 1] == pytest.approx(read(fit(), local)[:, 1])
    again = site(local + 5, clinical=columns == 1).aligned(aligned)
    assert np.abs(read(again, local + 5) - found)[:, 3:].mean() < 0.2
    assert not read(again, local + 5)[:, 0].any()


def test_weights_restore_the_training_mix():
    strata = np.repeat([0, 1, -1], [90, 10, 5])
    weights = balancing_weights(strata, np.array([200, 200]))
    assert weights[strata == 1].sum() == pytest.approx(weights[strata == 0].sum(), rel=0.1)
    assert (weights[strata < 0] == 1).all()


def test_refining_a_number_is_ridge_regression_on_its_errors(random):
    from sklearn.linear_model import Ridge

    local, rows = MEAN + random.normal(size=(20, WIDTH)) * DEVIATION, np.arange(20)
    before = fit().predict(local, rows)
    truth = before + 5 + random.choice([-1, 1], 20)
    design = np.column_stack([read(fit(), local) / np.sqrt(WIDTH), np.full(20, np.sqrt(10))])
    expected = before + Ridge(fit_intercept=False).fit(design, truth - before).predict(design)
    after = refined(fit(), local, rows, NumberTarget(truth))
    assert after.predict(local, rows) == pytest.approx(expected, abs=1e-4)
    _, baseline, shares = after.contributions(local, rows)
    assert baseline + shares.sum(axis=1)[:, 0] == pytest.approx(expected, abs=1e-4)


def test_a_correction_does_not_copy_the_one_patient_whom_the_fit_gets_wrong(random):
    scaler = Scaler(np.arange(2000), *np.zeros((2, 2000)), np.ones(2000))
    sure = Pipeline(2, Stage(scaler, LinearFit(np.outer(np.arange(2000) == 0, [-3, 3]), np.zeros(2))), None)
    local, labels = random.normal(size=(10, 2000)), np.arange(10) % 2
    local[:, 0], labels[0] = 2 * labels - 1, 1
    weights = refined(sure, local, np.arange(10), ClassTarget(labels, 2)).main.fitted.correction.weights
    assert weights.any() and np.abs(np.corrcoef(weights[:, 0], local)[0, 1:]).max() < 0.6


def test_refining_a_risk_maximises_the_penalised_partial_likelihood(random, monkeypatch):
    from scipy.optimize import minimize

    monkeypatch.setattr(refinement, "_MOST_OF_ONE_PATIENT", 1)
    local, rows = MEAN + random.normal(size=(25, WIDTH)) * DEVIATION, np.arange(25)
    target = SurvivalTarget(random.exponential(size=25), random.random(25) < 0.7)
    before, design = fit().predict(local, rows), read(fit(), local) / np.sqrt(WIDTH)
    best = minimize(lambda w: target.loss((before + design @ w)[:, None]) + w @ w / 2, np.zeros(WIDTH)).x
    assert refined(fit(), local, rows, target).predict(local, rows) == pytest.approx(
        before + design @ best, abs=2e-3
    )


def test_enough_labels_teach_a_local_marker_and_leave_a_good_fit_alone(random):
    standard = random.normal(size=(1200, WIDTH))
    local, rows, rest = MEAN + standard * DEVIATION, np.arange(200), np.arange(200, 1200)

    def accuracy(labels):
        pipeline = refined(fit(2), local, rows, ClassTarget(labels[rows].astype(int), 2))
        return np.mean(pipeline.predict(local, rest).argmax(axis=1) == labels[rest])

    assert accuracy(standard[:, 9] > 0) > 0.8
    assert accuracy(standard[:, :4].sum(axis=1) + random.logistic(size=1200) / 4 > 0) > 0.89
