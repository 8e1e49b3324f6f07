from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics as reference

from confomics.conformal.metrics import area_under_curve, patient_share
from confomics.outcomes.kind import UNSEEN_CLASS
from confomics.report.kinds import view_of
from confomics.report.kinds.classes import credibility_and_confidence
from tests.report_runs import run_of


def evaluated(kind, level=0.9):
    run = run_of(kind)
    return view_of(replace(run, spec=replace(run.spec, subgroups=("site",))), run.cohorts[0], level)


@pytest.mark.parametrize(("hits", "size"), [(16, 16), (0, 7), (15, 16), (950, 1000), (1, 1)])
def test_the_interval_is_scipys_exact_one(hits, size):
    share = patient_share(np.arange(size) < hits, np.arange(size))
    assert (share.low, share.high) == pytest.approx(binomtest(hits, size).proportion_ci(method="exact"))


def test_copies_of_a_sample_do_not_narrow_the_interval():
    hits, patients, copies = np.arange(20) < 17, np.arange(20), np.arange(1, 21)
    once, often = patient_share(hits, patients), patient_share(hits.repeat(copies), patients.repeat(copies))
    assert (often.value, often.low, often.high, often.patients) == (once.value, once.low, once.high, 20)


@pytest.mark.parametrize("likeness", [0.05, 1, 50])
def test_the_interval_holds_the_true_coverage_of_patients_with_many_samples(likeness):
    random, patients = np.random.default_rng(0), np.arange(25).repeat(8)
    shares = [
        patient_share(random.random(200) < random.beta(9 / likeness, 1 / likeness, 25)[patients], patients)
        for _ in range(600)
    ]
    assert np.mean([share.low <= 0.9 <= share.high for share in shares]) >= 0.95


def test_auc_is_scikit_learns_with_ties():
    random = np.random.default_rng(0)
    support, truth = random.multinomial(6, [0.2, 0.3, 0.5], 200) / 6, random.integers(3, size=200)
    assert area_under_curve(support, truth) == pytest.approx(
        reference.roc_auc_score(truth, support, multi_class="ovr")
    )
    assert np.isnan(area_under_curve(support, np.zeros(200, int)))


@pytest.mark.parametrize("kind", ["binary", "ten", "paired"])
def test_class_figures_equal_a_count_by_hand(kind):
    each = evaluated(kind, 0.83)
    cohort, classes = each.cohort, each.run.plan.classes
    parts, wrong_single, errors, flagged = defaultdict(lambda: defaultdict(list)), 0, 0, 0
    for at, truth in enumerate(cohort.truth_text):
        region = [
            name for name, p in zip(classes, cohort.evidence.p_values[at], strict=True) if p > 0.17 + 1e-9
        ]
        size = {0: "No label", 1: "1 label"}.get(len(region), f"{len(region)} labels")
        for part in ("all", truth, cohort.annotations["site"][at], size):
            parts[part][cohort.annotations["patient"][at]].append(truth in region)
        wrong_single += len(region) == 1 and truth not in region
        errors += (erred := classes[cohort.evidence.plain[at].argmax()] != truth)
        flagged += erred and len(region) != 1
    ours = dict([("all", each.coverage), *each.by_class, *each.by_chosen_columns["site"], *each.by_size])
    assert {name: share.value for name, share in ours.items()} == pytest.approx(
        {name: np.mean([np.mean(own) for own in patients.values()]) for name, patients in parts.items()}
    )
    assert {name: share.patients for name, share in ours.items()} == {
        name: len(p) for name, p in parts.items()
    }
    plain = each.record()["plain_model"]
    assert (each.single_error.hits, plain["errors"], plain["flagged"]) == (
        wrong_single,
        errors,
        flagged,
    )


def test_number_figures_equal_scikit_learns():
    each = evaluated("number")
    truth, evidence, column = each.cohort.truth, each.cohort.evidence, each.run.levels.index(0.9)
    assert each.plain["r2"] == pytest.approx(reference.r2_score(truth, evidence.plain))
    assert each.plain["rmse"] == pytest.approx(reference.root_mean_squared_error(truth, evidence.plain))
    assert each.median_width == pytest.approx(
        np.median(evidence.upper[:, column] - evidence.lower[:, column])
    )
    assert sum(share.samples for _, share in each.by_size) == len(truth)


def test_an_unbounded_interval_is_infinitely_wide_and_needs_an_expert():
    each = evaluated("too few", 0.99)
    assert each.median_width == np.inf
    assert each.referred.all()


@pytest.mark.parametrize(
    ("kind", "overall", "classes", "sites"),
    [
        ("binary", False, False, False),
        ("ranked", True, False, False),
        ("ranked by class", True, True, False),
        ("ranked by site", True, False, True),
        ("recalibrated", True, False, False),
    ],
)
def test_only_what_the_ranking_fixes_is_by_construction_and_it_has_no_interval(kind, overall, classes, sites):
    each = evaluated(kind)
    for named, fixed in (
        ([("", each.coverage)], overall),
        (each.by_class, classes),
        (each.by_chosen_columns["site"], sites),
    ):
        assert {(share.by_construction, bool(np.isnan(share.low))) for _, share in named} == {(fixed, fixed)}


def test_an_annotation_that_repeats_the_classes_is_by_construction_too():
    run = run_of("ranked by class")
    cohort = replace(run.cohorts[0], annotations={"code": tuple(map(str, run.cohorts[0].truth))})
    view = view_of(replace(run, spec=replace(run.spec, subgroups=("code",))), cohort, 0.9)
    assert [share.by_construction for _, share in view.by_chosen_columns["code"]] == [True, True]


def test_a_class_that_the_model_never_saw_has_a_row_and_counts_as_missed():
    run = run_of("prediction")
    cohort = replace(run.cohorts[0], truth=np.where(np.arange(50) < 5, UNSEEN_CLASS, run.cohorts[0].truth))
    _, share = view_of(run, cohort, 0.9).by_class[-1]
    assert (share.samples, share.hits) == (5, 0)


def test_small_p_values_mean_that_no_label_fits_and_count_as_a_miss():
    run = run_of("binary")
    cohort = run.cohorts[0]
    evidence = replace(cohort.evidence, p_values=np.tile([0.02, 0.03], (len(cohort.samples), 1)))
    found = view_of(run, replace(cohort, evidence=evidence), 0.95).answers
    assert set(found.kind) == {"none"}
    assert not found.covered.any()


def test_credibility_and_confidence_are_not_normalised():
    assert credibility_and_confidence(np.array([0.8, 0.6])) == pytest.approx((0.8, 0.4))
