from dataclasses import replace

import numpy as np
import pytest

from confomics.conformal.ranks import kept
from confomics.data.identity import fingerprints
from confomics.models.pipeline import Training
from confomics.models.targets import ClassTarget, NumberTarget
from confomics.outcomes.classes import Classes
from confomics.outcomes.kind import Room
from confomics.outcomes.scale import fenced_scale, reachable_scales
from confomics.progress import SILENT
from confomics.study.spec import AnalysisSpec
from confomics.workflows.analyse import analyse
from tests.simulated import annotated, cohort, dataset, figures, read

TRANSDUCTIVE = AnalysisSpec("y", method="transductive", guarantee="overall", folds=2, patient="none")


@pytest.mark.parametrize("guarantee", ["overall", "per-class"])
@pytest.mark.parametrize(("learner", "features"), [("blend", 0), ("linear", 12), ("svm", 12)])
def test_p_values_equal_a_refit_from_scratch(learner, features, guarantee):
    random = np.random.default_rng(0)
    data, new = cohort(random, 24, 300, 3), cohort(random, 3, 300, 3, prefix="N")
    result = analyse(
        data, replace(TRANSDUCTIVE, learner=learner, features=features, guarantee=guarantee), new=new
    ).run
    labels = result.cohorts[0].truth.astype(int)

    def brute_force(others, known, sample, candidate):
        bag, outcome = np.vstack([others, sample]), np.append(known, candidate)
        training = Training(result.plan.recipe, bag, np.arange(len(bag)))
        chances, own = (
            training.own_probabilities([ClassTarget(outcome, 3)])[0],
            np.eye(3, dtype=bool)[outcome],
        )
        scores = np.where(own, 0, chances).max(axis=1) - chances[own]
        return np.mean(
            scores[outcome == candidate if guarantee == "per-class" else slice(None)] >= scores[-1]
        )

    left_out = [
        (np.delete(data.values, row, 0), np.delete(labels, row), data.values[row]) for row in range(24)
    ]
    cases = [*left_out, *((data.values, labels, sample) for sample in new.values)]
    expected = [[brute_force(*case, candidate) for candidate in range(3)] for case in cases]
    assert np.vstack([one.evidence.p_values for one in result.cohorts]).tolist() == expected


@pytest.mark.parametrize(("learner", "features"), [("blend", 0), ("linear", 4)])
def test_intervals_equal_a_refit_at_every_candidate_outcome(learner, features):
    random = np.random.default_rng(1)
    data, new = cohort(random, 29, 40, 0, 2, 2), cohort(random, 1, 40, 0, 2, 2, prefix="N")
    data = dataset(data.values, y=["40", *data.annotations["y"][1:]])
    result = analyse(
        data, replace(TRANSDUCTIVE, learner=learner, features=features, confidence=0.8), new=new
    ).run
    training = Training(result.plan.recipe, np.vstack([data.values, new.values]), np.arange(30))
    grid, inside = np.arange(-10, 10, 0.02), []
    for candidate in grid:
        outcome = np.append(result.cohorts[0].truth, candidate)
        fifths = np.array([-1.28, -0.52, 0, 0.52, 1.28])[outcome.argsort().argsort() // 6]
        fitted = fenced_scale(outcome, "auto").for_a_fit(outcome)
        residuals = np.abs(
            training.left_out_residuals([NumberTarget(fifths)], fitted[None, :, None])[0, :, 0]
            + outcome
            - fitted
        )
        inside.append(kept(np.mean(residuals >= residuals[-1]), 0.8))
    found = read(result, "new")
    assert (found.lower[0], found.upper[0]) == pytest.approx(
        (grid[inside].min(), grid[inside].max()), abs=0.021
    )


@pytest.mark.parametrize("twins", [False, True])
@pytest.mark.parametrize("learner", ["blend", "linear", "svm", "forest", "xgboost"])
def test_neither_row_order_nor_ids_change_a_p_value(learner, twins, few_trees):
    random = np.random.default_rng(2)
    data = cohort(random, 24, 3 if twins else 30, informative=2)
    values, order = (data.values > 0) if twins else data.values, random.permutation(24)
    labels = np.array(data.annotations["y"])
    spec = replace(TRANSDUCTIVE, learner=learner, features=2)
    first, second = (
        analyse(dataset(values[rows], y=labels[rows]), spec).run for rows in (np.arange(24), order)
    )
    assert figures(first.cohorts[0].evidence)[order].tolist() == figures(second.cohorts[0].evidence).tolist()


@pytest.mark.parametrize("classes", [0, 2])
def test_a_samples_own_outcome_never_reaches_its_region(classes):
    data = cohort(np.random.default_rng(3), 30, 200, classes)
    outcomes = list(data.annotations["y"])
    outcomes[0] = next(text for text in outcomes if text != outcomes[0])
    spec = replace(TRANSDUCTIVE, outcome_scale="plain")
    first, second = (analyse(one, spec).run.cohorts[0] for one in (data, dataset(data.values, y=outcomes)))
    np.testing.assert_allclose(figures(first.evidence)[0], figures(second.evidence)[0], atol=1e-6)


def test_the_choice_of_guarantee_treats_the_new_patient_like_the_others():
    """Whichever member of a bag is the new one, all are ranked by the same rule."""
    for bag in np.ndindex(4, 4, 4):
        sizes = np.array(bag) + 18
        apart = set()
        for label in range(3):
            labels = np.repeat(np.arange(3.0), sizes - np.eye(3, dtype=int)[label])
            room = Room(labels[:, None], np.arange(len(labels)), 20, calibrate=True, pooled=False)
            apart.add(label in Classes(("a", "b", "c")).settled(AnalysisSpec("y"), room).ranked_apart)
        assert apart == {bool(sizes.min() >= 20)}


@pytest.mark.parametrize("seed", range(20))
def test_every_scale_that_a_new_outcome_could_lead_to_is_allowed_for(seed):
    random = np.random.default_rng(seed)
    known = np.exp(random.uniform(0.3, 0.9) * random.standard_t(3, 20))
    allowed = reachable_scales(known, "auto")
    for newcomer in np.exp(np.linspace(-6, 6, 200)):
        assert fenced_scale(np.append(known, newcomer), "auto") in allowed


def test_far_outliers_do_not_widen_the_intervals_of_the_rest():
    data = cohort(np.random.default_rng(4), 120, 10, classes=0, effect=3)
    spoilt = dataset(data.values, y=["1e9", "-1e7", *data.annotations["y"][2:]])
    clean, found = (read(analyse(one, replace(TRANSDUCTIVE, confidence=0.9)).run) for one in (data, spoilt))
    assert np.median(found.upper - found.lower) < 2 * np.median(clean.upper - clean.lower)


def test_a_class_that_just_has_its_own_level_keeps_it_for_a_patient_who_is_left_out():
    values = np.random.default_rng(0).normal(size=(109, 30))
    values[:50, :5] += 2
    result = analyse(dataset(values, y=["a"] * 50 + ["b"] * 50 + ["rare"] * 9), AnalysisSpec("y", folds=2))
    assert read(result.run).covered[100:].sum() >= 8


@pytest.mark.parametrize(
    ("effect", "width", "survival"), [(0.5, 300, False), (30, 300, False), (1, 8, False), (1, 300, True)]
)
def test_an_updated_refit_for_a_number_equals_one_from_nothing(effect, width, survival):
    random = np.random.default_rng(0)
    data, spec = cohort(random, 64, width, 0, effect, 3), AnalysisSpec("y", confidence=0.8, folds=2)
    if survival:
        times = np.exp(np.array(data.annotations["y"], float))
        data = annotated(data, y=times, event=(random.random(64) < 0.8).astype(int))
        spec = replace(spec, event="event")
    model = analyse(data.take_samples(np.arange(60)), spec).model
    predictor, outcome, levels = model.predictor, model.plan.outcome, (0.5, 0.8, 0.9)
    shortcut = outcome.shortcut(predictor)
    for sample in data.values[60:, None]:
        assert shortcut.takes(sample, fingerprints(sample))
        found = shortcut.answers(sample, fingerprints(sample), np.zeros(1, int), levels, SILENT)[0]
        expected = predictor.answer(outcome, sample, 0, levels, SILENT)
        np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-3)
