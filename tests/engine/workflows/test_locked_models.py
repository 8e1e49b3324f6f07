import zipfile
from dataclasses import replace

import numpy as np
import pytest

from confomics.findings import Refusal
from confomics.results.claims import claim
from confomics.storage.model_file import load_model, save_model
from confomics.study.spec import AnalysisSpec
from confomics.workflows.adopt import adopt
from confomics.workflows.analyse import analyse
from confomics.workflows.predict import predict
from confomics.workflows.refit import shared_features
from tests.simulated import annotated, codes, cohort, figures, read

EVERY_KIND = [
    (classes, method, learner)
    for classes in (3, 0)
    for method in ("transductive", "inductive", "cross")
    for learner in ("blend", "linear", "svm", "forest", "xgboost")
    if classes or method != "transductive" or learner in ("blend", "linear")
]


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("classes", "method", "learner"), EVERY_KIND)
def test_a_saved_model_answers_as_the_run_did(random, tmp_path, few_trees, classes, method, learner):
    data, new = cohort(random, 30, 25, classes), cohort(random, 6, 26, classes, prefix="N")
    spec = AnalysisSpec("y", method=method, learner=learner, features=6, confidence=0.8, folds=2)
    analysis = analyse(data, spec, new=new)
    save_model(analysis.model, tmp_path / "model.cfm", patient_data=True)
    model, expected = load_model(tmp_path / "model.cfm"), analysis.run.cohort("new")
    for given, rows in (
        (new, slice(None)),
        (new.take_features(np.arange(26)[::-1]), slice(None)),
        (new.take_samples(np.array([4])), [4]),
    ):
        found = predict(model, given).cohort("new")
        np.testing.assert_allclose(
            figures(found.evidence), figures(expected.evidence)[rows], rtol=0, atol=1e-12
        )
        assert found.novelty.tolist() == expected.novelty[rows].tolist()


@pytest.mark.parametrize("method", ["transductive", "inductive"])
def test_a_model_holds_no_ids(random, tmp_path, method):
    data = annotated(cohort(random, 40, 20, prefix="SECRET"), who=[f"SECRET{row}" for row in range(40)])
    model = analyse(data, AnalysisSpec("y", method=method, patient="who")).model
    save_model(model, tmp_path / "model.cfm")
    with zipfile.ZipFile(tmp_path / "model.cfm") as archive:
        assert {name.rsplit(".")[-1] for name in archive.namelist()} == {"json", "npy", "txt"}
        assert not any(b"secret" in archive.read(name).lower() for name in archive.namelist())


def test_damaged_and_foreign_files_are_refused(random, tmp_path):
    path = tmp_path / "model.cfm"
    save_model(analyse(cohort(random, 30, 20), AnalysisSpec("y")).model, path)
    whole = path.read_bytes()
    for content in (b"", b"sample,y\n", whole[: len(whole) // 2], whole[:300] + b"\0" * 40 + whole[340:]):
        path.write_bytes(content)
        with pytest.raises(Refusal, match="damaged"):
            load_model(path)


def test_a_model_that_would_refit_differently_says_so(random):
    model = analyse(cohort(random, 30, 20), AnalysisSpec("y")).model
    changed = replace(
        model, predictor=replace(model.predictor, check_scores=model.predictor.check_scores[::-1])
    )
    with pytest.raises(Refusal, match="check answers"):
        predict(changed, cohort(random, 2, 20))


def test_needed_features_are_named_and_others_are_not_needed(random):
    data, new = cohort(random, 60, 50, effect=3), cohort(random, 8, 50, effect=3, prefix="N")
    spec = AnalysisSpec("y", method="inductive", learner="linear", features=4)
    model = analyse(data, spec).model
    needed = np.array([new.features.index(name) for name in model.needed_features])
    only_needed, whole = (predict(model, one).cohorts[0].evidence for one in (new.take_features(needed), new))
    assert figures(only_needed).tolist() == figures(whole).tolist()

    lacking = new.take_features(np.delete(np.arange(50), needed[0]))
    blank = replace(new, values=np.where(np.arange(50) == needed[0], np.float32("nan"), new.values))
    for given in (lacking, blank, blank.take_samples(np.array([0]))):
        with pytest.raises(Refusal, match=f"“{model.needed_features[0]}”"):
            predict(model, given)
        assert len(predict(analyse(shared_features(data, given), spec).model, given).cohorts[0].samples) > 0


def test_one_sample_may_have_the_gaps_that_training_samples_had(random):
    data, new = cohort(random, 60, 30), cohort(random, 1, 30, prefix="N")
    data.values[:20, 7] = new.values[0, 7:9] = np.nan
    result = predict(analyse(data, AnalysisSpec("y")).model, new)
    assert "“gene7”, “gene8”" in next(
        one.message for one in result.findings if one.code == "new-values-filled"
    )


def test_ranks_ignore_extra_features_and_a_change_of_units(random):
    data, new = cohort(random, 50, 40, effect=2), cohort(random, 10, 60, effect=2, prefix="N")
    model = analyse(data, AnalysisSpec("y", transform="rank")).model
    plain, rescaled = new.take_features(np.arange(40)), replace(new, values=np.exp(new.values))
    assert (
        figures(predict(model, plain).cohorts[0].evidence).tolist()
        == figures(predict(model, rescaled).cohorts[0].evidence).tolist()
    )


@pytest.mark.parametrize("genotypes", [False, True])
def test_training_samples_are_known_again_even_rounded_or_after_an_adoption(random, genotypes):
    def draw(prefix):
        data = cohort(random, 40, 200, prefix=prefix)
        return replace(data, values=data.values.round().clip(-1, 1)) if genotypes else data

    data = draw("S")
    model, again = analyse(data, AnalysisSpec("y")).model, replace(data, values=data.values.round(2))
    result = predict(model, again)
    assert "training-samples-again" in codes(result.findings)
    assert not claim(result, result.cohorts[0], 0.95).guaranteed
    for parent in (model, adopt(model, draw("L")).model):
        with pytest.raises(Refusal, match="already seen"):
            adopt(parent, again)


def test_an_unseen_class_counts_as_missed_and_an_unseen_group_excludes_nothing(random):
    model = analyse(cohort(random, 60, 10, effect=3), AnalysisSpec("y", group="site", confidence=0.8)).model
    new = annotated(cohort(random, 2, 10, prefix="N"), y=["other", "class 0"], site=["north", "west"])
    result = predict(model, new)
    assert {"unseen-class", "unseen-group"} <= codes(result.findings)
    assert read(result, "new").covered.tolist() == [False, True]
    assert result.cohorts[0].evidence.p_values[1].tolist() == [1, 1]
