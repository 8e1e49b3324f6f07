"""Cutting lines into cells."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from confomics.data.readers import names
from confomics.data.readers.numbers import looks_numeric
from confomics.data.readers.source import Line
from confomics.findings import Refusal

ONE_COLUMN = "\x1f"  # A separator that no line holds.

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\u00ad")) | {0xA0: " ", 0x202F: " "}
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # As East Asian keyboards type ASCII.
_MOST_LINES_IN_CELL = 50
_GLIMPSE = 20_000
_PIECE = 200_000


def clean(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).translate(_INVISIBLE).translate(_FULL_WIDTH)
    cell = cell.strip()
    # ="001" is how exports keep a spreadsheet from dropping the zeros.
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def split(line: str, separator: str) -> list[str]:
    """The cells without their quotes, but not cleaned."""
    if '"' not in line:
        cells: list[str] = []
        start, between = 0, None if separator == " " else separator
        # In pieces, since other threads must wait for each call to end.
        while (end := line.find(separator, start + _PIECE)) >= 0:
            cells += line[start:end].split(between)
            start = end + 1
        cells += line[start:].split(between)
        return cells
    if separator == " ":
        line = line.replace("\t", " ").strip()
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # A cell longer than the csv module takes.
        return line.split(separator)


def cells_of(line: str, separator: str) -> list[str]:
    return [clean(cell) for cell in split(line, separator)]


def extent(cells: Sequence[str]) -> int:
    """How many cells there are without the empty ones at the end."""
    return next((position for position in range(len(cells), 0, -1) if cells[position - 1].strip()), 0)


def is_comment(line: str) -> bool:
    return line.startswith(("#", '"#', "//", "```"))


def records(lines: Iterable[Line], separator: str, name: str) -> Iterator[Line]:
    """The lines that hold something, joined where a quoted cell runs over several."""
    blank = separator + ' \t"\xa0'
    lines = iter(lines)
    for number, line in lines:
        if '"' in line and _ends_inside_quotes(line, separator) and not line.startswith("#"):
            for _, more in islice(lines, _MOST_LINES_IN_CELL):
                line = f"{line} {more}"
                if more.count('"') % 2:
                    break
            if _ends_inside_quotes(line, separator):
                raise Refusal(
                    "ragged",
                    f"In “{name}”, a quotation mark on line {number:,} is never closed.",
                    "The file may be cut off. Export or copy it again, or remove that quotation mark.",
                )
        if line and (line[0] not in blank or line.strip(blank)):
            yield number, line


def _ends_inside_quotes(line: str, separator: str) -> bool:
    if line.count('"', 0, line.rfind('"') + 1) % 2 == 0:
        return False
    reader = csv.reader([line, ""], delimiter=separator, skipinitialspace=True)
    try:
        next(reader)
    except csv.Error:
        return True
    return reader.line_num > 1


def guess_separator(lines: Sequence[str], name: str) -> str:
    lines = [line for line in lines if line.strip() and not is_comment(line)] or list(lines)
    lines = lines[:40] + lines[40:][-20:]
    body = lines[len(lines) // 2 :]
    if sum("\t" in line.strip(" ") for line in body) > 0.8 * len(body):
        return "\t"
    if lines[-1].count("\t") > 4 and sum(line.count("\t") == lines[-1].count("\t") for line in lines) > 1:
        return "\t"
    if len(lines) > 1 and not re.search("[,;]", lines[0]) and all(map(looks_numeric, lines[1:])):
        return ONE_COLUMN
    fits = {separator: _fit(lines, separator) for separator in "\t;,| "}
    if not _spaces_separate(lines, fits, name):
        del fits[" "]
    best = max(fits, key=lambda separator: fits[separator])
    return best if fits[best][0] >= min(2, len(lines)) and fits[best][0] > len(lines) / 5 else ONE_COLUMN


def _spaces_separate(lines: Sequence[str], fits: dict[str, tuple[int, int]], name: str) -> bool:
    """Words in a cell are also apart by spaces, so spaces must do clearly better than any other separator."""
    rows, numbers = fits[" "]
    other_rows, other_numbers = map(max, zip(*(fits[other] for other in "\t;,"), strict=True))
    if numbers > max(len(lines) / 2, other_numbers * (1 if rows > other_rows else 2)):
        return True
    if re.search(r"\.[ct]sv\b", name.lower()) or rows <= other_rows:
        return False
    width = len(split(lines[-1][:_GLIMPSE], " "))
    starts = (split(line[:_GLIMPSE], " ") for line in lines[:4])
    has_header = any(len(cells) == width and names.key(cells[0]) in names.IDS for cells in starts)
    quoted = any('" ' in line or ' "' in line for line in lines[2:])
    return has_header or quoted or rows == len(lines)


def _fit(lines: Sequence[str], separator: str) -> tuple[int, int]:
    """How many lines have the usual number of cells, and how many numbers the later ones hold."""
    rows = [split(line[:_GLIMPSE], separator) for line in lines]
    widths = [
        _GLIMPSE if len(line) > _GLIMPSE / 2 and len(row) > 20 else len(row)
        for line, row in zip(lines, rows, strict=True)
    ]
    usual, count = Counter(reversed(widths)).most_common(1)[0]
    if usual < 2:
        return 0, 0
    first = widths.index(usual)
    short_header = (
        first > 0 and widths[first - 1] == usual - 1 and (usual > 2 or lines[first - 1].count('"') == 2)
    )
    numbers = sum(looks_numeric(cell) for row in rows[len(rows) // 2 :] for cell in row[:40])
    return count + short_header, numbers
