"""The menu bar."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from operator import methodcaller
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu

from confomics.workflows.examples import EXAMPLES
from confomics_desktop import appearance, recent
from confomics_desktop.navigator import HOME
from confomics_desktop.shell import Shell
from confomics_desktop.widgets.buttons import add_action
from confomics_desktop.widgets.text import without_mnemonic
from confomics_desktop.workflows.table import WORKFLOWS, Workflow

if TYPE_CHECKING:
    from confomics_desktop.commands import Commands


class Menus:
    def __init__(self, window: Shell, perform: Callable[[Callable[[Commands], object]], None]) -> None:
        self._window, self._perform = window, perform
        self._conditions: list[tuple[QAction, Callable[[], object]]] = []
        self._add_file_menu()
        self._add_edit_menu()
        self._add_analysis_menu()
        self._add_view_menu()
        menu = window.menuBar().addMenu("&Help")
        self._command(menu, "&Guide", lambda do: do.help("Guide"), "F1")
        self._command(menu, "G&lossary", lambda do: do.help("Glossary"))
        self._command(menu, "Show l&og", lambda do: do.help("Log"))
        menu.addSeparator()
        self._command(menu, "&About Confomics", lambda do: do.about()).setMenuRole(QAction.MenuRole.AboutRole)

    def refresh(self) -> None:
        for action, condition in self._conditions:
            action.setEnabled(bool(condition()))

    def _add_file_menu(self) -> None:
        window = self._window
        menu = window.menuBar().addMenu("&File")
        self._command(menu, "&Import data…", lambda do: do.import_data(), "Ctrl+I")
        examples = menu.addMenu("Open an &example")
        for example in EXAMPLES:
            self._command(examples, without_mnemonic(example.title), methodcaller("open_example", example))
        menu.addSeparator()
        self._command(menu, "&New project", lambda do: do.open_project(None), "Ctrl+Shift+N")
        self._command(menu, "&Open project or model…", lambda do: do.choose_project(), "Ctrl+O")
        self._recent = menu.addMenu("Open &recent")
        menu.aboutToShow.connect(self._list_recent)
        self._command(menu, "&Save project as…", lambda do: do.save_project_as(), "Ctrl+S")
        menu.addSeparator()
        add_action(menu, "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _add_edit_menu(self) -> None:
        window = self._window
        menu = window.menuBar().addMenu("&Edit")
        self._command(menu, "&Rename…", lambda do: do.rename(), "F2", lambda: window.entry)
        self._command(menu, "Edit &note…", lambda do: do.annotate(), "Ctrl+Shift+E", lambda: window.entry)
        delete = self._command(menu, "&Delete…", lambda do: do.delete(), "Del", lambda: window.entry)
        delete.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        window.navigator.list.addAction(delete)

    def _add_analysis_menu(self) -> None:
        window = self._window
        menu = window.menuBar().addMenu("&Analysis")
        for group in WORKFLOWS:
            for workflow in group:
                possible = partial(self._is_possible, workflow)
                self._command(menu, workflow.title, methodcaller("start", workflow), workflow.keys, possible)
            menu.addSeparator()
        cancel = add_action(menu, "Cance&l the running job", window.status.cancel, "Ctrl+.")
        self._conditions.append((cancel, lambda: window.runs.jobs))

    def _add_view_menu(self) -> None:
        window = self._window
        menu = window.menuBar().addMenu("&View")
        add_action(menu, "&Home", lambda: window.go_to(HOME), "Alt+Home")
        add_action(menu, "Switch between list and &page", window.switch_focus, "F6")
        menu.addSeparator()
        themes, chosen = QActionGroup(menu), appearance.chosen()
        for name, text in (("system", "Theme of the &system"), ("light", "&Light"), ("dark", "&Dark")):
            action = themes.addAction(add_action(menu, text, partial(appearance.choose, name)))
            action.setCheckable(True)
            action.setChecked(name == chosen)

    def _command(
        self,
        menu: QMenu,
        text: str,
        command: Callable[[Commands], object],
        keys: str = "",
        when: Callable[[], object] | None = None,
    ) -> QAction:
        action = add_action(menu, text, partial(self._perform, command), keys)
        if when:
            self._conditions.append((action, when))
        return action

    def _is_possible(self, workflow: Workflow) -> bool:
        return workflow.possible(self._window.workspace.entries(), self._window.entry)

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in recent.projects():
            self._command(self._recent, without_mnemonic(path.stem), methodcaller("open_files", [path]))
        self._recent.setEnabled(not self._recent.isEmpty())
