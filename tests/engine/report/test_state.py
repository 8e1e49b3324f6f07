"""The one state of a report, and what it may not give away."""

import json
from dataclasses import replace

import numpy as np
import pytest

from confomics.report import Reading, describe, describe_sample, predictions_table, summary_record
from confomics.report.document import Notice
from confomics.study.spec import Selection
from confomics.workflows.analyse import analyse
from confomics.workflows.predict import predict
from tests.report_runs import KINDS, analysis, cohort, run_of, spec, table, words


def state_of(report):
    (state,) = [block for block in report.sections[0].blocks if isinstance(block, Notice) and block.checks]
    return state


@pytest.mark.parametrize(
    ("kind", "tone", "status"),
    [("prediction", "good", "guaranteed"), ("one sample", "info", "untested"), ("shifted", "error", "void")],
)
def test_one_state_with_its_checklist_agrees_with_every_row_and_file(kind, tone, status):
    reading, state = Reading(run_of(kind)), state_of(describe(run_of(kind)))
    assert state.tone == tone
    assert len(state.checks) == len(reading.leading.cohort.conditions.checklist)
    assert {check.tone for check in state.checks} | {"good"} == {"good", tone}
    rows, record = predictions_table(reading), summary_record(reading)
    new = np.asarray(rows.column("cohort").values) == "new"
    assert set(np.asarray(rows.column("status").values)[new]) == {status} == {record["status"]}
    assert any(claim["guaranteed"] for claim in record["claims"]) == (status == "guaranteed")
    page = words(describe_sample(reading, int(np.flatnonzero(new)[0])).blocks)
    assert ("90% confidence" in page) == ("Guaranteed" in page) == (status == "guaranteed")


def test_a_class_without_a_level_of_its_own_is_not_covered_by_construction():
    data = cohort(120, signal=0.4)
    rows = np.flatnonzero((np.arange(120) % 2 == 0) | (np.arange(120) < 12))
    report = describe(analyse(data.take_samples(rows), spec(method="transductive")).run)
    remarks = table(report, "Coverage overall").column("Remark").values
    assert [remark == "By construction" for remark in remarks] == [True, True, False]
    assert "worst class here is “yes”" in state_of(report).text


def test_the_worst_class_is_named():
    report = describe(run_of("binary"))
    rows = table(report, "Coverage overall")
    worst = 1 + np.argmin(rows.column("Coverage").values[1:])
    name, hits, size = (rows.column(one).values[worst] for one in ("True class", "Covered", "Samples"))
    assert f"worst class here is “{name}”: {hits} of {size} were covered" in state_of(report).text


@pytest.mark.parametrize("kind", KINDS)
def test_the_prediction_lies_within_the_answer(kind):
    rows = predictions_table(Reading(run_of(kind), 0.6))
    guesses = rows.column("prediction").values
    if run_of(kind).plan.classes:
        regions = rows.column("region").values
        assert all(
            guess in region.split(" | ") for guess, region in zip(guesses, regions, strict=True) if region
        )
    else:
        assert ((rows.column("lower").values <= guesses) & (guesses <= rows.column("upper").values)).all()


def test_a_column_that_nobody_chose_and_a_tiny_group_reach_no_file():
    data = cohort(120)
    sheet = {
        "surname": tuple(f"Family{at % 7}" for at in range(120)),
        "hiv": tuple("reactive" if at % 5 else "nonreactive" for at in range(120)),
        "ward": tuple("Isolation" if at < 2 else f"Ward {at // 2 % 2}" for at in range(120)),
        "age": tuple(str(30 + at * 7 % 50) for at in range(120)),
    }
    asked = spec(subgroups=("ward",), covariates=("age",))
    run = analyse(replace(data, annotations=data.annotations | sheet), asked).run
    report = describe(run)
    tables = words(
        block for section in report.sections if section.key != "samples" for block in section.everything
    )
    tables += json.dumps(summary_record(Reading(run)))
    everything = tables + words([*report.blocks, predictions_table(Reading(run))])
    assert not [secret for secret in ("surname", "Family", "hiv", "reactive") if secret in everything]
    assert "Ward 1" in tables
    assert "Isolation" not in tables
    assert table(report, "Every sample").column("surname").private
    median = np.median([float(age) for age in sheet["age"]])
    assert table(report, "Characteristics").column("Labelled").values[1].startswith(f"{median:.1f} (")


def test_the_flow_accounts_for_every_sample_and_a_prediction_does_not_repeat_it():
    made = analyse(
        cohort(180, unknown=20), spec(subset=Selection("site", ("North", "East")), holdout_share=0.25)
    )
    flow = table(describe(made.run), "Patient flow")
    steps = dict(zip(flow.column("Step").values, flow.column("Samples").values, strict=True))
    assert steps.pop("Samples in the data") == 180 == sum(n for step, n in steps.items() if step[0] != "–")
    assert [n for step, n in steps.items() if step.startswith("Left out")] == [60]
    assert "“North”, “East”" in flow.notes[0]
    later = describe(predict(made.model, cohort(30, seed=3, prefix="N")))
    assert not [word for word in ("left out", "excluded", "held-out") if word in words(later.blocks).lower()]


def test_a_hold_out_is_named_in_the_first_sentence():
    assert "held-out patients (site: “East”)" in words(describe(run_of("held out")).sections[0].blocks[:2])


def test_patients_who_were_held_out_at_random_raise_no_alarm():
    runs = [analyse(cohort(60), spec(holdout_share=0.15, folds=2, seed=seed)).run for seed in range(2)]
    assert {state_of(describe(run)).tone for run in runs} == {"good"}


def test_every_report_of_an_analysis_says_how_many_were_run():
    run = replace(run_of("binary"), tried=12)
    for key in ("summary", "methods"):
        assert "12 analyses were run" in words(describe(run).section(key).blocks)
    assert summary_record(Reading(run))["analyses_run"] == 12
    assert "were not counted" in words(describe(analysis().run).sections[0].blocks)


def test_the_tripod_table_counts_the_features_that_were_dropped():
    data = cohort(80)
    values = np.hstack([np.ones((80, 7), np.float32), data.values[:, 7:]])
    rows = table(describe(analyse(replace(data, values=values), spec()).run), "TRIPOD")
    assert "one value or none: 7" in rows.column("In this run").values[3]


def test_wrong_answers_that_the_ranking_caps_are_labelled():
    for kind, capped in (("ranked", True), ("binary", False)):
        (figures,) = [
            block for block in describe(run_of(kind)).sections[0].blocks if hasattr(block, "figures")
        ]
        assert (figures.figures[2].note == "capped by construction") == capped


def test_coverage_is_given_by_predicted_value():
    reading = Reading(run_of("number"))
    view, top = (
        reading.views[0],
        summary_record(reading)["cohorts"]["labelled"]["coverage_by_prediction"]["Top tenth"],
    )
    highest = np.argsort(view.evidence.plain)[-top["samples"] :]
    assert (top["samples"], top["hits"]) == (15, view.answers.covered[highest].sum())
