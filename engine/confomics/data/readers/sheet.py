"""A sample sheet, or a table about features: columns of text."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path

from confomics.data import limits
from confomics.data.dataset import Columns
from confomics.data.options import NO_IDS, FileOptions
from confomics.data.readers import gct, geo, names
from confomics.data.readers.annotations import tidy
from confomics.data.readers.body import ragged
from confomics.data.readers.cells import cells_of, extent, is_comment
from confomics.data.readers.format import Table
from confomics.data.readers.header import ROW_NAMES, Header, find_header
from confomics.data.readers.layout import named_id_column
from confomics.data.readers.numbers import looks_numeric
from confomics.data.readers.plink import without_unknowns
from confomics.data.readers.source import open_file
from confomics.data.readers.table import open_table
from confomics.findings import Finding, Refusal, counted
from confomics.progress import Progress

_PERSON = re.compile(
    r"(?:patient|subject|participant|donor|case|submitter|sample)(?:id|barcode)$|^patient$|usubjid"
)
_DATE = re.compile(r"\d{1,4}([-./])\d\d?\1\d{2,4}(?:$|[ T])")


@dataclass
class Sheet:
    name: str
    cells: Columns  # As typed, so that a sample or gene called NA keeps its name.
    options: FileOptions
    separator: str = "\t"
    chosen_ids: str | None = None  # A column, or NO_IDS, where the user or the format has said so.
    expected: Collection[str] = ()  # Columns known to be annotations.
    is_platform: bool = False
    findings: list[Finding] = field(default_factory=list)
    places: Sequence[int] = ()  # Of each row under the header, from 0, counting blank lines.

    def __len__(self) -> int:
        return len(next(iter(self.cells.values())))

    def tidied(self) -> tuple[Columns, list[Finding]]:
        columns, doubts = tidy(self.cells, self.name, self.separator, self.options)
        return without_unknowns(columns), doubts

    def counts_rows(self, column: str) -> bool:
        return (column == ROW_NAMES or names.key(column) in names.UNNAMED) and names.is_counter(
            self.cells[column]
        )

    @cached_property
    def id_columns(self) -> list[str]:
        """The columns that could name the rows, the likeliest first."""
        if self.chosen_ids is not None:
            return [self.chosen_ids] if self.chosen_ids in self.cells else []
        merits = {}
        for at, (column, cells) in enumerate(self.cells.items()):
            filled = [cell for cell in cells if cell]
            distinct, named = names.distinct_share(filled), names.is_id_heading(column) or column == ROW_NAMES
            numbers = all(map(looks_numeric, filled[:200]))
            if numbers and not named:
                whole = all(cell.isdigit() for cell in filled[:200])
                if not whole or len(self.cells) == 1 or column in self.expected or at > 1:
                    continue
            if not named and filled and _DATE.match(filled[0]):
                continue
            # A clinical table may have a row for each visit or treatment.
            repeats = _PERSON.search(names.key(column)) and distinct * len(filled) > 5
            if (repeats or distinct > (0.3 if named else 0.8)) and len(filled) > len(cells) / 5:
                sample = names.key(column) in names.SAMPLE_IDS
                merits[column] = (not self.counts_rows(column), sample, distinct > 0.9, named, -at)
        return sorted(merits, key=lambda column: merits[column], reverse=True)

    @property
    def real_ids(self) -> list[str]:
        """Without row counters, and without the outcome of a few samples that happens not to repeat."""
        return [
            column
            for column in self.id_columns
            if not self.counts_rows(column)
            and (names.is_id_heading(column) or names.key(column) not in names.ABOUT_SAMPLES)
        ]

    def may_lack_header(self) -> bool:
        """A lone column of labels whose heading is one of them."""
        (heading, cells), *others = self.cells.items()
        return not others and heading in cells and heading not in self.expected

    def without_header(self) -> "Sheet":
        """With the headings as one more row."""
        cells = {f"column {at}": (name, *rest) for at, (name, rest) in enumerate(self.cells.items(), 1)}
        return Sheet(self.name, cells, self.options, self.separator, findings=self.findings)

    def transposed(self) -> "Sheet":
        (corner, headings), *others = self.cells.items()
        unique, _ = names.made_unique([corner, *headings])
        rows = zip(*((name, *cells) for name, cells in others), strict=True)
        cells = dict(zip(unique, rows, strict=True))
        return Sheet(
            self.name, cells, self.options, self.separator, corner, self.expected, findings=self.findings
        )


def read_sheet(path: Path, options: FileOptions, expected: Collection[str], progress: Progress) -> Sheet:
    with open_file(path, progress) as file:
        table = open_table(file, options, "sheet")
        if table.format.samples:
            cells = {"geo_accession": table.format.samples} | table.format.annotations
            return Sheet(file.name, cells, options, chosen_ids=options.id_column)
        header = find_header(table, options, "sheet", expected)
        rows, lines, findings = _rows(table, header)
    titles, _ = names.made_unique([header.title(at) for at in range(len(header.names))])
    cells = {
        title: column
        for title, name, column in zip(titles, header.names, _turned(rows), strict=True)
        if name or any(column)
    }
    chosen = table.format.id_column
    if options.id_column is not None:
        chosen = named_id_column(table.name, header, options.id_column)
    chosen_ids = (
        titles[chosen]
        if chosen is not None and chosen < len(titles)
        else NO_IDS
        if options.id_column or table.format.name == gct.CLS
        else None
    )
    findings += gct.two_readings(table.name, cells, expected)
    platform = table.format.name == geo.PLATFORM
    sheet = Sheet(table.name, cells, options, table.separator, chosen_ids, expected, platform, findings)
    sheet.places = [line - header.line - 1 for line in lines]
    return sheet.transposed() if options.orientation == "samples-in-columns" and len(cells) > 1 else sheet


def _turned(rows: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    return [tuple([row[at] for row in rows]) for at in range(len(rows[0]))]


def _rows(table: Table, header: Header) -> tuple[list[list[str]], list[int], list[Finding]]:
    width, rows, lines, short = len(header.names), [], [], []
    first = header.below[0][0] if header.below else 0
    for number, line in chain((line for line in table.head if line[0] >= first > 0), table.rest):
        cells = cells_of(line, table.separator)
        filled = extent(cells)
        note = filled == 1 < width and (cells[0].count(" ") > 2 or ": " in cells[0])
        comment = is_comment(line) and (filled < width or cells[0].startswith(("# ", "#q2:")))
        if note or comment or not filled or (cells[:width] == header.names and width > 1):
            continue
        if filled > width:
            raise ragged(table, number, filled, width)
        if len(cells) < width:
            short.append(number)
        rows.append(cells[:width] + [""] * (width - len(cells)))
        lines.append(number)
        if len(rows) * width > limits.MOST_TEXT_CELLS:
            limits.refuse_size(table.name, "cells in a sample sheet", limits.MOST_TEXT_CELLS)
    if not rows:
        raise Refusal(
            "empty-file", f"“{table.name}” has a header but no rows.", "Choose the filled-in sheet."
        )
    if not short:
        return rows, lines, []
    message = (
        f"“{table.name}” has {counted(len(short), 'row')} with fewer cells than its header, first at "
        f"{table.place(short[0])}. Their last columns are read as missing."
    )
    return rows, lines, [Finding("short-rows", "warning", message, "Check that the file is not cut off.")]
