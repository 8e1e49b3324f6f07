"""From simulated files, through the analysis wizard, to a result."""

import pytest
from pypdf import PdfReader
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from confomics import AnalysisSpec, Selection
from confomics.options import options_of
from confomics.workflows.examples import EXAMPLES
from tests.journeys.cohorts import add_column, write_cohort
from tests.journeys.user import press, settle, words


def test_from_dropped_files_to_a_pdf_without_naming_a_project(user, tmp_path):
    run = user.analyse(write_cohort(tmp_path, repeated=True), "response", level="80%")
    assert run.requested == AnalysisSpec(
        "response", task="classes", patient="patient", site="site", confidence=0.8
    )
    assert (run.counts.samples, run.counts.patients) == (60, 30)
    assert [len(user.names(kind)) for kind in ("dataset", "analysis", "model")] == [1, 1, 1]
    user.export_pdf(tmp_path / "report.pdf")
    assert "80%" in PdfReader(tmp_path / "report.pdf").pages[0].extract_text()


def test_the_first_analysis_takes_seven_clicks(user, cohort):
    """Version 0.1.0 took nine: its list of patient columns had to be opened and chosen from too."""
    user.drop(*cohort)
    user.press("Next")
    user.choose(user.page.question.outcome, "response")  # Two clicks.
    for text in ("No: these are all that were measured", "Next", "Next", "Run analysis"):
        user.press(text)
    assert user.stored_run().cohorts[0].conditions.status == "guaranteed"


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.key)
def test_an_example_takes_one_click_and_the_wizard_can_ask_the_same(user, example):
    user.press(example.title)
    assert user.window.entry.name == example.title
    assert user.page.report is not None
    first = user.page.run
    user.press("Change settings")
    proposal = user.page.review.checked.proposal
    assert (proposal.plan.outcome.key, proposal.plan.settings) == (
        first.plan.outcome.key,
        first.plan.settings,
    )
    assert proposal.counts == first.counts and proposal.study.spec.covariates == first.spec.covariates


def test_how_the_features_were_chosen_cannot_be_skipped_and_is_asked_again_of_other_data(
    user, cohort, tmp_path
):
    user.drop(*cohort)
    user.press("Next")
    wizard, step = user.page, user.page.question
    user.choose(step.outcome, "response")
    assert not wizard.next_button.isEnabled() and "features were chosen" in wizard.hint.text()
    user.press("Yes: a shortlist from these samples")
    assert wizard.next_button.isEnabled() and "flatter" in words(step.study)

    user.press("Back")
    user.drop(*write_cohort(tmp_path, "more", seed=1))
    user.press("Next")
    assert step.study.features.value is None
    (dataset,) = user.window.workspace.entries("dataset")
    assert len(user.window.workspace.project.dataset(dataset.id).samples) == 120


def test_every_advanced_option_has_a_control_and_settings_come_back_in_a_duplicate(user, cohort):
    step = user.ask(cohort, "grade", features="shortlist")
    user.choose(step.values.rows.choices["HI"], ("high",))
    user.choose(step.values.rows.choices["n.d."], "unknown")
    user.unfold(step.more)
    user.choose(step.samples.subset.column, "sex")
    assert not user.page.next_button.isEnabled()
    step.samples.subset.values.tick(["F"])
    user.choose(step.samples.validation, "holdout")
    user.choose(step.samples.holdout.column, "site")
    step.samples.holdout.values.tick(["South"])
    step.samples.covariates.tick(["age"])
    step.samples.subgroups.tick(["sex"])
    user.choose(step.study.site, "none")
    advanced = {
        "method": "inductive", "learner": "linear", "features": 7, "transform": "log", "score": "margin",
        "tune": True, "batch_control": True, "calibration_share": 0.4, "folds": 3, "repeats": 2, "seed": 11,
    }  # fmt: skip
    user.review("80%", "overall", **advanced)
    declared = {name for name, option in options_of(AnalysisSpec).items() if option.advanced}
    assert user.page.review.advanced.controls.keys() == declared
    classes = AnalysisSpec(
        "grade", task="classes", unlabelled=("n.d.",), merged=(("HI", "high"),), patient="none", site="none",
        subset=Selection("sex", ("F",)), holdout=Selection("site", ("South",)), preselected=True,
        covariates=("age",), subgroups=("sex",), confidence=0.8, guarantee="overall", **advanced,
    )  # fmt: skip
    assert user.run().requested == classes
    first = user.window.entry
    user.press("Change settings")
    assert user.run().requested == classes
    assert user.window.entry.parent_id == first.id

    user.show("dataset")
    user.press("Analyse")
    step = user.page.question
    user.choose(step.outcome, "dose")
    assert step.task.value == "number"
    user.choose(step.study.patient, "patient")
    user.choose(step.study.features, "fixed")
    step.values.lowest.setText("1,5")
    step.values.highest.setText("1e3")
    settle()
    advanced = {"method": "inductive", "outcome_scale": "log", "normalised": True, "holdout_share": 0.1}
    user.review("80%", **advanced)
    user.press("Back")
    user.choose(user.page.confidence.group, "sex")
    user.unfold(user.page.confidence.fold)
    user.page.confidence.clinical.threshold.setText("30")
    settle()
    user.press("Next")
    number = AnalysisSpec(
        "dose", task="number", unlabelled=("-999.0",), lowest=1.5, highest=1000, patient="patient",
        site="site",
        fixed_panel=True, confidence=0.8, group="sex", threshold=30, **advanced,
    )  # fmt: skip
    run = user.run()
    assert run.requested == number and len(run.cohort("unlabelled").samples) == 4
    user.press("Change settings")
    assert user.run().requested == number


def test_values_can_be_left_out_or_kept_apart_by_case(user, cohort):
    sheet = cohort[1]
    sheet.write_text(sheet.read_text().replace(",HI,", ",High,"))
    step = user.ask(cohort, "grade")
    user.choose(step.values.rows.choices["n.d."], "exclude")
    user.press("Upper and lower case make different classes")
    user.review("80%")
    run = user.run()
    assert set(run.plan.classes) == {"low", "high", "High"} and sum(run.counts.left_out.values()) == 6


def test_a_second_dataset_is_answered_as_a_new_cohort(user, cohort, tmp_path):
    step = user.ask(cohort, "response")
    user.unfold(step.more)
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
    assert (again.spec, again.provenance.data_hashes) == (run.spec, run.provenance.data_hashes)
    assert len(user.names("dataset")) == 2


def test_the_outcome_may_be_a_column_of_the_matrix(user, cohort):
    run = user.analyse(cohort[:1], "GENE39", level="80%")
    assert run.plan.outcome.key == "number" and run.counts.features == 39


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
        (step.study.features.buttons["all"], Qt.Key.Key_Space),
    ):
        tab_to(control)
        keys(key)
    keys(*[Qt.Key.Key_Return] * 3)
    assert user.stored_run().spec.outcome == "response"


def test_help_opens_beside_a_control(user, cohort):
    user.ask(cohort, "response")
    press(user.window, "Help: Patient column")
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
    add_column(cohort[1], "seen", [f"2021-{1 + day % 12:02}-{1 + day // 12:02}" for day in range(60)])
    step = user.ask(cohort, "seen")
    for task in ("number", "classes"):
        user.choose(step.task, task)
        assert not step.values.rows.choices and not user.page.next_button.isEnabled()
        assert "“seen”" in user.page.hint.text()
