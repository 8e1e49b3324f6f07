import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr

import confomics
from confomics.conformal.calibration import Calibration
from confomics.findings import Refusal
from confomics.outcomes.question import Question
from confomics.outcomes.scale import PLAIN
from confomics.outcomes.scorer import Scored
from confomics.outcomes.several import Several
from confomics.planning.proposal import propose
from confomics.report import Reading, describe, describe_model, describe_sample
from confomics.storage.model_file import load_model, save_model
from confomics.study.spec import AnalysisSpec
from confomics.workflows.adopt import adopt
from confomics.workflows.analyse import analyse
from confomics.workflows.monitor import monitor
from confomics.workflows.predict import predict
from tests.simulated import annotated, codes, dataset, read

NAMES = tuple("abcdef")
SPEC = AnalysisSpec("a", further_outcomes=NAMES[1:], best="low", confidence=0.8, folds=2, patient="none")


def panel(seed, size, gaps=0.0, offset=0.0, effects=(2, 2, 1, 1, 0, 0)):
    random = np.random.default_rng(seed)
    values = random.normal(size=(size, 20))
    outcomes = values[:, :6] * effects + random.standard_t(5, (size, 6))
    cells = np.where(random.random((size, 6)) < gaps, "", outcomes.astype(str))
    return dataset(values + offset, f"S{seed}-", **dict(zip(NAMES, cells.T, strict=True)))


def held(run):
    answers = read(run, "new")
    return answers.covered.mean(), (answers.is_best & answers.may_be_best).any(axis=1).mean()


def answered(outcome, calibrating, truth, new):
    scores = outcome.scores(Scored(calibrating, np.ones(calibrating.shape), PLAIN), truth)
    zeros = np.zeros(len(truth), np.int64)
    calibration = Calibration(scores, zeros, zeros, np.arange(len(truth)), zeros)
    fresh, groups = Scored(new, np.ones(new.shape), PLAIN), np.zeros(len(new), np.int64)
    evidence = outcome.evidence(calibration, [fresh], new, groups, (0.8,))
    return lambda real: outcome.answers(evidence, real, groups > 0, groups, Question("a"), 0.8)


def bare(size, **more):
    return Several(
        names=NAMES[:size], sign=-1, centres=(0.0,) * size, deviations=(1.0,) * size, level=0.8, **more
    )


def test_the_worked_case_of_the_best_set():
    gaps = np.array([0, 0, 0, 0, 0.1, 0.2, 0.4, 0.5, 1.2])
    predicted = np.column_stack([gaps, np.tile([0, 5, 5], (9, 1))])
    new = np.array([[1, 1.3, 1.6, 3]])
    found = answered(bare(4), predicted, np.tile([0.0, 1, 1, 1], (9, 1)), new)(new)
    assert found.may_be_best.tolist() == [[True, True, False, False]]


def test_gaps_in_the_calibration_would_cost_coverage_if_they_were_ignored():
    random, covered = np.random.default_rng(0), {0.5: [], 1.0: []}
    for _ in range(60):
        truth, fresh = random.normal(size=(2, 99, 6))
        truth[random.random(truth.shape) < 0.5] = np.nan
        for share, found in covered.items():
            found.append(
                answered(bare(6, measured_share=share), 0 * fresh, truth, 0 * fresh)(fresh).covered.mean()
            )
    assert np.mean(covered[1.0]) < 0.7 and 0.8 <= np.mean(covered[0.5]) < 0.85


def test_all_intervals_and_the_best_set_hold_on_fresh_complete_samples(tmp_path):
    found = {"whole": [], "handed on": [], "adopted": []}
    for seed in range(4):
        model, fresh = analyse(panel(seed, 200, 0.3), SPEC).model, panel(100 + seed, 200)
        save_model(model, tmp_path / "model.cfm")
        handed_on = load_model(tmp_path / "model.cfm")
        found["whole"].append(held(predict(model, fresh)))
        found["handed on"].append(held(predict(handed_on, fresh)))
        if seed < 2:
            adopted = adopt(handed_on, panel(200 + seed, 90, 0.2, offset=3)).model
            run = predict(adopted, panel(100 + seed, 200, offset=3))
            found["adopted"].append(held(run))
            assert read(run, "new").may_be_best.sum(axis=1).mean() < 4.5
    for name, shares in found.items():
        assert (np.mean(shares, axis=0) > 0.78).all() and np.mean(shares, axis=0)[0] < 0.93, name


@pytest.fixture(scope="module")
def made():
    return analyse(panel(0, 200, 0.2), replace(SPEC, folds=5))


def test_the_table_finds_the_outcomes_that_can_be_predicted(made):
    view = Reading(made.run).views[0]
    assert [one.verdict for one in view.tests] == ["useful"] * 4 + ["not shown"] * 2
    known = ~np.isnan(view.cohort.truth[:, 0])
    peer = spearmanr(view.evidence.plain[known, 0], view.cohort.truth[known, 0]).statistic
    assert view.tests[0].correlation == pytest.approx(peer, abs=0.02)
    noise = analyse(panel(1, 100, 0.2, effects=0), SPEC).run
    assert "no-better-than-baseline" in codes(noise.findings)


def test_every_report_reads(made):
    run = predict(made.model, replace(panel(5, 4), annotations={}))
    for one in (made.run, run):
        assert describe(one, 0.99).sections
        assert "Ranked intervals" in [
            getattr(block, "title", "") for block in describe_sample(Reading(one), 0).blocks
        ]
    assert describe_model(made.model).sections


def test_the_monitor_sees_outcomes_that_have_changed(made):
    assert not monitor(made.model, panel(6, 80, 0.2)).history.alarm
    assert monitor(made.model, panel(6, 80, 0.2, effects=-3)).history.alarm.sign == "outcomes"


def test_a_rare_outcome_stands_apart_and_codes_are_gaps():
    data = panel(2, 150)
    data = annotated(
        data,
        e=["not reported", "-999", *data.annotations["e"][2:]],
        f=[*data.annotations["f"][:20], *[""] * 130],
    )
    run = analyse(data, replace(SPEC, further_outcomes=(), through="f")).run
    answers = read(run)
    assert run.plan.outcome.names == NAMES and {"outcomes-apart", "unknown-codes"} <= codes(run.findings)
    assert np.isinf(answers.upper[:, 5]).all() and answers.may_be_best[:, 5].all()
    assert np.isnan(run.cohorts[0].truth[:2, 4]).all() and np.isfinite(answers.upper[:, :5]).all()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"method": "cross"}, "needs the inductive"),
        ({"learner": "forest"}, "cannot learn"),
        ({"further_outcomes": ("b", "tissue")}, "“tissue” should hold numbers"),
        ({"further_outcomes": ("z",)}, "“z” is not in"),
        ({"further_outcomes": ()}, "“The best is” does not apply"),
    ],
)
def test_refusals(settings, words):
    with pytest.raises(Refusal, match=words):
        propose(annotated(panel(0, 40), tissue=["lung", "skin"] * 20), replace(SPEC, **settings))


def test_python_and_the_files_have_a_row_for_each_sample_and_outcome(tmp_path):
    import pandas as pd

    data = panel(3, 80, 0.1)
    matrix = pd.DataFrame(data.values, data.samples, data.features)
    sheet = pd.DataFrame(data.annotations, data.samples).replace("", "nan").astype(float)
    result = confomics.analyse(matrix, sheet, outcome=list(NAMES), best="high", confidence=0.8, folds=2)
    table = result.predictions.pivot(index="sample", columns="outcome", values="truth")
    np.testing.assert_allclose(table.to_numpy(), sheet.to_numpy())
    result.export(tmp_path, pdf=False)
    with (tmp_path / "predictions.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["rank"] == "1"]
    assert len(rows) == 80 and {row["may_be_best"] for row in rows} == {"yes"}
    outcomes = json.loads((tmp_path / "summary.json").read_text())["cohorts"]["labelled"]["outcomes"]
    assert [one["name"] for one in outcomes] == list(NAMES)
