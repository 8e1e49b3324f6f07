"""A report's table on screen. It copies into Excel or Word."""

import math
from functools import cache
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QMimeData,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QIcon,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPixmap,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from confomics import Finding, Ints
from confomics.report import clipboard_texts
from confomics.report.document import Column, Table, evenly
from confomics_desktop import jobs, theme
from confomics_desktop.renderers.column_widths import Need, fit_widths, widest
from confomics_desktop.renderers.inks import colour
from confomics_desktop.widgets.text import tooltip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_DISPLAY, _ALIGNMENT, _FONT, _DOT, _TOOLTIP = (
    int(getattr(Qt.ItemDataRole, f"{name}Role"))
    for name in ("Display", "TextAlignment", "Font", "Decoration", "ToolTip")
)
_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_PADDING, _INDENT = 20, 14
_MEASURED_ROWS = 100
_SHORT_TEXT = 16  # Characters that need no tooltip.


class TableModel(QAbstractTableModel):
    """`rows` picks and orders the table's rows, so that sorting copies nothing."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.table = Table("", ())
        self.rows: Ints = np.empty(0, int)

    def show(self, table: Table, rows: Ints) -> None:
        self.beginResetModel()
        self.table, self.rows = table, rows
        self.endResetModel()

    def is_indented(self, at: int) -> bool:
        """By a dot of colour, or by a blank one that parts text from the number before it."""
        columns = self.table.columns
        return bool(columns[at].inks) or (
            columns[at].format == "text" and at > 0 and columns[at - 1].format != "text"
        )

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.table.columns)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _ALIGNMENT, _FONT, _DOT, _TOOLTIP):
            return None
        column, row = self.table.columns[index.column()], self.rows[index.row()]
        if role == _DISPLAY:
            return str(column.text(row))
        if role == _ALIGNMENT:
            return _LEFT if column.format == "text" else _RIGHT
        if role == _FONT and row in self.table.marked:
            font = QFont()
            font.setBold(True)
            return font
        if role == _DOT and self.is_indented(index.column()):
            ink = column.inks.get(column.values[row]) if column.inks else None
            return _dot("transparent" if ink is None else colour(ink, theme.current()).name())
        return tooltip(text) if role == _TOOLTIP and len(text := column.text(row)) > _SHORT_TEXT else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.table.columns):
            return None
        column = self.table.columns[section]
        if role == _DISPLAY and self.is_indented(section):
            return "\N{EM SPACE}" + column.name
        if role == _ALIGNMENT:
            return _LEFT if column.format == "text" else _RIGHT
        return column.name if role == _DISPLAY else tooltip(column.name) if role == _TOOLTIP else None


class TableView(QTableView):
    failed = Signal(Finding)

    def __init__(self) -> None:
        super().__init__()
        self.source = TableModel(self)
        self.setModel(self.source)
        self.setShowGrid(False)
        self.setIconSize(QSize(8, 8))
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setStyleSheet(
            "QTableView::item { padding: 0 5px; } QAbstractScrollArea::corner { border: none; }"
        )
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        # Sharing the view's selection, the header would look at every selected row whenever it is painted.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(self.source, self))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction("Copy the selected rows", self._copy_selection)
        self.addAction("Copy the table", self.copy)

    def selected_rows(self) -> Ints:
        """Of the table, in the order shown."""
        chosen = np.zeros(len(self.source.rows), bool)
        selection = self.selectionModel().selection()
        for span in map(selection.at, range(selection.count())):
            chosen[span.top() : span.bottom() + 1] = True
        return self.source.rows[chosen]

    def copy(self) -> None:
        self._copy(self.source.rows)

    def natural_widths(self) -> list[float]:
        table = self.source.table
        metrics, rows = self._metrics(bool(table.marked)), evenly(table.length, _MEASURED_ROWS).tolist()
        return [
            widest([each.name, *map(each.text, [*rows, *_extreme_rows(each)])], metrics) + self._margin(at)
            for at, each in enumerate(table.columns)
        ]

    def _metrics(self, bold: bool) -> QFontMetricsF:
        font = self.font()
        font.setBold(bold)
        return QFontMetricsF(font)

    def _margin(self, column: int) -> int:
        return _PADDING + _INDENT * self.source.is_indented(column)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy_selection()
        else:
            super().keyPressEvent(event)

    def _copy_selection(self) -> None:
        rows = self.selected_rows()
        self._copy(rows if len(rows) else self.source.rows)

    def _copy(self, rows: Ints) -> None:
        table = self.source.table
        jobs.start(lambda _: clipboard_texts(table, rows), self, _put_on_clipboard, self.failed.emit)


class WholeTableView(TableView):
    """As tall as its rows, for a page that scrolls as a whole."""

    def __init__(self) -> None:
        super().__init__()
        self.setStyleSheet(self.styleSheet() + "QTableView:!focus { border-color: transparent; }")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setSectionsClickable(False)
        self._fitted_width = 0

    def show_table(self, table: Table) -> None:
        self.setAccessibleName(f"Table: {table.title}")
        self.source.show(table, np.arange(table.length))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.width() != self._fitted_width:
            self._fit()

    def _fit(self) -> None:
        self._fitted_width = self.width()
        columns, natural, room = (
            self.source.table.columns,
            self.natural_widths(),
            self.width() - 2 * self.frameWidth(),
        )
        if not columns:
            return
        needs = [
            Need(width, min(width, 150) if each.format == "text" else width, each.format == "text", width)
            for each, width in zip(columns, natural, strict=True)
        ]
        widths = fit_widths(needs, room)
        for at, width in enumerate(widths):
            self.setColumnWidth(at, int(width))
        rows = self.verticalHeader()
        narrowed = [at for at, width in enumerate(widths) if width < natural[at]]
        for row in range(rows.count()):
            heights = (self._text_height(row, at) + 10 for at in narrowed)
            rows.resizeSection(row, max([rows.defaultSectionSize(), *heights]))
        bar = self.horizontalScrollBar().sizeHint().height() * (sum(map(int, widths)) > room)
        self.setFixedHeight(
            self.horizontalHeader().sizeHint().height() + rows.length() + 2 * self.frameWidth() + bar
        )

    def _text_height(self, row: int, column: int) -> int:
        """Qt's own hint ignores the padding of the style sheet, and would cut a text that nearly fits."""
        table = self.source.table
        room = QRectF(0, 0, self.columnWidth(column) - self._margin(column), 0)
        metrics, text = self._metrics(row in table.marked), str(table.columns[column].text(row))
        return math.ceil(metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, text).height())


def _extreme_rows(column: Column) -> list[int]:
    """Those whose numbers may be the longest: the lowest, the highest, and the nearest to zero."""
    if column.format == "text" or not len(column.values):
        return []
    values = np.nan_to_num(np.asarray(column.values, float), posinf=0, neginf=0)
    tiny = (np.where(side > 0, side, np.inf).argmin() for side in (values, -values))
    return [int(row) for row in (values.argmin(), values.argmax(), *tiny)]


@cache
def _dot(ink: str) -> QIcon:
    pixmap = QPixmap(32, 32)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(ink))
        painter.drawEllipse(pixmap.rect())
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


def _put_on_clipboard(texts: tuple[str, str]) -> None:
    data = QMimeData()
    data.setText(texts[0])
    if texts[1]:
        data.setHtml(texts[1])
    QApplication.clipboard().setMimeData(data)
