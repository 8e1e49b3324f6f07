"""Work that is not in the project yet: being set up in a wizard, waiting, running, or being saved."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from confomics import Finding, Run
from confomics.report import describe_comparisons
from confomics_desktop import jobs
from confomics_desktop.pages.report import ReportPage
from confomics_desktop.pages.results import ResultsPage
from confomics_desktop.products import Product, Request, save_products
from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.findings import Notice
from confomics_desktop.widgets.layouts import STRETCH, column, holder, row
from confomics_desktop.widgets.progress_bar import ProgressBar
from confomics_desktop.widgets.text import Label
from confomics_desktop.wizards.wizard import Wizard
from confomics_desktop.workspace import Workspace


class TaskPage(QStackedWidget):
    """After a cancel or a failure its wizard comes back, with every answer as it was."""

    changed = Signal()
    ended = Signal(object)  # With the id of the entry that it became, if any.

    def __init__(
        self, workspace: Workspace, runs: jobs.Queue, origin: object, save_as: Callable[[Callable], None]
    ) -> None:
        super().__init__()
        self.origin = origin  # Where to go back to.
        self.name = ""
        self.unsaved: Sequence[Product] = ()
        self.wizard: Wizard | None = None
        self._workspace, self._runs, self._save_as = workspace, runs, save_as
        self._job: jobs.Job | None = None
        self._title, self._step, self._bar = Label("", "title"), Label("", "muted"), ProgressBar()
        self._cancel_button = button("Cancel", self._cancel)
        self._progress_view = self._lay_out_progress()
        self.addWidget(self._progress_view)
        runs.changed.connect(self._on_queue_changed)

    @property
    def content(self) -> QWidget | None:
        return self.currentWidget()

    @property
    def icon(self) -> str:
        if self.content is self._progress_view:
            return "waiting"
        return "warning" if self.unsaved else "edit" if self.wizard else "analysis"

    @property
    def at_stake(self) -> bool:
        return bool(self._job or self.unsaved)

    def set_up_in(self, wizard: Wizard) -> None:
        self.wizard, self.name = wizard, wizard.title
        wizard.submitted.connect(self.run)
        wizard.left.connect(self.ended)
        self._show(wizard)

    def display(self, name: str, page: QWidget) -> None:
        """Show a view that is worked out from the project, and so is not saved in it."""
        self.name = name
        heading = row(
            Label(name, "title", wrap=False),
            STRETCH,
            button("Close", lambda: self.ended.emit(None)),
            margins=(24, 12, 24, 0),
        )
        self._show(holder(column(heading, page, spacing=0)))

    def run(self, request: Request) -> None:
        self.name = request.name
        self._title.setText(request.name)
        self._job = self._runs.submit(request.name, request.work, self._save, self._on_failed)
        self._job.progressed.connect(self._on_progress)
        self._on_progress(0, "" if self._runs.jobs[0] is self._job else "Waiting for its turn")
        self._cancel_button.setEnabled(True)
        self._show(self._progress_view)

    def _lay_out_progress(self) -> QWidget:
        aside = Label("You can go on working meanwhile. The result is saved when it is ready.", "muted")
        for label in (self._title, self._step, aside):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        cancel = row(STRETCH, self._cancel_button, STRETCH)
        middle = holder(column(self._title, 8, self._bar, self._step, 16, cancel, 16, aside))
        middle.setFixedWidth(520)
        return holder(column(STRETCH, row(STRETCH, middle, STRETCH), STRETCH))

    def _show(self, view: QWidget) -> None:
        if self.content and self.content not in (view, self.wizard, self._progress_view):
            self.content.deleteLater()
        focused = QApplication.focusWidget()
        self.addWidget(view)
        self.setCurrentWidget(view)
        self.setFocusProxy(view)
        if focused and self.isAncestorOf(focused):  # Or it would land on Cancel.
            view.setFocus()
        self.changed.emit()

    def _on_progress(self, share: float, step: str) -> None:
        self._bar.set_share(share)
        self._step.setText(f"{step or 'Starting'}…")

    def _cancel(self) -> None:
        if self._job:
            self._runs.cancel(self._job)

    def _on_queue_changed(self) -> None:
        if self._job and self._job.cancelled:
            self._job = None
            if self.wizard:
                self._show(self.wizard)
            else:
                self.ended.emit(None)

    def _on_failed(self, finding: Finding) -> None:
        self._job = None
        if self.wizard:
            self.wizard.problem.show_finding(finding)
            self._show(self.wizard)
        else:
            self._workspace.failed.emit(finding)
            self.ended.emit(None)

    def _save(self, products: Sequence[Product]) -> None:
        self._job, self.unsaved = None, ()
        self._cancel_button.setEnabled(False)
        self._on_progress(1, "Saving")
        self._show(self._progress_view)
        self._workspace.change(
            f"Saving {self.name}",
            lambda project, progress: save_products(project, products, progress),
            self.ended.emit,
            lambda finding: self._on_not_saved(products, finding),
        )

    def _on_not_saved(self, products: Sequence[Product], finding: Finding) -> None:
        """The result can still be read and exported."""
        self.unsaved = products
        notice = Notice(
            "error",
            f"This result is not saved. {finding.message}",
            finding.remedy,
            button("Try again", lambda: self._save(products)),
            button("Save project as…", lambda: self._save_as(lambda: self._save(products))),
        )
        result = products[-1].result.content
        page = ResultsPage(result) if isinstance(result, Run) else ReportPage(describe_comparisons(result))
        self._show(holder(column(row(notice, margins=(12, 8, 12, 0)), page)))
