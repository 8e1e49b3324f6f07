"""The list of what the project holds, on the left of the window."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPoint, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QFrame, QTreeWidget, QTreeWidgetItem, QWidget

from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.icons import icon
from confomics_desktop.widgets.layouts import column, row
from confomics_desktop.widgets.text import ElidedLabel, Label, tooltip
from confomics_desktop.wording import DIFFERENCE

HOME = "home"


@dataclass(frozen=True)
class Place:
    key: object  # HOME, the id of an entry, or a page that is not saved.
    name: str
    icon: str
    note: str = ""


class Navigator(QFrame):
    chosen = Signal(object)
    menu_wanted = Signal(QPoint)

    def __init__(self, foot: QWidget) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self.setMinimumWidth(200)
        self._keys: list[object] = []
        self._title, self._saved = ElidedLabel("", "heading"), Label("", "muted", wrap=False)
        self.save_button = button("Save as…", look="quiet")
        self.save_button.setAccessibleName("Save the project as")
        self.new_button = button("New analysis")
        self.list = QTreeWidget()
        self.list.setObjectName("navigator")
        self.list.setAccessibleName("Project contents")
        self.list.setHeaderHidden(True)
        self.list.setIndentation(0)
        self.list.setIconSize(QSize(16, 16))
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.currentItemChanged.connect(self._on_current)
        self.list.customContextMenuRequested.connect(self._on_menu)
        heading = column(self._title, row(self._saved, None, self.save_button, spacing=0), spacing=0)
        heading.setContentsMargins(6, 0, 0, 0)
        self.setLayout(column(heading, self.new_button, self.list, foot, spacing=10, margins=(10, 14, 10, 6)))

    def show_project(self, title: str, state: str, path: str, offer_saving: bool) -> None:
        self._title.setText(title)
        self._title.setToolTip(tooltip(path))
        self._saved.setText(state)
        self.save_button.setVisible(offer_saving)

    def show_places(self, sections: Sequence[tuple[str, Sequence[Place]]], current: object) -> None:
        scrolled = self.list.verticalScrollBar().value()
        with QSignalBlocker(self.list):
            self.list.clear()
            self._keys.clear()
            for heading, places in sections:
                if heading and places:
                    self._add_heading(heading)
                for place in places:
                    item = QTreeWidgetItem(self.list, [place.name.replace(DIFFERENCE, "\n", 1)])
                    item.setIcon(0, icon(place.icon))
                    item.setToolTip(0, tooltip(f"{place.name}\n{place.note}".strip()))
                    item.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, heading)
                    self._keys.append(place.key)
        self.list.doItemsLayout()
        self.list.verticalScrollBar().setValue(scrolled)
        self.mark(current)

    def mark(self, key: object) -> None:
        if key in self._keys:
            with QSignalBlocker(self.list):
                self.list.setCurrentIndex(self.list.model().index(self._keys.index(key), 0))

    def _add_heading(self, text: str) -> None:
        item = QTreeWidgetItem(self.list, [text])
        font = QFont(self.list.font())
        font.setPointSizeF(0.85 * font.pointSizeF())
        font.setBold(True)
        item.setFont(0, font)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        item.setSizeHint(0, QSize(0, 36))
        item.setTextAlignment(0, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom)
        self._keys.append(None)

    def _on_current(self, item: QTreeWidgetItem | None) -> None:
        if item and (key := self._keys[self.list.indexOfTopLevelItem(item)]) is not None:
            self.chosen.emit(key)

    def _on_menu(self, point: QPoint) -> None:
        if self.list.itemAt(point) is self.list.currentItem():
            self.menu_wanted.emit(self.list.viewport().mapToGlobal(point))
