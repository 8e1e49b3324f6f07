"""Buttons in the looks that the theme offers."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QLayout, QMenu, QPushButton, QSizePolicy, QToolButton

from confomics_desktop import theme
from confomics_desktop.widgets.icons import icon
from confomics_desktop.widgets.text import tooltip


def button(text: str, clicked: Callable[[], object] | None = None, look: str = "") -> QPushButton:
    """`look` is "primary", "quiet", "dropdown" (for one with a menu) or nothing."""
    made = QPushButton(text)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if look:
        made.setProperty(look, True)
    if clicked:
        made.clicked.connect(lambda: clicked())
    return made


def add_action(menu: QMenu, text: str, do: Callable[[], object], keys: str = "") -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: do())
    return action


class IconButton(QToolButton):
    def __init__(self, name: str, purpose: str) -> None:
        super().__init__()
        self._name = name
        self.setAccessibleName(purpose)
        self.setToolTip(tooltip(purpose))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._recolour()
        theme.changed.connect(self._recolour)

    def _recolour(self) -> None:
        self.setIcon(icon(self._name))


class Tile(QPushButton):
    """A card that is pressed as a whole."""

    def __init__(self, name: str, content: QLayout, clicked: Callable[[], object]) -> None:
        super().__init__()
        self._content = content
        self.setProperty("tile", True)
        self.setAccessibleName(name)
        self.setLayout(content)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        self.clicked.connect(lambda: clicked())

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._content.minimumSize()
