"""The main window: the frame, with its menus and buttons tied to the commands.

It imports nothing heavy, so that it appears at once. Whatever the user can ask for lies behind `perform`.
"""

from __future__ import annotations

import gc
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QPaintEvent

from confomics import Entry, Finding, Progress
from confomics.workflows.examples import Example
from confomics_desktop import appearance, jobs
from confomics_desktop.menus import Menus
from confomics_desktop.shell import Shell
from confomics_desktop.workflows.table import NEW_ANALYSIS, every_workflow

if TYPE_CHECKING:
    from confomics_desktop.commands import Commands
    from confomics_desktop.pages.entry import EntryPage


class MainWindow(Shell):
    def __init__(self) -> None:
        super().__init__()
        self._commands: Commands | None = None
        self._waiting: list[Callable[[Commands], object]] = []
        self._painted = False
        self._menus = Menus(self, self.perform)
        self.setAcceptDrops(True)
        appearance.restore()  # Only now: under a style sheet, each nesting of widgets styles them anew.
        self._connect_commands()
        self.refresh()

    def perform(self, command: Callable[[Commands], object]) -> None:
        """At once if the engine and the pages have been imported, or else as soon as they are."""
        if self._commands:
            command(self._commands)
            return
        if not self._waiting:
            jobs.start(_import_commands, self, self._on_imported, self._on_not_imported)
        self._waiting.append(command)

    def open_example(self, example: Example) -> None:
        self.perform(lambda do: do.open_example(example))

    def open_files(self, paths: Sequence[Path]) -> None:
        self.perform(lambda do: do.open_files(paths))

    def page_for(self, entry: Entry) -> EntryPage:
        assert self._commands  # No project is opened without them.
        return self._commands.page_for(entry)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._painted:  # Importing starts now, while the user is still looking around.
            self._painted = True
            QTimer.singleShot(50, self, lambda: self.perform(lambda _: None))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        QTimer.singleShot(0, self, lambda: self.open_files(paths))  # A question must not hold up the drag.

    def _connect_commands(self) -> None:
        navigator, welcome, perform = self.navigator, self.welcome, self.perform
        navigator.menu_wanted.connect(lambda point: perform(lambda do: do.offer_actions(point)))
        navigator.new_button.clicked.connect(lambda: perform(lambda do: do.start(NEW_ANALYSIS)))
        navigator.save_button.clicked.connect(lambda: perform(lambda do: do.save_project_as()))
        welcome.guide_wanted.connect(lambda: perform(lambda do: do.help("Guide")))
        welcome.import_wanted.connect(lambda: perform(lambda do: do.import_data()))
        welcome.project_wanted.connect(lambda: perform(lambda do: do.choose_project()))
        welcome.example_chosen.connect(self.open_example)
        welcome.recent_chosen.connect(lambda path: self.open_files([path]))
        welcome.recent_dropped.connect(lambda path: perform(lambda do: do.forget_project(path)))
        self.moved.connect(self._menus.refresh)
        self.runs.changed.connect(self._menus.refresh)

    def _on_imported(self, commands: Callable[[Shell], Commands]) -> None:
        self._commands = commands(self)
        while self._waiting:
            self._waiting.pop(0)(self._commands)

    def _on_not_imported(self, finding: Finding) -> None:
        self._waiting.clear()
        self.report(finding)


def _import_commands(_: Progress) -> Callable[[Shell], Commands]:
    from confomics_desktop.commands import Commands

    for workflow in every_workflow():
        workflow.load()
    gc.freeze()  # Modules live for ever, and looking through them would lengthen every collection.
    return Commands
