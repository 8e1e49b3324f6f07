"""The engine's heavy steps, each beside a peer. All data are simulated."""

from functools import partial

import numpy as np

from confomics.models.mrmr import Mrmr
from confomics.models.scaling import standardise
from confomics.models.targets import ClassTarget, relevance
from confomics.planning.proposal import propose
from confomics.progress import SILENT
from confomics.shift.mmd import gaussian_kernel, mmd_test
from confomics.study.spec import AnalysisSpec
from confomics.workflows.analyse import analyse
from confomics.workflows.fitting import make_problem
from tests.benchmarks.reading import best_of
from tests.simulated import cohort, dataset


def expression(samples, features, classes=2, seed=0):
    """Log expression with pathways that make genes correlate, and a signal in fifty."""
    random = np.random.default_rng(seed)
    data = cohort(random, samples, features, classes, effect=0.8, informative=50)
    pathways = random.standard_normal((samples, 10), np.float32) @ random.standard_normal(
        (10, features), np.float32
    )
    return dataset(
        data.values + pathways / 4 + random.normal(8, 1.5, features).astype(np.float32), **data.annotations
    )


def _labels(data):
    return np.unique(data.annotations["y"], return_inverse=True)[1]


def _mrmrs(frame, labels, count):
    import mrmrs
    import polars

    picked = mrmrs.mrmr(frame, polars.Series("y", labels), count, "classification")
    return [int(feature.name.removeprefix("column_")) for feature in picked]


def selection():
    import polars

    for samples, features, classes, count, target in ((78, 33_297, 2, 100, 25), (1_032, 29_377, 3, 20, 5)):
        data = expression(samples, features, classes)
        outcome = ClassTarget(_labels(data), classes)

        def ours(data=data, outcome=outcome, count=count):
            standard, scaler = standardise(data.values, np.arange(len(data.values)))
            return Mrmr(standard, scaler.deviation > 0).select(relevance(standard, outcome), count).tolist()

        peer = partial(_mrmrs, polars.DataFrame(data.values), outcome.values, count)
        same = f"{len(set(ours()) & set(peer()))} the same"
        work = f"MRMR, {samples:,} × {features:,}, {count} kept ({same})"
        yield work, "mrmrs", best_of(ours, 7), best_of(peer), target


def leave_one_out():
    import polars
    from sklearn.linear_model import RidgeClassifier
    from sklearn.preprocessing import scale

    data = expression(78, 33_297)
    # The peer leaves no site out either.
    spec = AnalysisSpec(
        "y", method="transductive", learner="linear", features=100, guarantee="overall", site="none"
    )
    labels, frame = _labels(data), polars.DataFrame(data.values)

    def refit():
        chosen = scale(data.values[:, _mrmrs(frame, labels, 100)].astype(float))
        RidgeClassifier(100).fit(chosen, labels).decision_function(chosen)

    analysis = analyse(data, spec)
    predictor, outcome = analysis.model.predictor, analysis.run.plan.outcome
    for row in (0, 41):  # From scratch, with nothing shared between refits.
        scratch = predictor.answer(outcome, data.values[[row]], 0, (), SILENT, replaces=row)
        assert np.array_equal(scratch, analysis.run.cohorts[0].evidence.p_values[row])
    work = "Transductive leave-one-out, 78 × 33,297, 100 selected inside; the whole run"
    yield (
        work,
        "156 refits of mrmrs and scikit-learn",
        best_of(partial(analyse, data, spec)),
        156 * best_of(refit),
        100,
    )


def discrepancy():
    kernel = gaussian_kernel(np.random.default_rng(0).standard_normal((1_032 + 789, 200), np.float32))

    def reindexing(permutations=50):
        for seed in range(permutations):
            first, second = np.split(np.random.default_rng(seed).permutation(len(kernel)), [1_032])
            blocks = (np.ix_(first, first), np.ix_(second, second), np.ix_(first, second))
            [kernel[block].mean() for block in blocks]

    ours = best_of(partial(mmd_test, kernel, 1_032), 7)
    yield (
        "MMD, 1,032 against 789, 1,000 permutations",
        "re-indexing the kernel",
        ours,
        20 * best_of(reindexing),
        100,
    )


def cross_conformal():
    from mapie.regression import CrossConformalRegressor
    from sklearn.linear_model import Ridge
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    random = np.random.default_rng(0)
    data, new = (cohort(random, size, 100, classes=0) for size in (5_000, 20_000))
    spec = AnalysisSpec("y", method="cross", learner="linear", confidence=0.9)
    planned = propose(data, spec)
    folds = [(split.fit, split.calibrate) for split in planned.splits.final.splits]

    def ours():
        problem = make_problem(planned.study, planned.plan, data.values)
        predictor = planned.plan.method.final(problem, planned.splits, SILENT)
        rows = np.arange(len(new.values))
        found = predictor.evidence(problem.outcome, new.values, rows, np.zeros_like(rows), problem.levels)
        return found.upper[:, problem.levels.index(0.9)]

    def peer():
        from sklearn.model_selection import PredefinedSplit

        held = np.empty(5_000, int)
        for number, (_, rows) in enumerate(folds):
            held[rows] = number
        regressor = CrossConformalRegressor(
            make_pipeline(StandardScaler(), Ridge(100)), 0.9, cv=PredefinedSplit(held)
        )
        return regressor.fit_conformalize(data.values, planned.study.samples.truth.values).predict_interval(
            new.values
        )[1][:, 1, 0]

    assert np.allclose(ours(), peer(), atol=0.01)
    yield "CV+ with ridge, 5,000 × 100, 20,000 new samples", "MAPIE", best_of(ours), best_of(peer, 2), 2


def rows(scratch):
    for part in (selection, leave_one_out, discrepancy, cross_conformal):
        yield from part()
