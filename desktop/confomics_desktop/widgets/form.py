"""Controls with their label and their help, which the engine's options or the resources give by key."""

import tomllib
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLayout, QScrollArea, QWidget

from confomics import AnalysisSpec, Option, options_of
from confomics_desktop import theme
from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.help import HelpButton
from confomics_desktop.widgets.icons import icon
from confomics_desktop.widgets.layouts import STRETCH, column, row
from confomics_desktop.widgets.text import Label
from confomics_resources import ROOT

FACT_WIDTH = 104


@cache
def _declared() -> dict[str, Option]:
    """The options of an analysis, and the controls that only the window has or that it words otherwise."""
    own = tomllib.loads((ROOT / "help" / "controls.toml").read_text(encoding="utf-8"))
    options = options_of(AnalysisSpec)
    return options | {
        key: replace(options[key], **text) if key in options else Option(**text) for key, text in own.items()
    }


def explained(key: str | Option, control: QWidget) -> tuple[str, HelpButton]:
    """Name the control for screen readers, and give its label and its help button."""
    option = _declared()[key] if isinstance(key, str) else key
    control.setAccessibleName(option.label)
    control.setAccessibleDescription(option.help)
    return option.label, HelpButton(option.label, option.help)


def question(key: str, control: QWidget) -> QLayout:
    """The label above the control, for a label that is a sentence."""
    label, help_button = explained(key, control)
    asked = row(Label(label, "strong"), help_button)
    asked.setStretch(0, 1)
    return column(asked, control, spacing=4)


def facts(pairs: Iterable[tuple[str, str]]) -> QLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(8)
    grid.setColumnMinimumWidth(0, FACT_WIDTH)
    grid.setVerticalSpacing(6)
    grid.setColumnStretch(1, 1)
    for line, (name, text) in enumerate(pair for pair in pairs if pair[1]):
        grid.addWidget(Label(name, "muted", wrap=False), line, 0, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(Label(text), line, 1)
    return grid


class Form(QWidget):
    def __init__(self, label_width: int = 0, **controls: QWidget) -> None:
        super().__init__()
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(8)
        self._grid.setColumnMinimumWidth(0, label_width)
        self._grid.setColumnStretch(1, 1)
        self._rows: dict[QWidget, list[QWidget]] = {}
        for key, control in controls.items():
            self.add(key, control)

    def add(self, key: str | Option, control: QWidget, label: str = "") -> None:
        line = len(self._rows)
        usual, help_button = explained(key, control)
        self._rows[control] = [control, help_button]
        if isinstance(control, QCheckBox):
            control.setText(usual)
            self._grid.addWidget(control, line, 0, 1, 2)
        else:
            caption = Label(label or usual, wrap=False)
            caption.setMinimumHeight(28)
            control.setAccessibleName(label or usual)
            self._rows[control].append(caption)
            self._grid.addWidget(caption, line, 0, Qt.AlignmentFlag.AlignTop)
            self._grid.addWidget(control, line, 1)
        self._grid.addWidget(help_button, line, 2, Qt.AlignmentFlag.AlignTop)

    def show_row(self, control: QWidget, visible: bool) -> None:
        for widget in self._rows[control]:
            widget.setVisible(visible)


class Fold(QWidget):
    """What most people do not need, behind a heading that unfolds it."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self._content = content
        self.toggle = button(title, look="quiet")
        self.toggle.setCheckable(True)
        self.toggle.toggled.connect(self._update)
        self.toggle.clicked.connect(self._reveal)
        self.setLayout(column(row(self.toggle, STRETCH), content, spacing=6))
        theme.changed.connect(self._update)
        self._update()

    def _reveal(self, unfolded: bool) -> None:
        """Unfolded at the foot of a page, it would seem that nothing had happened."""
        area = self.parentWidget()
        while area and not isinstance(area, QScrollArea):
            area = area.parentWidget()
        if isinstance(area, QScrollArea) and unfolded:
            for milliseconds in (20, 100, 300):  # The content may be built a part at a time.
                QTimer.singleShot(milliseconds, self, partial(self._scroll_into, area))

    def _scroll_into(self, area: QScrollArea) -> None:
        bar, top = area.verticalScrollBar(), self.mapTo(area.viewport(), QPoint()).y()
        hidden = top + self.height() + 16 - area.viewport().height()
        bar.setValue(bar.value() + max(0, min(top - 8, hidden)))

    def _update(self) -> None:
        self._content.setVisible(self.toggle.isChecked())
        self.toggle.setIcon(icon("unfolded" if self.toggle.isChecked() else "folded", "accent"))
