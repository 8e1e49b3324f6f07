from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from confomics.conformal.calibration import Calibration
from confomics.findings import Refusal
from confomics.planning.proposal import propose
from confomics.results.claims import claim, model_claim
from confomics.results.site_figures import site_figures
from confomics.results.sites import level_for_unseen_site
from confomics.storage.project import Project
from confomics.study.spec import AnalysisSpec, Selection
from confomics.workflows.analyse import analyse
from confomics.workflows.predict import predict
from confomics.workflows.share import shareable
from tests.simulated import annotated, codes, cohort, dataset, read


def multicentre(random, sites, each, offset=1.5, prefix="S"):
    """Each site adds its own offset to the outcome, and marks its samples in features that say no more."""
    site = np.repeat(np.arange(sites), each)
    values = random.normal(size=(len(site), 30))
    outcome = (
        4 * values[:, 0] + 0.3 * random.normal(size=len(site)) + offset * random.normal(size=sites)[site]
    )
    values[:, 1:] += random.normal(size=(sites, 29))[site]
    return dataset(values, prefix, y=outcome, site=[f"{prefix} site {one}" for one in site])


def figures(run):
    return site_figures(run.sites, run.cohort("labelled"), run.plan.outcome, run.spec, run.spec.confidence)


def spec(**settings):
    return AnalysisSpec("y", confidence=0.9, patient="none", folds=3, **settings)


@pytest.fixture(scope="module")
def four_sites():
    data = multicentre(np.random.default_rng(0), 4, 40)
    return data, analyse(data, spec(method="inductive")).run


def test_leaving_out_shows_what_the_pooled_figures_hide(four_sites):
    _, run = four_sites
    assert read(run).covered.mean() > 0.85
    assert min(one.coverage.value for one in figures(run)) < 0.6
    assert {"site-falls-short"} <= codes(run.findings)


@pytest.mark.parametrize("method", ["inductive", "transductive"])
def test_a_site_gets_the_answers_of_a_hold_out(method):
    data = cohort(np.random.default_rng(1), 50, 10)
    run = analyse(data, spec(method=method)).run
    held = analyse(data, spec(method=method, holdout=Selection("site", ("north",)))).run.cohort("new")
    own = run.sites.tested.take(np.flatnonzero(run.sites.sites == 0)).evidence
    assert run.sites.names == ("north", "south")
    if method == "transductive":
        assert own.p_values == pytest.approx(held.evidence.p_values)
    # No fit or calibration for a site may depend on its outcomes.
    north = np.array(data.annotations["site"]) == "north"
    flipped = np.where(north, np.roll(data.annotations["y"], 1), data.annotations["y"])
    again = analyse(annotated(data, y=flipped), spec(method=method)).run.sites
    assert again.tested.take(np.flatnonzero(again.sites == 0)).evidence.p_values == pytest.approx(
        own.p_values
    )


def test_the_matrix_has_the_auc_of_a_fit_at_one_site():
    data = cohort(np.random.default_rng(2), 60, 10)
    sites = analyse(data, spec(method="inductive")).run.sites
    south = Selection("site", ("south",))
    held = analyse(data, spec(method="transductive", holdout=south)).run.cohort("new")
    assert sites.transfer.merits[0, 1] == pytest.approx(roc_auc_score(held.truth, held.evidence.plain[:, 1]))
    assert np.isnan(sites.transfer.merits.diagonal()).all()


def test_a_model_that_knows_only_the_site_is_named():
    random = np.random.default_rng(3)
    site = np.arange(200) % 2
    values = random.normal(size=(200, 20)) + 2 * site[:, None]
    data = dataset(values, y=random.random(200) < 0.3 + 0.35 * site, site=[f"lab {one}" for one in site])
    assert "predicts-the-site" in codes(analyse(data, spec(method="inductive")).run.findings)


def test_sites_that_are_alike_raise_no_alarm():
    found = [
        codes(analyse(cohort(np.random.default_rng(seed), 120, 10), spec(method="inductive")).run.findings)
        for seed in range(6)
    ]
    assert sum(bool(one & {"predicts-the-site", "site-falls-short"}) for one in found) == 0


def test_small_and_blank_sites_are_not_named_and_a_patient_leaves_with_the_site():
    data = cohort(np.random.default_rng(4), 80, 10)
    site = ["a"] * 35 + ["B "] * 5 + ["b"] * 30 + ["tiny"] * 2 + [""] * 4 + ["unknown"] * 4
    data = annotated(data, site=site, who=[*range(35), 0, *range(36, 80)])
    run = analyse(data, replace(spec(site="site", method="cross"), patient="who")).run
    assert [(one.name.strip().lower(), one.patients) for one in figures(run)] == [("a", 35), ("b", 35)]
    assert run.sites.calibrating[0] == 80 - 35 - 1


def test_sites_are_stored(four_sites, tmp_path):
    with Project.create(tmp_path / "p.confomics") as project:
        entry = project.add_analysis(four_sites[1])
    with Project.open(tmp_path / "p.confomics") as project:
        assert figures(project.run(entry.id)) == figures(four_sites[1])


def test_the_worked_case_of_ranking_sites():
    nobody, sites = np.zeros(7, np.int64), np.array([0, 0, 1, 2, 2, 2, 2])
    calibration = Calibration(np.array([1.0, 2, 3, 2, 4, 5, 6]), nobody, nobody, sites, nobody)
    found = calibration.p_values(np.array([[[2.5], [4.5], [7]]]), nobody[:3])
    assert found[:, 0].tolist() == [0.6875, 0.375, 0.25]
    assert level_for_unseen_site(5) == 0.8


def test_by_site_holds_at_fresh_sites_where_the_ordinary_method_does_not():
    covered = {"by-site": [], "handed on": [], "inductive": []}
    for seed in range(5):
        random = np.random.default_rng(seed)
        data, fresh = multicentre(random, 12, 15), multicentre(random, 100, 1, prefix="N")
        models = {
            method: analyse(data, replace(spec(method=method, site=site), confidence=0.8, folds=2)).model
            for method, site in (("by-site", "site"), ("inductive", "none"))
        }
        for name, model in (models | {"handed on": shareable(models["by-site"])}).items():
            run = predict(model, fresh)
            answers = read(run, "new")
            covered[name].append(answers.covered[answers.kind != "withheld"].mean())
    assert np.mean(covered["inductive"]) < 0.7
    assert 0.8 <= np.mean(covered["by-site"]) < 0.99
    assert np.mean(covered["handed on"]) >= 0.8
    assert len(np.unique(shareable(models["by-site"]).predictor.calibration.patients)) == 7


def test_plenty_of_sites_get_the_guarantee_unasked_and_a_new_site_keeps_it():
    random = np.random.default_rng(0)
    made = analyse(multicentre(random, 32, 10, 0.3), spec())
    assert "a new site" in model_claim(made.model).text
    assert len(figures(made.run)) == 32
    run = predict(made.model, replace(multicentre(random, 1, 30, prefix="N"), annotations={}))
    assert run.cohort("new").shift.detected and claim(run, run.cohort("new"), 0.9).guaranteed


def test_too_few_sites_are_refused_with_the_number_needed(four_sites):
    with pytest.raises(Refusal, match="takes 10 sites, and “site” has 4"):
        propose(four_sites[0], spec(method="by-site"))
