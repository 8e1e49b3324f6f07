from dataclasses import replace

import numpy as np
import pytest

from confomics.findings import Refusal
from confomics.planning.local_labels import assured_size, label_goals, local_support
from confomics.results.claims import claim, findings_at
from confomics.study.spec import AnalysisSpec
from confomics.workflows.adopt import AdoptSpec, adopt, check_adoption
from confomics.workflows.analyse import analyse
from confomics.workflows.explain import explain
from confomics.workflows.local_site import local_site
from confomics.workflows.predict import predict
from confomics.workflows.share import shareable
from tests.benchmarks import sites
from tests.simulated import annotated, codes, cohort, read, repeated

WIDTH = 30
LEVELS = np.random.default_rng(1).uniform(4, 12, WIDTH).astype(np.float32)
OFFSETS, GAINS = np.random.default_rng(2).uniform((-3, 0.5), (3, 2), (WIDTH, 2)).T.astype(np.float32)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def at_home(random, size, classes=2, prefix="S", effect=2.5, **more):
    data = cohort(random, size, WIDTH, classes, effect, informative=6, prefix=prefix, **more)
    return replace(data, values=data.values + LEVELS)


def elsewhere(*arguments, **settings):
    data = at_home(*arguments, **settings)
    return replace(data, values=data.values * GAINS + OFFSETS)


def as_ct(*arguments, **settings):
    data = at_home(*arguments, **settings)
    return replace(data, values=35 - data.values + OFFSETS)


def parent(random, classes=2, effect=2.5, **settings):
    spec = AnalysisSpec("y", **{"confidence": 0.9, "fixed_panel": True} | settings)
    return analyse(at_home(random, 90, classes, effect=effect), spec).model


def later(model, data):
    return read(predict(model, data), "new")


def accuracy(found, data):
    return np.mean(found.prediction == [int(text[-1]) for text in data.annotations["y"]])


@pytest.mark.parametrize("classes", [0, 2])
def test_fresh_samples_are_covered_at_exactly_the_rate_that_the_ranks_give(random, classes):
    model, covered = parent(random, classes, 0.7, method="inductive", guarantee="overall"), []
    for _ in range(80):
        adopted = adopt(model, elsewhere(random, 18, classes, "L", 0.7)).model
        found = later(adopted, elsewhere(random, 60, classes, "N", 0.7))
        covered.append(found.covered[found.kind != "withheld"].mean())
    assert adopted.counts.calibrating_patients == 10
    assert np.mean(covered) == pytest.approx(10 / 11, abs=0.025)


@pytest.mark.parametrize("method", ["transductive", "inductive", "cross"])
def test_a_model_without_rows_gets_its_accuracy_back(random, method):
    model = shareable(parent(random, 3, method=method))
    local, new = elsewhere(random, 36, 3, "L"), elsewhere(random, 200, 3, "N")
    adopted, frozen = adopt(model, local), adopt(model, local, AdoptSpec(frozen=True))
    assert accuracy(later(adopted.model, new), new) > max(0.92, accuracy(later(frozen.model, new), new))
    assert adopted.run.before.shift.detected
    assert "not-aligned" in codes(frozen.run.findings) - codes(adopted.run.findings)
    assert adopted.model.lineage[0] == model.id != adopted.model.id != frozen.model.id
    assert adopted.run.cohorts[0].samples == local.samples


def test_a_later_sample_gets_the_same_answer_alone_and_without_the_local_rows(random):
    model = adopt(parent(random), elsewhere(random, 30, prefix="L")).model
    new = elsewhere(random, 20, prefix="N")
    together = predict(model, new).cohorts[0]
    alone = predict(shareable(model), new.take_samples(np.array([7]))).cohorts[0]
    assert (alone.evidence.p_values[0] == together.evidence.p_values[7]).all()
    assert alone.novelty[0] == together.novelty[7]


def test_the_patients_who_calibrate_have_no_say_in_the_fit(random):
    model, local = parent(random), elsewhere(random, 30, prefix="L")
    changed = replace(local, values=local.values.copy())
    changed.values[local_site(model, local, AdoptSpec()).split.calibrating] *= -50
    first, second = (
        adopt(model, data).model.predictor.plain.score(local.values, np.arange(30)).predicted
        for data in (local, changed)
    )
    assert (first == second).all()


@pytest.mark.parametrize("classes", [0, 2])
def test_ct_values_are_reversed_and_others_are_not(random, classes):
    model = parent(random, classes)
    for site, falls in ((as_ct, True), (elsewhere, False)):
        adopted, new = adopt(model, site(random, 30, classes, "L")).model, site(random, 100, classes, "N")
        assert ("reversed" in adopted.plan.reason) == falls
        assert (adopted.feature_use[0].effect == -model.feature_use[0].effect) == falls
        truth = [float(text.split()[-1]) for text in new.annotations["y"]]
        assert np.corrcoef(later(adopted, new).prediction, truth)[0, 1] > 0.75
    forced = adopt(model, as_ct(random, 30, classes, "L"), AdoptSpec(direction="same"))
    assert "reversed" not in forced.model.plan.reason


def test_a_model_of_counts_is_adopted_on_delta_ct_of_a_few_genes(random):
    def expression(size, prefix):
        data = cohort(random, size, 300, effect=2, informative=8, prefix=prefix)
        return replace(data, values=data.values + np.linspace(9, 1, 300, dtype=np.float32))

    def qpcr(size, prefix):
        data = expression(size, prefix).take_features(np.arange(10))
        return replace(data, values=8 - data.values, value_kind="ct")

    training = expression(80, "S")
    training = replace(training, values=random.poisson(2**training.values).astype(np.float32))
    model = analyse(training, AnalysisSpec("y", confidence=0.9)).model
    adopted, new = adopt(shareable(model), qpcr(30, "L")), qpcr(100, "N")
    assert (model.plan.settings["transform"], adopted.model.plan.settings["transform"]) == ("log-cpm", "none")
    assert adopted.model.needed_features == new.features
    assert "features-unmeasured" in codes(adopted.run.findings)
    assert accuracy(later(adopted.model, new), new) > 0.9


@pytest.mark.usefixtures("few_trees")
@pytest.mark.parametrize("learner", ["blend", "xgboost"])
def test_an_adopted_model_explains_itself_from_the_measured_features(random, learner):
    model = parent(random, learner=learner, method="inductive", features=0)
    local = elsewhere(random, 30, prefix="L").take_features(np.arange(2, WIDTH))
    local.values[:, 0] = np.nan
    adopted = adopt(model, local).model
    [found] = explain(adopted, local, local.samples[:1])
    assert set(found.features) <= set(local.features[1:])
    outputs = adopted.predictor.plain.pipeline.main.outputs(local.values[:, 1:], np.arange(1))[0]
    assert found.baseline + found.contributions.sum(axis=0) == pytest.approx(outputs, abs=1e-4)
    again = adopt(adopted, as_ct(random, 30, prefix="M").take_features(np.arange(4, WIDTH))).model
    assert again.lineage == (adopted.id, model.id)


def test_features_matched_by_gene_earn_the_guarantee_once_adopted(random):
    genes = tuple(f"RPL{number}" for number in range(3, 3 + WIDTH))

    def named(data, platform):
        return replace(data, features=tuple(f"{platform}{at}_at" for at in range(WIDTH)), symbols=genes)

    spec = AnalysisSpec("y", confidence=0.9, fixed_panel=True)
    model = analyse(named(at_home(random, 60), "1"), spec).model
    adopted = adopt(model, named(elsewhere(random, 30, prefix="L"), "2")).model
    result = predict(adopted, named(elsewhere(random, 30, prefix="N"), "2"))
    assert result.cohorts[0].conditions.same_meaning.state == "established"
    assert read(result, "new").covered.mean() > 0.7
    third = predict(adopted, named(elsewhere(random, 30, prefix="N"), "3"))
    assert third.cohorts[0].conditions.same_meaning.state == "untested"


def test_unlabelled_samples_align_when_labels_are_scarce(random):
    model, local = parent(random), elsewhere(random, 60, prefix="L")
    blanked = annotated(local, y=[*local.annotations["y"][:10], *[""] * 50])
    adopted = adopt(model, blanked)
    assert adopted.model.counts.calibrating_patients == 10
    assert adopted.model.plan.reason.startswith("20 local patients")
    assert accuracy(read(adopted.run, "unlabelled"), local.take_samples(np.arange(10, 60))) > 0.9


def test_a_small_class_keeps_its_calibrators_under_a_guarantee_for_each(random):
    model, local = parent(random), elsewhere(random, 60, prefix="L")
    labels = np.array(local.annotations["y"])
    rows = np.concatenate(
        [np.flatnonzero(labels == name)[:size] for name, size in (("class 0", 10), ("class 1", 20))]
    )
    [told] = (
        one for one in adopt(model, local.take_samples(rows)).model.findings if one.code == "small-classes"
    )
    assert told.settings == ("each_class",)
    adopted = adopt(model, local.take_samples(rows), AdoptSpec(each_class=True)).model
    assert (adopted.counts.class_calibrating, adopted.plan.outcome.guarantee) == ((10, 10), "per-class")


def test_adoption_says_how_many_are_needed(random):
    data = cohort(random, 60, 20)
    model, few = analyse(data, AnalysisSpec("y")).model, cohort(random, 12, 20, prefix="L")
    assert "20 labelled local patients" in local_support(model)
    assert [goal.patients for goal in label_goals(model.spec, ())][:2] == [20, 28]
    assert "too-few-samples" in codes(findings_at(adopt(model, few).run, 0.95))
    assert "8 too few" in check_adoption(model, few, AdoptSpec())[0].message
    with pytest.raises(Refusal, match="already seen"):
        adopt(model, data)
    with pytest.raises(Refusal, match="have to be aligned"):
        adopt(model, few, AdoptSpec(direction="reversed"))


def test_the_assured_size_agrees_with_a_simulation(random):
    def assurance(size):
        thresholds = np.sort(random.random((20_000, size)), axis=1)[:, size - (size + 1) // 10]
        return np.mean(thresholds > 0.85)

    assert assurance(assured_size(0.9) - 1) < 0.952
    assert min(assurance(assured_size(0.9) + more) for more in range(10)) > 0.946


def test_repeated_local_patients_count_once(random):
    model = analyse(repeated(random, 40, 2, 20), AnalysisSpec("y", patient="patient", confidence=0.8)).model
    local = repeated(random, 16, 4, 20, prefix="L")
    site = local_site(model, local, AdoptSpec())
    patients = site.study.samples.patients
    assert not set(patients[site.split.aligning]) & set(patients[site.split.calibrating])
    assert adopt(model, local).model.counts.calibrating_patients == 8
    unaware = analyse(cohort(random, 60, 20), AnalysisSpec("y", confidence=0.8)).model
    assert adopt(unaware, local).model.counts.patients == 16
    with pytest.raises(Refusal, match="counts patients by"):
        adopt(model, cohort(random, 40, 20, prefix="L"))


def test_a_preselected_list_stays_void_unless_the_user_vouches(random):
    model, local = parent(random, fixed_panel=False, preselected=True), at_home(random, 30, prefix="L")
    for use, guaranteed in ((AdoptSpec(), False), (AdoptSpec(fixed_panel=True), True)):
        run = adopt(model, local, use).run
        assert claim(run, run.cohorts[0], 0.9).guaranteed == guaranteed


def test_a_log_scale_model_refuses_local_zeros_and_keeps_its_scale(random):
    def positive(data):
        return annotated(data, y=np.exp(np.array(data.annotations["y"], float)))

    spec = AnalysisSpec("y", confidence=0.9, outcome_scale="log")
    model = analyse(positive(at_home(random, 90, 0)), spec).model
    local = positive(elsewhere(random, 30, 0, "L"))
    assert adopt(model, local).model.plan.outcome.scale == "log"
    with pytest.raises(Refusal, match="above zero"):
        adopt(model, annotated(local, y=["0", *local.annotations["y"][1:]]))


def test_a_clinical_column_is_neither_aligned_nor_reversed(random):
    def with_age(data, mean):
        return annotated(data, age=random.normal(mean, 5, len(data.samples)).round())

    spec = AnalysisSpec("y", confidence=0.9, covariates=("age",))
    model = analyse(with_age(at_home(random, 60), 50), spec).model
    adopted = adopt(model, with_age(as_ct(random, 30, prefix="L").take_features(np.arange(9)), 70)).model
    scaler = adopted.predictor.plain.pipeline.main.scaler
    assert adopted.encoding.names[scaler.columns[-1]] == "age"
    assert scaler.mean[-1] == pytest.approx(50, abs=2)
    assert (scaler.deviation[:-1] < 0).all() and scaler.deviation[-1] > 0


def test_a_time_to_an_event_is_adopted_with_both_its_guarantees(random):
    def followed(data):
        times = np.exp(-np.array(data.annotations["y"], float) / 2) * random.exponential(
            10, len(data.samples)
        )
        lost = random.exponential(60, len(times))
        return annotated(data, y=np.minimum(times, lost), dead=(times <= lost).astype(int)), times

    spec = AnalysisSpec("y", event="dead", horizon=6, confidence=0.8, method="inductive", fixed_panel=True)
    model, found = shareable(analyse(followed(at_home(random, 150, 0))[0], spec).model), []
    for _ in range(12):
        adopted = adopt(model, followed(as_ct(random, 60, 0, "L"))[0]).model
        new, times = followed(as_ct(random, 100, 0, "N"))
        answers = later(adopted, new)
        early, free = answers.regions[times <= 6, 0], answers.regions[times > 6, 1]
        found.append(
            [early.mean(), free.mean(), np.mean(times >= answers.lower), np.mean(answers.kind == "single")]
        )
    *covered, single = np.mean(found, axis=0)
    assert min(covered) > 0.77 and single > 0.6


def test_ordered_classes_are_adopted(random):
    def graded(data):
        return annotated(
            data, y=[f"class {at}" for at in np.digitize(np.array(data.annotations["y"], float), [-1, 1])]
        )

    spec = AnalysisSpec("y", order=("class 0", "class 1", "class 2"), confidence=0.9, fixed_panel=True)
    model = analyse(graded(at_home(random, 90, 0)), spec).model
    new = graded(as_ct(random, 300, 0, "N"))
    found = later(adopt(model, graded(as_ct(random, 90, 0, "L"))).model, new)
    assert found.covered.mean() > 0.82 and accuracy(found, new) > 0.62
    assert not (found.regions == [True, False, True]).all(axis=1).any()


def test_a_confounded_model_stays_void_and_local_batches_can_be_vouched_for(random):
    def plated(data):
        return annotated(data, plate=[f"P{text[-1]}" for text in data.annotations["y"]])

    spec, local = AnalysisSpec("y", confidence=0.9, fixed_panel=True), elsewhere(random, 40, prefix="L")
    confounded, sound = (
        analyse(data, spec).model for data in (plated(at_home(random, 60)), at_home(random, 60))
    )
    vouching = AdoptSpec(fixed_panel=True, no_batches=True)
    adopted = shareable(adopt(shareable(confounded), local, vouching).model)
    assert predict(adopted, elsewhere(random, 20, prefix="N")).cohorts[0].conditions.status == "void"
    assert adopt(sound, plated(local)).model.conditions.unconfounded.finding.settings == ("no_batches",)
    assert adopt(sound, plated(local), vouching).model.conditions.status == "guaranteed"


def test_many_local_patients_are_ranked_in_parts(random):
    found = read(adopt(parent(random, 0, method="inductive"), elsewhere(random, 720, 0, "L")).run)
    assert found.covered.mean() == pytest.approx(0.9, abs=0.02)


def test_a_list_drawn_up_from_the_local_outcomes_is_noticed(random):
    model = analyse(
        cohort(random, 60, 3000), AnalysisSpec("y", confidence=0.9, method="inductive", folds=2)
    ).model
    local = cohort(random, 60, 3000, effect=0, prefix="L")
    first = np.array(local.annotations["y"]) == "class 0"
    best = np.argsort(-np.abs(local.values[first].mean(axis=0) - local.values[~first].mean(axis=0)))[:60]
    for columns, status in ((np.sort(best), "void"), (np.arange(60), "guaranteed")):
        assert adopt(model, local.take_features(columns)).model.conditions.status == status


@pytest.mark.parametrize(
    ("study", "home", "away", "least_single"), [("aml", "1", "3", 0.85), ("breast", "VDX", "NKI", 0.7)]
)
def test_thirty_labels_restore_a_public_model_on_another_platform(
    public_data, study, home, away, least_single
):
    outcome, cohorts = sites.STUDIES[study](public_data / "cohorts")
    covered, accurate, single, _ = sites.adoption(
        sites.handed_on(cohorts[home], outcome), cohorts[away], AdoptSpec(), 6
    )
    assert min(covered, accurate) >= 0.85 and single >= least_single


def test_an_outcome_that_the_site_lacks_is_named_and_the_remedy_works(random):
    def drugs(size, prefix, *names):
        return annotated(
            at_home(random, size, prefix=prefix), **{name: random.normal(size=size) for name in names}
        )

    model = analyse(
        drugs(60, "S", "a", "b"), AnalysisSpec("a", further_outcomes=("b",), confidence=0.8)
    ).model
    local = drugs(40, "L", "a")
    with pytest.raises(Refusal, match=r"needs “b”.*add a blank column"):
        adopt(model, local)
    run = adopt(model, annotated(local, b=[""] * 40)).run
    assert np.isfinite(run.answers(run.cohorts[0], 0.8).upper).all(axis=0).tolist() == [True, False]
