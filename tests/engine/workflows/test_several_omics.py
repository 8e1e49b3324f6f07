from dataclasses import replace

import numpy as np
import pytest

from confomics.data.dataset import Block
from confomics.planning.proposal import propose
from confomics.report.describe import describe
from confomics.results.claims import claim
from confomics.storage.model_file import load_model, save_model
from confomics.study.omics import OMICS, with_patterns
from confomics.study.spec import AnalysisSpec, Selection
from confomics.workflows import example_data
from confomics.workflows.adopt import adopt
from confomics.workflows.analyse import analyse
from confomics.workflows.monitor import monitor
from confomics.workflows.predict import predict
from tests.benchmarks.cohorts import THREE_OMICS
from tests.simulated import codes, dataset, read

BLOCKS = (Block("RNA", 30), Block("protein", 12))


def two_omics(seed, size, lacking=0.3, classes=True, frail=False):
    """The protein tells most. If `frail`, those who lack it are also harder to predict from the RNA."""
    random = np.random.default_rng(seed)
    values, lacks = random.normal(size=(size, 42)), random.random(size) < lacking
    outcome = values[:, 0] + 2 * values[:, 30] + random.normal(size=size) * np.where(lacks & frail, 3, 0.3)
    values[lacks, 30:] = np.nan
    data = dataset(values, f"S{seed}-", y=np.where(outcome > 0, "high", "low") if classes else outcome)
    return replace(data, blocks=BLOCKS), lacks


def coverages(spec, size, draws, new_lacking=0.3, **traits):
    """On fresh patients with every block, and on those without the protein."""
    found = []
    for draw in range(draws):
        model = analyse(two_omics(draw, size, **traits)[0], spec).model
        new, lacks = two_omics(1000 + draw, 120, **traits | {"lacking": new_lacking})
        covered = read(predict(model, new), "new").covered
        found.append([covered[~lacks].mean(), covered[lacks].mean()])
    return np.mean(found, axis=0)


QUICK = AnalysisSpec("y", confidence=0.8, folds=2, method="inductive")


def test_patients_who_lack_a_block_are_covered_whatever_the_reason():
    complete, lacking = coverages(QUICK, 240, 6, classes=False, frail=True)
    assert 0.75 < complete < 0.9
    assert lacking > 0.75


def test_that_check_fails_if_everyone_is_ranked_together():
    data, _ = two_omics(0, 240, classes=False, frail=True)
    new, lacks = two_omics(1, 400, classes=False, frail=True)
    model = analyse(replace(data, blocks=()), QUICK).model
    assert read(predict(model, new), "new").covered[lacks].mean() < 0.6


def test_a_gap_that_few_had_in_training_is_covered_if_it_is_random():
    spec = AnalysisSpec("y", confidence=0.8, folds=2)
    assert min(coverages(spec, 60, 4, new_lacking=0.5, lacking=0.06)) > 0.75


def test_a_pattern_is_a_pool_only_if_each_class_keeps_its_guarantee():
    data, _ = two_omics(0, 100)
    enough, short = (propose(data, AnalysisSpec("y", confidence=level)) for level in (0.8, 0.95))
    assert enough.study.groups == ("all", "without “protein”")
    assert "blocks-ranked-apart" in codes(enough.findings)
    assert (short.study.groups, short.study.spec.subgroups) == ((), (OMICS,))
    assert "blocks-ranked-together" in codes(short.findings)
    assert enough.plan.outcome.guarantee == short.plan.outcome.guarantee == "per-class"
    assert propose(data, enough.study.spec).plan == enough.plan


def test_a_rare_pattern_joins_the_nearest_pool_that_has_its_blocks():
    blocks, pools = [Block(name, 1) for name in "abc"], ["all", "without “b”", "without “a”, “c”"]
    lacking = np.array([[0, 0, 1], [0, 1, 1], [1, 0, 1], [0, 0, 0]], bool)
    found = with_patterns(dataset(np.zeros((4, 3))), lacking, blocks, pools).annotations[OMICS]
    assert found == (pools[0], pools[1], pools[2], pools[0])


def test_each_block_has_its_own_transform():
    data, spec, _ = example_data.omics()
    assert [one.transform for one in propose(data, spec).plan.treatments] == ["log-cpm", "none", "none"]


def test_the_report_says_what_each_block_adds():
    run = analyse(two_omics(0, 240, lacking=0.15)[0], QUICK).run
    assert run.blocks.weights[1] > 0.6
    assert run.blocks.contest.gains[1].adds
    section = next(one for one in describe(run).sections if one.key == "blocks")
    assert "with the best alone, “protein”" in section.blocks[0].text
    assert claim(run, run.cohort("labelled"), 0.8).guaranteed


def test_a_saved_model_answers_a_file_without_a_block_and_can_be_adopted(tmp_path):
    covered = []
    for draw in range(4):
        save_model(analyse(two_omics(draw, 300)[0], QUICK).model, tmp_path / "model.cfm")
        model, (new, _) = load_model(tmp_path / "model.cfm"), two_omics(100 + draw, 240)
        run = predict(model, new.take_features(np.arange(30)))
        assert set(run.cohort("new").annotations[OMICS]) == {"without “protein”"}
        adopted = adopt(model, new.take_samples(np.arange(80))).model
        later = predict(adopted, new.take_samples(np.arange(80, 240)))
        covered.append([read(one, "new").covered.mean() for one in (run, later)])
    np.testing.assert_allclose(np.mean(covered, axis=0), 0.82, atol=0.1)


def test_a_clinical_column_does_not_drown_among_the_measurements():
    random = np.random.default_rng(0)
    age = random.normal(size=100)
    data = dataset(random.normal(size=(100, 1000)), y=np.abs(age) > 0.7, age=age)
    run = analyse(data, AnalysisSpec("y", covariates=("age",), folds=2, method="inductive")).run
    assert run.added_value.contenders[-1].merit.value > 0.85


@pytest.mark.parametrize(("cohort", "holdout"), [("labelled", None), ("new", Selection("split", ("test",)))])
def test_breast_patients_without_protein_get_single_answers(public_data, cohort, holdout):
    run = analyse(
        THREE_OMICS.load(public_data), THREE_OMICS.spec(confidence=0.9, holdout=holdout, folds=2)
    ).run
    found, lacks = read(run, cohort), np.array(run.cohort(cohort).annotations["split"]) == "test"
    assert lacks.sum() == 70
    assert found.covered[lacks].mean() >= 0.85
    assert np.mean(found.kind[lacks] == "single") >= 0.85


def test_a_run_of_patients_who_lack_a_block_is_no_drift():
    data, spec, _ = example_data.omics()
    model = analyse(data.take_samples(np.arange(130)), replace(spec, folds=2, confidence=0.8)).model
    later = data.take_samples(np.arange(130, 180))
    later.values[20:, -100:] = np.nan
    assert model.spec.group == OMICS and not monitor(model, later).history.alarm
