import json
import subprocess
import sys
from dataclasses import fields
from typing import get_type_hints

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

import confomics
from confomics.api.keywords import typed_options
from confomics.options import options_of
from confomics.workflows.adopt import AdoptSpec
from confomics.workflows.monitor import MonitorSpec
from confomics_desktop.cli.main import main


def frames(size=50, seed=0, prefix="S"):
    random = np.random.default_rng(seed)
    ill, ids = random.random(size) < 0.5, pd.Index([f"{prefix}{row}" for row in range(size)], name="sample")
    values = random.normal(size=(size, 30)) + 1.5 * np.outer(ill, np.arange(30) < 4)
    matrix = pd.DataFrame(values.round(3), ids).add_prefix("gene")
    columns = {
        "status": np.where(ill, "ill", "well"),
        "dose": matrix["gene0"] + random.normal(size=size).round(3),
    }
    return matrix, pd.DataFrame(columns, ids)


@pytest.fixture(scope="module")
def result():
    return confomics.analyse(*frames(), outcome="status", confidence=0.9)


def test_every_form_of_the_data_gives_the_same_answers(result, tmp_path):
    anndata = pytest.importorskip("anndata")
    matrix, sheet = frames()
    matrix.T.to_csv(tmp_path / "matrix.csv")
    sheet.to_csv(tmp_path / "sheet.csv")
    before = matrix.copy(), sheet.copy()
    for data, samples in (
        (matrix.T, sheet[::-1]),
        (matrix, sheet["status"]),
        (matrix.join(sheet["status"]), None),
        (str(tmp_path / "matrix.csv"), tmp_path / "sheet.csv"),
        (tmp_path / "matrix.csv", sheet),
        (anndata.AnnData(matrix, obs=sheet), None),
    ):
        found = confomics.analyse(data, samples=samples, outcome="status", confidence=0.9)
        pd.testing.assert_frame_equal(found.predictions, result.predictions)
    for samples, outcome in (
        (None, sheet["status"][::-1]),
        (sheet, sheet["status"]),
        (None, sheet["status"].to_numpy()),
        (None, sheet["status"].tolist()),
    ):
        found = confomics.analyse(matrix, samples, outcome=outcome, confidence=0.9)
        pd.testing.assert_frame_equal(found.predictions, result.predictions)
    assert matrix.equals(before[0]) and sheet.equals(before[1])


@pytest.mark.usefixtures("installed", "qapp")
@pytest.mark.parametrize("outcome", ["status", "dose"])
def test_the_results_are_those_of_the_command_line(outcome, tmp_path):
    paths = [tmp_path / "matrix.csv", tmp_path / "sheet.csv"]
    for frame, path in zip(frames(), paths, strict=True):
        frame.to_csv(path)
    command = ["analyse", paths[0], "--samples", paths[1], "--outcome", outcome, "--model", "linear"]
    assert main([*map(str, command), "--out", str(tmp_path / "command")]) == 0
    found = confomics.analyse(*paths, outcome=outcome, model="linear")
    written = found.export(tmp_path / "python")
    assert {path.name for path in written} == {path.name for path in (tmp_path / "command").iterdir()}
    expected = pd.read_csv(tmp_path / "command" / "predictions.csv")
    pd.testing.assert_frame_equal(found.predictions, expected, check_dtype=False, rtol=1e-4)
    summary = json.loads((tmp_path / "command" / "summary.json").read_text())
    assert all(found.summary[key] == summary[key] for key in ("cohorts", "settings", "model_id"))


def test_files_are_read_with_the_words_of_the_command_line(tmp_path):
    matrix, sheet = frames()
    matrix.to_csv(tmp_path / "matrix.txt", sep=";", decimal=",")
    sheet.reset_index()[["status", "sample"]].to_csv(tmp_path / "sheet.txt", sep="|", index=False)
    words = {"separator": "semicolon", "decimal": "comma", "samples_separator": "bar", "annotation": "gene9"}
    found = confomics.analyse(tmp_path / "matrix.txt", tmp_path / "sheet.txt", outcome="status", **words)
    assert found.model.features == tuple(matrix.columns.drop("gene9"))


def test_only_a_pdf_needs_qt(tmp_path):
    program = (
        "import sys, confomics, numpy as np; X = np.random.default_rng(0).normal(size=(30, 5)); "
        "made = confomics.analyse(X, outcome=X.sum(axis=1) > 0); made.export('.', pdf=False); made.tables; "
        "assert not {'PySide6', 'confomics_desktop'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-W", "ignore", "-c", program], cwd=tmp_path, check=True)
    assert (tmp_path / "summary.json").exists()


@pytest.mark.parametrize("holder", [confomics.AnalysisSpec, confomics.PredictSpec, AdoptSpec, MonitorSpec])
def test_every_option_is_a_keyword(holder):
    usual = {one.name: one.default for one in fields(holder) if one.name != "outcome"}
    assert typed_options(usual, holder, get_type_hints(holder)) == usual
    flags = {one.flag.replace("-", "_"): name for name, one in options_of(holder).items() if one.flag}
    assert typed_options({flag: usual[name] for flag, name in flags.items()}, holder, usual).keys() == {
        *flags.values()
    }


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"confidnce": 0.9}, "Did you mean “confidence”"),
        ({"confidence": 95}, "from 0.5 to 0.999"),
        ({"folds": "ten"}, "a whole number"),
        ({"holdout": "site=A"}, "one column with its values"),
        ({"level": 0.99}, "a dictionary"),
        ({"outcome": "absent"}, "Choose one of"),
        ({"estimator": "forest"}, "scikit-learn estimator"),
    ],
)
def test_a_bad_option_is_named(options, words):
    with pytest.raises(confomics.Refusal, match=words):
        confomics.analyse(*frames(), **{"outcome": "status"} | options)


def test_a_result_is_read_again_without_a_fit(result):
    asked = confomics.analyse(*frames(), outcome="status", confidence=0.8, level={"ill": 0.9})
    again = result.at(0.8).at(level={"ill": 0.9})
    assert again.predictions["region"].equals(asked.predictions["region"])
    assert not again.predictions["region"].equals(result.predictions["region"])
    for options in ({"confidence": 0.123}, {"learner": "svm"}, {"prevalence": {"absent": 0.1}}):
        with pytest.raises(confomics.Refusal):
            result.at(**options)


def test_a_shift_is_a_warning_and_an_alarm(result):
    matrix, _ = frames(60, 1, "N")
    matrix.iloc[20:, 15:] += 1.2
    with pytest.warns(confomics.ConfomicsWarning, match="differ from the training data") as caught:
        assert confomics.predict(result, matrix).guarantee.status == "void"
    assert caught[0].filename == __file__
    watched = confomics.monitor(result, matrix)
    assert 20 < watched.summary["monitor"]["position"] < 50
    assert watched.predictions["status"].iloc[-1] == "void" != watched.predictions["status"].iloc[0]


def test_contributions_add_up_to_the_score(result):
    matrix, _ = frames(3, 1, "N")
    why = confomics.explain(result, matrix).groupby(["sample", "output"])
    scores = softmax((why["contribution"].sum() + why["baseline"].first()).unstack().to_numpy(), axis=1)
    np.testing.assert_allclose(
        scores, confomics.predict(result, matrix).run.cohorts[0].evidence.plain, atol=1e-4
    )


def test_more_contributions_than_the_memory_holds_are_refused(result, monkeypatch):
    monkeypatch.setattr("confomics.api.functions.free_memory", lambda: 1_000)
    with pytest.raises(confomics.Refusal, match="fewer samples"):
        confomics.explain(result, frames(3, 1, "N")[0])


def test_an_estimator_gives_a_report_but_no_model_file(tmp_path):
    made = confomics.analyse(*frames(70), outcome="status", estimator=LogisticRegression(), features=5)
    assert [path.name for path in made.export(tmp_path, pdf=False)] == ["predictions.csv", "summary.json"]
    assert made.summary["settings"]["estimator"] == "LogisticRegression()"
    assert "Your own estimator" in made.tables["Settings"]["Value"].str.cat()
    assert len(confomics.predict(made, frames(5, 1, "N")[0]).predictions) == 5
    with pytest.raises(confomics.Refusal, match="cannot be saved"):
        confomics.save_model(made.model, tmp_path / "model.cfm")
    assert not (tmp_path / "model.cfm").exists()
