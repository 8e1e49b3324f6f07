"""Three omics files, of which one lacks some patients, from the window and the command line."""

import json

import numpy as np
import pandas as pd
import pytest

from confomics.study.encoding import spans
from confomics.workflows import example_data
from confomics_desktop.cli.main import main
from tests.journeys.user import words


@pytest.fixture
def files(tmp_path):
    data = example_data.omics()[0]
    for block, span in zip(data.blocks, spans(data.blocks), strict=True):
        table = pd.DataFrame(data.values[:, span][:, :100], data.samples, data.features[span][:100])
        table.dropna().T.to_csv(tmp_path / f"{block.name}.csv", index_label="feature")
    pd.DataFrame({"sample": data.samples, **data.annotations}).to_csv(tmp_path / "sheet.csv", index=False)
    return [tmp_path / f"{name}.csv" for name in ("RNA", "methylation", "protein", "sheet")]


def test_the_window_says_what_each_block_adds(user, files):
    run = user.analyse(files, "response", level="90%", folds=3)
    assert run.spec.group == "omics measured"
    assert run.blocks.patients[2] < run.blocks.patients[0] == 168
    assert [one.block.name for one in run.plan.treatments] == ["rna", "methylation", "protein"]
    assert "omics measured" in words(user.page)


def test_the_command_line_answers_new_patients_without_a_file(files, tmp_path):
    *matrices, sheet = map(str, files)
    question = ["--samples", sheet, "--outcome", "response", "--confidence", "0.9", "--folds", "3"]
    assert main(["analyse", *matrices, *question, "--out", str(tmp_path / "out")]) == 0
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    assert [one["name"] for one in summary["blocks"]] == ["rna", "methylation", "protein"]
    assert sum(one["weight"] for one in summary["blocks"]) == pytest.approx(1)
    model = str(tmp_path / "out" / "model.cfm")
    assert main(["predict", model, *matrices[:2], "--out", str(tmp_path / "new")]) == 0
    answers = pd.read_csv(tmp_path / "new" / "predictions.csv")
    assert np.mean(answers["answer"] == "single") > 0.3
