"""The results of a run, in tabs that all follow one confidence control."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QLayout, QSizePolicy, QSlider, QTabBar, QTabWidget, QWidget

from confomics import SILENT, Finding, Ints, Progress, Refusal, Run, percent
from confomics.report import (
    Reading,
    can_explain,
    describe_reading,
    describe_sample,
    predictions_table,
    subsets,
    write_csv,
)
from confomics.report.document import Paragraph, Report, Table
from confomics_desktop import jobs
from confomics_desktop.pages.report import WIDEST_PAGE, ExportingPage
from confomics_desktop.pages.results_pdf_dialog import ask_pdf_path, remembered_options
from confomics_desktop.pages.results_question import QuestionPanel
from confomics_desktop.pages.results_samples import SamplesTab
from confomics_desktop.pages.results_why import Behind, Explanations
from confomics_desktop.renderers.screen import SectionView
from confomics_desktop.widgets.buttons import add_action, button
from confomics_desktop.widgets.dialogs import ask_save_path
from confomics_desktop.widgets.help import HelpButton
from confomics_desktop.widgets.layouts import column, row, scrolling
from confomics_desktop.widgets.text import Label

_TABS_BESIDE_SLIDER = 8
_CLINICAL_OPTIONS = {"class_levels", "prevalence", "threshold"}  # A pick needs a class or a threshold.
_LEVEL_HELP = (
    "How often the answers should hold the truth. A higher level makes fewer errors and sends more samples "
    "to an expert. Moving it refits nothing, and the report records the level that was chosen before the "
    "run. “Clinical use” gives each class its own level, and sets the prevalence, a threshold and picks."
)


class ResultsPage(ExportingPage):
    def __init__(
        self, run: Run, behind: Behind | None = None, export_model: Callable[[], object] | None = None
    ) -> None:
        super().__init__()
        self.run = run
        self.level = run.spec.confidence
        self.reading: Reading | None = None  # It lags behind the controls while a report is being worked out.
        self.question: QuestionPanel | None = None
        self._describing = self._outdated = False
        self._explanations = Explanations(run, behind) if behind and can_explain(run) else None
        self.tabs, self._tab_bar = QTabWidget(), QTabBar()
        self.views: dict[str, SectionView] = {}
        self.samples = SamplesTab(self._explanations)
        self._view("Summary").main.set_blocks([Paragraph("Working out the results…", "note")])
        self.views["Summary"].main.compact = True  # It has to fit the first screen.
        self.tabs.addTab(self.samples, "Samples")
        self._tab_bar.addTab("Samples")
        self.samples.selected.connect(self._mark)
        self.samples.failed.connect(self.bar.show_finding)
        self.samples.pdf_wanted.connect(self._ask_sample_pdf)
        self.export_menu.addAction(
            "Predictions as CSV…", partial(self._ask_csv, "Predictions", self.export_csv)
        )
        if self._explanations:
            self.export_menu.addAction(
                "Contributions as CSV…", partial(self._ask_csv, "Contributions", self.export_contributions)
            )
        self._sample_action = self.export_menu.addAction("PDF of the selected sample…", self._ask_sample_pdf)
        self._sample_action.setEnabled(False)
        if export_model and run.kind != "prediction":
            self.export_menu.addSeparator()
            add_action(self.export_menu, "The model, for a colleague…", export_model)
        for keys, step in (("Ctrl+Tab", 1), ("Ctrl+Shift+Tab", -1)):
            QShortcut(QKeySequence(keys), self).activated.connect(partial(self._step_tab, step))
        self._body = row(self.tabs, spacing=0)
        self.setLayout(column(self._heading(), self._body, self.bar, spacing=0, margins=(0, 4, 0, 0)))
        self._describe()

    @property
    def scrolled(self) -> QWidget:
        return self.tabs.currentWidget()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._tab_bar.setFocus()  # As a focus proxy, it would split Qt's chain of Tab stops in two.

    def set_level(self, level: float) -> None:
        self.level_box.setCurrentIndex(self.run.levels.index(level))

    def show_tab(self, name: str) -> None:
        self.tabs.setCurrentIndex([self.tabs.tabText(at) for at in range(self.tabs.count())].index(name))

    def describer(self) -> Callable[[], Report]:
        read = self._reader()
        return lambda: describe_reading(read())

    def export_csv(self, path: Path) -> None:
        self._export_table(path, lambda reading, _: predictions_table(reading))

    def export_contributions(self, path: Path) -> None:
        assert self._explanations
        self._export_table(path, self._explanations.of_all)

    def export_sample(self, sample_row: int, path: Path) -> None:
        read, explanations = self._reader(), self._explanations

        def describe() -> Report:
            reading, why = read(), None
            with suppress(Refusal):  # The Samples tab says why there is none.
                why = explanations.of_sample(reading, sample_row, SILENT) if explanations else None
            return describe_sample(reading, sample_row, why)

        self.bar.write_pdf(path, describe, remembered_options())

    def _export_table(self, path: Path, make: Callable[[Reading, Progress], Table]) -> None:
        read = self._reader()
        # Excel reads UTF-8 only after a byte order mark.
        self.bar.write(
            path,
            lambda step: write_csv(make(read(), step.part(0, 0.5)), path, "utf-8-sig", step.part(0.5, 1)),
        )

    def _reader(self) -> Callable[[], Reading]:
        """As the controls stand now, for another thread."""
        asked = (self.question.asked, self.question.sought) if self.question else ()
        return partial(Reading, self.run, self.level, *asked)

    def _step_tab(self, step: int) -> None:
        self._tab_bar.setFocus()
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + step) % self.tabs.count())

    def _view(self, tab: str) -> SectionView:
        if tab not in self.views:
            self.views[tab] = view = SectionView()
            area = scrolling(view, widest=WIDEST_PAGE)
            area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            area.setAccessibleName(tab)
            self.tabs.addTab(area, tab)
            self._tab_bar.addTab(tab)
            view.picked.connect(self.samples.pick)
            view.failed.connect(self.bar.show_finding)
        return self.views[tab]

    def _heading(self) -> QLayout:
        """The tabs have a bar of their own, which keeps its width when the question is opened below it."""
        self.tabs.tabBar().hide()
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Or Tab would stop at that hidden bar.
        self.tabs.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self._tab_bar.setAccessibleName("Parts of the results")
        self._tab_bar.setDrawBase(False)
        self._tab_bar.setExpanding(False)
        self._tab_bar.setStyleSheet("QTabBar::tab { height: 20px; padding-left: 8px; padding-right: 8px; }")
        self._tab_bar.currentChanged.connect(self.tabs.setCurrentIndex)
        self.tabs.currentChanged.connect(self._tab_bar.setCurrentIndex)
        levels = self.run.levels
        self.level_box, self.level_slider = QComboBox(), QSlider(Qt.Orientation.Horizontal)
        self.level_box.addItems([percent(level) for level in levels])
        self.level_box.setMaxVisibleItems(16)
        self.level_box.setCurrentIndex(levels.index(self.level))
        self.level_slider.setRange(0, len(levels) - 1)
        self.level_slider.setValue(levels.index(self.level))
        self.level_slider.setPageStep(5)
        self.level_slider.setFixedWidth(70)
        for control in (self.level_box, self.level_slider):
            control.setAccessibleName("Confidence level")
        self.level_slider.valueChanged.connect(self.level_box.setCurrentIndex)
        self.level_box.currentIndexChanged.connect(self._on_level)
        label = Label("&Level", wrap=False)
        label.setBuddy(self.level_box)
        self.question_button = button("Clinical use")
        self.question_button.setCheckable(True)
        self.question_button.setEnabled(False)
        self.question_button.toggled.connect(self._show_question)
        controls = (label, self.level_slider, self.level_box, HelpButton("Confidence level", _LEVEL_HELP))
        heading = row(
            self._tab_bar,
            *controls,
            self.question_button,
            self.export_button,
            spacing=6,
            margins=(16, 0, 24, 2),
        )
        heading.setStretch(0, 1)
        return heading

    def _show_question(self, shown: bool) -> None:
        if self.question is None:
            assert self.reading
            self.question = QuestionPanel(self.reading)
            self.question.changed.connect(self._describe)
            self._body.addWidget(self.question)
        self.samples.side.setVisible(not shown)  # There is no room for both.
        self.question.setVisible(shown)

    def _on_level(self, at: int) -> None:
        self.level = self.run.levels[at]
        self.level_slider.setValue(at)
        if self.question:
            self.question.set_level(self.level)
        self._describe()

    def _describe(self) -> None:
        """One job at a time: a level that the slider only passes through is skipped."""
        self._outdated = self._describing
        if not self._describing:
            self._describing = True
            jobs.start(partial(_described, self._reader()), self, self._show, self._show_failure)

    def _show(self, described: tuple[Reading, Report]) -> None:
        self._describing = False
        self.reading, self.report = reading, report = described
        self.question_button.setEnabled(True)
        self.question_button.setVisible(not reading.views[0].closed_options >= _CLINICAL_OPTIONS)
        for tab, section in report.tabs.items():
            if tab == "Samples":
                self.samples.show_blocks(reading, section.everything)
            else:
                self._view(tab).show_section(section)
        self.level_slider.setVisible(self.tabs.count() <= _TABS_BESIDE_SLIDER)  # The box does the same.
        if self._outdated:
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

    def _ask_csv(self, what: str, export: Callable[[Path], None]) -> None:
        if path := ask_save_path(self, f"Export {what.lower()}", f"{what}.csv", "CSV (*.csv)"):
            export(path)

    def _ask_sample_pdf(self) -> None:
        current = self.samples.current
        if current is None or self.reading is None:
            return
        if path := ask_pdf_path(self, f"Sample {self.reading.sample_names[current]}"):
            self.export_sample(current, path)


def _described(read: Callable[[], Reading], _: Progress) -> tuple[Reading, Report]:
    reading = read()
    subsets(reading.original)  # Remembered, so that the GUI thread need not work them out.
    return reading, describe_reading(reading)
