"""A time to an event and ordered classes, from files to the report."""

import csv

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from confomics.workflows import example_data
from tests.journeys.user import settle, words


def written(folder, dataset, **columns):
    matrix, sheet = folder / "matrix.csv", folder / "sheet.csv"
    rows = np.column_stack([dataset.samples, dataset.values[:, :300].round(2)])
    with matrix.open("w", newline="") as file:
        csv.writer(file).writerows([("sample", *dataset.features[:300]), *rows])
    with sheet.open("w", newline="") as file:
        csv.writer(file).writerows(
            [("sample", *columns), *zip(dataset.samples, *columns.values(), strict=True)]
        )
    return matrix, sheet


def test_the_event_is_confirmed_and_the_horizon_is_picked_on_the_curve(user, tmp_path):
    data = example_data.relapse()[0]
    status = ["2" if one == "yes" else "1" for one in data.annotations["relapse"]]
    files = written(tmp_path, data, rfs_months=data.annotations["follow-up (months)"], rfs_status=status)
    step = user.ask(files, "rfs_months")
    controls = step.values
    assert step.task.value == "survival" and controls.event_column.value == "rfs_status"
    assert "sheets differ" in step.obstacle()

    controls.event_values.tick(["2"])
    settle()
    at = QPoint(round(float(controls.curve.frame.across(np.array(24.0)))), 60)
    QTest.mouseClick(controls.curve, Qt.MouseButton.LeftButton, pos=at)
    settle()
    assert "By 24 months" in words(controls)
    user.review(level="90%")
    run = user.run()
    assert (run.plan.outcome.horizon, run.plan.outcome.coding.events) == (24, ("2",))
    assert "C-index" in words(user.page)

    user.menu("Change settings")
    assert user.page.question.fields()["horizon"] == 24


def test_the_order_is_proposed_and_can_be_changed(user, tmp_path):
    data = example_data.grades()[0]
    names = {"G1": "low", "G2": "intermediate", "G3": "high"}
    step = user.ask(written(tmp_path, data, grade=[names[one] for one in data.annotations["grade"]]), "grade")
    user.choose(step.task, "ordered")
    assert step.values.arranged == ("low", "intermediate", "high")
    user.press("Down")
    assert step.fields()["order"] == ("intermediate", "low", "high")
    user.press("Up")
    user.review(level="90%")
    assert user.run().plan.classes == ("low", "intermediate", "high")
