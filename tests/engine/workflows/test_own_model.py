"""Regions for the scores of a model that was made elsewhere."""

import numpy as np
import pandas as pd
import pytest
from crepes import ConformalClassifier, ConformalRegressor
from scipy.special import expit, softmax
from sklearn.metrics import roc_auc_score

import confomics
from confomics.workflows.examples import EXAMPLES
from tests.simulated import codes

pytestmark = pytest.mark.filterwarnings("ignore::confomics.ConfomicsWarning")
GRADES = ["low", "middle", "high"]


def scored(random, size, prefix="S", shift=0.0):
    signal = random.normal(shift, 2, size)
    chances = softmax(np.outer(signal, [-1, 0, 1]) + np.array([0, 0.7, 0]), axis=1)
    time, followed = random.exponential(np.exp(-signal / 2)), random.uniform(0.3, 6, size)
    columns = {
        "diagnosis": np.where(random.random(size) < expit(signal), "responder", "non-responder"),
        "grade": np.array(GRADES)[(random.random((size, 1)) > chances.cumsum(axis=1)).sum(axis=1)],
        "load": 1e7 * (signal + random.normal(size=size)),
        "time": np.minimum(time, followed),
        "died": np.where(time <= followed, "dead", "alive"),
        "p_non_responder": expit(-3 * signal),  # Overconfident.
        "signature": 7 - 40 * signal,
        "predicted": 1e7 * signal,
        **{f"p_{grade}": chances[:, at] for at, grade in enumerate(GRADES)},
    }
    return pd.DataFrame(columns, index=pd.Index([f"{prefix}{row}" for row in range(size)], name="sample"))


def calibrate(table, outcome="diagnosis", scores="p_non_responder", **options):
    usual = {"confidence": 0.8, "own_model_saw": "no"}
    return confomics.analyse(table, outcome=outcome, own_scores=scores, **usual | options)


def answers(result):
    return result.run.answers(result.run.cohorts[0], result.confidence)


@pytest.fixture
def random():
    return np.random.default_rng(0)


QUESTIONS = {
    "probability": {},
    "signature": {"scores": "signature"},
    "classes": {"outcome": "grade", "scores": ["p_middle", "p_low", "p_high"]},
    "prediction": {"outcome": "load", "scores": "predicted"},
    "rescaled": {"outcome": "load", "scores": "signature", "own_rescale": True},
    "survival": {"outcome": "time", "event": "died", "horizon": 1, "scores": "signature"},
}


@pytest.mark.parametrize("question", QUESTIONS.values(), ids=QUESTIONS)
def test_fresh_patients_are_covered_and_something_is_ruled_out(random, question):
    coverage, useful = [], []
    for _ in range(8):
        model = calibrate(scored(random, 70), **question).model
        found = answers(confomics.predict(model, scored(random, 40, "N")))
        coverage.append(found.covered[found.known].mean())
        narrow = found.regions is None and np.median(found.upper - found.lower) < 3.5e7
        useful.append(narrow or np.mean(found.kind == "single"))
    assert np.mean(coverage) > 0.8 - 3 * np.std(coverage) / np.sqrt(len(coverage))
    assert np.mean(useful) > 0.4


def test_scores_of_patients_that_the_model_saw_fail_and_are_not_guaranteed(random):
    table = scored(random, 200)
    table["p_non_responder"] = (table["p_non_responder"] + 9 * (table["diagnosis"] != "responder")) / 10
    result = calibrate(table, own_model_saw="yes")
    assert answers(confomics.predict(result, scored(random, 300, "N"))).covered.mean() < 0.7
    statuses = {
        saw: calibrate(table, own_model_saw=saw).guarantee.status
        for saw in ("yes", "unsure", "cross-validated")
    }
    assert statuses == {"yes": "void", "unsure": "untested", "cross-validated": "untested"}


def test_a_locked_calibration_agrees_with_crepes(random, tmp_path):
    table, new = scored(random, 150), scored(random, 60, "N")
    confomics.save_model(calibrate(table).model, tmp_path / "classes.cfm")
    old, fresh = (
        np.column_stack([1 - one, one]) for one in (table["p_non_responder"], new["p_non_responder"])
    )
    label = (table["diagnosis"] == "responder").to_numpy(int)
    peer = ConformalClassifier().fit(old[np.arange(150), label], bins=label)
    expected = [peer.predict_p(fresh, bins=np.full(60, one), smoothing=False)[:, one] for one in (0, 1)]
    found = confomics.predict(tmp_path / "classes.cfm", new).predictions[["p(non-responder)", "p(responder)"]]
    distinct = new["p_non_responder"].between(1e-4, 1 - 1e-4).to_numpy()  # In single precision.
    np.testing.assert_allclose(found[distinct], np.transpose(expected)[distinct])

    confomics.save_model(calibrate(table, "load", "predicted").model, tmp_path / "number.cfm")
    peer = ConformalRegressor().fit((table["load"] - table["predicted"]).to_numpy())
    found = confomics.predict(tmp_path / "number.cfm", new).predictions
    given = (found["answer"] == "interval").to_numpy()
    expected = peer.predict_int(new["predicted"].to_numpy(), confidence=0.8)
    np.testing.assert_allclose(found[["lower", "upper"]][given], expected[given], atol=20)


def test_the_performance_is_that_of_the_scores_themselves(random):
    table = scored(random, 150)
    table["p_non_responder"] = table["p_non_responder"].round(2)
    auc = calibrate(table).summary["cohorts"]["labelled"]["diagnostics"]["non-responder"]["auc"]["value"]
    assert auc == pytest.approx(roc_auc_score(table["diagnosis"] != "responder", table["p_non_responder"]))


@pytest.mark.parametrize("question", ["probability", "classes"])
def test_equal_scores_are_not_taken_for_one_patient(random, question):
    old, new, local = (scored(random, 150, prefix).round(2) for prefix in "SNL")
    result = calibrate(old, **QUESTIONS[question])
    assert result.run.counts.patients == 150
    for made in (
        result,
        confomics.predict(result, new),
        confomics.recalibrate(result, local, fixed_panel=True),
    ):
        assert made.guarantee.status == "guaranteed"


def test_scores_are_found_in_a_sheet_and_samples_without_one_are_left_out(random):
    table = scored(random, 80)
    matrix = pd.DataFrame(random.normal(size=(80, 300)), table.index).add_prefix("gene")
    table.loc[table.index[:20], "p_non_responder"] = np.nan
    result = confomics.analyse(matrix, table, outcome="diagnosis", own_scores="p_non_responder")
    assert result.run.counts.left_out == {"No score from your model": 20}
    assert result.model.features == ("p_non_responder",)
    assert len(confomics.predict(result, matrix[20:], table[20:]).predictions) == 60


def test_scores_on_another_scale_are_noticed(random):
    table = scored(random, 60)
    assert "own-scores-off-scale" in codes(calibrate(table, own_classes="responder").findings)
    assert "own-scores-off-scale" in codes(calibrate(table, "load", "signature").findings)
    for _ in range(10):
        table = scored(random, 30)
        assert "own-scores-off-scale" not in codes(calibrate(table).findings)
        assert "own-scores-off-scale" not in codes(calibrate(table, "load", "predicted").findings)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"scores": "absent"}, "“absent” is not in"),
        ({"scores": "died"}, "should hold numbers"),
        ({"scores": "load", "outcome": "load"}, "second role"),
        ({"own_classes": "tumour"}, "cannot stand for “tumour”"),
        ({"own_classes": ["responder", "non-responder"]}, "one class for each"),
    ],
)
def test_bad_questions_are_refused(random, options, words):
    with pytest.raises(confomics.Refusal, match=words):
        calibrate(scored(random, 30), **options)


def test_new_scores_must_be_of_the_same_kind(random):
    result, new = calibrate(scored(random, 50)), scored(random, 10, "N")
    with pytest.raises(confomics.Refusal, match="not probabilities"):
        confomics.predict(result, new.assign(p_non_responder=100 * new["p_non_responder"]))
    new.loc["N3", "p_non_responder"] = np.nan
    with pytest.raises(confomics.Refusal, match="“N3” have no score"):
        confomics.predict(result, new)


def test_a_new_site_keeps_the_scores_and_is_asked_again(random):
    result, local = calibrate(scored(random, 80)), scored(random, 90, "L", shift=1.5)
    adopted = confomics.recalibrate(result, local)
    assert adopted.guarantee.status == "untested"
    assert adopted.run.counts.calibrating_patients == 90
    np.testing.assert_allclose(
        adopted.run.cohorts[0].evidence.plain[:, 0], local["p_non_responder"], atol=1e-6
    )


def test_each_site_is_calibrated_by_the_others(random):
    table = scored(random, 240).assign(hospital=np.repeat(["A", "B", "C"], 80))
    table.loc[table["hospital"] == "C", "p_non_responder"] = random.random(80)
    sites = {site["name"]: site["coverage"] for site in calibrate(table, site="hospital").summary["sites"]}
    assert sites["C"] < 0.7 < sites["A"]


def test_the_example_needs_no_fit():
    dataset, spec, _ = next(one for one in EXAMPLES if one.key == "own_model").load()
    result = calibrate(dataset, spec.outcome, spec.own_scores)
    assert (result.run.counts.fitting_patients, result.guarantee.status) == (0, "guaranteed")
