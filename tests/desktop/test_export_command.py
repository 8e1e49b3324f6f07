"""Handing a model on from the command line, and asking it something new."""

import csv
from pathlib import Path

import numpy as np
from pypdf import PdfReader

from confomics import load_model
from confomics_desktop.cli.main import main
from tests.journeys.test_follow_up import written
from tests.simulated import cohort

RELEASED = Path(__file__).parents[1] / "fixtures" / "format_1"


def test_a_released_model_is_exported_without_its_patients(qapp, tmp_path):
    old = next(
        path for path in sorted(RELEASED.rglob("*.cfm")) if load_model(path).plan.method.leaves_one_out
    )
    assert main(["export", str(old), "--out", str(tmp_path)]) == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model-card.pdf", "model.cfm"]
    assert load_model(old).patient_data and not load_model(tmp_path / "model.cfm").patient_data
    card = "".join(page.extract_text() for page in PdfReader(tmp_path / "model-card.pdf").pages)
    assert "Population" in card and "Units" in card


def test_new_samples_can_be_picked_although_the_analysis_picked_none(qapp, tmp_path, capsys):
    data = cohort(np.random.default_rng(0), 200, 30, effect=2)
    (tmp_path / "new").mkdir()
    matrix, sheet = written(tmp_path, data.take_samples(np.arange(120)), y=data.annotations["y"][:120])
    new, _ = written(tmp_path / "new", data.take_samples(np.arange(120, 200)))
    analysis = ["analyse", str(matrix), "--samples", str(sheet), "--outcome", "y", "--panel", "5"]
    assert main([*analysis, "--out", str(tmp_path / "fit")]) == 0
    prediction = ["predict", str(tmp_path / "fit" / "model.cfm"), str(new), "--out", str(tmp_path / "picks")]
    assert main([*prediction, "--pick", "class 7"]) == main([*prediction, "--threshold", "3"]) == 2
    assert main([*prediction, "--pick", "class 1"]) == 0
    with (tmp_path / "picks" / "predictions.csv").open(encoding="utf-8-sig") as file:
        picked = np.array([row["picked"] == "yes" for row in csv.DictReader(file)])
    assert picked.sum() > 20 and np.mean(np.array(data.annotations["y"][120:])[picked] == "class 1") > 0.8
