"""The clinical question: levels by class, predictive values, probabilities, picks and explanations."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.special import logit
from scipy.stats import false_discovery_control, ttest_ind
from sklearn.metrics import roc_auc_score

from confomics.report import (
    Reading,
    contributions_table,
    describe,
    describe_reading,
    describe_sample,
    explain_sample,
    predictions_table,
    summary_record,
)
from confomics.report.document import Figure
from confomics.study.spec import Selection
from confomics.workflows.analyse import analyse
from confomics.workflows.explain_run import Explainer
from confomics.workflows.predict import predict
from tests.report_runs import cohort, run_of, spec, table, words

RULE_OUT = {"class_levels": (("yes", 0.97), ("no", 0.7)), "prevalence": (("yes", 0.1),)}


def columns_of(reading):
    return {column.name: np.asarray(column.values) for column in predictions_table(reading).columns}


def figure(blocks, title):
    return next(block for block in blocks if isinstance(block, Figure) and block.title.startswith(title))


@cache
def fresh(seed):
    """A model of weak signal, and its answers for fresh patients."""
    model = analyse(cohort(240, seed=seed, signal=0.6), spec(folds=2, calibration_share=0.5)).model
    return predict(model, cohort(400, seed=100 + seed, signal=0.6, prefix="N"))


def test_reading_with_another_question_gives_what_running_with_it_does():
    asked = analyse(cohort(60), spec(method="transductive", **RULE_OUT)).run
    reading = Reading(run_of("ranked by class"), asked=RULE_OUT)
    ours, theirs = columns_of(reading), columns_of(Reading(asked))
    assert all(np.array_equal(ours[name], theirs[name]) for name in theirs)
    assert not np.array_equal(ours["region"], columns_of(Reading(reading.original))["region"])
    summary = words(describe_reading(reading).sections[0].blocks)
    assert "70% for “no” and 97% for “yes”" in summary
    assert "chosen before the run was 90%" in summary


def test_fresh_patients_reach_each_classes_own_level():
    shares = [dict(Reading(fresh(seed), asked=RULE_OUT).leading.by_class) for seed in range(12)]
    reached = [np.mean([each[name].value for each in shares]) for name in ("yes", "no")]
    assert reached == pytest.approx([0.98, 0.71], abs=0.035)
    assert reached[0] >= 0.97


@pytest.mark.parametrize("prevalence", [None, 0.2])
def test_picks_among_fresh_patients_keep_their_error_rate(prevalence):
    wrong, sizes = [], []
    for run in map(fresh, range(12)):
        new = run.cohorts[0]
        # The p-values do not depend on the batch, so leaving cases out gives a cohort with fewer of them.
        kept = (new.truth == 0) | (np.arange(400) < (100 if prevalence else 400))
        asked = {
            "pick": "yes",
            "pick_error": 0.25,
            "prevalence": (("yes", prevalence),) if prevalence else (),
        }
        chosen = false_discovery_control(columns_of(Reading(run, asked=asked))["pick_p"][kept]) <= 0.25
        wrong.append((chosen & (new.truth[kept] == 0)).sum() / max(chosen.sum(), 1))
        sizes.append(chosen.sum())
    assert np.mean(wrong) <= 0.25 + 2 * np.std(wrong) / 12**0.5
    assert np.mean(sizes) > (3 if prevalence else 100)


def test_picks_are_guaranteed_only_for_a_guaranteed_cohort_that_the_model_never_saw():
    def said(kind):
        reading = Reading(run_of(kind), asked={"pick": "yes"})
        record = summary_record(reading)["cohorts"][reading.leading.cohort.name]["picks"]
        assert record["picked"] == (columns_of(reading)["picked"][reading.leading.rows] == "yes").sum()
        return record["guaranteed"], "On average at most" in words(
            describe_reading(reading).sections[0].blocks
        )

    assert [said(kind) for kind in ("prediction", "shifted", "ranked")] == [
        (True, True),
        (False, False),
        (False, False),
    ]


def test_probabilities_of_fresh_patients_are_calibrated():
    tables = [columns_of(Reading(fresh(seed))) for seed in range(12)]
    low, high, truth = (
        np.concatenate([one[name] for one in tables]) for name in ("low(yes)", "high(yes)", "truth")
    )
    assert np.concatenate([one["low(no)"] for one in tables]) == pytest.approx(1 - high)
    for part in np.array_split(np.argsort(low + high), 4):
        assert low[part].mean() - 0.03 <= np.mean(truth[part] == "yes") <= high[part].mean() + 0.03
    assert np.median(high - low) < 0.1


def test_diagnostics_equal_a_count_from_the_predictions():
    reading = Reading(run_of("prediction"), asked={"prevalence": (("yes", 0.1),)})
    rows, found = columns_of(reading), summary_record(reading)["cohorts"]["new"]["diagnostics"]["yes"]
    ill, single = rows["truth"] == "yes", np.where(rows["answer"] == "single", rows["region"], "")
    (true, missed), (false, cleared) = (
        [np.mean(single[who] == one) for one in ("yes", "no")] for who in (ill, ~ill)
    )
    expected = {
        "sensitivity": true,
        "specificity": cleared,
        "ppv": 0.1 * true / (0.1 * true + 0.9 * false),
        "npv": 0.9 * cleared / (0.9 * cleared + 0.1 * missed),
        "auc": roc_auc_score(ill, rows["score(yes)"]),
    }
    assert {name: one["value"] for name, one in found.items()} == pytest.approx(expected)
    assert all(one["low"] <= one["value"] <= one["high"] for one in found.values())
    marks = figure(describe_reading(reading).blocks, "ROC").layers[2:]
    assert [one for mark in marks for one in (*mark.x, *mark.y)] == pytest.approx(
        [false, true, 1 - cleared, 1 - missed]
    )


def test_a_threshold_gives_each_number_its_chance_and_a_test():
    reading = Reading(run_of("threshold"))
    rows = columns_of(reading)
    new = rows["cohort"] == "new"
    chances = rows["high(above 0.5)"][new][np.argsort(rows["score"][new])]
    assert (np.diff(chances) >= 0).all()
    assert chances[0] < 0.3 < 0.7 < chances[-1]
    assert rows["truth"][rows["picked"] == "yes"].mean() < -0.5
    assert "The chance of a value above 0.5 is" in words(describe_sample(reading, 0).blocks)
    assert set(summary_record(reading)["cohorts"]["new"]["diagnostics"]) == {"above 0.5"}


def test_one_models_spread_comes_with_the_patients_that_would_halve_it():
    from scipy.stats import beta

    def fifth(size):
        return beta.ppf(0.05, size + 1 - (size + 1) // 10, (size + 1) // 10)

    _, level, size, low, _, more = (
        one.values[0] for one in table(describe(run_of("binary")), "How far").columns
    )
    assert low == pytest.approx(fifth(size))
    assert level - fifth(size + more) == pytest.approx((level - low) / 2, rel=0.15)


@pytest.mark.parametrize(
    ("method", "classes"), [("transductive", ("no", "yes")), ("inductive", ()), ("cross", ())]
)
def test_contributions_add_up_to_the_score_on_show_and_differ_between_patients(method, classes):
    data = cohort(90, classes, unknown=4)
    made = analyse(data, spec(method=method, learner="blend", folds=3, holdout=Selection("site", ("East",))))
    reading, explainer = Reading(made.run), Explainer(made.run, made.model, [data])
    rows, parts = columns_of(reading), contributions_table(reading, explainer)
    samples, sizes = (np.asarray(parts.column(name).values) for name in ("sample", "contribution"))
    totals = np.array([sizes[samples == name].sum() for name in rows["sample"]])
    shown = (
        logit(rows["score(yes)"]) * np.where(rows["prediction"] == "yes", 1, -1) if classes else rows["score"]
    )
    assert totals == pytest.approx(shown, abs=2e-3)
    pages = [describe_sample(reading, row, explain_sample(reading, explainer, row)) for row in (0, 1)]
    first, second = (figure(page.blocks, "Why") for page in pages)
    assert [name.split()[0] for name in first.y.names] != [name.split()[0] for name in second.y.names]
    assert "has seen" not in first.caption


def test_a_fold_that_cannot_be_repeated_is_explained_by_the_model_and_says_so():
    data = cohort(60)
    made = analyse(data, spec(folds=3))
    run = replace(made.run, requested=replace(made.run.requested, seed=5))
    reading = Reading(run)
    why = explain_sample(reading, Explainer(run, made.model, [data]), 0)
    assert "has seen" in figure(describe_sample(reading, 0, why).blocks, "Why").caption


def test_the_volcano_has_differences_of_means_and_the_false_discovery_rates_of_t_tests():
    data, report = cohort(100), describe(analyse(cohort(100), spec(folds=2)).run)
    ill, volcano = np.array(data.annotations["outcome"]) == "yes", figure(report.blocks, "Volcano")
    cases, controls = data.values[ill], data.values[~ill]
    assert tuple(volcano.places.names) == data.features
    assert volcano.places.x == pytest.approx(cases.mean(axis=0) - controls.mean(axis=0), abs=1e-3)
    assert 10**-volcano.places.y == pytest.approx(
        false_discovery_control(ttest_ind(cases, controls).pvalue), rel=1e-2
    )
    leading = table(report, "The 12 leading")
    higher = [data.features.index(name) for name in leading.column("Feature").values]
    assert list(leading.column("Higher with").values) == list(
        np.where(volcano.places.x[higher] > 0, "yes", "no")
    )
    assert list(leading.column("Contribution").values) == sorted(leading.column("Contribution").values)[::-1]
