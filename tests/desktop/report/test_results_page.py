import csv
from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QToolTip, QWidget
from python_calamine import CalamineWorkbook

from confomics.report import describe_side_by_side
from confomics_desktop import theme
from confomics_desktop.pages.report import ReportPage
from confomics_desktop.pages.results import ResultsPage
from confomics_desktop.pages.results_pdf_dialog import PdfDialog
from confomics_desktop.renderers.figure_view import FigureView
from confomics_desktop.renderers.table_view import WholeTableView
from confomics_desktop.widgets.layouts import column
from tests.journeys.user import pause, press, settle, words
from tests.report_runs import HOSTILE, analysis, cohort, run_of


@pytest.fixture
def show(qtbot, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("CONFOMICS_HOME", str(tmp_path / "home"))
    window = QWidget()
    window.setLayout(column())
    window.resize(1120, 630)

    def open_page(page, tab=None):
        page = ResultsPage(run_of(page)) if isinstance(page, str) else page
        window.layout().addWidget(page)
        window.show()
        settle()
        if tab:
            page.show_tab(tab)
            settle()
        return page

    yield open_page
    settle()
    window.deleteLater()
    pause(0)
    assert not [record for record in caplog.get_records("call") if record.name == "confomics"]


def cells(view):
    model = view.model()
    return [
        [model.index(row, at).data() for at in range(model.columnCount())] for row in range(model.rowCount())
    ]


def point_of(view, row):
    places = view.figure.places
    return QPoint(
        round(float(view.frame.across(places.x[row]))), round(float(view.frame.down(places.y[row])))
    )


@pytest.mark.parametrize("kind", ["ten", "threshold", "one sample"])
def test_every_tab_is_built_only_when_shown_and_fits_the_window(show, kind):
    page = show(kind)
    assert not page.views["Methods"].findChildren(WholeTableView)
    for tab in range(page.tabs.count()):
        page.tabs.setCurrentIndex(tab)
        settle()
        assert page.window().width() == 1120
        assert tab == 1 or page.tabs.currentWidget().horizontalScrollBar().maximum() == 0
    assert page.views["Methods"].findChildren(WholeTableView)
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in page.findChildren(QLabel))


def test_screen_pdf_and_workbook_give_the_same_figures_at_another_level(show, tmp_path):
    page = show("binary", tab="Coverage")
    press(page, "More detail")
    settle()
    at_first = [cells(view) for view in page.views["Coverage"].findChildren(WholeTableView)]
    for level in (0.6, 0.7, 0.8):
        page.set_level(level)
    page.export_pdf(tmp_path / "r.pdf")
    page.export_workbook(tmp_path / "r.xlsx")
    settle()
    on_screen = [cells(view) for view in page.views["Coverage"].findChildren(WholeTableView)]
    assert on_screen[0] != at_first[0]
    rows = [row for table in on_screen for row in table]
    assert len(rows) > 20
    printed = " ".join(" ".join(each.extract_text() for each in PdfReader(tmp_path / "r.pdf").pages).split())
    book = (
        CalamineWorkbook.from_path(tmp_path / "r.xlsx")
        .get_sheet_by_name("Coverage", load_merged_cells=False)
        .to_python()
    )
    for row in rows:
        assert " ".join(filter(None, row)) in printed
        numbers = {
            at: float(t.rstrip("%")) / (100 if "%" in t else 1)
            for at, t in enumerate(row)
            if at and t[:1].isdigit()
        }
        assert any(
            line[0] == row[0]
            and [line[at] for at in numbers] == pytest.approx([*numbers.values()], abs=5.1e-4)
            for line in book
        )
    page.tabs.setCurrentIndex(0)
    settle()
    assert words(page.views["Summary"]).count("At 80% confidence") == 2
    assert "At 90%" not in words(page.views["Summary"])


def test_a_change_of_level_keeps_the_place_on_the_page(show):
    page = show("binary", tab="Coverage")
    press(page, "More detail")
    settle()
    bar = page.tabs.currentWidget().verticalScrollBar()
    pause(0.35)  # Until it has scrolled to what was unfolded.
    bar.setValue(1200)
    QTest.keyClick(page.level_slider, Qt.Key.Key_Left)
    settle()
    assert (page.level_box.currentText(), page.reading.level, bar.value()) == ("89%", 0.89, 1200)


def test_filtering_and_sorting_keep_the_chosen_sample(show):
    samples = show("binary", tab="Samples").samples
    samples.answers.setCurrentText("Needs an expert")
    settle()
    listed = cells(samples.table)
    assert listed and "Single" not in {row[2] for row in listed}
    assert samples.count.text() == f"{len(listed)} of 160 samples"
    samples.table.selectRow(1)
    header = samples.table.horizontalHeader()
    for _ in range(2):
        QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(20, 8))
        settle()
    assert cells(samples.table) == sorted(listed, reverse=True)
    assert samples.table.currentIndex().siblingAtColumn(0).data() == listed[1][0]
    assert f"Sample {listed[1][0]}" in words(samples)
    assert "Credibility" in words(samples)


def test_hovering_names_a_sample_and_a_click_selects_it_in_the_table(show):
    page = show("ten", tab="Samples")
    page.samples.search.setText("no such sample")
    settle()
    view = page.samples.figures.findChild(FigureView)
    plain = view.grab().toImage()
    row = next(row for row in (1, 0, 2) if view.sample_at(point_of(view, row).toPointF()) == row)
    QTest.mouseMove(view, point_of(view, row))
    assert QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText() == HOSTILE[row]
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=point_of(view, row))
    settle()
    assert page.samples.table.selected_rows().tolist() == [row]
    assert view.grab().toImage() != plain


def test_a_new_sample_is_found_by_its_own_row_in_the_shift_plots(show):
    page = show("shifted", tab="Shift")
    view = next(
        each for each in page.views["Shift"].findChildren(FigureView) if each.figure.title == "Both cohorts"
    )
    page.tabs.currentWidget().ensureWidgetVisible(view)
    settle()
    farthest = int(np.argmax(np.abs(view.figure.places.x)))
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=point_of(view, farthest))
    assert page.samples.table.currentIndex().data() == f"N{farthest:04}"


def test_a_figure_follows_the_theme(show):
    view = show("binary").findChild(FigureView)
    try:
        theme.apply(theme.DARK)
        settle()
        assert view.grab().toImage().pixelColor(1, view.height() - 1).name() == theme.DARK.surface
    finally:
        theme.apply(theme.LIGHT)


def test_copied_rows_paste_as_text_and_numbers(show):
    table = show("ten", tab="Samples").samples.table
    table.selectAll()
    QTest.keyClick(table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    settle()
    header, *lines = (line.split("\t") for line in QApplication.clipboard().text().splitlines())
    assert [line[0] for line in lines[:3]] == ["'" + HOSTILE[0], *HOSTILE[1:3]]
    assert all(0 < float(line[header.index("Credibility")]) <= 1 for line in lines)
    assert "&lt;b&gt;bold" in QApplication.clipboard().mimeData().html()
    QApplication.clipboard().clear()


def test_exports_tell_how_they_went_and_can_be_cancelled(show, tmp_path):
    page = show("ten")
    page.export_csv(tmp_path / "p.csv")
    settle()
    assert "Saved “p.csv”" in words(page)
    assert "Müller-α" in (tmp_path / "p.csv").read_text(encoding="utf-8-sig")
    page.export_sample(2, tmp_path / "absent" / "s.pdf")
    settle()
    assert "“s.pdf” could not be saved" in words(page)
    page.export_pdf(tmp_path / "cancelled.pdf")
    press(page.bar, "Cancel")
    settle()
    assert not (tmp_path / "cancelled.pdf").exists()


def test_an_export_outlives_its_page(show, tmp_path):
    page = show("ranked")
    page.export_pdf(tmp_path / "r.pdf")
    page.deleteLater()
    pause(0)
    settle()
    assert len(PdfReader(tmp_path / "r.pdf").pages) > 5


def test_the_pdf_dialog_refuses_a_bad_logo_and_remembers_the_author(show, tmp_path):
    page = show("ranked")
    (tmp_path / "logo.png").write_text("not an image")
    dialog = PdfDialog(page, page.report)
    dialog.set_logo(tmp_path / "logo.png")
    dialog.author.setText("Our lab")
    dialog.sections.item(4).setCheckState(Qt.CheckState.Unchecked)
    dialog.accept()
    assert [finding.code for finding in dialog.findings.findings] == ["bad-logo"]
    assert (dialog.options().logo, dialog.options().left_out) == (None, {"features"})
    assert PdfDialog(page, page.report).options().author == "Our lab"


def test_any_report_has_a_page_and_a_pdf(show, tmp_path):
    page = show(
        ReportPage(describe_side_by_side([(HOSTILE[1], run_of("binary")), ("Other", run_of("ranked"))]))
    )
    assert cells(page.findChild(WholeTableView))[0][0] == HOSTILE[1]
    page.sections.setCurrentText("Settings")
    page.export_pdf(tmp_path / "r.pdf")
    settle()
    assert "Where they differ" in words(page)
    assert HOSTILE[1] in PdfReader(tmp_path / "r.pdf").pages[0].extract_text()


def test_the_question_moves_each_level_and_every_export_follows(show, tmp_path):
    page = show("ranked by class", tab="Performance")
    press(page, "Clinical use")
    clinical = page.question.clinical
    clinical.purpose.choose("rule-out")
    clinical.prevalence.setText("10")
    clinical.pick.choose("yes")
    page.set_level(0.95)
    page.export_csv(tmp_path / "p.csv")
    settle()
    assert page.window().width() == 1120
    assert page.reading.leading.class_levels == [0.8, 0.95]
    assert "PPV at 10% prevalence" in words(page.views["Performance"])
    rows = list(csv.DictReader((tmp_path / "p.csv").read_text(encoding="utf-8-sig").splitlines()))
    for name, error in (("no", 0.2), ("yes", 0.05)):
        assert [name in row["region"] for row in rows] == [float(row[f"p({name})"]) > error for row in rows]
    page.samples.answers.setCurrentText("Picked")
    settle()
    assert len(page.samples.table.source.rows) == sum(row["picked"] == "yes" for row in rows)


def test_opening_the_question_changes_nothing(show):
    asked = {"class_levels": (("no", 0.99), ("yes", 0.9)), "prevalence": (("no", 0.7), ("yes", 0.3))}
    run = run_of("ranked by class")
    page = show(ResultsPage(replace(run, spec=replace(run.spec, **asked))))
    before = words(page.views["Summary"])
    press(page, "Clinical use")
    page.set_level(0.8)
    page.set_level(0.9)
    settle()
    assert words(page.views["Summary"]) == before
    assert page.reading.run.spec.prevalence == asked["prevalence"]


def test_a_click_on_the_volcano_shows_that_features_box_plot(show):
    page = show("binary", tab="Features")
    volcano, boxes = page.views["Features"].findChildren(FigureView)[:2]
    names = volcano.figure.places.names
    assert len(page.run.features) < len(names)
    unused = set(names) - {feature.name for feature in page.run.features}
    at = next(
        at
        for at, name in enumerate(names)
        if name in unused and volcano.sample_at(point_of(volcano, at).toPointF()) == at
    )
    QTest.mouseClick(volcano, Qt.MouseButton.LeftButton, pos=point_of(volcano, at))
    assert (boxes.figure.title, boxes.figure.x.names) == (names[at], ("no", "yes"))


def test_a_chosen_sample_gets_its_waterfall_on_screen_and_on_paper(show, tmp_path):
    page = show(
        ResultsPage(analysis().run, lambda *_: (analysis().model, [cohort(160, unknown=10)])), "Samples"
    )
    page.samples.table.selectRow(3)
    page.export_sample(3, tmp_path / "s.pdf")
    settle()
    (paper,) = PdfReader(tmp_path / "s.pdf").pages
    assert page.samples.detail.blocks[-3].title == "Why it got this score"  # Above the probabilities.
    assert page.samples.detail.blocks[-3].y.names[0] in " ".join(paper.extract_text().split())


@pytest.mark.parametrize("kind", ["shifted", "ten", "recalibrated"])
def test_the_summarys_two_plots_are_on_the_first_screen(show, kind):
    """The page has the room that a window leaves it on a screen of 1366 x 768."""
    page = show(kind)
    plots, screen = page.views["Summary"].findChildren(FigureView)[:2], page.tabs.currentWidget().viewport()
    assert max(plot.mapTo(screen, plot.rect().bottomLeft()).y() for plot in plots) <= screen.height()
