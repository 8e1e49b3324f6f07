"""The frame of the window: a navigator and one page. It knows no command."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication
from PySide6.QtWidgets import QMainWindow, QSplitter, QStackedWidget, QWidget

from confomics import Entry, Finding, counted
from confomics_desktop import appearance, jobs, theme
from confomics_desktop.locations import settings
from confomics_desktop.navigator import HOME, Navigator, Place
from confomics_desktop.pages.welcome import WelcomePage
from confomics_desktop.status import JobStatus
from confomics_desktop.widgets.banner import Banner
from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.layouts import column, holder
from confomics_desktop.workspace import Workspace

if TYPE_CHECKING:
    from confomics_desktop.pages.entry import EntryPage
    from confomics_desktop.pages.task import TaskPage

_SECTIONS = (
    ("dataset", "Datasets", "dataset"),
    ("analysis", "Analyses", "analysis"),
    ("model", "Models", "model"),
    ("history", "Monitoring", "waiting"),
    ("comparisons", "Comparisons", "comparison"),
)
_PAGES_KEPT = 4  # They keep their tab and level, and let an export finish.


class Shell(QMainWindow):
    moved = Signal()  # To another place, or to the same one after a change.

    def __init__(self) -> None:
        super().__init__()
        self.workspace = Workspace(self)
        self.runs = jobs.Queue(self)
        self.tasks: list[TaskPage] = []
        self.place: object = HOME
        self._entry_pages: dict[int, EntryPage] = {}
        self._closing = False

        self.status = JobStatus(self.runs, self.workspace.writes)
        self.navigator = Navigator(self.status)
        self.welcome = WelcomePage()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self.banner = Banner()
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._splitter.addWidget(self.navigator)
        self._splitter.addWidget(holder(column(self.banner, self._pages, spacing=0)))
        self._splitter.setStretchFactor(1, 1)
        self.setCentralWidget(self._splitter)
        self._connect()
        self._restore_layout()
        self.welcome.setFocus()

    @property
    def entry(self) -> Entry | None:
        """The one that is shown."""
        return self.workspace.entry(self.place)

    @property
    def page(self) -> QWidget | None:
        """What is shown below the heading: None while it is loading."""
        shown = self._pages.currentWidget()
        return getattr(shown, "content", shown)

    def page_for(self, entry: Entry) -> EntryPage:
        raise NotImplementedError

    def go_to(self, place: object) -> None:
        page: QWidget = self.welcome
        if entry := self.workspace.entry(place):
            page = self._entry_page(entry)
        elif isinstance(place, QWidget) and place in self.tasks:
            page = place
        else:
            place = HOME
            self.welcome.list_recent(self.workspace.project.path if self.workspace.project else None)
        self.place = place
        if page is not self._pages.currentWidget():
            self._pages.setCurrentWidget(page)
            if not self.navigator.list.hasFocus():
                page.setFocus()
        self.navigator.mark(place)
        self.moved.emit()

    def add_task(self, task: TaskPage) -> None:
        self.banner.dismiss()
        self.tasks.append(task)
        self._pages.addWidget(task)
        task.changed.connect(self.refresh)
        task.ended.connect(lambda entry_id: self._end_task(task, entry_id))
        self.refresh()
        self.go_to(task)
        task.setFocus()

    def report(self, finding: Finding) -> None:
        self.banner.announce(finding.severity, finding.message, finding.remedy)

    def switch_focus(self) -> None:
        if self.navigator.list.hasFocus():
            self.focusNextChild()
        else:
            self.navigator.list.setFocus()

    def may_leave_project(self) -> bool:
        """Ask first if work would be lost, and stop it."""
        from confomics_desktop.widgets.prompts import confirm

        at_stake = [task for task in self.tasks if task.at_stake]
        if at_stake and not confirm(
            self,
            f"Stop {counted(len(at_stake), 'job')}?",
            "What is still running or could not be saved will be lost. Everything else has been saved.",
            "Stop",
            "Keep working",
        ):
            return False
        for job in reversed(self.runs.jobs):
            self.runs.cancel(job)
        return True

    def refresh(self) -> None:
        workspace, project = self.workspace, self.workspace.project
        self.setWindowTitle(f"{workspace.title} – Confomics" if project else "Confomics")
        state = (
            "Read-only" if project and project.read_only else "Autosaved" if project else "Nothing in it yet"
        )
        path = str(project.path) if project else ""
        self.navigator.show_project(workspace.title, state, path, bool(project) and workspace.untitled)
        sections = [
            ("", [Place(HOME, "Home", "home")]),
            ("In progress", [Place(task, task.name, task.icon) for task in self.tasks]),
        ]
        for kind, heading, icon in _SECTIONS:
            entries = [entry for entry in workspace.entries() if entry.kind == kind]
            sections.append((heading, [Place(entry.id, entry.name, icon, entry.note) for entry in entries]))
        self.navigator.show_places(sections, self.place)
        for entry_id, page in list(self._entry_pages.items()):
            if entry := workspace.entry(entry_id):
                page.show_entry(entry)
            else:
                self._remove(self._entry_pages.pop(entry_id))
        self.go_to(self.place)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._closing = self._closing or self.may_leave_project()
        if not self._closing or self.workspace.writes.jobs:  # It closes again once they are written.
            event.ignore()
            return
        stored = settings()
        stored.setValue("geometry", self.saveGeometry())
        stored.setValue("splitter", self._splitter.saveState())
        self.workspace.close()

    def _connect(self) -> None:
        self.navigator.chosen.connect(self.go_to)
        self.workspace.changed.connect(self.refresh)
        self.workspace.replaced.connect(self._on_project_replaced)
        self.workspace.failed.connect(self._on_write_failed)
        self.workspace.writes.changed.connect(self._close_if_asked)
        theme.changed.connect(self.refresh)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)

    def _restore_layout(self) -> None:
        stored = settings()
        geometry, splitter = stored.value("geometry"), stored.value("splitter")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            self.resize(QSize(1340, 820).boundedTo(self.screen().availableSize() - QSize(16, 40)))
        if not (isinstance(splitter, QByteArray) and self._splitter.restoreState(splitter)):
            self._splitter.setSizes([230, 1110])

    def _entry_page(self, entry: Entry) -> EntryPage:
        page = self._entry_pages.pop(entry.id, None)
        if page is None:
            page = self.page_for(entry)
            self._pages.addWidget(page)
        # A dataset's page holds the whole matrix, so none is kept once it is left.
        for entry_id, other in list(self._entry_pages.items()):
            if other.entry.kind == "dataset" or len(self._entry_pages) >= _PAGES_KEPT:
                self._remove(self._entry_pages.pop(entry_id))
        self._entry_pages[entry.id] = page
        return page

    def _end_task(self, task: TaskPage, entry_id: int | None) -> None:
        self.tasks.remove(task)
        if (made := self.workspace.entry(entry_id)) and made.run_kind == "analysis":
            for other, page in list(self._entry_pages.items()):  # Their count of analyses is out of date.
                if other != self.place and page.entry.dataset_id == made.dataset_id:
                    self._remove(self._entry_pages.pop(other))
        if self.place is task:
            self.place = entry_id or task.origin
        elif entry := self.workspace.entry(entry_id):
            show = button("Show", lambda: self._show_announced(entry.id))
            self.banner.announce("good", f"“{entry.name}” is ready.", "", show)
        self.refresh()
        self._remove(task)

    def _show_announced(self, entry_id: int) -> None:
        self.banner.dismiss()
        self.go_to(entry_id)

    def _remove(self, page: QWidget) -> None:
        self._pages.removeWidget(page)
        page.deleteLater()

    def _on_project_replaced(self) -> None:
        for page in (*self.tasks, *self._entry_pages.values()):
            self._remove(page)
        self.tasks.clear()
        self._entry_pages.clear()
        self.banner.dismiss()
        latest = self.workspace.entries("analysis") or self.workspace.entries()
        self.place = latest[-1].id if latest else HOME
        if self.workspace.project and self.workspace.project.read_only:
            self.report(self.workspace.project.read_only)

    def _on_write_failed(self, finding: Finding) -> None:
        self._closing = False
        self.report(finding)

    def _close_if_asked(self) -> None:
        if self._closing and not self.workspace.writes.jobs:
            self._closing = not any(task.unsaved for task in self.tasks)
            self.close()

    def _follow_system_theme(self) -> None:
        appearance.follow_system()
