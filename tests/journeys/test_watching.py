"""Sites left out, and a model watched over time."""

import csv
import json

import numpy as np
from PySide6.QtWidgets import QPlainTextEdit

from confomics import save_model
from confomics_desktop.cli.main import main
from tests.journeys.cohorts import add_column, write_cohort
from tests.journeys.user import answering, file_named, press, words


def test_the_summary_leads_with_the_sites_and_an_alarm_lasts_until_its_cause_is_recorded(analysed, tmp_path):
    user = analysed
    assert "With each “site” left out in turn" in words(user.window)

    def predict(week, size, scale):
        matrix, sheet = write_cohort(tmp_path, f"week {week}", size, seed=week, scale=scale)
        user.show("model")
        user.press("Predict new samples")
        user.drop(matrix)
        user.press("Next")
        return user.run("Predict").cohort("new").conditions.status, sheet

    _, sheet = predict(1, 14, 1.15)
    assert predict(2, 6, 1.0)[0] == "void" and "alarm was raised" in words(user.window)
    user.press("Monitor")
    assert "Alarm" in words(user.window) and "no outcomes yet" in words(user.window)
    with answering(file_named(sheet)):
        user.press("Add outcomes…")
    assert "outcomes of 14 samples" in words(user.window) and "no outcomes yet" not in words(user.window)

    def explain(dialog):
        dialog.findChild(QPlainTextEdit).setPlainText("<b>The scanner</b> was recalibrated.")
        press(dialog, "Record")

    with answering(explain):
        user.press("Record the cause…")
    user.export_pdf(tmp_path / "qc.pdf")
    assert (tmp_path / "qc.pdf").read_bytes().startswith(b"%PDF") and len(user.names("history")) == 1
    assert predict(3, 12, 1.0)[0] == "guaranteed"

    # The same from the command line, with a file that holds no patients.
    project, out = user.window.workspace.project, tmp_path / "out"
    save_model(project.model(project.entries("model")[0].id), tmp_path / "model.cfm")
    weeks = [write_cohort(tmp_path, f"w{n}", 20, seed=n, scale=1 + 0.08 * (n > 1))[0] for n in (1, 2, 3)]
    assert main(["monitor", str(tmp_path / "model.cfm"), *map(str, weeks), "--out", str(out)]) == 0
    found = json.loads((out / "summary.json").read_text())["monitor"]
    with (out / "predictions.csv").open(encoding="utf-8-sig") as file:
        status = {row["sample"]: row["status"] for row in csv.DictReader(file)}
    assert found["alarm"] is True and found["at"].startswith("w2-")
    assert (status["w1-000"], status[found["at"]], status["w3-019"]) == ("guaranteed", "void", "void")


def test_a_drug_panel_takes_one_wizard(user, tmp_path):
    matrix, sheet = write_cohort(tmp_path, samples=80)
    genes = np.loadtxt(matrix, delimiter=",", skiprows=1, usecols=range(1, 81))
    for number in range(3):
        add_column(
            sheet,
            f"drug {number}",
            np.where(np.arange(80) % 9 == number, "", genes[20 + number].round(0) + genes[30] / 9),
        )
    step = user.ask((matrix, sheet), "drug 0")
    user.choose(step.task, "several")
    assert "Tick the further" in user.page.hint.text()
    step.values.others.tick(["drug 1", "drug 2"])
    assert "lowest or the highest" in user.page.hint.text()
    user.choose(step.values.best, "low")
    user.review("80%")
    assert user.run().plan.outcome.names == ("drug 0", "drug 1", "drug 2")
    assert user.page.question_button.isHidden()  # It would open an empty panel.
    assert "3 intervals that hold together" in words(user.window)
    user.press("Predict new samples")
    user.drop(write_cohort(tmp_path, "later", samples=6, seed=1)[0])
    user.press("Next")
    user.run("Predict")
    assert "May be the best" in words(user.window)
