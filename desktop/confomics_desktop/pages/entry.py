"""An entry of the project: a heading with what can be done with it, above the page for its content."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import groupby
from typing import Any

from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QMenu, QWidget

from confomics import Entry, Finding, Progress
from confomics_desktop import jobs
from confomics_desktop.renderers.turns import in_turn
from confomics_desktop.widgets.buttons import add_action, button
from confomics_desktop.widgets.findings import FindingsView
from confomics_desktop.widgets.layouts import STRETCH, add, clear, column, row, scrolling
from confomics_desktop.widgets.text import ElidedLabel, Label, tooltip

_KINDS = {"comparisons": "Comparison", "recalibration": "Adoption at a new site", "history": "Monitoring"}


@dataclass(frozen=True)
class Action:
    text: str
    do: Callable[[], object]
    prominent: bool = False  # On its page it has a button.
    group: int = -1  # A line parts those that differ in it.


def action_menu(actions: Sequence[Action], parent: QWidget) -> QMenu:
    menu = QMenu(parent)
    for _, group in groupby(actions, lambda action: action.group):
        menu.addSeparator()  # Qt hides one at the top.
        for action in group:
            add_action(menu, action.text, action.do)
    return menu


class EntryPage(QWidget):
    """`load` runs on a worker thread, and `build` makes a page of what it gives."""

    def __init__(
        self,
        entry: Entry,
        actions: Sequence[Action],
        load: Callable[[Progress], Any],
        build: Callable[[Any], QWidget],
    ) -> None:
        super().__init__()
        self.content: QWidget | None = None
        self._name, self._about = ElidedLabel("", "title"), ElidedLabel("", "muted")
        more = button("More", look="dropdown")
        more.setMenu(action_menu([action for action in actions if not action.prominent], more))
        buttons = [button(action.text, action.do) for action in actions if action.prominent]
        heading = row(column(self._name, self._about, spacing=0), 12, *buttons, more, margins=(24, 10, 24, 0))
        heading.setStretch(0, 1)
        self._body = column(STRETCH, row(STRETCH, Label("Opening…", "muted", wrap=False), STRETCH), STRETCH)
        layout = column(heading, self._body, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.show_entry(entry)
        jobs.start(
            load, self, lambda loaded: in_turn(self, partial(self._show, build(loaded))), self._show_failure
        )

    def show_entry(self, entry: Entry) -> None:
        self.entry = entry
        kind = entry.run_kind or entry.kind
        created = datetime.fromisoformat(entry.created).astimezone()
        parts = (_KINDS.get(kind, kind.capitalize()), f"{created.day} {created:%b %Y, %H:%M}", entry.note)
        self._name.setText(entry.name)
        self._name.setToolTip(tooltip(entry.name))
        self._about.setText("  ·  ".join(" ".join(part.split()) for part in parts if part))
        self._about.setToolTip(tooltip(entry.note))

    def focusInEvent(self, event: QFocusEvent) -> None:
        if self.content:
            self.content.setFocus()

    def _show(self, content: QWidget) -> None:
        clear(self._body)
        add(self._body, content)
        self.content = content
        if self.hasFocus():
            content.show()
            content.setFocus()

    def _show_failure(self, finding: Finding) -> None:
        self._show(scrolling(FindingsView([finding])))
