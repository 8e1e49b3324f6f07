"""A table as pieces of a PDF page: a row each, under a header that is repeated on every page."""

from functools import cache, partial
from itertools import accumulate

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from confomics import Progress
from confomics.report.document import Column, Table, show
from confomics_desktop.renderers.column_widths import Need, fit_widths, widest
from confomics_desktop.renderers.inks import colour
from confomics_desktop.renderers.pdf_pieces import Piece, Style, text_pieces
from confomics_desktop.theme import LIGHT

_PAD, _DOT_ROOM = 5, 9
_NARROWEST_TEXT = 64
_LONG, _UNDIVIDED = 40, 12  # Rows: a long table is set smaller, and a short one stays on one page.
_MOST_LINES = 60
_STRIPE = QColor("#f3f5f8")

Cell = tuple[tuple[float, str], ...]  # Its lines, each with where it starts.


def table_pieces(table: Table, width: float, progress: Progress) -> list[Piece]:
    if not any(column.printed for column in table.columns):
        return []
    grid = _Grid(table, width, progress)
    header = Piece(grid.header_height, grid.paint_header, gap=4, keep_with_next=True)
    rows, last = table.length, table.length - 1
    pieces = [*text_pieces(table.title, Style(13, bold=True), width, 16, keep_with_next=True), header]
    for row, height in enumerate(grid.heights):
        kept = bool(table.notes) if row == last else rows <= _UNDIVIDED or row < 2 or row >= last - 2
        pieces.append(Piece(height, partial(grid.paint_row, row), keep_with_next=kept, header=header))
    note = Style(10, ink=LIGHT.muted)
    return pieces + (text_pieces(" ".join(table.notes), note, width, 4) if table.notes else [])


class _Grid:
    def __init__(self, table: Table, width: float, progress: Progress) -> None:
        size, inset = (10, 1.0) if table.length > _LONG else (11, 2.5)
        self._inset: float = inset
        self._plain, self._bold = Style(size, leading=1.3), Style(size, bold=True, leading=1.3)
        self._columns = [column for column in table.exported.columns if column.printed]
        self._marked = set(table.marked)
        texts = [_texts(column) for column in self._columns]
        self._widths = self._fit(texts, width)
        self._lefts = [0.0, *accumulate(self._widths)]
        self._header = [self._cell(at, self._bold, column.name, 4) for at, column in enumerate(self._columns)]
        self.header_height = max(map(len, self._header)) * self._bold.line + 8
        self._cells = []
        for at, column in enumerate(texts):
            progress.check()
            plain = cache(partial(self._cell, at, self._plain))
            cells = [plain(text) for text in column]
            for row in self._marked:
                cells[row] = self._cell(at, self._bold, column[row])
            self._cells.append(cells)
        lines = np.max([list(map(len, cells)) for cells in self._cells], axis=0)
        self.heights: list[float] = (lines * self._plain.line + 2 * self._inset).tolist()

    def paint_header(self, painter: QPainter, top: float) -> None:
        self._rule(painter, top, LIGHT.text)
        self._rule(painter, top + self.header_height - 0.7, LIGHT.muted)
        self._bold.apply(painter)
        for cell in self._header:
            self._write(painter, cell, top + self.header_height - 4 - len(cell) * self._bold.line)

    def paint_row(self, row: int, painter: QPainter, top: float) -> None:
        if row % 2:
            painter.fillRect(QRectF(0, top, self._lefts[-1], self.heights[row]), _STRIPE)
        if row == len(self.heights) - 1:
            self._rule(painter, top + self.heights[row], LIGHT.muted)
        (self._bold if row in self._marked else self._plain).apply(painter)
        for cells in self._cells:
            self._write(painter, cells[row], top + self._inset)
        for at, column in enumerate(self._columns):
            if column.inks and (ink := column.inks.get(column.values[row])) is not None:
                left, middle = (
                    self._cells[at][row][0][0] - _DOT_ROOM,
                    top + self._inset + self._plain.line / 2,
                )
                painter.fillRect(QRectF(left, middle - 2.5, 5, 5), colour(ink, LIGHT))

    def _write(self, painter: QPainter, cell: Cell, top: float) -> None:
        for x, line in cell:
            painter.drawText(QPointF(x, top + self._plain.baseline), line)
            top += self._plain.line

    def _rule(self, painter: QPainter, y: float, ink: str) -> None:
        painter.fillRect(QRectF(0, y, self._lefts[-1], 0.7), QColor(ink))

    def _fit(self, texts: list[list[str]], width: float) -> list[float]:
        needs = []
        body, heading = (self._bold if self._marked else self._plain).metrics, self._bold.metrics
        for at, (column, values) in enumerate(zip(self._columns, texts, strict=True)):
            content, is_text = widest(set(values), body), column.format == "text"
            natural = max(content, heading.horizontalAdvance(column.name))
            word = min(widest(column.name.split(), heading), _NARROWEST_TEXT)
            least = max(min(content, _NARROWEST_TEXT) if is_text else content, word)
            around = self._indent(at) + _PAD + 1
            needs.append(
                Need(natural + around, least + around, is_text, sum(map(len, values)) / max(len(values), 1))
            )
        widths = fit_widths(needs, width)
        return [each * min(1, width / sum(widths)) for each in widths]

    def _indent(self, at: int) -> float:
        """Room for a dot of colour, and to part text from a number before it."""
        column = self._columns[at]
        after_number = at and column.format == "text" and self._columns[at - 1].format != "text"
        return _PAD + 8 * bool(after_number) + _DOT_ROOM * bool(column.inks)

    def _cell(self, at: int, style: Style, text: str, most: int = _MOST_LINES) -> Cell:
        indent = self._indent(at)
        lines = style.wrap(text, self._widths[at] - indent - _PAD, most)
        if self._columns[at].format == "text":
            return tuple((self._lefts[at] + indent, line) for line in lines)
        return tuple(
            (self._lefts[at + 1] - _PAD - style.metrics.horizontalAdvance(line), line) for line in lines
        )


def _texts(column: Column) -> list[str]:
    if column.format == "text":
        return list(column.values)
    return [show(value, column.format, column.digits) for value in np.asarray(column.values, float).tolist()]
