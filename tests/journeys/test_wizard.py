"""From simulated files, through the analysis wizard, to a result."""

from dataclasses import fields

import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from confomics.analysis.examples import EXAMPLES
from confomics.analysis.spec import AnalysisSpec, Selection
from tests.journeys.cohorts import write_cohort
from tests.journeys.user import press, settle, words


def test_from_dropped_files_to_a_pdf_without_naming_a_project(user, cohort, tmp_path):
    run = user.analyse(cohort, "response", "patient", level="80%")
    assert run.spec == AnalysisSpec("response", "classes", patient="patient", confidence=0.8)
    assert (run.counts.samples, run.counts.patients) == (60, 30)
    assert [len(user.names(kind)) for kind in ("dataset", "analysis", "model")] == [1, 1, 1]
    user.export_pdf(tmp_path / "report.pdf")
    assert "80%" in PdfReader(tmp_path / "report.pdf").pages[0].extract_text()


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.key)
def test_an_example_takes_one_click(user, example):
    user.press(example.title)
    assert user.window.entry.name == example.title
    assert user.page.report is not None


def test_the_two_questions_cannot_be_skipped_and_are_asked_again_of_other_data(user, cohort, tmp_path):
    user.drop(*cohort)
    user.press("Next")
    wizard, step = user.page, user.page.question
    user.choose(step.outcome, "response")
    assert not wizard.next_button.isEnabled() and "patient" in wizard.hint.text()
    user.choose(step.patient, None)
    assert not wizard.next_button.isEnabled() and "features were chosen" in wizard.hint.text()
    user.press("Yes: a shortlist from these samples")
    assert wizard.next_button.isEnabled() and "no guarantee" in words(step)

    user.press("Back")
    user.drop(*write_cohort(tmp_path, "more", seed=1))
    user.press("Next")
    assert not step.patient.answered and step.preselected.value is None
    (dataset,) = user.window.workspace.entries("dataset")
    assert len(user.window.workspace.project.dataset(dataset.id).samples) == 120


def test_every_setting_can_be_reached_and_comes_back_in_a_duplicate(user, cohort):
    step = user.ask(cohort, "grade", "patient", preselected=True)
    user.choose(step.values.rows.choices["HI"], ("high",))
    user.choose(step.values.rows.choices["n.d."], "unknown")
    user.press(step.more.toggle.text())
    user.choose(step.samples.subset.column, "sex")
    assert not user.page.next_button.isEnabled()
    step.samples.subset.values.tick(["F"])
    user.choose(step.samples.validation, "holdout")
    user.choose(step.samples.holdout.column, "site")
    step.samples.holdout.values.tick(["South"])
    step.samples.covariates.tick(["age"])
    user.choose(step.patient, None)
    user.review(
        "80%",
        "overall",
        method="inductive",
        learner="linear",
        features="best",
        transform="log",
        score="margin",
    )
    advanced = user.page.review.advanced
    for control, value in (
        (advanced.feature_count, 7), (advanced.calibration_share, 40), (advanced.numbers["folds"], 3),
        (advanced.numbers["repeats"], 2), (advanced.numbers["seed"], 11),
    ):  # fmt: skip
        control.setValue(value)
    user.press("Tune the learner by grid search")
    user.press("Control errors among single answers")
    classes = AnalysisSpec(
        "grade", "classes", unlabelled=("n.d.",), merged=(("HI", "high"),), subset=Selection("sex", ("F",)),
        holdout=Selection("site", ("South",)), preselected=True, covariates=("age",), confidence=0.8,
        method="inductive", learner="linear", features=7, guarantee="overall", transform="log",
        score="margin", tune=True, batch_control=True, calibration_share=0.4, folds=3, repeats=2, seed=11,
    )  # fmt: skip
    assert user.run().spec == classes
    first = user.window.entry
    user.press("Change settings")
    assert user.run().spec == classes
    assert user.window.entry.parent_id == first.id

    user.show("dataset")
    user.press("Analyse")
    step = user.page.question
    user.choose(step.outcome, "dose")
    assert step.task.value == "number"
    user.choose(step.patient, "patient")
    user.choose(step.preselected, False)
    step.values.codes.setText("-999")
    step.values.lowest.setText("1,5")
    step.values.highest.setText("1e3")
    settle()
    user.review("80%", method="inductive", outcome_scale="log")
    user.press("Wider intervals for harder samples")
    user.press("Back")
    user.choose(user.page.confidence.group, "sex")
    user.press("Next")
    number = AnalysisSpec(
        "dose", "number", unlabelled=("-999",), lowest=1.5, highest=1000, patient="patient", confidence=0.8,
        method="inductive", group="sex", outcome_scale="log", normalised=True,
    )  # fmt: skip
    run = user.run()
    assert run.spec == number and len(run.cohort("unlabelled").samples) == 4
    user.press("Change settings")
    assert user.run().spec == number

    default = AnalysisSpec("")
    untried = {
        f.name
        for f in fields(default)
        if getattr(classes, f.name) == getattr(number, f.name) == getattr(default, f.name)
    }
    assert untried == {"excluded", "keep_case", "weighted"}  # The next two tests set these.


def test_values_can_be_left_out_or_kept_apart_by_case(user, cohort):
    sheet = cohort[1]
    sheet.write_text(sheet.read_text().replace(",HI,", ",High,"))
    step = user.ask(cohort, "grade")
    user.choose(step.values.rows.choices["n.d."], "exclude")
    user.press("Upper and lower case make different classes")
    user.review("80%")
    run = user.run()
    assert set(run.plan.classes) == {"low", "high", "High"} and run.counts.left_out == 6


def test_a_second_dataset_is_answered_as_a_new_cohort(user, cohort, tmp_path):
    step = user.ask(cohort, "response")
    user.press(step.more.toggle.text())
    user.choose(step.samples.validation, "second")
    user.press("Next")
    assert not user.page.next_button.isEnabled()
    user.drop(*write_cohort(tmp_path, "later", samples=30, seed=1))
    user.review("80%", method="inductive")
    user.press("Weight the calibration towards the new samples")
    run = user.run()
    assert run.spec.weighted and len(run.cohort("new").samples) == 30
    user.press("Change settings")
    again = user.run()
    assert (again.spec, again.data_hashes) == (run.spec, run.data_hashes)
    assert len(user.names("dataset")) == 2


def test_the_outcome_may_be_a_column_of_the_matrix(user, cohort):
    run = user.analyse(cohort[:1], "GENE39", level="80%")
    assert run.plan.task == "number" and run.counts.features == 39


def test_text_among_numbers_and_merges_into_nothing_must_be_settled(user, cohort):
    sheet = cohort[1]
    sheet.write_text(sheet.read_text().replace("-999.0", "<0.1"))
    step = user.ask(cohort, "dose")
    assert "“<0.1” is not a number" in user.page.hint.text()
    user.choose(step.values.rows.choices["<0.1"], "exclude")
    assert user.page.next_button.isEnabled()
    user.choose(step.outcome, "grade")
    user.choose(step.values.rows.choices["HI"], ("high",))
    user.choose(step.values.rows.choices["high"], "exclude")
    assert "no longer a class" in user.page.hint.text()


def test_a_single_class_is_refused_beside_the_outcome(user, cohort):
    step = user.ask(cohort, "response")
    user.choose(step.values.rows.choices["responder"], "exclude")
    assert not user.page.next_button.isEnabled()
    assert "non-responder" in step.outcome_findings.findings[0].message
    user.choose(step.values.rows.choices["responder"], "keep")
    assert user.page.next_button.isEnabled() and not step.outcome_findings.findings


def test_the_confidence_step_says_what_the_cohort_cannot_support(user, cohort):
    user.ask(cohort, "response")
    user.press("Next")
    user.press("99%")
    assert user.page.confidence.shortfall.code == "too-few-samples" and "99%" in words(user.page)
    user.press("80%")
    assert user.page.confidence.shortfall is None


def test_an_unreadable_file_is_named_and_nothing_is_saved(user, tmp_path):
    (tmp_path / "empty.csv").touch()
    user.drop(tmp_path / "empty.csv")
    assert "empty.csv" in words(user.page) and not user.page.next_button.isEnabled()
    user.press("Close")
    assert user.page is user.window.welcome and user.window.workspace.project is None


def test_the_keyboard_alone_reaches_a_result(user, cohort):
    def keys(*pressed):
        for key in pressed:
            QTest.keyClick(QApplication.focusWidget(), key)
            settle()

    def tab_to(control):
        for _ in range(40):
            if control.hasFocus():
                return
            QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        pytest.fail(f"Tab does not reach {control.accessibleName()}")

    user.window.activateWindow()
    user.drop(*cohort)
    keys(Qt.Key.Key_Return)
    step = user.page.question
    for control, key in (
        (step.outcome, Qt.Key.Key_Down),
        (step.patient, Qt.Key.Key_Down),
        (step.preselected.buttons[False], Qt.Key.Key_Space),
    ):
        tab_to(control)
        keys(key)
    keys(*[Qt.Key.Key_Return] * 3)
    assert user.stored_run().spec == AnalysisSpec("response", "classes")


def test_help_opens_beside_a_control(user, cohort):
    user.ask(cohort, "response")
    press(user.window, "Help: Which column names the patient?")
    popup = QApplication.activePopupWidget()
    assert "Two samples from one person" in words(popup)
    popup.close()


def test_class_counts_follow_the_subset_and_meanings_are_kept(user, cohort):
    step = user.ask(cohort, "grade")
    user.choose(step.values.rows.choices["n.d."], "unknown")
    assert "24" in words(step.values).split()
    user.choose(step.samples.subset.column, "site")
    step.samples.subset.values.tick(["South"])
    settle()
    assert "24" not in words(step.values).split() and "8" in words(step.values).split()
    assert step.values.rows.choices["n.d."].value == "unknown"


def test_a_column_of_dates_gets_one_message_and_no_question_for_each(user, cohort):
    lines = cohort[1].read_text().splitlines()
    dates = ["seen", *(f"2021-{1 + day % 12:02}-{1 + day // 12:02}" for day in range(60))]
    cohort[1].write_text("\n".join(f"{line},{date}" for line, date in zip(lines, dates, strict=True)))
    step = user.ask(cohort, "seen")
    for task in ("number", "classes"):
        user.choose(step.task, task)
        assert not step.values.rows.choices and not user.page.next_button.isEnabled()
        assert "“seen”" in user.page.hint.text()
