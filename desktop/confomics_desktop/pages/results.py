"""The results of a run, in tabs that all follow one confidence control."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QSlider, QTabWidget

from confomics import Finding, Run
from confomics.arrays import Ints
from confomics.findings import percent
from confomics.report import (
    Reading,
    describe,
    describe_reading,
    describe_sample,
    predictions_table,
    write_csv,
)
from confomics.report.document import Paragraph, Report
from confomics.report.sample_query import subsets
from confomics_desktop import jobs
from confomics_desktop.pages.report import WIDEST_PAGE, ExportingPage
from confomics_desktop.pages.results_pdf_dialog import ask_pdf_path, remembered_options
from confomics_desktop.pages.results_samples import SamplesTab
from confomics_desktop.renderers.screen import BlocksView
from confomics_desktop.widgets.dialogs import ask_save_path
from confomics_desktop.widgets.help import HelpButton
from confomics_desktop.widgets.layouts import column, holder, row, scrolling
from confomics_desktop.widgets.text import Label

_LEVEL_HELP = (
    "How often the answers should hold the truth. A higher level makes fewer errors and sends more samples "
    "to an expert. Moving it refits nothing, and the report records the level that was chosen before the "
    "run."
)


class ResultsPage(ExportingPage):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run
        self.level = run.spec.confidence
        self.reading: Reading | None = None  # It lags behind `level` while a report is being worked out.
        self._describing = False
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Parts of the results")
        self.views: dict[str, BlocksView] = {}
        self.samples = SamplesTab()
        self._view("Summary").set_blocks([Paragraph("Working out the results…", "note")])
        self.tabs.addTab(self.samples, "Samples")
        self.samples.selected.connect(self._mark)
        self.samples.failed.connect(self.bar.show_finding)
        self.samples.pdf_wanted.connect(self._ask_sample_pdf)
        self.export_menu.addAction("Predictions as CSV…", self._ask_csv)
        self._sample_action = self.export_menu.addAction("PDF of the selected sample…", self._ask_sample_pdf)
        self._sample_action.setEnabled(False)
        self._add_level_control()
        self.setLayout(column(self.tabs, self.bar, spacing=0, margins=(0, 4, 0, 0)))
        self.setFocusProxy(self.tabs)
        self._describe()

    def set_level(self, level: float) -> None:
        self.level_box.setCurrentIndex(self.run.levels.index(level))

    def describer(self) -> Callable[[], Report]:
        return partial(describe, self.run, self.level)

    def export_csv(self, path: Path) -> None:
        run, level = self.run, self.level
        # Excel reads UTF-8 only after a byte order mark.
        self.bar.write(
            path, lambda step: write_csv(predictions_table(Reading(run, level)), path, "utf-8-sig", step)
        )

    def export_sample(self, sample_row: int, path: Path) -> None:
        run, level = self.run, self.level
        self.bar.write_pdf(
            path, lambda: describe_sample(Reading(run, level), sample_row), remembered_options()
        )

    def _view(self, tab: str) -> BlocksView:
        if tab not in self.views:
            self.views[tab] = view = BlocksView()
            area = scrolling(view, widest=WIDEST_PAGE)
            area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            area.setAccessibleName(tab)
            self.tabs.addTab(area, tab)
            view.picked.connect(self.samples.pick)
            view.failed.connect(self.bar.show_finding)
        return self.views[tab]

    def _add_level_control(self) -> None:
        levels = self.run.levels
        self.level_box, self.level_slider = QComboBox(), QSlider(Qt.Orientation.Horizontal)
        self.level_box.addItems([percent(level) for level in levels])
        self.level_box.setMaxVisibleItems(16)
        self.level_box.setCurrentIndex(levels.index(self.level))
        self.level_slider.setRange(0, len(levels) - 1)
        self.level_slider.setValue(levels.index(self.level))
        self.level_slider.setPageStep(5)
        self.level_slider.setFixedWidth(130)
        for control in (self.level_box, self.level_slider):
            control.setAccessibleName("Confidence level")
        self.level_slider.valueChanged.connect(self.level_box.setCurrentIndex)
        self.level_box.currentIndexChanged.connect(self._on_level)
        label = Label("&Confidence", wrap=False)
        label.setBuddy(self.level_box)
        controls = (label, self.level_slider, self.level_box, HelpButton("Confidence level", _LEVEL_HELP))
        self.tabs.setCornerWidget(holder(row(*controls, 8, self.export_button, margins=(0, 0, 24, 4))))
        self.tabs.setStyleSheet("QTabWidget::tab-bar { left: 8px; } QTabBar::tab { height: 20px; }")

    def _on_level(self, at: int) -> None:
        self.level = self.run.levels[at]
        self.level_slider.setValue(at)
        self._describe()

    def _describe(self) -> None:
        """One job at a time: a level that the slider only passes through is skipped."""
        if not self._describing:
            self._describing = True
            run, level = self.run, self.level
            jobs.start(lambda _: _described(run, level), self, self._show, self._show_failure)

    def _show(self, described: tuple[Reading, Report]) -> None:
        self._describing = False
        self.reading, self.report = reading, report = described
        for tab, blocks in report.tabs.items():
            if tab == "Samples":
                self.samples.show_blocks(reading, blocks)
            else:
                self._view(tab).set_blocks(blocks)
        if reading.level != self.level:
            self._describe()

    def _show_failure(self, finding: Finding) -> None:
        self._describing = False
        self.bar.show_finding(finding)
        if self.reading:  # The control must not name a level that the tabs do not show.
            self.set_level(self.reading.level)

    def _mark(self, rows: Ints) -> None:
        self._sample_action.setEnabled(self.samples.current is not None)
        for view in self.views.values():
            view.select(rows)

    def _ask_csv(self) -> None:
        if path := ask_save_path(self, "Export predictions", "Predictions.csv", "CSV (*.csv)"):
            self.export_csv(path)

    def _ask_sample_pdf(self) -> None:
        current = self.samples.current
        if current is None or self.reading is None:
            return
        if path := ask_pdf_path(self, f"Sample {self.reading.sample_names[current]}"):
            self.export_sample(current, path)


def _described(run: Run, level: float) -> tuple[Reading, Report]:
    subsets(run)  # Remembered, so that the GUI thread need not work them out.
    reading = Reading(run, level)
    return reading, describe_reading(reading)
