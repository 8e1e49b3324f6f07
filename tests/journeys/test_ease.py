"""What a newcomer with a mouse or a keyboard expects of the window."""

import zipfile

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTabBar

from confomics import save_model
from confomics_desktop.renderers.table_view import WholeTableView
from tests.journeys.cohorts import add_column, write_cohort
from tests.journeys.user import answering, file_named, pause, press, settle, words


def key(user, code, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(user.window.focusWidget(), code, modifier)
    settle()


def tab_names(page):
    return [page.tabs.tabText(at) for at in range(page.tabs.count())]


def test_from_the_files_to_the_results_by_keys_alone(user, cohort):
    user.window.activateWindow()
    user.drop(*cohort)
    key(user, Qt.Key.Key_Return)
    key(user, Qt.Key.Key_Tab)
    step = user.page.question
    assert QApplication.focusWidget() is step.outcome
    QTest.keyClicks(step.outcome, "resp")
    settle()
    visited = []
    while not visited or visited[-1] is not step.study.features.buttons["all"]:
        key(user, Qt.Key.Key_Tab)
        visited.append(QApplication.focusWidget())
        assert step.isAncestorOf(visited[-1])
    assert visited.index(step.task) < visited.index(step.study.patient)
    for code in (Qt.Key.Key_Space, *[Qt.Key.Key_Return] * 3):
        key(user, code)
    assert "Shift" not in tab_names(user.page)
    for _ in range(2):
        key(user, Qt.Key.Key_Tab, Qt.KeyboardModifier.ControlModifier)
    assert tab_names(user.page)[user.page.tabs.currentIndex()] == "Performance"
    key(user, Qt.Key.Key_PageDown)
    assert user.page.tabs.currentWidget().verticalScrollBar().value() > 300


def test_tab_goes_round_every_page_and_sticks_nowhere(analysed):
    def round_trip():
        visited = []
        while not visited or visited[-1] not in visited[:-1]:
            QTest.keyClick(analysed.window.focusWidget(), Qt.Key.Key_Tab)
            visited.append(analysed.window.focusWidget())
        assert analysed.window.navigator.list in visited[visited.index(visited[-1]) :]
        return visited

    analysed.tab("Samples")
    assert analysed.page.samples.table in round_trip()
    analysed.tab("Coverage")
    assert analysed.page.views["Coverage"].fold.toggle in round_trip()
    for kind in ("model", "dataset"):
        analysed.show(kind)
        assert any(map(analysed.page.isAncestorOf, round_trip()))


def test_each_question_has_its_tab_and_the_details_are_folded(user, cohort, tmp_path):
    cohort[1].write_text(cohort[1].read_text().replace(",responder,", ",,", 2))
    step = user.ask(cohort, "response")
    user.choose(step.study.site, "site")
    user.unfold(step.more)
    ticks = step.samples.covariates
    words_of_age = ticks.visualItemRect(ticks.item(ticks.values.index("age"))).center()
    QTest.mouseClick(ticks.viewport(), Qt.MouseButton.LeftButton, pos=words_of_age)
    assert ticks.ticked == ("age",)
    user.review(level="80%")
    user.run()
    page = user.page
    assert tab_names(page)[3:] == ["Added value", "Sites", "Coverage", "Features", "Shift", "Methods"]
    (bar,) = [bar for bar in page.findChildren(QTabBar) if bar.accessibleName()]
    assert bar.width() >= bar.sizeHint().width() + 20
    assert "beyond “age”" in words(user.tab("Added value"))

    features = user.tab("Features")
    assert len(features.findChildren(WholeTableView)) == 1
    user.press("More detail")
    pause(0.35)
    assert len(features.findChildren(WholeTableView)) == 2
    assert page.views["Features"].fold.mapTo(features, QPoint()).y() < features.height() / 2

    with answering("Choose where to save…", file_named(tmp_path / "given.cfm")):
        page.export_menu.actions()[-1].trigger()
        settle()
    assert (tmp_path / "given.cfm").exists()


def test_a_survival_question_keeps_its_event_apart_and_says_why_nobody_is_cleared(user, cohort):
    random = np.random.default_rng(0)
    add_column(cohort[1], "os_days", random.integers(10, 2000, 60))
    add_column(cohort[1], "os_event", random.integers(0, 2, 60))
    add_column(cohort[1], "country", ["Peru"] * 60)
    step = user.ask(cohort, "os_days")
    assert step.values.event_column.value == "os_event"
    assert not {"os_event", "country"} & {*step.samples.covariates.values}
    user.review(level="90%")
    user.run()
    assert "told “event-free”: the guarantee allows that any of the" in words(user.page)


def test_a_guarantee_by_site_says_that_too_few_sites_have_a_class(user, cohort):
    add_column(cohort[1], "hospital", [f"H{at % 5 if at % 2 else at // 2 % 12}" for at in range(60)])
    user.choose(user.ask(cohort, "response").study.site, "hospital")
    user.review(level="90%", guarantee="per-class", method="by-site")
    user.run()
    assert "9 of the calibrating sites must have it" in words(user.page)
    assert "only 5 sites in all have “responder”" in words(user.page)


def test_the_corrections_unfold_only_when_there_is_something_to_correct(user, cohort):
    user.drop(cohort[1])
    panel = user.page.step.panel
    assert panel.dataset is None and panel.controls.isVisible()
    user.press("Close")
    user.drop(*cohort)
    assert user.page.step.panel.dataset and not user.page.step.panel.controls.isVisible()


def test_datasets_with_one_name_are_told_apart_by_their_size(user, tmp_path):
    for samples in (30, 40):
        (folder := tmp_path / str(samples)).mkdir()
        user.drop(*write_cohort(folder, samples=samples))
        user.press("Next")
        user.press("Close")
    assert user.names("dataset") == ["study", "study – 40 samples"]


def test_a_panel_of_the_users_size_says_what_the_proof_takes_for_granted(analysed):
    def of_size(dialog):
        dialog.focusWidget().choose("25")
        press(dialog, "Make the panel")

    with answering(of_size):
        analysed.press("Make a panel…")
    settle()
    summary = words(analysed.page)
    assert "a panel of 25 features" in summary and "size as fixed beforehand" in summary


def test_a_model_file_without_one_of_its_parts_is_refused_by_name(analysed, tmp_path):
    project = analysed.window.workspace.project
    save_model(project.model(project.entries("model")[0].id), tmp_path / "whole.cfm")
    with zipfile.ZipFile(tmp_path / "whole.cfm") as whole:
        names = whole.namelist()
        for number, lacking in enumerate({names[0], names[len(names) // 2], names[-1]}):
            with zipfile.ZipFile(tmp_path / f"cut{number}.cfm", "w") as cut:
                for name in set(names) - {lacking}:
                    cut.writestr(name, whole.read(name))
            analysed.drop(tmp_path / f"cut{number}.cfm")
            assert f"cut{number}.cfm" in words(analysed.window.banner)
    assert len(analysed.names("model")) == 1
