import numpy as np
import pytest

from confomics.workflows.analyse import analyse
from confomics.workflows.predict import predict
from tests import public_cohorts as public
from tests.public_cohorts import CLASSIFICATION, analysed
from tests.simulated import codes, read, undecided


def test_infliximab_as_published(public_data):
    found = read(analysed(public.INFLIXIMAB, public_data, **public.PAPER_INFLIXIMAB), "new")
    assert len(found.kind) == 16
    assert found.covered.sum() >= 15
    assert 16 * undecided(found) <= 3


def test_lymphoma_as_published(public_data):
    result = analysed(public.LYMPHOMA, public_data, **public.PAPER_LYMPHOMA)
    assert 0.93 <= read(result).covered.mean() <= 0.975
    assert undecided(read(result)) <= 0.42
    assert read(result, "unlabelled").regions.shape == (278, 3)


def test_afatinib_as_published(public_data):
    result = analysed(public.AFATINIB, public_data, **public.PAPER_AFATINIB)
    assert result.counts.samples == 684
    for level in (0.85, 0.9, 0.95):
        assert read(result, level=level).covered.mean() == pytest.approx(level, abs=0.03)


def test_lymphoma_with_defaults(public_data):
    result = analysed(public.LYMPHOMA, public_data)
    found, truth = read(result), result.cohorts[0].truth
    assert min(found.covered[truth == label].mean() for label in range(3)) >= 0.935
    assert undecided(found) <= 0.3


@pytest.mark.parametrize("seed", range(3))
def test_afatinib_with_defaults(public_data, seed):
    result = analysed(public.AFATINIB, public_data, confidence=0.9, seed=seed)
    found = read(result)
    assert len(found.kind) == 758
    assert 0.87 <= found.covered.mean() <= 0.94
    assert np.median(public.widths(found)) <= 60
    assert found.lower.min() >= 0
    assert "no-better-than-baseline" in codes(result.findings)


def test_auto_leaves_at_most_half_as_many_undecided(public_data):
    ours, published = (
        [
            read(analysed(cohort, public_data, guarantee="overall", **recipe))
            for cohort in CLASSIFICATION.values()
        ]
        for recipe in ({}, public.PUBLISHED_RECIPE)
    )
    assert sum(map(undecided, ours)) <= sum(map(undecided, published)) / 2
    assert np.mean([found.covered.mean() for found in ours]) >= 0.94


def test_auto_intervals_are_narrower_than_a_forests(public_data):
    ours, forest = np.mean([public.drug_widths(public_data, drug) for drug in public.DRUGS[:2]], axis=0)
    assert ours < forest


@pytest.mark.parametrize("site", ["AML 2", "AML 3"])
def test_another_study_gets_few_wrong_answers(public_data, site):
    first = CLASSIFICATION["AML 1"]
    model = analyse(first.load(public_data), first.spec(confidence=0.9)).model
    result = predict(model, CLASSIFICATION[site].load(public_data))
    assert "shift-detected" in codes(result.findings)
    assert public.wrong_single_share(read(result, "new")) <= 0.1


def test_ranks_and_thirty_labels_adopt_a_model(public_data):
    first = CLASSIFICATION["AML 1"]
    model = analyse(
        first.load(public_data), first.spec(confidence=0.9, guarantee="overall", transform="rank")
    ).model
    covered, single = public.adoption(model, CLASSIFICATION["AML 3"].load(public_data))
    assert covered >= 0.85
    assert single >= 0.8
