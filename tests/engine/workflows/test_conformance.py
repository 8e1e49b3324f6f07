"""Coverage on fresh samples, for every method, learner and guarantee, and proof that the check can fail."""

import numpy as np
import pytest

from confomics.methods.transductive import RefittingPredictor
from confomics.models.learners import LEARNERS
from confomics.models.pipeline import Training
from confomics.models.recipe import Recipe
from confomics.models.targets import ClassTarget
from confomics.planning.proposal import propose
from confomics.progress import SILENT
from confomics.study.samples import read_samples
from confomics.study.spec import AnalysisSpec
from confomics.workflows.fitting import make_problem
from tests.simulated import annotated, cohort, repeated

LEVEL = 0.8
METHODS = ("transductive", "inductive", "cross")


pytestmark = pytest.mark.usefixtures("few_trees")


def fresh_hits(training, fresh, spec):
    """Whether each fresh sample is covered. Nothing is withheld, which could only add to that."""
    proposal = propose(training, spec)
    study, plan, encoding = proposal.study, proposal.plan, proposal.encoding
    problem = make_problem(study, plan, encoding.apply(encoding.match(training)))
    if plan.method.leaves_one_out:
        drawn = [part[study.drawn] for part in (problem.values, problem.observed, problem.groups)]
        predictor = RefittingPredictor(
            problem.fit(study.drawn, SILENT), plan.recipe, *drawn, np.zeros(0), None
        )
    else:
        predictor = plan.method.predictor(problem, proposal.splits.final, SILENT)
    new, rows = read_samples(fresh, study.spec, plan.outcome, study.groups), np.arange(len(fresh.samples))
    values, level = encoding.apply(encoding.match(fresh)), spec.confidence
    evidence = predictor.evidence(plan.outcome, values, rows, new.groups, (level,))
    return plan.outcome.answers(evidence, new.truth.values, rows < 0, 0 * rows, spec, level).covered


def conforms(draw, cohorts=30, pools=(), **settings):
    """Coverage reaches the level, overall and in each pool, without reaching it by keeping everything."""
    random = np.random.default_rng(0)
    tallies = {}
    for seed in range(cohorts):
        training, fresh = draw(random)
        spec = AnalysisSpec("y", **{"confidence": LEVEL, "seed": seed} | settings)
        hits = fresh_hits(training, fresh, spec)
        tallies.setdefault("all", []).append((hits.sum(), len(hits)))
        for column in pools:
            values = np.array(fresh.annotations[column])
            for value in set(values):
                tallies.setdefault(value, []).append((hits[values == value].sum(), (values == value).sum()))
    for hit, tried in (np.transpose(tally) for tally in tallies.values()):
        share = hit.sum() / tried.sum()
        # Samples of one cohort share its luck, so the error is worked out over cohorts.
        error = np.sqrt(np.square(hit - share * tried).sum()) / tried.sum()
        if not spec.confidence - 3 * error <= share < 1:
            return False
    return True


def weak_signal(method, classes=2, samples=40, features=120, fresh=None):
    size = fresh or (8 if method == "transductive" else 100)
    shares = [0.65, 0.35] if classes == 2 else None
    return lambda random: [cohort(random, n, features, classes, 0.6, shares=shares) for n in (samples, size)]


@pytest.mark.parametrize("guarantee", ["overall", "per-class"])
@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("method", METHODS)
def test_classes(method, learner, guarantee):
    pools = ["y"] * (guarantee == "per-class")
    assert conforms(
        weak_signal(method), pools=pools, method=method, learner=learner, guarantee=guarantee, features=10
    )


@pytest.mark.parametrize(
    ("method", "learner"),
    [(m, one) for m in METHODS for one in LEARNERS if m != "transductive" or one in ("blend", "linear")],
)
def test_numbers(method, learner):
    assert conforms(weak_signal(method, classes=0), method=method, learner=learner, features=10)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_defaults(classes):
    assert conforms(weak_signal("transductive", classes, fresh=15), cohorts=60)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "options", [{"score": "margin"}, {"score": "aps"}, {"tune": True, "learner": "linear"}]
)
def test_scores_and_tuning(method, options):
    assert conforms(
        weak_signal(method, classes=3), method=method, guarantee="overall", features=10, **options
    )


@pytest.mark.parametrize("method", ["transductive", "inductive"])
def test_genome_sized_selection(method):
    draw = weak_signal(method, samples=78, features=5000, fresh=10 if method == "transductive" else 100)
    assert conforms(
        draw, 20, method=method, learner="svm", features=100, guarantee="overall", confidence=0.95
    )


def uneven_noise(method):
    def draw(random):
        pair = weak_signal(method, classes=0, samples=60, features=10)(random)
        for data in pair:
            noise = np.where(np.array(data.annotations["site"]) == "north", 6, 0) * random.normal(
                size=len(data.samples)
            )
            data.annotations["y"] = tuple(map(str, np.array(data.annotations["y"], float) + noise))
        return pair

    return draw


@pytest.mark.parametrize("method", METHODS)
def test_groups(method):
    assert conforms(uneven_noise(method), pools=["site"], method=method, group="site")


def test_without_groups_the_noisy_site_is_missed():
    assert not conforms(uneven_noise("inductive"), pools=["site"], method="inductive")


@pytest.mark.parametrize("method", ["inductive", "cross"])
def test_normalised_intervals(method):
    assert conforms(uneven_noise(method), method=method, normalised=True, learner="linear")


def same_patients_again(random):
    return repeated(random, 20, 6, 100), repeated(random, 12, 1, 100, prefix="N")


@pytest.mark.parametrize("method", METHODS)
def test_repeated_patients(method):
    assert conforms(same_patients_again, method=method, patient="patient", guarantee="overall")


@pytest.mark.parametrize("method", METHODS)
def test_the_suite_fails_when_patients_are_split(method):
    assert not conforms(same_patients_again, 10, method=method, guarantee="overall", patient="none")


@pytest.mark.parametrize("method", METHODS)
def test_the_suite_fails_when_selection_is_moved_outside(method):
    def preselected(random):
        training, fresh = weak_signal(method, features=1000)(random)
        labels = ClassTarget(np.unique(training.annotations["y"], return_inverse=True)[1], 2)
        picks = (
            Training(Recipe("linear", LEARNERS["linear"].defaults, 10), training.values, np.arange(40))
            .fit(labels)
            .selected
        )
        return training.take_features(picks), fresh.take_features(picks)

    assert not conforms(preselected, method=method, learner="linear", guarantee="overall")


def test_per_class_calibration_holds_when_class_shares_change():
    def draw(random):
        return cohort(random, 150, 20, shares=[0.8, 0.2]), cohort(random, 100, 20, shares=[0.1, 0.9])

    assert conforms(draw, method="inductive", guarantee="per-class")
    assert not conforms(draw, method="inductive", guarantee="overall")


def test_a_small_class_gets_the_level_that_it_supports():
    def draw(random):
        return annotated(cohort(random, 150, 20), y=["class 0"] * 135 + ["class 1"] * 15), cohort(
            random, 20, 20
        )

    def with_signal(random):
        pair = draw(random)
        for data in pair:
            data.values[:, :5] = random.normal(size=(len(data.values), 5))
            data.values[:, :3] += 0.8 * (np.array(data.annotations["y"]) == "class 1")[:, None]
        return pair

    def cases_covered(**settings):
        random, hits = np.random.default_rng(0), []
        for training, fresh in (with_signal(random) for _ in range(25)):
            covered = fresh_hits(training, fresh, AnalysisSpec("y", **settings))
            hits.extend(covered[np.array(fresh.annotations["y"]) == "class 1"])
        return np.mean(hits)

    assert cases_covered() > 0.89  # 15 of 16, less the error of the simulation.
    assert cases_covered(guarantee="overall") < 0.75


@pytest.mark.parametrize("method", ["transductive", "inductive"])
@pytest.mark.parametrize("tail", [0.5, 1.5])
def test_the_automatic_scale_is_inside_the_proof(method, tail):
    def draw(random):
        pair = weak_signal(method, classes=0, samples=20, features=5, fresh=20)(random)
        return [annotated(one, y=np.exp(tail * np.array(one.annotations["y"], float))) for one in pair]

    assert conforms(draw, 60, method=method)


def test_a_panel_s_guarantee_that_is_chosen_from_the_class_sizes():
    """The rarer class has about as many patients as its own guarantee needs."""

    def draw(random):
        return [cohort(random, size, 10, effect=0.6, shares=[0.8, 0.2]) for size in (38, 200)]

    chosen = {
        propose(
            draw(np.random.default_rng(seed))[0], AnalysisSpec("y", confidence=LEVEL, panel=5)
        ).plan.outcome.guarantee
        for seed in range(10)
    }
    assert chosen == {"overall", "per-class"}
    assert conforms(draw, 80, panel=5)
