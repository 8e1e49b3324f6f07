"""What a reader is, and what a file format says for certain about the table in it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, dropwhile, islice

import numpy as np

from confomics.data.dataset import Columns
from confomics.data.options import FileOptions, Orientation, Role
from confomics.data.readers.columns import BLOCK_CHARACTERS, Block, whole_lines
from confomics.data.readers.part import Part
from confomics.data.readers.source import Line, OpenFile

_MOST_AHEAD = 20_000_000  # Characters.


@dataclass(frozen=True)
class Format:
    name: str
    separator: str | None = None
    orientation: Orientation | None = None
    header_first: bool = False  # The first line of the table is its header.
    id_column: int | None = None
    text_columns: int = 0  # So many columns at the left are not measurements.
    text_rows: int = 0  # Nor are so many rows under the header.
    shape: tuple[int, int] | None = None  # Rows and columns of measurements.
    missing: tuple[str, ...] = ()  # How it spells a missing annotation.
    samples: tuple[str, ...] = ()  # Described outside the table, by `annotations`.
    annotations: Columns = field(default_factory=dict)
    header_line: int = 0  # Where the lines over the header describe the columns.
    facts: dict[str, str] = field(default_factory=dict)  # What holds for every sample in the file.


@dataclass(frozen=True)
class Opened:
    """The content of a file as lines of text."""

    format: Format
    lines: Iterator[Line]
    share: Callable[[], float]  # How much of it has been read.
    worksheets: tuple[str, ...] = ()
    worksheet: str = ""


@dataclass
class Table:
    name: str
    format: Format
    separator: str
    head: list[Line]  # Without blank lines, like `rest`.
    rest: Iterator[Line]
    share: Callable[[], float]
    worksheets: tuple[str, ...] = ()
    worksheet: str = ""
    is_text: bool = True  # Otherwise the separator is none of the file's.
    from_the_start: Callable[[], Iterator[str]] | None = None  # The text, if its lines are the table's.

    def blocks(self, after: int) -> Iterator[Block]:
        """The lines after that number, many at a time. It takes the place of `rest`."""
        if self.from_the_start:
            yield from whole_lines(self.from_the_start(), after)
            return
        lines = dropwhile(lambda line: line[0] <= after, chain(self.head, self.rest))
        while chunk := list(islice(lines, 1 + BLOCK_CHARACTERS // max(100, len(self.head[-1][1])))):
            yield np.array([number for number, _ in chunk]), "\n".join([line for _, line in chunk])

    def ahead(self, lines: int) -> list[Line]:
        """Up to so many first lines, fewer if they are long. They are still to come in `rest`."""
        more: list[Line] = []
        characters = 0
        for line in self.rest:
            more.append(line)
            characters += len(line[1])
            if len(self.head) + len(more) >= lines or characters > _MOST_AHEAD:
                break
        self.rest = chain(more, self.rest)
        return self.head + more

    def place(self, line: int, column: int | None = None) -> str:
        """As the user would look it up: a line of a text file, or a cell of a worksheet."""
        if not self.worksheet:
            return f"line {line:,}" + ("" if column is None else f", column {column + 1:,}")
        return f"row {line:,}" if column is None else f"cell {column_letters(column)}{line}"


def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


@dataclass(frozen=True)
class BinaryReader:
    """A format known by its first bytes. With `matrix`, `open` need only give a matrix's first values."""

    starts: tuple[bytes, ...]
    open: Callable[[OpenFile, FileOptions, Role], Opened]
    matrix: Callable[[OpenFile, FileOptions], Part] | None = None


@dataclass(frozen=True)
class TextReader:
    """A format known by its first lines. `read` takes the lines and the file's name, and gives the table."""

    recognises: Callable[[Sequence[str]], object]
    read: Callable[[Iterator[Line], str], tuple[Format, Iterator[Line]]]


def as_line(cells: Iterable[str]) -> str:
    """Cells with tabs between them, quoted where they need it."""
    return "\t".join(cell if cell.isalnum() else _quoted(cell) for cell in cells)


def as_lines(columns: Iterable[list[str]]) -> Iterator[str]:
    """As `as_line` for each row. Most columns need no look at their single cells."""

    def quoted(cells: list[str]) -> Iterable[str]:
        whole = "".join(cells)
        return cells if whole.isprintable() and '"' not in whole else map(_quoted, cells)

    return map("\t".join, zip(*map(quoted, columns), strict=True))


def _quoted(cell: str) -> str:
    if not cell.isprintable():
        cell = " ".join(cell.split())
    return '"' + cell.replace('"', '""') + '"' if '"' in cell else cell
