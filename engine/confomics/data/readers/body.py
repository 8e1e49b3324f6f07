"""Streaming the rows of a matrix into numbers."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from confomics.arrays import Floats, Matrix
from confomics.data import limits
from confomics.data.options import FileOptions
from confomics.data.readers import names
from confomics.data.readers.cells import clean, extent, is_comment, split
from confomics.data.readers.format import Table
from confomics.data.readers.layout import Layout, is_annotation
from confomics.data.readers.numbers import RowParser, looks_numeric
from confomics.data.readers.source import Line
from confomics.data.readers.vendor import REST
from confomics.findings import Refusal, counted
from confomics.progress import Progress

# In values. The allocator reuses small blocks, which is faster, and hands large ones back to the system.
_SMALL_BLOCK, _LARGE_BLOCK, _LARGE_MATRIX = 2_000_000, 10_000_000, 50_000_000
_VALUES_AT_ONCE = 120_000  # So few stay in the processor's cache.
_LINES_AT_ONCE, _THREADS = 2_000, 3
_Plain = tuple[dict[int, list[str]], Floats]  # The words by column, and the values.
_TELLING_NAMES = names.ABOUT_SAMPLES | names.UNASSIGNED | names.TOTALS


@dataclass
class Body:
    blocks: list[Matrix] = field(default_factory=list)  # Rows as in the file.
    count: int = 0
    text: dict[int, list[str]] = field(default_factory=dict)  # By column of the file.
    text_rows: list[tuple[str, list[str]]] = field(default_factory=list)
    late_text: dict[int, dict[int, str]] = field(default_factory=dict)  # By measured column, then row.
    notes: list[int] = field(default_factory=list)  # Lines that are not part of the table.
    summaries: list[str] = field(default_factory=list)
    infinite: int = 0
    short: int = 0  # Rows that end before their last measurement.
    not_amplified: bool = False


class BodyReader:
    def __init__(self, table: Table, layout: Layout, options: FileOptions) -> None:
        self._table, self._layout = table, layout
        self._parser = RowParser(
            layout.style, (*options.missing, *(layout.reading.vendor.missing if layout.reading else ()))
        )
        self._body = Body(text={column: [] for column in layout.text})
        self._width, self._count = len(layout.header.names), len(layout.measured)
        self._lead, last = layout.measured[0], layout.measured[-1]
        self._unbroken = last - self._lead + 1 == self._count
        # With the empty cells that separators at the end of each line make.
        self._trail = max(self._width, len(layout.header.below[-1][1])) - last - 1
        self._text_places = [(at, at if at < self._lead else at - self._count) for at in layout.text]
        self._block = self._new_block()
        self._filled = 0
        self._named_by_layout = bool(layout.reading and layout.reading.quantity.heading != REST)
        self._first_words: dict[int, tuple[int, str]] = {}
        self._has_numbers = np.zeros(self._count, bool)

    def read(self) -> Body:
        table, body = self._table, self._body
        first = self._layout.header.below[0][0]
        lines = chain((line for line in table.head if line[0] >= first), table.rest)
        with np.errstate(over="ignore"):
            for number, line in islice(lines, table.format.text_rows):
                self._take(number, line, declared_text=True)
            size = max(1, min(_LINES_AT_ONCE, _VALUES_AT_ONCE // self._width))
            for batch, plain in _ahead(self._plain, iter(lambda: list(islice(lines, size)), [])):
                self._take_batch(batch, plain)
        self._close_block()
        self._check_words()
        body.not_amplified = self._parser.not_amplified
        return body

    def _take_batch(self, batch: list[Line], plain: _Plain | None) -> None:
        if plain:
            self._add_many(*plain)
        elif len(batch) == 1 or not self._unbroken:
            for number, line in batch:
                self._take(number, line, declared_text=False)
        else:
            for top in range(0, len(batch), step := max(1, len(batch) // 8)):
                self._take_batch(batch[top : top + step], self._plain(batch[top : top + step]))

    def _plain(self, batch: list[Line]) -> _Plain | None:
        """The usual rows, a few words and a run of plain numbers, without cutting them into cells."""
        lines = [line for _, line in batch]
        separator, layout = self._table.separator, self._layout
        if not self._unbroken:
            return None
        if separator == " " and any("  " in line or " " in (line[0], line[-1]) for line in lines):
            return None
        try:
            *columns, numbers = zip(*(line.split(separator, self._lead) for line in lines), strict=True)
            if self._trail:
                numbers, *after = zip(*(line.rsplit(separator, self._trail) for line in numbers), strict=True)
                columns += after
        except ValueError:
            return None
        if len(columns) != self._lead + self._trail or any(map(any, columns[self._width - self._count :])):
            return None
        words = {}
        for column, at in self._text_places:
            if (cells := _unquoted(columns[at])) is None:
                return None
            words[column] = cells
        if layout.id_column is not None:
            ids = words[layout.id_column]
            telling = not _TELLING_NAMES.isdisjoint(names.key("\n".join(ids)).split("\n"))
            if telling or not all(ids) or not layout.text_rows.isdisjoint(ids):
                return None
        values = self._parser.many(numbers, separator, self._count)
        return None if values is None else (words, values)

    def _take(self, number: int, line: str, declared_text: bool) -> None:
        layout, body = self._layout, self._body
        cells = split(line, self._table.separator)
        if _is_note(line, cells, self._width) and not self._is_row_without_values(cells):
            body.notes.append(number)
            return
        if layout.trimmed and len(cells) < self._width:
            body.short += len(cells) <= layout.measured[-1]
            cells += [""] * (self._width - len(cells))
        if len(cells) < self._width or extent(cells) > self._width:
            raise ragged(self._table, number, max(extent(cells), min(len(cells), self._width)), self._width)
        words = {at: clean(cells[at]) for at in layout.text}
        name, measured = self._name(words), [cells[at] for at in layout.measured]
        if self._is_summary(label := name or clean(cells[0])):
            body.summaries.append(label)
        elif declared_text or layout.is_text_row(name):
            self._add_text_row(name, measured)
        elif (name or layout.id_column is None) and (
            values := self._parser.quickly("\t".join(measured), "\t", self._count)
        ) is not None:
            self._add(words, values)
        else:
            self._take_odd(number, words, measured)

    def _is_row_without_values(self, cells: list[str]) -> bool:
        name, usual = clean(cells[0]), self._body.text.get(0, [""])[-1:]
        alike = bool(usual) and "9" in names.pattern(name) == names.pattern(usual[0])
        return len(cells) >= self._width and (alike or name in self._layout.measured_rows)

    def _take_odd(self, number: int, words: dict[int, str], measured: list[str]) -> None:
        values, positions = self._parser.carefully([clean(cell) for cell in measured])
        found = [clean(measured[at]) for at in positions]
        name = self._name(words)
        if found and [clean(cell) for cell in measured] == [
            self._layout.header.names[at] for at in self._layout.measured
        ]:
            self._body.notes.append(number)  # The header again, where files were pasted together.
            return
        filled = len(found) + int(np.count_nonzero(~np.isnan(values)))
        if (
            not name
            and self._layout.id_column is not None
            and filled == len(found)
            and not any(words.values())
        ):
            self._body.notes.append(number)  # No id and no number: units under the header, for example.
            return
        wordy = (
            len(found) > max(1, self._count / 10) and len(found) == filled and is_annotation(found, filled)
        )
        if wordy and name not in self._layout.measured_rows and not any(map(looks_numeric, found)):
            self._add_text_row(name or f"row {number}", measured)
            return
        for at, word in zip(positions, found, strict=True):
            self._first_words.setdefault(at, (number, word))
            self._body.late_text.setdefault(at, {})[self._body.count] = word
        self._add(words, values)
        if found:
            self._has_numbers |= ~np.isnan(self._block[max(0, self._filled - 20) : self._filled]).all(axis=0)
            self._check_words()

    def _check_words(self) -> None:
        """A column that began empty may turn out to be text. One that also holds numbers is spoilt."""
        for at, (number, word) in self._first_words.items():
            known = self._layout.labels[at] in self._layout.measured_rows or self._named_by_layout
            if self._has_numbers[at] or known or looks_numeric(word) or word.startswith(("<", ">")):
                raise text_in_numbers(self._table, self._layout, number, self._layout.measured[at], word)

    def _name(self, words: dict[int, str]) -> str:
        return "" if self._layout.id_column is None else words[self._layout.id_column]

    def _is_summary(self, name: str) -> bool:
        word = names.key(name)
        return (word in names.UNASSIGNED or word in names.TOTALS) and name not in self._layout.measured_rows

    def _add_text_row(self, name: str, cells: Sequence[str]) -> None:
        self._body.text_rows.append((name, [clean(cell) for cell in cells]))
        if len(self._body.text_rows) * self._count > limits.MOST_TEXT_CELLS:
            limits.refuse_size(self._table.name, "cells of text", limits.MOST_TEXT_CELLS)

    def _add(self, words: dict[int, str], values: Floats) -> None:
        self._add_many({at: [word] for at, word in words.items()}, values[None])

    def _add_many(self, words: dict[int, list[str]], values: Floats) -> None:
        if self._filled + len(values) > len(self._block):
            self._close_block()
            self._check_size()
            self._block, self._filled = self._new_block(), 0
        self._block[self._filled : self._filled + len(values)] = values
        self._filled += len(values)
        self._body.count += len(values)
        for at, cells in words.items():
            self._body.text[at] += cells

    def _new_block(self) -> Matrix:
        size = _SMALL_BLOCK if self._body.count * self._count < _LARGE_MATRIX else _LARGE_BLOCK
        return np.empty((max(1, size // self._count), self._count), np.float32)

    def _close_block(self) -> None:
        block = self._block[: self._filled]
        self._body.infinite += blank_infinities(block)
        if not self._has_numbers.all():
            self._has_numbers |= ~np.isnan(block).all(axis=0)
        self._body.blocks.append(block)

    def _check_size(self) -> None:
        table, rows = self._table, self._body.count
        limits.check_values(
            table.name, limits.forecast(rows * self._count, table.share()), rows * self._count
        )
        limits.check_memory(table.name, 60 * rows * len(self._body.text))


def _ahead(
    work: Callable[[list[Line]], _Plain | None], batches: Iterator[list[Line]]
) -> Iterator[tuple[list[Line], _Plain | None]]:
    """Each batch with its result, while other threads are at the next few."""
    pending: deque[tuple[list[Line], Future[_Plain | None]]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        for batch in batches:
            pending.append((batch, pool.submit(work, batch)))
            if len(pending) > 2 * _THREADS:
                done, result = pending.popleft()
                yield done, result.result()
        yield from ((done, result.result()) for done, result in pending)


def _unquoted(cells: Sequence[str]) -> list[str] | None:
    """The cells cleaned, or None if a quotation mark may hide a separator."""
    text = "\n".join(cells)
    if '"' not in text:
        return list(map(str.strip if text.isascii() else clean, cells))
    if any('"' in cell and (cell.count('"') != 2 or cell[0] != '"' or cell[-1] != '"') for cell in cells):
        return None
    return [clean(cell.strip('"')) for cell in cells]


def _is_note(line: str, cells: list[str], width: int) -> bool:
    """A comment or footnote: words at the left, and nothing in the rest of the row."""
    filled = extent(cells)
    if is_comment(line):
        return filled < width or not any(map(looks_numeric, cells[1:]))
    sentence = cells[0].strip().count(" ") >= (1 if len(cells) < width else 2) or cells[0].rstrip().endswith(
        ":"
    )
    ruler = filled == 1 and not any(character.isalnum() for character in cells[0])
    index_name = filled == 1 < width - 1 and names.key(cells[0]) in names.IDS  # As pandas writes it.
    return (
        ruler
        or index_name
        or (sentence and filled <= min(3, width - 1) and not any(map(looks_numeric, cells[1:filled])))
    )


def text_in_numbers(table: Table, layout: Layout, number: int, column: int, word: str) -> Refusal:
    where = f"In “{table.name}”, {table.place(number, column)} (“{layout.header.title(column)}”)"
    if looks_numeric(word):
        return Refusal(
            "which-decimal",
            f"{where} holds “{word}”, which is not written like the other numbers.",
            "Choose the decimal mark, or correct that cell.",
            ("decimal",),
        )
    return Refusal(
        "text-in-numbers",
        f"{where} holds “{word[:60]}” in the midst of numbers.",
        "If it means “no value”, add it to the missing values. "
        "If its column or row is not a measurement, mark that as an annotation.",
        ("missing", "annotations"),
    )


def ragged(table: Table, number: int, found: int, expected: int) -> Refusal:
    return Refusal(
        "ragged",
        f"In “{table.name}”, {table.place(number)} has {counted(found, 'cell')} where the "
        f"header has {expected:,}.",
        "Check the separator and the header row. If the file holds several tables, save the one with the "
        "measurements alone. If it is cut off, export or copy it again.",
        ("separator", "header_row"),
    )


def blank_infinities(values: Matrix) -> int:
    infinite = np.isinf(values)
    count = int(np.count_nonzero(infinite))
    if count:
        values[infinite] = np.nan
    return count


def assemble(blocks: list[Matrix], transposed: bool, progress: Progress) -> Matrix:
    """One matrix from blocks of rows, which are given up one by one so that memory stays low."""
    shape = (sum(map(len, blocks)), blocks[0].shape[1])
    whole = np.empty(shape[::-1] if transposed else shape, np.float32)
    rows, start = whole.T if transposed else whole, 0
    blocks.reverse()
    while blocks:
        progress.report(start / max(shape[0], 1))
        block = blocks.pop()
        for top in range(0, len(block), 256):  # So few rows stay in the cache while they are turned.
            strip = block[top : top + 256]
            rows[start : start + len(strip)] = strip
            start += len(strip)
    return whole
