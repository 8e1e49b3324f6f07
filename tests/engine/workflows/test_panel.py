"""A panel reads only its own features, keeps its guarantee on them, and can be checked by hand."""

from dataclasses import replace

import numpy as np
import pytest

from confomics import AnalysisSpec, Refusal, check
from confomics.planning.proposal import propose
from confomics.progress import SILENT
from confomics.report import Reading, describe, describe_model, summary_record
from confomics.storage.model_file import load_model, save_model
from confomics.workflows import example_data
from confomics.workflows.adopt import adopt
from confomics.workflows.analyse import analyse
from confomics.workflows.fitting import make_problem
from confomics.workflows.predict import predict
from tests.simulated import annotated, cohort, dataset, read


def only(data, names):
    return data.take_features(np.array([data.features.index(name) for name in names]))


def counts(random, size, prefix="S"):
    """Twelve genes rise in the cases, and the depth of sequencing varies more than they do."""
    genome, sick = np.random.default_rng(9), random.random(size) < 0.5
    logs = genome.normal(5, 2, 600) + random.normal(size=(size, 600)) * genome.uniform(0.1, 0.8, 600)
    logs[:, :12] += 0.55 * sick[:, None]
    values = random.poisson(np.exp(logs + random.normal(0, 0.6, (size, 1))))
    return dataset(values, prefix, y=np.where(sick, "sick", "well"))


def as_ct(data, random):
    loading, efficiency = (
        random.normal(0, 1.5, (len(data.samples), 1)),
        np.random.default_rng(3).normal(0, 2, len(data.features)),
    )
    values = 36 - np.log2(1 + data.values) + loading + efficiency + random.normal(0, 0.15, data.values.shape)
    return replace(data, values=values.astype(np.float32))


@pytest.fixture(scope="module")
def made():
    return analyse(counts(np.random.default_rng(0), 160), AnalysisSpec("y", panel=15, confidence=0.9))


def coverage_by_class(select_on_all):
    random, hits = np.random.default_rng(0), []
    for seed in range(20):
        training, fresh = (cohort(random, size, 3000, effect=0.5) for size in (80, 100))
        proposal = propose(training, AnalysisSpec("y", panel=15, confidence=0.9, seed=seed, fixed_panel=True))
        plan, problem = proposal.plan, make_problem(proposal.study, proposal.plan, training.values)
        if select_on_all:
            chosen = problem.fit(proposal.study.labelled, SILENT).pipeline.columns
            problem = replace(problem, values=np.where(np.isin(np.arange(3000), chosen), problem.values, 0))
        predictor = plan.method.final(problem, proposal.splits, SILENT)
        assert len(predictor.columns) == 15
        rows, truth = np.arange(100), 1.0 * (np.array(fresh.annotations["y"]) == "class 1")
        evidence = predictor.within(predictor.columns).evidence(
            plan.outcome, fresh.values[:, predictor.columns], rows, 0 * rows, (0.9,)
        )
        covered = plan.outcome.answers(evidence, truth, rows < 0, 0 * rows, proposal.study.spec, 0.9).covered
        hits.append([covered[truth == label].mean() for label in (0, 1)])
    return np.mean(hits, axis=0), np.std(hits, axis=0) / len(hits) ** 0.5


def test_fresh_samples_with_only_the_panel_reach_the_level():
    share, error = coverage_by_class(select_on_all=False)
    assert (share >= 0.9 - 2.5 * error).all()
    assert (coverage_by_class(select_on_all=True)[0] < 0.7).all()


def test_the_model_reads_the_panel_and_nothing_else(made, tmp_path):
    save_model(made.model, tmp_path / "panel.cfm")
    model, new = load_model(tmp_path / "panel.cfm"), counts(np.random.default_rng(1), 200, prefix="N")
    listed = summary_record(Reading(made.run))["panel"]["features"]
    assert sorted(model.features) == sorted(listed) and len(listed) == 15
    whole, alone = predict(made.model, new), predict(model, only(new, listed))
    assert np.array_equal(whole.cohorts[0].evidence.p_values, alone.cohorts[0].evidence.p_values)
    assert summary_record(Reading(alone))["status"] == "guaranteed"
    assert [one.name for one in alone.panel.members] == listed
    assert describe(alone).section("panel") and describe_model(model).section("inputs")


@pytest.mark.parametrize("references", [None, 0])
def test_the_depth_of_sequencing_drops_out(references):
    spec = AnalysisSpec("y", panel=15, confidence=0.9, reference_genes=references, folds=3)
    model = analyse(counts(np.random.default_rng(0), 160), spec).model
    assert sum(one.role == "reference" for one in model.panel.members) == (3 if references is None else 0)
    new = only(counts(np.random.default_rng(1), 300, prefix="N"), model.features)
    usual, deep = (predict(model, replace(new, values=(1 + new.values) * depth - 1)) for depth in (1, 8))
    assert deep.cohorts[0].evidence.plain == pytest.approx(usual.cohorts[0].evidence.plain, abs=1e-3)
    assert np.mean(read(deep, "new").prediction == deep.cohorts[0].truth) > 0.8
    assert deep.cohorts[0].withheld.mean() < 0.05


def test_the_formula_and_its_cuts_give_the_answers(made):
    new = only(counts(np.random.default_rng(2), 200, prefix="N"), made.model.features)
    run = predict(made.model, new)
    formula, found = run.panel.formula, read(run, "new")
    assert set(formula.readings) == {"log2(1 + x)"} and abs(formula.weights.sum()) < 1e-6
    score = (np.log2(1 + only(new, formula.terms).values) @ formula.weights + formula.intercepts)[:, 0]
    by_hand, answered = (
        np.column_stack([score <= formula.cuts[0], score >= formula.cuts[1]]),
        found.kind != "withheld",
    )
    assert np.array_equal(by_hand[answered], found.regions[answered])
    assert 1 / (1 + np.exp(-score)) == pytest.approx(run.cohorts[0].evidence.plain[:, 1], abs=1e-4)


def test_the_curve_passes_through_the_run_itself(made):
    curve = made.run.panel.curve
    singles = dict(zip(curve.sizes, (one["Single answers %"] for one in curve.figures), strict=True))
    assert singles[15] == np.mean(read(made.run).kind == "single") > singles[1]


def test_it_is_adopted_on_ct_values(made):
    random, shares = np.random.default_rng(5), []
    for _ in range(4):
        local, later = (
            as_ct(only(counts(random, size, prefix=f"L{size}"), made.model.features), random)
            for size in (40, 150)
        )
        run = predict(adopt(made.model, local).model, later)
        found = read(run, "new")
        shares.append((found.covered.mean(), np.mean(found.kind == "single")))
    covered, single = np.mean(shares, axis=0)
    assert covered > 0.84 and single > 0.6
    formula = run.panel.formula
    score = (only(later, formula.terms).values @ formula.weights + formula.intercepts)[:, 0]
    assert 1 / (1 + np.exp(-score)) == pytest.approx(run.cohorts[0].evidence.plain[:, 1], abs=1e-3)


def test_features_can_be_required_and_barred():
    data = cohort(np.random.default_rng(0), 80, 200, effect=2)
    data = annotated(replace(data, symbols=tuple(f"G{at // 2}" for at in range(200))), age=np.arange(80))
    spec = AnalysisSpec("y", panel=4, required=("gene150",), barred=("g0",), covariates=("age",), folds=3)
    model = analyse(data, spec).model
    assert set(model.features) == {"gene150", "gene2", "gene3", "gene4"}
    assert "age" in predict(model, only(data, model.features)).panel.formula.terms


@pytest.mark.parametrize(
    "settings",
    [
        {"panel": 5, "required": ("nothing",)},
        {"panel": 1, "required": ("gene1", "gene2")},
        {"panel": 5, "required": ("gene1",), "barred": ("gene1",)},
        {"panel": 5, "method": "transductive"},
        {"panel": 5, "transform": "rank"},
        {"barred": ("gene1",)},
    ],
)
def test_what_cannot_be_is_refused(settings):
    (finding,) = check(cohort(np.random.default_rng(0), 40, 20), AnalysisSpec("y", **settings)).findings
    assert finding.severity == "error" and set(finding.settings) & set(settings)
    with pytest.raises(Refusal):
        AnalysisSpec("y", panel=101)


@pytest.mark.parametrize("example", ["sensitivity", "relapse", "grades", "omics"])
def test_every_kind_of_outcome_has_panels(example, tmp_path):
    data, spec, _ = getattr(example_data, example)()
    made = analyse(data, replace(spec, panel="auto", folds=2, method="inductive"))
    assert (
        made.run.baseline.verdict == "useful" and len(made.model.features) == made.run.panel.curve.recommended
    )
    save_model(made.model, tmp_path / "panel.cfm")
    model = load_model(tmp_path / "panel.cfm")
    assert describe(predict(model, only(data, model.features))).section("panel") and describe(
        made.run
    ).section("panel")


def test_honest_samples_raise_no_alarm_although_the_features_were_selected():
    random, alarms, withheld = np.random.default_rng(0), [], []
    for seed in range(8):
        model = analyse(
            cohort(random, 80, 2000, effect=0.5),
            AnalysisSpec("y", panel=15, confidence=0.9, seed=seed, folds=2),
        ).model
        new = predict(model, only(cohort(random, 100, 2000, effect=0.5, prefix="N"), model.features)).cohorts[
            0
        ]
        alarms.append(new.shift.detected)
        withheld.append(new.withheld.mean())
    assert sum(alarms) <= 2 and np.mean(withheld) < 0.04
