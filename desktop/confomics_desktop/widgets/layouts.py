"""Rows and columns of widgets, written as nested calls."""

from collections.abc import Iterator, Sequence
from functools import cmp_to_key

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QScrollArea, QVBoxLayout, QWidget

STRETCH = None
PAGE_MARGINS = (24, 16, 24, 16)

Part = QWidget | QLayout | int | None  # A number is a gap.
Margins = tuple[int, int, int, int]


def row(*parts: Part, spacing: int = 8, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margins)


def column(*parts: Part, spacing: int = 8, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margins)


def abreast(*parts: QWidget | QLayout, spacing: int = 16) -> QBoxLayout:
    """A row of parts with the same width and height."""
    layout = row(*parts, spacing=spacing)
    for position in range(len(parts)):
        layout.setStretch(position, 1)
    return layout


def halves(left: Sequence[Part], right: Sequence[Part], spacing: int = 16) -> QBoxLayout:
    """Two columns, each as tall as it needs."""
    return abreast(*(column(*parts, STRETCH, spacing=12) for parts in (left, right)), spacing=spacing)


def add(layout: QBoxLayout, *parts: Part) -> None:
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(*parts: Part, widest: int = 1200) -> QScrollArea:
    """A column that is no wider than is easy to read, centred, and scrolls when it is too tall."""
    content = holder(column(*parts, STRETCH, spacing=12))
    content.setMaximumWidth(widest)
    centred = row(STRETCH, content, STRETCH, spacing=0, margins=PAGE_MARGINS)
    centred.setStretchFactor(content, 1000)
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(holder(centred))
    return area


def fit_to_width(window: QWidget, width: int) -> None:
    """Qt would otherwise guess the height of wrapped text, and guess too much."""
    window.ensurePolished()
    window.setFixedSize(width, window.heightForWidth(width))


def tab_stops(widget: QWidget) -> Iterator[QWidget]:
    """The controls that Tab can reach, in the order in which they are read."""
    if not widget.isVisible() or not widget.isEnabled():
        return
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not isinstance(widget, QScrollArea):
        yield widget
        return
    inside = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    for child in sorted(filter(QWidget.isVisible, inside), key=cmp_to_key(_reading_order)):
        yield from tab_stops(child)


def _reading_order(one: QWidget, other: QWidget) -> int:
    abreast = one.y() < other.geometry().bottom() and other.y() < one.geometry().bottom()
    return one.x() - other.x() if abreast else one.y() - other.y()


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margins: Margins) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    add(layout, *parts)
    return layout
