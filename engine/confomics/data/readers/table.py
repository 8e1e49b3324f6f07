"""Any file as a table: its first lines to guess from, and the rest to stream.

This is the one place where a reader is chosen.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from confomics.data import limits
from confomics.data.options import FileOptions, Role
from confomics.data.readers.cells import guess_separator, is_comment, records
from confomics.data.readers.excel import EXCEL
from confomics.data.readers.foreign import refuse_foreign
from confomics.data.readers.format import BinaryReader, Format, Opened, Table
from confomics.data.readers.gct import CLS_READER, GCT_READER
from confomics.data.readers.geo import GEO
from confomics.data.readers.h5ad import H5AD
from confomics.data.readers.instrument_files import INSTRUMENT_FILES
from confomics.data.readers.parquet import PARQUET
from confomics.data.readers.part import Part
from confomics.data.readers.plink import PLINK
from confomics.data.readers.r_files import R_DATA
from confomics.data.readers.source import Line, OpenFile, empty
from confomics.data.readers.statistics_files import SPSS, STATA

_HEAD_LINES = 300
_HEAD_CHARACTERS = 400_000
_FEWEST_LONG_LINES = 6

BINARY_READERS = (EXCEL, PARQUET, H5AD, STATA, SPSS, R_DATA)
TEXT_READERS = (*INSTRUMENT_FILES, GEO, GCT_READER, CLS_READER, PLINK)


def read_directly(file: OpenFile, options: FileOptions) -> Part | None:
    """The matrix of a format whose values need not pass through text."""
    reader = _binary_reader(file)
    return reader.matrix(file, options) if reader and reader.matrix else None


def open_table(file: OpenFile, options: FileOptions, role: Role) -> Table:
    reader = _binary_reader(file)
    opened = reader.open(file, options, role) if reader else Opened(Format("text"), file.lines(), file.share)
    form, lines = _recognise(opened, file.name)
    if reader:
        form = replace(form, name=opened.format.name, separator="\t")
    first = _head(lines)
    if not first:
        raise empty(file.name)
    separator = (
        (None if reader else options.separator)
        or form.separator
        or guess_separator([line for _, line in first], file.name)
    )
    rest = records(chain(first, lines), separator, file.name)
    head = _head(rest, options.header_row or form.header_line)
    if not head:
        raise empty(file.name)
    if any(
        len(line) > limits.MOST_COLUMNS and line.count(separator) > limits.MOST_COLUMNS for _, line in head
    ):
        limits.refuse_size(file.name, "columns", limits.MOST_COLUMNS)
    table = Table(
        file.name, form, separator, head, rest, opened.share, opened.worksheets, opened.worksheet, not reader
    )
    as_it_is = not reader and form is opened.format
    return replace(table, from_the_start=partial(_rewound, file)) if as_it_is else table


def _rewound(file: OpenFile) -> Iterator[str]:
    file.stream.seek(0)
    length = 0
    for text in file.texts():
        length = 0 if "\n" in text else length + len(text)
        if length > limits.LONGEST_LINE:
            limits.refuse_size(file.name, "characters in a line", limits.LONGEST_LINE)
        yield text


def _binary_reader(file: OpenFile) -> BinaryReader | None:
    refuse_foreign(file.name, file.start)
    return next((reader for reader in BINARY_READERS if file.start.startswith(reader.starts)), None)


def _recognise(opened: Opened, name: str) -> tuple[Format, Iterator[Line]]:
    start = _head(opened.lines)
    first = [line for _, line in start] or [""]
    lines = chain(start, opened.lines)
    for reader in TEXT_READERS:
        if reader.recognises(first):
            return reader.read(lines, name)
    if declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*', first[0]):
        next(lines)
        return Format("text", None if declared[1] == '"' else declared[1]), lines
    return opened.format, lines


def _head(lines: Iterator[Line], after: int = 0) -> list[Line]:
    """Enough lines beyond line `after` to guess from, without empty ones."""
    head: list[Line] = []
    rows = characters = 0
    for number, line in lines:
        if line or head:
            head.append((number, line))
        characters += len(line)
        rows += number > after and bool(line) and not is_comment(line)
        enough = rows >= _HEAD_LINES or (rows >= _FEWEST_LONG_LINES and characters > _HEAD_CHARACTERS)
        if enough or characters > 4 * limits.LONGEST_LINE:
            break
    return head
