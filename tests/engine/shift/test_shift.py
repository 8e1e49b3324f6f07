from dataclasses import replace

import numpy as np
import pytest

from confomics.results.claims import claim
from confomics.shift.leading import beyond_p_value, leading_p_values, output_p_value
from confomics.shift.mmd import gaussian_kernel, mmd_test
from confomics.shift.reference import make_reference
from confomics.study.spec import AnalysisSpec, PredictSpec
from confomics.workflows.analyse import analyse
from confomics.workflows.compare import compare_batches, compare_datasets
from confomics.workflows.features import _quantiles
from confomics.workflows.predict import predict
from confomics.workflows.share import shareable
from tests.simulated import annotated, codes, cohort, dataset, read, repeated


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_the_statistic_equals_its_definition_and_p_is_never_zero(random):
    kernel = gaussian_kernel(
        np.vstack([random.normal(0, 1, (40, 5)), random.normal(4, 1, (25, 5))], dtype="f4")
    )
    test = mmd_test(kernel, 40, permutations=99)
    first, second = (
        part[~np.eye(len(part), dtype=bool)].mean() for part in (kernel[:40, :40], kernel[40:, 40:])
    )
    assert test.statistic == pytest.approx(first + second - 2 * kernel[:40, 40:].mean(), abs=1e-5)
    assert test.p_value == 0.01
    assert abs(test.permuted.mean()) < 0.01


@pytest.mark.parametrize("each", [1, 5])
def test_false_alarms_are_about_five_percent(random, each):
    def alarms(patient, trials):
        pairs = (
            (repeated(random, 25, each, 20), repeated(random, 12, each, 20, prefix="N"))
            for _ in range(trials)
        )
        return np.mean([compare_datasets(*pair, patient).detected for pair in pairs])

    assert 0.015 <= alarms("patient", 200) <= 0.09
    if each > 1:
        assert alarms(None, 10) > 0.8


@pytest.mark.parametrize("kind", ["normal", "sparse", "gaps"])
def test_about_one_percent_is_withheld_without_a_shift(random, kind):
    rates = []
    for _ in range(15):
        data = cohort(random, 700, 300)
        if kind == "sparse":
            data.values[data.values < np.linspace(0, 3.2, 300)] = 0
        if kind == "gaps":
            data.values[data.values < np.linspace(-3, 3, 300)] = np.nan
        reference = make_reference(data.values, np.arange(200), data.features, np.arange(5))
        rates.append(np.mean(reference.novelty(data.values[200:]) <= 0.01))
    assert 0.004 < np.mean(rates) < 0.018


@pytest.mark.parametrize("classes", [0, 3])
def test_a_single_strange_sample_is_withheld_even_from_a_small_cohort(random, classes):
    model = analyse(cohort(random, 30, 50, classes, 3), AnalysisSpec("y", confidence=0.8)).model
    strange = cohort(random, 1, 50, classes, prefix="N")
    result = predict(model, replace(strange, values=strange.values + 3))
    found = read(result, "new")
    assert (found.kind.tolist(), result.withholding_rate) == (["withheld"], 1 / 31)
    assert found.regions.all() if classes else (found.lower[0], found.upper[0]) == (-np.inf, np.inf)


def test_a_shift_takes_the_guarantee_away_and_names_what_moved(random):
    data = cohort(random, 80, 40)
    new = dataset(data.values[:60] + random.normal(0, 0.1, (60, 40)), "N")
    same = analyse(data, AnalysisSpec("y"), new=new).run
    assert "no proof" in same.cohort("new").conditions.same_population.text
    new.values[:, 20:24] += 2
    moved = analyse(data, AnalysisSpec("y"), new=new).run
    assert "shift-detected" in codes(moved.findings)
    assert claim(moved, moved.cohort("new"), 0.95).text.startswith("Not validated on this cohort")
    assert {one.name for one in moved.cohort("new").shift.moved[:4]} == {f"gene{n}" for n in range(20, 24)}


def test_batches_are_compared_with_the_rest(random):
    data = annotated(cohort(random, 90, 30), plate=["A", "B", "C"] * 30)
    data.values[2::3] *= 3
    found = {one.new_name: one for one in compare_batches(data, "plate")}
    assert (found["C"].detected, found["C"].scale.differs, found["C"].reference_patients) == (True, True, 60)
    assert found["C"].p_value == 3 / 1001
    assert len(compare_batches(data, "site")) == 1


def test_weights_restore_coverage_under_a_covariate_shift(random):
    def draw(size, centre, prefix):
        values = random.normal(size=(size, 4)) + np.array([centre, 0, 0, 0])
        return dataset(values, prefix, y=values[:, 1] + np.exp(0.7 * values[:, 0]) * random.normal(size=size))

    plain, weighted = [], []
    for _ in range(12):
        model = analyse(
            draw(600, 0, "S"),
            AnalysisSpec("y", method="inductive", learner="linear", confidence=0.9, folds=2),
        ).model
        new = draw(300, 1, "N")
        result = predict(model, new, PredictSpec(weighted=True))
        plain.append(read(predict(model, new), "new").covered.mean())
        weighted.append(read(result, "new").covered.mean())
    assert np.mean(plain) < 0.82
    assert 0.88 < np.mean(weighted) < 0.96
    assert 10 < result.cohorts[0].effective_size < 120
    found = claim(result, result.cohorts[0], 0.9)
    assert not found.guaranteed
    assert "approximate" in found.text


@pytest.mark.parametrize("classes", [0, 2])
def test_a_shift_in_only_the_telling_genes_is_found_and_a_batch_of_one_class_is_none(random, classes):
    spec = AnalysisSpec("y", confidence=0.9, method="inductive", folds=2)
    model = analyse(cohort(random, 120, 2000, classes, 1.5), spec).model
    moved = cohort(random, 30, 2000, classes, 1.5, prefix="N")
    moved.values[:, :2] += 3
    assert [predict(one, moved).cohorts[0].conditions.status for one in (model, shareable(model))] == [
        "void"
    ] * 2
    alike = (cohort(random, 30, 2000, classes, 1.5, shares=[1, 0], prefix="N") for _ in range(10))
    assert sum(predict(model, batch).cohorts[0].conditions.status == "guaranteed" for batch in alike) >= 8


@pytest.mark.parametrize("draw", ["normal", "exponential", "poisson"])
@pytest.mark.parametrize(("old", "new"), [(10, 300), (300, 10), (300, 300)])
def test_the_leading_features_raise_no_false_alarms(random, draw, old, new):
    reference, batch = (getattr(random, draw)(size=(size, 2000)).astype(np.float32) for size in (old, new))
    p_values = leading_p_values(_quantiles(reference).T[:, None], np.array([old]), batch)
    assert np.mean(p_values <= 0.005) <= 0.008


def test_a_score_between_and_beyond_the_classes_is_a_shift_and_another_mix_is_not(random):
    def support(labels, shift=0):
        odds = np.exp(random.normal(6 * labels - 3 + shift))
        return np.column_stack([1 / (1 + odds), odds / (1 + odds)])

    def p_value(*new):
        labels = np.arange(48) % 2
        return output_p_value(support(labels), labels, np.arange(48), support(*new))

    assert p_value(np.arange(30) % 2, 3.5) < 0.005
    assert np.mean([p_value(np.ones(100)) <= 0.05 for _ in range(200)]) <= 0.05


def test_patients_beyond_a_class_are_counted_by_their_ranks(random):
    def draw(labels, shift=0):
        return (random.normal(size=(len(labels), 5)) + 3 * labels[:, None] + shift).astype(np.float32)

    labels = np.arange(48) % 2
    assert beyond_p_value(draw(labels), labels, draw(labels[:30], 2)) < 0.001
    assert (
        np.mean([beyond_p_value(draw(labels), labels, draw(np.ones(60))) <= 0.05 for _ in range(300)]) <= 0.05
    )
