"""Exports that run in the background, and the bar that tells how they went."""

from collections.abc import Callable, Iterator
from pathlib import Path

import shiboken6
from PySide6.QtCore import QObject, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox, QWidget

from confomics import Finding, Progress
from confomics.report.document import Figure, Report
from confomics_desktop import jobs
from confomics_desktop.log import explain
from confomics_desktop.renderers.pdf import PdfOptions, draw_figures, write_pdf
from confomics_desktop.renderers.plots import Drawing
from confomics_desktop.renderers.turns import in_turn
from confomics_desktop.widgets.buttons import IconButton, button
from confomics_desktop.widgets.findings import Notice
from confomics_desktop.widgets.layouts import column
from confomics_desktop.widgets.text import Label


class ExportBar(QWidget):
    """It takes no room while it has nothing to say."""

    exported = Signal(Path)
    failed = Signal(Finding)

    def __init__(self) -> None:
        super().__init__()
        self._layout = column(spacing=4, margins=(24, 6, 24, 6))
        self.setLayout(self._layout)
        self._last: QWidget | None = None
        self.hide()

    def write(self, path: Path, work: Callable[[Progress], None]) -> None:
        _Export(self, path).write(work)

    def write_pdf(self, path: Path, describe: Callable[[], Report], options: PdfOptions) -> None:
        _Export(self, path).write_pdf(describe, options)

    def show_finding(self, finding: Finding) -> None:
        self.tell(finding.severity, finding.message, finding.remedy)
        self.failed.emit(finding)

    def tell(self, severity: str, message: str, remedy: str = "", *buttons: QWidget) -> None:
        """In place of the last outcome."""
        close = IconButton("close", "Dismiss")
        notice = Notice(severity, message, remedy, *buttons, close)
        close.clicked.connect(lambda: self.remove(notice))
        self.add(notice)
        if self._last:
            self.remove(self._last)
        self._last = notice

    def add(self, notice: QWidget) -> None:
        self._layout.addWidget(notice)
        notice.show()
        self.show()

    def remove(self, notice: QWidget) -> None:
        self._last = None if notice is self._last else self._last
        self._layout.removeWidget(notice)
        notice.hide()
        notice.deleteLater()
        self.setVisible(self._layout.count() > 0)


class _Export(QObject):
    """It belongs to the window, and so goes on when the user turns to another page."""

    def __init__(self, bar: ExportBar, path: Path) -> None:
        super().__init__(bar.window())
        self._bar, self._path = bar, path
        self._job: jobs.Job | None = None
        self._drawings: dict[Figure, Drawing] = {}
        self._over = False
        self._share = Label("", "muted", wrap=False)
        self._notice = Notice(
            "info", f"Saving “{path.name}”…", "", self._share, button("Cancel", self._end, "quiet")
        )
        bar.add(self._notice)

    def write(self, work: Callable[[Progress], None]) -> None:
        self._job = jobs.start(work, self, self._succeed, self._fail)
        self._job.progressed.connect(self._show_progress)

    def write_pdf(self, describe: Callable[[], Report], options: PdfOptions) -> None:
        def draw(report: Report) -> None:
            self._draw_next(report, options, draw_figures(report, options))

        self._job = jobs.start(lambda _: describe(), self, draw, self._fail)

    def _draw_next(
        self, report: Report, options: PdfOptions, figures: Iterator[tuple[Figure, Drawing]]
    ) -> None:
        if self._over:
            return
        try:
            drawn = next(figures, None)
        except Exception as error:
            self._fail(explain(error))
            return
        if drawn:
            self._drawings[drawn[0]] = drawn[1]
            in_turn(self, lambda: self._draw_next(report, options, figures))
        else:
            self.write(lambda progress: write_pdf(report, self._path, options, self._drawings, progress))

    def _show_progress(self, share: float, step: str) -> None:
        if shiboken6.isValid(self._share):
            self._share.setText(f"{share:.0%}")

    def _succeed(self, _: None) -> None:
        path = self._path
        if self._end():
            show = button("Open", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path)), "quiet")
            self._bar.tell("good", f"Saved “{path.name}” in {path.parent}.", "", show)
            self._bar.exported.emit(path)

    def _fail(self, finding: Finding) -> None:
        if self._end():
            self._bar.show_finding(finding)
        elif isinstance(window := self.parent(), QWidget):
            box = QMessageBox(QMessageBox.Icon.Warning, "Export failed", str(finding), parent=window)
            box.setTextFormat(Qt.TextFormat.PlainText)
            box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            box.open()

    def _end(self) -> bool:
        """Whether its page is still there to be told."""
        self._over = True
        if self._job:
            self._job.cancel()
        self.deleteLater()
        if there := shiboken6.isValid(self._bar):
            self._bar.remove(self._notice)
        return there
