"""The first rows of a file, marked with the use that is made of each column and row."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QTableView

from confomics import Preview, PreviewColumn, PreviewRow, column_letters
from confomics_desktop import theme
from confomics_desktop.widgets.text import tooltip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_COLUMN_USES = {"ids": "Ids", "measurement": "Values", "annotation": "Annotation", "unused": "Not read"}
_ROW_USES = {"header": "Header", "annotation": "Annotation", "unused": "Skipped", "data": ""}
_LONG_CELL = 12


class _Cells(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.preview = Preview()

    def show(self, preview: Preview) -> None:
        self.beginResetModel()
        self.preview = preview
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.preview.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.preview.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        across = orientation == Qt.Orientation.Horizontal
        if role != Qt.ItemDataRole.DisplayRole or section >= (
            self.columnCount() if across else self.rowCount()
        ):
            return None
        if across:
            column = self.preview.columns[section]
            return f"{column_letters(column.position)} · {_COLUMN_USES[column.use]}"
        row = self.preview.rows[section]
        return f"{row.line}  {_ROW_USES[row.use]}"

    def data(self, index: Index, role: int = 0) -> Any:
        row, column = self.preview.rows[index.row()], self.preview.columns[index.column()]
        text = row.cells[index.column()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return text
            case Qt.ItemDataRole.ToolTipRole if len(text) > _LONG_CELL:
                return tooltip(text)
            case Qt.ItemDataRole.ForegroundRole if "unused" in (row.use, column.use):
                return QColor(theme.current().muted)
            case Qt.ItemDataRole.BackgroundRole if row.use != "unused":
                if row.use == "header" or column.use == "ids":
                    return QColor(theme.current().accent_tint)
                if "annotation" in (row.use, column.use):
                    return QColor(theme.current().background)
            case Qt.ItemDataRole.FontRole if row.use == "header":
                font = QFont()
                font.setBold(True)
                return font
        return None


class PreviewTable(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self._cells = _Cells(self)
        self.setModel(self._cells)
        self.setAccessibleName("The first rows of the file")
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.horizontalHeader().setDefaultSectionSize(118)
        self.verticalHeader().setDefaultSectionSize(24)

    @property
    def preview(self) -> Preview:
        return self._cells.preview

    def show_preview(self, preview: Preview) -> None:
        self._cells.show(preview)
        first = next((at for at, column in enumerate(preview.columns) if column.use == "measurement"), 0)
        if preview.layout and first > 3:  # The chosen quantity may lie far to the right.
            self.executeDelayedItemsLayout()
            self.horizontalScrollBar().setValue(first - 1)

    def chosen(self) -> list[PreviewColumn] | list[PreviewRow]:
        """The rows that are selected whole, or else the columns with a selected cell."""
        spans = list(self.selectionModel().selection())  # type: ignore[call-overload]
        columns = sorted({at for span in spans for at in range(span.left(), span.right() + 1)})
        if len(columns) < len(self.preview.columns):
            return [self.preview.columns[at] for at in columns]
        rows = sorted({at for span in spans for at in range(span.top(), span.bottom() + 1)})
        return [self.preview.rows[at] for at in rows if self.preview.rows[at].name]
