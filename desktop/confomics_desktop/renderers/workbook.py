"""A report as an Excel workbook: a sheet for each section, with real numbers."""

import math
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from confomics import SILENT, Progress, Refusal, replacing
from confomics.report.document import (
    DISCLAIMER,
    Block,
    Figure,
    Format,
    Heading,
    KeyFigures,
    Notice,
    Paragraph,
    Report,
    Table,
)

_MOST_ROWS, _MOST_COLUMNS = 1_048_576, 16_384
_LONGEST_SHEET_NAME = 27  # Excel allows 31, and a number may be added.
_SPAN, _CHARACTERS_TO_A_LINE = 6, 115  # A paragraph runs across this many columns.
_STYLES: dict[str, dict[str, Any]] = {
    "text": {"num_format": "@", "valign": "top"},
    "count": {"num_format": "#,##0"},
    "share": {"num_format": "0.0%"},
    "p": {"num_format": "0.000"},
    "number": {"align": "right"},
    "title": {"bold": True, "font_size": 14},
    "bold": {"bold": True},
    "header": {"bold": True, "bottom": 1, "text_wrap": True},
    "number header": {"bold": True, "bottom": 1, "text_wrap": True, "align": "right"},
    "paragraph": {"text_wrap": True, "valign": "top"},
}


def write_workbook(report: Report, path: Path, progress: Progress = SILENT) -> None:
    # Rows go to scratch files as they are written. Those hold patient data, so they stay beside the target.
    with (
        replacing(path) as draft,
        TemporaryDirectory(prefix=".", dir=path.parent, ignore_cleanup_errors=True) as scratch,
    ):
        try:
            with xlsxwriter.Workbook(draft, {"constant_memory": True, "tmpdir": scratch}) as book:
                _fill(book, report, progress.part(0, 0.9))
        except FileCreateError as error:
            raise error.args[0] from error  # The OSError, which names the cause.
        progress.check()


def _fill(book: Any, report: Report, progress: Progress) -> None:
    book.set_properties({"title": report.title})
    styles = {name: book.add_format(style) for name, style in _STYLES.items()}
    for at, section in enumerate(report.sections):
        sheet = _Sheet(book, section.title, styles, progress)
        blocks = [block for block in section.everything if not isinstance(block, Figure)]
        if at == 0:
            sheet.write(Heading(report.title))
            sheet.write(Paragraph(f"{report.subtitle}. {DISCLAIMER}"))
        if at and len(blocks) == 1 and isinstance(blocks[0], Table):
            sheet.write_alone(blocks[0].exported)
        else:
            for block in blocks:
                sheet.write(block)


class _Sheet:
    def __init__(self, book: Any, title: str, styles: dict[str, Any], progress: Progress) -> None:
        name = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", title)[:_LONGEST_SHEET_NAME].strip("' ") or "Report"
        if name.casefold() in {"history", *(sheet.name.casefold() for sheet in book.worksheets())}:
            name += f" {len(book.worksheets()) + 1}"
        self._sheet = book.add_worksheet(name)
        self._sheet.set_column(0, 0, 34)
        self._sheet.set_column(1, 40, 17)
        self._styles, self._progress, self._row = styles, progress, 0

    def write(self, block: Block) -> None:
        if isinstance(block, Heading):
            self._line(block.text, "title")
        elif isinstance(block, Paragraph):
            self._paragraph(block.text)
        elif isinstance(block, Notice):
            self._line(block.title, "bold")
            for text in block.lines:
                self._paragraph(text)
        elif isinstance(block, KeyFigures):
            for figure in block.figures:
                self._cell(0, figure.label, "text")
                self._cell(1, figure.value, figure.format)
                self._cell(2, figure.note, "text")
                self._row += 1
        elif isinstance(block, Table):
            self._line(block.title, "bold")
            self._grid(block.exported)
            for note in block.notes:
                self._paragraph(note)
        self._row += 1

    def write_alone(self, table: Table) -> None:
        """With its header in the first row, ready to sort, filter or import."""
        self._grid(table)
        self._sheet.freeze_panes(1, 1)
        self._sheet.autofilter(0, 0, table.length, len(table.columns) - 1)

    def _grid(self, table: Table) -> None:
        if self._row + table.length >= _MOST_ROWS or len(table.columns) > _MOST_COLUMNS:
            message = f"“{table.title}” has more rows or columns than an Excel sheet can hold."
            raise Refusal("too-large", message, "Export it as CSV instead.")
        for at, column in enumerate(table.columns):
            self._text(at, column.name, "header" if column.format == "text" else "number header")
        values = [
            c.values if c.format == "text" else np.asarray(c.values, float).tolist() for c in table.columns
        ]
        for row in self._progress.over(range(table.length)):
            self._row += 1
            for at, column in enumerate(table.columns):
                self._cell(at, values[at][row], column.format)
        self._row += 1

    def _cell(self, column: int, value: float | str, format: Format) -> None:
        if isinstance(value, str) or math.isinf(value):
            self._text(column, str(value), format)
        elif not math.isnan(value):
            self._sheet.write_number(self._row, column, value, self._styles[format])

    def _text(self, column: int, text: str, style: str) -> None:
        """Never through `write`, which would turn text into formulas and links."""
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup.
            self._sheet.write_rich_string(self._row, column, text[0], text[1], text[2:], self._styles[style])
        elif text:
            self._sheet.write_string(self._row, column, text, self._styles[style])

    def _line(self, text: str, style: str) -> None:
        self._text(0, text, style)
        self._row += 1

    def _paragraph(self, text: str) -> None:
        self._sheet.merge_range(self._row, 0, self._row, _SPAN - 1, "", self._styles["paragraph"])
        self._sheet.set_row(self._row, min(15 * (len(text) // _CHARACTERS_TO_A_LINE + 1) + 2, 409))
        self._line(text, "paragraph")
