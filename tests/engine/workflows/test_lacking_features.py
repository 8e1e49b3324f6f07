from dataclasses import replace

import numpy as np
import pytest

from confomics.data.dataset import Block
from confomics.findings import Refusal
from confomics.results import calibrators
from confomics.storage.model_file import load_model, save_model
from confomics.study.spec import AnalysisSpec
from confomics.workflows.adopt import adopt
from confomics.workflows.analyse import analyse
from confomics.workflows.intake import take_in
from confomics.workflows.predict import predict
from confomics.workflows.share import shareable
from tests.simulated import codes, cohort, figures, read

WIDTH = 200
LEFT = np.flatnonzero(np.arange(WIDTH) % 10 != 3)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def counts(random, size, prefix="S"):
    """The lacking genes hold half of the reads."""
    data = cohort(random, size, WIDTH, effect=1.5, informative=20, prefix=prefix)
    levels = np.linspace(3, 8, WIDTH) + 3 * (np.arange(WIDTH) % 10 == 3)
    values = random.poisson(2 ** (levels + data.values / 2) * random.uniform(0.5, 2, (size, 1)))
    return replace(data, values=values.astype(np.float32), value_kind="counts")


def trained(data, **settings):
    return analyse(data, AnalysisSpec("y", confidence=0.9, fixed_panel=True, folds=2, **settings)).model


def new(model, data):
    return predict(model, data).cohorts[0]


@pytest.mark.parametrize("transform", ["log-cpm", "rank", "log"])
def test_a_refitting_model_answers_as_one_that_never_had_those_features(random, transform):
    data, later = counts(random, 40), counts(random, 6, "N").take_features(LEFT)
    found, expected = (
        new(trained(one, transform=transform, method="transductive", learner="linear", features=0), later)
        for one in (data, data.take_features(LEFT))
    )
    assert found.evidence.p_values == pytest.approx(expected.evidence.p_values, abs=1.01 / 15)
    assert np.mean(found.evidence.p_values == expected.evidence.p_values) > 0.6
    assert found.conditions.same_meaning.state == "established"


@pytest.mark.parametrize("transform", ["log-cpm", "rank", "log"])
def test_a_patient_who_calibrates_gets_the_same_score_as_a_new_one(random, transform):
    """That symmetry is the whole proof."""
    data = counts(random, 80)
    taken = take_in(trained(data, transform=transform, method="inductive"), data.take_features(LEFT))
    predictor, outcome = taken.model.predictor, taken.model.plan.outcome
    scores = outcome.scores(predictor.plain.score(taken.values, np.arange(80)), taken.samples.truth.observed)
    assert np.abs(predictor.calibration.scores[:, None] - scores).min(axis=1).max() < 1e-4


def test_fresh_samples_are_covered_where_filling_the_gaps_would_fail(random):
    def draw(size, prefix):
        return cohort(random, size, 100, 0, effect=6, informative=4, prefix=prefix)

    model, later = trained(draw(1200, "S"), method="inductive", learner="linear"), draw(600, "N")
    run = predict(model, later.take_features(np.arange(2, 100)))
    assert read(run, "new").covered.mean() == pytest.approx(0.9, abs=0.04)
    assert "“gene0”" in next(one.message for one in run.findings if one.code == "features-lacking")
    later.values[100:, :2] = np.nan
    gappy = new(model, later)
    assert gappy.withheld[100:].all() and gappy.withheld[:100].mean() < 0.05
    assert np.mean(np.abs(gappy.evidence.plain - gappy.truth)[100:] < 2) < 0.7
    with pytest.raises(Refusal, match="of the fit's weight"):
        predict(shareable(model), later.take_features(np.arange(4, 100)))


@pytest.mark.parametrize("method", ["transductive", "inductive", "cross"])
def test_the_guarantee_needs_the_second_file_and_the_answer_does_not(random, tmp_path, method):
    model, later = trained(counts(random, 80), method=method), counts(random, 20, "N").take_features(LEFT)
    for name, status in (("whole", "established"), ("alone", "untested")):
        save_model(model, tmp_path / f"{name}.cfm", patient_data=name == "whole")
        run = predict(load_model(tmp_path / f"{name}.cfm"), later)
        assert run.cohorts[0].conditions.same_meaning.state == status
        assert not run.cohorts[0].shift.detected
        assert np.mean(read(run, "new").prediction == run.cohorts[0].truth) > 0.85


def test_more_than_a_tenth_is_refused_by_name(random):
    with pytest.raises(Refusal, match=r"21 features .* “gene0”"):
        predict(trained(counts(random, 40)), counts(random, 3, "N").take_features(LEFT[1:]))


def test_a_large_cohort_keeps_only_some_calibrators_and_counts_those(random, monkeypatch):
    monkeypatch.setattr(calibrators, "_MOST_VALUES", 0)
    monkeypatch.setattr(calibrators, "_FEWEST_PATIENTS", 25)
    model = trained(counts(random, 160), method="inductive")
    found = predict(model, counts(random, 3, "N").take_features(LEFT)).counts
    assert (
        found.calibrating_patients == sum(found.class_calibrating) == 25 < model.counts.calibrating_patients
    )


@pytest.mark.parametrize("method", ["transductive", "inductive"])
def test_features_that_were_dropped_for_being_weak_are_refused(random, method):
    data, later = (cohort(random, size, 1000, effect=0, prefix=name) for size, name in ((60, "S"), (3, "N")))
    model, first = trained(data, method=method), np.array(data.annotations["y"]) == "class 0"
    strength = np.abs(data.values[first].mean(axis=0) - data.values[~first].mean(axis=0))
    predict(model, later.take_features(np.arange(100, 1000)))
    with pytest.raises(Refusal, match="follow the outcome least"):
        predict(model, later.take_features(np.sort(np.argsort(strength)[100:])))


def test_an_adopted_model_can_do_without_a_few_too(random):
    model = adopt(trained(counts(random, 60), method="inductive"), counts(random, 40, "L")).model
    assert (
        new(model, counts(random, 5, "N").take_features(LEFT)).conditions.same_meaning.state == "established"
    )


def test_training_samples_are_known_again_by_the_counts_of_a_few_genes(random):
    data = counts(random, 60)
    model = trained(data, method="inductive", features=15)
    chosen = np.array([data.features.index(use.name) for use in model.feature_use[:15]])
    with pytest.raises(Refusal, match="already seen"):
        adopt(model, data.take_features(chosen).take_samples(np.arange(30)))
    assert "training-samples-again" in codes(predict(model, data.take_features(LEFT)).findings)


def test_a_model_without_patients_knows_its_own_cohort_by_its_means(random):
    data = counts(random, 60)
    model = shareable(trained(data, method="inductive"))
    for again in (data, data.take_samples(np.arange(40))):
        assert new(model, again).conditions.status == "void"
        with pytest.raises(Refusal, match="already seen"):
            adopt(model, again)
    assert not any(
        "training-samples-again" in codes(predict(model, counts(random, 30, "N")).findings) for _ in range(10)
    )


def two_omics(random, size, prefix):
    """Nearly all that is to be known lies in the first block."""
    data = cohort(random, size, 40, 0, effect=6, informative=24, prefix=prefix)
    return replace(data, blocks=(Block("rna", 20), Block("protein", 20)))


@pytest.mark.parametrize("handed_on", [False, True])
def test_a_patient_who_lacks_a_block_gets_a_wider_interval_that_covers(random, handed_on):
    model, later = trained(two_omics(random, 1200, "S"), method="inductive"), two_omics(random, 1000, "N")
    model, whole = shareable(model) if handed_on else model, later.values.copy()
    later.values[::2, :20] = np.nan
    run = predict(model, later)
    found, evidence = read(run, "new"), figures(run.cohorts[0].evidence)
    assert [found.covered[half::2].mean() for half in (0, 1)] == pytest.approx([0.9, 0.9], abs=0.05)
    assert run.cohorts[0].withheld.mean() < 0.04 and "blocks-lacking" in codes(run.findings)
    assert run.cohorts[0].conditions.status == "guaranteed"
    alone = later.take_samples(np.array([0]))
    for given in (alone, alone.take_features(np.arange(20, 40))):
        assert figures(new(model, given).evidence)[0] == pytest.approx(evidence[0], rel=1e-4)
    assert figures(new(model, replace(later, values=whole)).evidence)[1] == pytest.approx(
        evidence[1], rel=1e-4
    )


def test_a_refitting_model_and_its_file_answer_without_a_block(random, tmp_path):
    model, later = trained(two_omics(random, 80, "S"), method="transductive"), two_omics(random, 40, "N")
    save_model(model, tmp_path / "model.cfm")
    for one in (model, load_model(tmp_path / "model.cfm")):
        run = predict(one, later.take_features(np.arange(20, 40)))
        assert run.cohorts[0].conditions.same_meaning.state == "established"
        assert read(run, "new").covered.mean() > 0.75


def test_features_that_only_their_order_told_apart_are_never_paired(random):
    """Release 0.1.0 named repeats so, and its models keep those names."""

    def named(data, *names):
        return replace(data, features=(*names, *data.features[len(names) :]))

    model = trained(named(cohort(random, 40, 20), "TP53", "TP53 (2)"))
    for names in (("TP53", "other"), ("TP53 (highest of 2)", "TP53 (2nd highest of 2)")):
        with pytest.raises(Refusal, match=r"“TP53”, “TP53 \(2\)”.* by their order"):
            predict(model, named(cohort(random, 3, 20, prefix="N"), *names))
