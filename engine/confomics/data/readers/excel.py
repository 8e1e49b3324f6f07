"""A worksheet as lines of tab-separated text, so that one reader serves both."""

import datetime
import io
import re
import threading
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from confomics.data import limits
from confomics.data.options import FileOptions, Role
from confomics.data.readers.format import BinaryReader, Format, Opened
from confomics.data.readers.numbers import looks_numeric
from confomics.data.readers.source import Line, OpenFile, empty
from confomics.data.readers.vendor import columns_of
from confomics.data.readers.vendor_table import fitting
from confomics.findings import Refusal, listing
from confomics.progress import Progress

T = TypeVar("T")

_BYTES_PER_CELL = 80  # In the library, while it reads a sheet.
_CLEARLY_LARGER = 3


class Workbook:
    def __init__(self, file: OpenFile) -> None:
        from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

        self._file, self._done = file, 0.0
        content = io.BytesIO()
        for block in file.blocks():
            content.write(block)
            limits.check_memory(file.name, 4 * content.tell())
        self._check_size(content)
        # The library cannot list the merged cells of an OpenDocument file.
        self._has_merges = b"opendocument" not in bytes(content.getbuffer()[:200])
        content.seek(0)
        self._book = self._patiently(lambda: CalamineWorkbook.from_filelike(content))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.names = tuple(sheet.name for sheet in sheets)
        self._visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        self.chosen = ""

    def share(self) -> float:
        return self._done

    def lines(self, options: FileOptions, role: Role) -> Iterator[Line]:
        sheet = self._choose(options.worksheet, role)
        self.chosen = sheet.name
        return self._lines(sheet, options.decimal or ".", self._file.progress)

    def _choose(self, wanted: str | None, role: Role) -> Any:
        if wanted is not None and wanted not in self.names:
            raise self._ask(f"has no worksheet called “{wanted}”")
        sheets = [self._load(name) for name in ([wanted] if wanted is not None else self._visible)]
        sheets = sorted((sheet for sheet in sheets if sheet.height), key=_size, reverse=True)
        if not sheets:
            raise empty(self._file.name)
        if role == "matrix" and len(sheets) > 1:
            sheets = [sheet for sheet in sheets if _has_known_layout(sheet)] or sheets
        sheets = [sheet for sheet in sheets if sheet.width > 1 and sheet.height > 2] or sheets
        sheets = [sheet for sheet in sheets if _mostly_numbers(sheet) == (role == "matrix")] or sheets
        if len(sheets) > 1 and _size(sheets[0]) < _CLEARLY_LARGER * _size(sheets[1]):
            raise self._ask("has several worksheets that could hold the data")
        return sheets[0]

    def _load(self, name: str) -> Any:
        return self._patiently(lambda: self._book.get_sheet_by_name(name, load_merged_cells=self._has_merges))

    def _ask(self, problem: str) -> Refusal:
        return WhichWorksheet(self._file.name, problem, self.names)

    def _lines(self, sheet: Any, decimal: str, progress: Progress) -> Iterator[Line]:
        left, rows = sheet.start[1], sheet.end[0] + 1
        merged = _merged_cells(sheet.merged_cell_ranges if self._has_merges else [])
        spans: list[tuple[int, int, int, str]] = []
        for index, row in enumerate(sheet.iter_rows()):
            self._done = (index + 1) / rows
            if index % 64 == 0:
                progress.report(self._done)
            cells = [""] * (left + sheet.width - len(row)) + [_text(cell, decimal) for cell in row]
            spans = [span for span in spans if span[0] >= index]
            spans += [(*span, cells[span[1]]) for span in merged.get(index, ()) if span[1] < len(cells)]
            for _, first, last, label in spans:
                cells[first : last + 1] = [label] * len(cells[first : last + 1])
            yield index + 1, "\t".join(cells)

    def _check_size(self, content: io.BytesIO) -> None:
        """The library lays out every cell up to the last one, and would end the process if it could not."""
        name = self._file.name
        if content.getbuffer()[:2] != b"PK":
            return
        try:
            with zipfile.ZipFile(content) as archive:
                if not any(member.startswith(("xl/", "content.xml")) for member in archive.namelist()):
                    raise Refusal(
                        "not-a-table",
                        f"“{name}” is a zip archive or a document, not a table.",
                        "Unpack it and choose the table inside, or export the data as CSV or Excel.",
                    )
                limits.check_memory(name, 2 * sum(member.file_size for member in archive.infolist()))
                for member in archive.namelist():
                    if member.startswith("xl/worksheets/") and member.endswith(".xml"):
                        with archive.open(member) as sheet:
                            cells = _declared_cells(sheet.read(4096))
                        if cells > limits.MOST_WORKBOOK_CELLS:
                            limits.refuse_size(name, "cells in a worksheet", limits.MOST_WORKBOOK_CELLS)
                        limits.check_memory(name, cells * _BYTES_PER_CELL)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise self._damaged() from error

    def _patiently(self, work: Callable[[], T]) -> T:
        """The library cannot be interrupted, so it works on a thread that a cancel can leave behind."""
        result: Future[T] = Future()

        def attempt() -> None:
            try:
                result.set_result(work())
            except BaseException as error:  # A panic in the library is no Exception.
                result.set_exception(error)

        threading.Thread(target=attempt, daemon=True).start()
        while wait([result], timeout=0.1).not_done:
            self._file.progress.check()
        if result.exception():
            raise self._damaged() from result.exception()
        return result.result()

    def _damaged(self) -> Refusal:
        return Refusal(
            "damaged-file",
            f"“{self._file.name}” is damaged, cut off, protected by a password, or not an Excel workbook.",
            "Open it in Excel and save it again without a password, or copy it again.",
        )


class WhichWorksheet(Refusal):
    def __init__(self, name: str, problem: str, worksheets: tuple[str, ...]) -> None:
        remedy = f"Choose the worksheet: {listing(worksheets, 10)}."
        super().__init__("which-worksheet", f"“{name}” {problem}.", remedy, ("worksheet",))
        self.worksheets = worksheets


def _open(file: OpenFile, options: FileOptions, role: Role) -> Opened:
    book = Workbook(file)
    lines = book.lines(options, role)
    return Opened(Format("Excel workbook", "\t"), lines, book.share, book.names, book.chosen)


EXCEL = BinaryReader((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"), _open)


def _size(sheet: Any) -> int:
    return int(sheet.height * sheet.width)


def _has_known_layout(sheet: Any) -> bool:
    """A qPCR workbook has the plate's setup and its curves beside the results, and those are larger."""
    rows = [[str(cell) for cell in row] for row in sheet.to_python(nrows=60)]
    return any(columns_of(vendor.quantities, rows[at]) for vendor, at in fitting(rows))


def _mostly_numbers(sheet: Any) -> bool:
    cells = [cell for row in sheet.to_python(nrows=30)[1:][-10:] for cell in row[1:] if cell != ""]
    return sheet.width > 3 and sum(looks_numeric(str(cell)) for cell in cells) > 0.7 * len(cells)


def _declared_cells(xml: bytes) -> int:
    corner = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,8})"', xml)
    if not corner:
        return 0
    return int(corner[2]) * sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))


def _merged_cells(ranges: Any) -> dict[int, list[tuple[int, int, int]]]:
    """By top row: the bottom row, first and last column of each label that spans several samples."""
    in_row = Counter(top for (top, _), _ in ranges)
    merged: dict[int, list[tuple[int, int, int]]] = {}
    for (top, first), (bottom, last) in ranges:
        if first == last or in_row[top] > 1:  # One wide cell alone in its row is a title.
            merged.setdefault(top, []).append((bottom, first, last))
    return merged


def _text(cell: Any, decimal: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    text = re.sub(r"[\t\r\n]+", " ", str(cell))
    return '"' + text.replace('"', '""') + '"' if '"' in text else text
