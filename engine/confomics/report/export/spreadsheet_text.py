"""Tables as text for a spreadsheet: numbers stay numbers, and text is never run as a formula."""

import csv
import math
import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import chain
from pathlib import Path

import numpy as np

from confomics.arrays import Ints
from confomics.files import replacing
from confomics.parallel import blocks
from confomics.progress import SILENT, Progress
from confomics.report.document import Column, Table

SEPARATOR = " | "  # Between the labels of a region.
_FORMULA_STARTS = tuple("=+-@\t\r\n")
_HARMLESS = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|[+-]+")
_ROWS_AT_ONCE = 100  # The window needs the interpreter many times for one repaint.
_MOST_FORMATTED = 20_000  # Rows. More are copied as plain text only.


def as_text(text: str) -> str:
    """With an apostrophe if it would be a formula. Labels such as -1 and +, and regions of them, are none."""
    if not text.startswith(_FORMULA_STARTS) or all(map(_HARMLESS.fullmatch, text.split(SEPARATOR))):
        return text
    return "'" + text


def write_csv(table: Table, path: Path, encoding: str = "utf-8", progress: Progress = SILENT) -> None:
    """Numbers are written in full."""
    table = table.exported
    with replacing(path) as draft, draft.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file)
        writer.writerow(as_text(column.name) for column in table.columns)
        for rows in progress.over(blocks(table.length, _ROWS_AT_ONCE)):
            writer.writerows(zip(*(_in_full(column, rows) for column in table.columns), strict=True))


def clipboard_texts(table: Table, rows: Ints | None = None) -> tuple[str, str]:
    """The rows as they are shown, separated by tabs and as HTML, which Word pastes as a table."""
    header = [as_text(column.name) for column in table.columns]
    shown = range(table.length) if rows is None else rows.tolist()
    if len(shown) > _MOST_FORMATTED:  # Not held as lists, which the window would have to collect.
        return _tabbed(chain([header], _as_shown(table, shown))), ""
    body = list(_as_shown(table, shown))
    plain = _tabbed([header, *body])
    # The format keeps Excel from reading an id such as 001 or 1-Mar as a number or a date.
    styles = [r"mso-number-format:'\@'" if c.format == "text" else "text-align:right" for c in table.columns]
    lines = ["".join(f"<th>{escape(name)}</th>" for name in header)]
    lines += [
        "".join(f'<td style="{s}">{escape(t)}</td>' for s, t in zip(styles, row, strict=True)) for row in body
    ]
    cells = "".join(f"<tr>{line}</tr>" for line in lines)
    return plain, f'<meta charset="utf-8"><table border="1" cellspacing="0" cellpadding="3">{cells}</table>'


def _tabbed(rows: Iterable[list[str]]) -> str:
    return "".join("\t".join(map(_one_cell, row)) + "\n" for row in rows)


def _in_full(column: Column, rows: slice) -> list[str]:
    if column.format == "text":
        return [as_text(text) for text in column.values[rows]]
    return [
        "" if math.isnan(value) else repr(value) for value in np.asarray(column.values[rows], float).tolist()
    ]


def _as_shown(table: Table, rows: Iterable[int]) -> Iterator[list[str]]:
    for row in rows:
        yield [
            as_text(column.text(row)) if column.format == "text" else _pasteable(column, row)
            for column in table.columns
        ]


def _pasteable(column: Column, row: int) -> str:
    value = float(column.values[row])
    if not math.isfinite(value):
        return "" if math.isnan(value) else repr(value)
    text = column.text(row)
    return f"{value:.6g}" if text[0] in "<>" else text.replace("−", "-").replace(",", "")


def _one_cell(text: str) -> str:
    """Quoted where a tab, a line break or a quote would otherwise start another cell."""
    return '"' + text.replace('"', '""') + '"' if re.search(r'[\t\r\n"]', text) else text
