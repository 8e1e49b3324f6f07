from dataclasses import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from confomics import parallel
from confomics.findings import Refusal
from confomics.outcomes.texts import is_quantity
from confomics.planning.proposal import check, propose
from confomics.progress import Cancelled, Progress
from confomics.results.claims import claim, findings_at
from confomics.study.spec import AnalysisSpec, Selection
from confomics.workflows.analyse import analyse
from confomics.workflows.examples import EXAMPLES
from tests.simulated import annotated, codes, cohort, dataset, figures, read, repeated, undecided

METHODS = ("transductive", "inductive", "cross")


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("learner", ["blend", "linear", "svm", "forest", "xgboost"])
@pytest.mark.parametrize("names", [("1", "2", "5"), ("-1", "1"), ("None", "some")])
def test_labels_work_as_typed(random, names, learner):
    data = cohort(random, 120, 6, len(names), effect=5, informative=6)
    typed = [names[int(text[-1])] for text in data.annotations["y"]]
    result = analyse(
        annotated(data, y=typed), AnalysisSpec("y", method="inductive", learner=learner, folds=2)
    ).run
    assert result.plan.classes == names
    assert np.mean(np.array(names)[result.cohorts[0].evidence.plain.argmax(axis=1)] == typed) > 0.9


@pytest.mark.parametrize("method", METHODS)
def test_a_class_of_one_sample_is_named_and_kept(random, method):
    data = cohort(random, 60, 10, effect=3)
    data = annotated(data, y=["alone", *data.annotations["y"][1:]])
    result = analyse(data, AnalysisSpec("y", method=method, guarantee="per-class", confidence=0.8)).run
    assert result.cohorts[0].evidence.p_values[0, 0] == 1
    assert read(result).regions[:, 0].all()
    named = [one.code for one in findings_at(result, 0.8) if "“alone”" in one.message]
    assert {"too-few-samples", "rare-class"} <= set(named)


def test_calibration_rows_do_not_change_the_selected_features(random):
    data, spec = cohort(random, 80, 300), AnalysisSpec("y", method="inductive", learner="linear", features=10)
    edited = data.values.copy()
    edited[propose(data, spec, None).splits.final.splits[0].calibrate] += random.normal(0, 2, 300)
    first, second = (analyse(one, spec).model for one in (data, replace(data, values=edited)))
    assert first.needed_features == second.needed_features
    assert len(first.needed_features) == 10


@pytest.mark.parametrize("method", ["inductive", "cross"])
def test_no_patient_is_on_two_sides_of_a_split(random, method):
    data = repeated(random, 30, 3, 10)
    planned = propose(data, AnalysisSpec("y", method=method, patient="patient", repeats=2), None)
    patients = planned.study.samples.patients
    for folds in planned.splits.evaluations:
        assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(90))
        for sides in ((split.fit, split.calibrate, fold.test) for fold in folds for split in fold.splits):
            assert sum(len(set(patients[rows])) for rows in sides) == 30


def test_copies_of_a_sample_are_one_patient(random):
    data = cohort(random, 30, 40)
    twice = dataset(np.tile(data.values, (2, 1)), y=data.annotations["y"] * 2)
    assert analyse(twice, AnalysisSpec("y")).run.counts.patients == 30
    few_genotypes = dataset(random.integers(0, 3, (200, 4)), y=["a", "b"] * 100)
    assert propose(few_genotypes, AnalysisSpec("y"), None).counts.patients == 200


def test_a_patient_column_that_nobody_chose_is_used(random):
    result = analyse(repeated(random, 20, 3, 30), AnalysisSpec("y")).run
    assert (result.spec.patient, result.requested.patient, result.counts.patients) == ("patient", None, 20)


@pytest.mark.parametrize("cases", range(33, 56, 2))
def test_no_class_size_spoils_an_inductive_run(random, cases):
    labels = np.arange(300) < cases
    data = dataset(random.normal(size=(300, 5)) + 4 * labels[:, None], y=labels)
    result = analyse(data, AnalysisSpec("y", method="inductive", learner="linear")).run
    assert np.mean(read(result).kind == "single") > 0.85
    assert ("small-classes" in codes(result.findings)) == (result.plan.outcome.guarantee == "overall")


def test_a_clean_linear_signal_gets_narrow_intervals(random):
    values = random.normal(size=(150, 30))
    found = read(
        analyse(dataset(values, y=values.sum(axis=1) + random.normal(0, 0.3, 150)), AnalysisSpec("y")).run
    )
    assert np.median(found.upper - found.lower) < 1.4 * (2 * 1.96 * 0.3)


def test_many_class_codes_taken_as_a_number_are_pointed_out(random):
    data = annotated(cohort(random, 60, 5), y=list(range(1, 13)) * 5)
    assert "codes-or-number" in codes(check(data, AnalysisSpec("y")).findings)


def test_seventeen_patients_support_80_but_not_95_percent(random):
    data = repeated(random, 17, 15, 30, effect=4)
    result = analyse(data, AnalysisSpec("y", patient="patient")).run
    assert "single" not in read(result).kind
    assert "too-few-samples" in codes(findings_at(result, 0.95))
    assert "needs 3 more" in check(data, result.spec).proposal.support
    lower = analyse(data, AnalysisSpec("y", patient="patient", confidence=0.8)).run
    assert np.mean(read(lower).kind == "single") > 0.5
    assert "too-few-samples" not in codes(findings_at(lower, 0.8))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("level", [0.8, 0.9, 0.95])
def test_the_patients_said_to_be_needed_are_just_enough(random, method, level):
    spec = AnalysisSpec("y", method=method, confidence=level, guarantee="overall")
    data = annotated(cohort(random, 60, 5), y=["a", "b"] * 30)
    needed = int(check(data, spec).proposal.support.split()[3])
    assert "too-few-samples" not in codes(check(data.take_samples(np.arange(needed)), spec).findings)
    if method == "transductive" or level > 0.9:
        assert "too-few-samples" in codes(check(data.take_samples(np.arange(needed - 1)), spec).findings)


def test_auto_guarantees_each_class_where_it_can_and_names_the_small_ones(random):
    data = cohort(random, 60, 10)
    assert (
        check(annotated(data, y=["a"] * 40 + ["b"] * 20), AnalysisSpec("y")).proposal.plan.outcome.guarantee
        == "per-class"
    )
    found = check(annotated(data, y=["a"] * 49 + ["b"] * 11), AnalysisSpec("y"))
    assert found.proposal.plan.outcome.guarantee == "overall"
    assert "“b” has 11 and needs 9 more" in next(
        one.message for one in found.findings if one.code == "small-classes"
    )


@pytest.mark.parametrize("method", METHODS)
def test_the_order_of_rows_in_the_file_changes_nothing(random, method):
    data, order = repeated(random, 30, 2, 40, effect=2), random.permutation(60)
    spec = AnalysisSpec("y", method=method, patient="patient", confidence=0.8)
    first, second = (analyse(one, spec).run.cohorts[0] for one in (data, data.take_samples(order)))
    assert figures(first.evidence)[order].tolist() == figures(second.evidence).tolist()


@pytest.mark.parametrize(
    "settings",
    [{}, {"method": "inductive", "learner": "xgboost"}, {"method": "inductive", "learner": "forest"}],
)
def test_results_do_not_depend_on_the_number_of_cores(random, monkeypatch, settings):
    data, results = cohort(random, 90, 3000), []
    for cores in (1, 3):
        monkeypatch.setattr(parallel, "cores", lambda cores=cores: cores)
        with threadpool_limits(cores):
            results.append(
                figures(analyse(data, AnalysisSpec("y", folds=3, **settings)).run.cohorts[0].evidence)
            )
    assert results[0].tolist() == results[1].tolist()


@pytest.mark.parametrize("method", METHODS)
def test_an_unlabelled_sample_is_answered_without_its_own_patient(random, method):
    data = repeated(random, 40, 2, 60)
    data = annotated(data, y=[data.annotations["y"][0], "", *data.annotations["y"][2:]])
    edited = data.values.copy()
    edited[0] += random.normal(size=60)
    spec = AnalysisSpec("y", method=method, patient="patient", guarantee="overall")
    first, second = (
        analyse(one, spec).run.cohort("unlabelled") for one in (data, replace(data, values=edited))
    )
    assert figures(first.evidence).tolist() == figures(second.evidence).tolist()
    assert first.evidence.plain.tolist() == second.evidence.plain.tolist()


@pytest.mark.parametrize("zeros", [False, True])
def test_a_skewed_outcome_is_reported_in_its_own_units(random, zeros):
    data = cohort(random, 150, 10, classes=0, effect=1.5)
    outcome = np.exp(np.array(data.annotations["y"], float)).round(0 if zeros else 9)
    result = analyse(annotated(data, y=outcome), AnalysisSpec("y", confidence=0.9)).run
    assert result.plan.outcome.scale == ("log1p" if zeros else "log")
    assert result.cohorts[0].evidence.lower.min() >= 0
    assert result.cohorts[0].truth.tolist() == outcome.tolist()
    assert 0.88 <= read(result).covered.mean() <= 0.96


def test_normalised_intervals_are_wider_for_harder_samples(random):
    values = random.normal(size=(600, 5))
    data = dataset(values, y=values[:, 0] + np.exp(values[:, 1]) * random.normal(size=600))
    found = read(analyse(data, AnalysisSpec("y", normalised=True, confidence=0.9)).run)
    widths = found.upper - found.lower
    assert widths[values[:, 1] > 1].mean() > 2 * widths[values[:, 1] < -1].mean()


@pytest.mark.parametrize("classes", [0, 2])
def test_noise_is_no_better_than_the_baseline_and_signal_is(random, classes):
    def flagged(effect):
        found = analyse(
            cohort(random, 60, 100, classes, effect), AnalysisSpec("y", method="inductive")
        ).run.findings
        return "no-better-than-baseline" in codes(found)

    assert sum(flagged(0) for _ in range(20)) >= 18
    assert not flagged(3)


def test_drift_along_the_file_and_a_bad_batch_are_noticed(random):
    data = cohort(random, 200, 10, effect=2)
    assert not {"row-order-matters", "batch-matters"} & codes(analyse(data, AnalysisSpec("y")).run.findings)
    data.values[140:, :5] = random.normal(1, 1, (60, 5))
    result = analyse(annotated(data, plate=["A"] * 140 + ["B"] * 60), AnalysisSpec("y", site="plate")).run
    assert {"row-order-matters", "batch-matters"} <= codes(result.findings)


def test_unusable_features_and_a_shortfall_are_stated(random):
    data = cohort(random, 40, 6)
    data.values[:, 4], data.values[:, 5] = 1, np.nan
    found = {one.code: one.message for one in analyse(data, AnalysisSpec("y", features=5)).run.findings}
    assert "“gene4”, “gene5”" in found["features-dropped"]
    assert "only 4" in found["fewer-features"]


def test_an_outcome_in_the_matrix_is_never_a_feature(random):
    data = cohort(random, 40, 6)
    data.values[:, 5] = random.integers(0, 2, 40)
    analysis = analyse(data, AnalysisSpec("gene5"))
    assert "gene5" not in analysis.model.features
    assert analysis.run.plan.classes == ("0", "1")


def test_merging_excluding_and_subsets(random):
    data = annotated(cohort(random, 60, 5), y=["Tumour", "tumour ", "met", "normal", "failed", "UNC"] * 10)
    spec = AnalysisSpec("y", unlabelled=("unc",), excluded=("failed",), merged=(("met", "Tumour"),))
    result = analyse(data, spec).run
    assert (result.plan.classes, result.counts.class_patients) == (("normal", "Tumour"), (10, 30))
    assert (len(result.cohort("unlabelled").samples), result.counts.left_out) == (
        10,
        {"Outcome excluded, or outside the range": 10},
    )
    assert "spellings-merged" in codes(result.findings)
    data = annotated(data, site=["north"] * 36 + ["south"] * 24)
    north = analyse(data, replace(spec, subset=Selection("site", ("north",)))).run
    assert north.cohorts[0].annotations["site"] == ("north",) * 24


def test_clinical_columns_serve_as_features(random):
    data = cohort(random, 60, 30, effect=0)
    stage = [{"class 0": "I", "class 1": "II"}[text] for text in data.annotations["y"]]
    data = annotated(data, stage=["", *stage[1:]], age=random.integers(30, 80, 60))
    result = analyse(data, AnalysisSpec("y", covariates=("stage", "age"), transform="rank")).run
    assert undecided(read(result)) < 0.1
    assert result.features[0].name.startswith("stage: ")


@pytest.mark.parametrize(
    ("values", "task"),
    [
        (["0", "1"] * 9, "classes"),
        (["1", "2", "5"] * 9, "classes"),
        (["0.5", "1.5"] * 9, "classes"),
        (["1a", "1b", "2a", "3"] * 9, "classes"),
        ([str(age) for age in range(30, 60)], "number"),
        ([*(f"{dose}.5" for dose in range(9)), "<0.1"], "number"),
    ],
)
def test_guessing_the_task(values, task):
    assert is_quantity(values) == (task == "number")


@pytest.mark.parametrize(
    ("outcome", "settings", "words"),
    [
        (["a"] * 20, {}, "only one class, “a”"),
        ([""] * 20, {}, "No sample has a known outcome"),
        (["a", "b"] * 10, {"outcome": "Y2"}, "column “Y2” is not in"),
        (["a", "b"] * 10, {"patient": "who"}, "patient column “who”"),
        (["a", "b"] * 10, {"covariates": ("y",)}, "is the outcome"),
        (["AA", "Aa"] * 10, {}, "differ only in case"),
        ([f"id{number}" for number in range(20)], {}, "20 different values"),
        ([*np.arange(19) / 2, "<0.1"], {}, "holds “<0.1”"),
        (np.arange(20) / 2, {"method": "transductive", "learner": "forest"}, "no exact answer"),
        (np.arange(20) / 2, {"guarantee": "per-class"}, "no classes"),
        (["a", "b"] * 10, {"batch_control": True, "method": "cross"}, "inductive method"),
        (["a", "b"] * 10, {"transform": "log-cpm"}, "negative values"),
        (["a", "b"] * 10, {"patient": "site"}, "Only 2 patients"),
        (["a", "b"] * 10, {"confidence": 95}, "from 0.5 to 0.999"),
    ],
)
def test_refusals_name_their_cause(random, outcome, settings, words):
    with pytest.raises(Refusal, match=words):
        analyse(annotated(cohort(random, 20, 5), y=outcome), AnalysisSpec(**{"outcome": "y"} | settings))


def test_a_hold_out_may_not_split_a_patient(random):
    data = annotated(repeated(random, 20, 2, 5), part=["train"] * 31 + ["test"] * 9)
    found = check(data, AnalysisSpec("y", patient="patient", holdout=Selection("part", ("test",))))
    assert "patient-on-both-sides" in codes(found.findings) and found.proposal.counts.patients == 15


@pytest.mark.parametrize(
    ("settings", "guaranteed", "words"),
    [
        ({}, True, "at least 95%"),
        ({"method": "cross"}, False, "does not guarantee"),
        ({"preselected": True}, False, "No guarantee"),
        ({"batch_control": True}, True, "at most 5% are wrong"),
    ],
)
def test_claims_go_no_further_than_the_method(random, settings, guaranteed, words):
    result = analyse(cohort(random, 80, 10, effect=3), AnalysisSpec("y", **settings)).run
    found = claim(result, result.cohorts[0], 0.95)
    assert (found.guaranteed, words in found.text) == (guaranteed, True)


def test_progress_only_rises_and_a_cancel_stops_the_run(random):
    data, heard = cohort(random, 40, 50), []
    analyse(
        data,
        AnalysisSpec("y"),
        Progress(lambda share, _: heard.append(share)),
        cohort(random, 9, 50, prefix="N"),
    )
    assert heard == sorted(heard)
    assert 0.9 < heard[-1] <= 1
    progress = Progress(lambda share, _: share > 0.3 and progress.cancelled.set())
    with pytest.raises(Cancelled):
        analyse(data, AnalysisSpec("y"), progress)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.key)
def test_examples_run_and_say_when_they_are_simulated(example):
    data, spec, new = example.load()
    result = analyse(data, spec, new=new).run
    assert result.baseline.verdict == "useful"
    assert ("simulated" in example.title) == ("simulated" in data.name) == (example.key != "biopsies")
    assert ("shift-detected" in codes(result.findings)) == (new is not None)
