"""Any report as one page that scrolls, with its exports."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QMenu, QScrollArea, QScrollBar, QWidget

from confomics import Finding, Progress
from confomics.report.document import Report
from confomics_desktop.pages.results_exports import ExportBar
from confomics_desktop.pages.results_pdf_dialog import ask_pdf
from confomics_desktop.renderers.pdf import PdfOptions
from confomics_desktop.renderers.screen import SectionView
from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.dialogs import ask_save_path
from confomics_desktop.widgets.layouts import STRETCH, column, row, scrolling
from confomics_desktop.widgets.text import Label

WIDEST_PAGE = 1100
_SCROLLS = {
    Qt.Key.Key_PageUp: QScrollBar.SliderAction.SliderPageStepSub,
    Qt.Key.Key_PageDown: QScrollBar.SliderAction.SliderPageStepAdd,
    Qt.Key.Key_Up: QScrollBar.SliderAction.SliderSingleStepSub,
    Qt.Key.Key_Down: QScrollBar.SliderAction.SliderSingleStepAdd,
}


class ExportingPage(QWidget):
    """A page that has an Export menu. `report` is what it shows, and `describer` what it would export."""

    exported = Signal(Path)
    failed = Signal(Finding)

    def __init__(self) -> None:
        super().__init__()
        self.report: Report | None = None
        self.bar = ExportBar()
        self.bar.exported.connect(self.exported)
        self.bar.failed.connect(self.failed)
        self.export_menu = QMenu(self)
        self.export_menu.addAction("PDF report…", self._ask_pdf)
        self.export_menu.addAction("Excel workbook…", self._ask_workbook)
        self.export_button = button("E&xport")
        self.export_button.setStyleSheet("QPushButton { padding-right: 22px; }")
        self.export_button.setMenu(self.export_menu)

    def describer(self) -> Callable[[], Report]:
        """To be called on another thread."""
        raise NotImplementedError

    @property
    def scrolled(self) -> QWidget:
        """What is on show below the controls."""
        raise NotImplementedError

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Wherever the focus is on the page, these keys scroll it."""
        if event.key() in _SCROLLS and isinstance(self.scrolled, QScrollArea):
            self.scrolled.verticalScrollBar().triggerAction(_SCROLLS[Qt.Key(event.key())])
        else:
            super().keyPressEvent(event)

    def export_pdf(self, path: Path, options: PdfOptions | None = None) -> None:
        """In the background: `exported` or `failed` tells how it went, as for every export."""
        self.bar.write_pdf(Path(path), self.describer(), options or PdfOptions())

    def export_workbook(self, path: Path) -> None:
        self.bar.write(path, partial(_write_workbook, self.describer(), path))

    def _ask_pdf(self) -> None:
        if self.report and (chosen := ask_pdf(self, self.report)):
            self.export_pdf(*chosen)

    def _ask_workbook(self) -> None:
        if path := ask_save_path(self, "Export workbook", "Results.xlsx", "Excel workbook (*.xlsx)"):
            self.export_workbook(path)


class ReportPage(ExportingPage):
    def __init__(self, report: Report) -> None:
        super().__init__()
        self.report = self._report = report
        self.view = SectionView()
        self.view.show_section(report.sections[0])
        self.view.failed.connect(self.bar.show_finding)
        self.sections = QComboBox()
        self.sections.setAccessibleName("Part of the report")
        self.sections.addItems([section.title for section in report.sections])
        self.sections.setMaximumWidth(520)
        self.sections.currentIndexChanged.connect(self._show_section)
        self._area = scrolling(self.view, widest=WIDEST_PAGE)
        choice = [Label("Show", wrap=False), self.sections] if len(report.sections) > 1 else []
        tools = row(*choice, STRETCH, self.export_button, margins=(24, 6, 24, 4))
        self.setLayout(column(tools, self.bar, self._area, spacing=0))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    @property
    def scrolled(self) -> QWidget:
        return self._area

    def describer(self) -> Callable[[], Report]:
        report = self._report
        return lambda: report

    def _show_section(self, at: int) -> None:
        self.view.show_section(self._report.sections[at])
        self._area.verticalScrollBar().setValue(0)


def _write_workbook(describe: Callable[[], Report], path: Path, progress: Progress) -> None:
    from confomics_desktop.renderers.workbook import write_workbook

    write_workbook(describe(), path, progress)
