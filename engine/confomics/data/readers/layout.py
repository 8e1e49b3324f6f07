"""Which columns of a matrix hold measurements, and which hold ids or annotations."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from confomics.data.options import NO_HEADER, NO_IDS, FileOptions
from confomics.data.readers import names
from confomics.data.readers.cells import clean
from confomics.data.readers.format import Table
from confomics.data.readers.header import Header, Row, find_header
from confomics.data.readers.numbers import MISSING_NUMBER, NumberStyle, guess_style, looks_numeric
from confomics.data.readers.vendor import Reading
from confomics.findings import Refusal, listing

_NOT_PLAIN = re.compile(r"\t(?!-?[0-9.,]++(?:[eE][-+][0-9]++)?+(?:\t|$))([^\t]+)")
_CLINICAL = re.compile(r"(?:class|label|outcome|batch|age|sex|diagnosis|survival)[ _.(]+[a-z]{2}", re.I)
_LIST_OF_NUMBERS = re.compile(r"[0-9.]+(?:(?: ?[;|] ?| - )[0-9.]+)+")
_LEADING, _CHUNK = 4, 256
_NO_MEASUREMENTS = names.ABOUT_FEATURES | names.ABOUT_SAMPLES | names.IDS | names.TOTALS


@dataclass(frozen=True)
class Hints:
    """What the other files and the question say about this one."""

    annotations: frozenset[str] = frozenset()
    features: frozenset[str] = frozenset()
    sheet_ids: tuple[frozenset[str], ...] = ()  # The columns of the sheets that could hold ids.
    sheet_lengths: tuple[int, ...] = ()

    @cached_property
    def known(self) -> frozenset[str]:
        """Names of samples and features, which are measurements whatever they look like."""
        return self.features.union(*self.sheet_ids) if self.sheet_ids else self.features


@dataclass(frozen=True)
class Layout:
    header: Header
    measured: list[int]
    labels: list[str]  # The name of each measured column.
    text: list[int]
    id_column: int | None
    style: NumberStyle
    text_rows: frozenset[str]  # Rows that the user names as annotations.
    measured_rows: frozenset[str]  # Rows that are measurements, whatever they are called.
    trimmed: bool = False  # Empty cells at the ends of lines are left out.
    reading: Reading | None = None  # None for a plain table.

    def first_ids(self) -> list[str]:
        at = self.id_column
        return [] if at is None else [clean(cells[at]) for _, cells in self.header.below if at < len(cells)]

    def is_text_row(self, name: str) -> bool:
        return _is_text_row(name, self.text_rows, self.measured_rows)


def _is_text_row(name: str, text_rows: Collection[str], measured_rows: Collection[str]) -> bool:
    return name in text_rows or (names.key(name) in names.ABOUT_SAMPLES and name not in measured_rows)


def find_layout(table: Table, options: FileOptions, hints: Hints, header: Header | None = None) -> Layout:
    header = header or find_header(table, options, "matrix", hints.annotations, hints.known)
    width = len(header.names)
    text_rows = hints.annotations | set(options.annotations)
    measured_rows = (hints.known | set(options.measurements)) if options.measurements else hints.known
    trimmed = _is_trimmed(table, header)
    rows = [
        cells[:width] + [""] * (width - len(cells))
        for _, cells in header.below[table.format.text_rows :]
        if width
        and (len(cells) >= width or trimmed)
        and not _is_text_row(clean(cells[0]), text_rows, measured_rows)
    ]
    rows = [cells for cells in rows if any(map(looks_numeric, cells[1:]))] or rows
    empty = {
        at for at, name in enumerate(header.names) if not name and not any(row[at].strip() for row in rows)
    }
    text = _text_columns(table, header, rows, options, hints, empty)
    text -= {at for name in options.measurements if (at := header.find(name)) is not None}
    samples = {at: [clean(row[at]) for row in rows] for at in sorted(text)}
    id_column = choose_ids(table, header, samples, options, hints)
    if id_column is not None:
        text.add(id_column)
    measured = [at for at in range(width) if at not in text and at not in empty]
    return Layout(
        header,
        measured,
        [header.title(at) for at in measured],
        sorted(text),
        id_column,
        number_style(table, options.decimal, [(0, cells) for cells in rows], measured),
        text_rows,
        measured_rows,
        trimmed,
    )


def _is_trimmed(table: Table, header: Header) -> bool:
    """Several rows are short, and none ends in an empty cell."""
    rows = [cells for _, cells in header.below if any(map(looks_numeric, cells[1:100]))]
    short = sum(len(cells) < len(header.names) for cells in rows)
    return table.separator != " " and short > 2 and all(cells[-1].strip() for cells in rows)


def _text_columns(
    table: Table, header: Header, rows: list[list[str]], options: FileOptions, hints: Hints, empty: set[int]
) -> set[int]:
    text = set(range(min(table.format.text_columns, len(header.names))))
    text |= {at for name in options.annotations if (at := header.find(name)) is not None}
    if table.format.shape:
        return text
    for at, name in enumerate(header.names):
        if name in hints.annotations or (name and _describes(name) and name not in hints.known):
            text.add(at)
    text |= _beside_runs(header.names, hints)
    first_keys = [names.key(name) for name in header.names[:_CHUNK]]
    for signs, company in names.IN_COMPANY:
        if not signs.isdisjoint(first_keys):
            found = (at for at, word in enumerate(first_keys) if word in company)
            text.update(at for at in found if header.names[at] not in hints.known)
    missing = MISSING_NUMBER | {spelling.lower() for spelling in options.missing}
    for at in _columns_with_words(rows, missing) - text:
        cells = [cell for row in rows if (cell := clean(row[at])).lower() not in missing]
        words = [cell for cell in cells if not looks_numeric(cell)]
        # A few words among fractions are excuses for values that could not be measured.
        spoilt = len(set(words)) < 5 and any("." in cell and looks_numeric(cell) for cell in cells)
        lists = len(words) > 1 and all(map(_LIST_OF_NUMBERS.fullmatch, words))
        is_text = lists or (is_annotation(words, len(cells)) and not spoilt)
        if is_text and header.names[at] not in hints.known:
            text.add(at)
    first = min(set(range(min(len(header.names), len(empty) + 1))) - empty, default=None)
    if first is not None and rows and _holds_ids(header, first, rows, hints):
        text.add(first)
    return text


def _beside_runs(headings: Sequence[str], hints: Hints) -> set[int]:
    """Where the samples are named as an instrument's files, a heading of plain words is no sample."""
    if sum(map(names.is_run_file, headings[:_CHUNK])) < 3:
        return set()
    plain = {at for at, name in enumerate(headings) if name and not any(map(str.isdigit, name))}
    return {at for at in plain if not names.is_run_file(headings[at]) and headings[at] not in hints.known}


def _describes(name: str) -> bool:
    word = names.key(name)
    if (
        word.startswith("unnamed0")
        or word in _NO_MEASUREMENTS
        or name[0] == "_"
        or name.endswith(("_id", "_ID", " ID", " id"))
    ):
        return True
    if "entrez" in word or (word.isalpha() and _CLINICAL.match(name)):
        return True
    return ("call" in word or "detection" in word) and bool(names.DETECTION.search(name))


def is_annotation(words: Sequence[str], filled: int) -> bool:
    """Whether `filled` cells with these non-numbers among them are text, not spoilt measurements."""
    if not words or any(word.startswith(("<", ">")) for word in words[:50]):
        return False
    return len(words) == filled or (len(words) > filled / 2 and len(set(words)) > 1)


def _columns_with_words(rows: list[list[str]], missing: Collection[str]) -> set[int]:
    found: set[int] = set()
    for row in rows:
        for start, end in pairwise([0, *range(_LEADING, len(row) + _CHUNK, _CHUNK)]):
            cells = row[start:end]
            odd = cells if start == 0 else set(_NOT_PLAIN.findall("\t".join(["", *cells])))
            words = {it for it in odd if not looks_numeric(clean(it)) and clean(it).lower() not in missing}
            if words:
                found.update(at for at, cell in enumerate(cells, start) if cell in words)
    return found


def _holds_ids(header: Header, column: int, rows: list[list[str]], hints: Hints) -> bool:
    """Whether the first column names the rows, although it may hold numbers."""
    name, cells = header.names[column], [clean(row[column]) for row in rows]
    if name in hints.features:
        return False
    if header.line != NO_HEADER and not name:
        return True
    if names.distinct_share(cells) < 0.9 or any(looks_numeric(cell) and not cell.isdigit() for cell in cells):
        return False
    if not all(cell.isdecimal() and len(cell) < 30 for cell in cells):
        return any(cell and not looks_numeric(cell) and cell.lower() not in MISSING_NUMBER for cell in cells)
    others = [
        cell.strip() for row in rows[:20] for cell in row[column + 1 : column + 20] if looks_numeric(cell)
    ]
    return (
        header.line == NO_HEADER
        or any(len(cell) > 1 and cell[0] == "0" for cell in cells)
        or (len(cells) > 4 and cells == sorted(cells, key=int))
        or sum(not cell.lstrip("-").isdigit() for cell in others) > len(others) / 2
        or _known_share(cells, hints) > 0.8
    )


def _known_share(cells: Sequence[str], hints: Hints) -> float:
    some = set(names.spread(cells, 2000))
    return max(len(some & known) for known in (hints.features, *hints.sheet_ids)) / max(len(some), 1)


def choose_ids(
    table: Table, header: Header, columns: Mapping[int, Sequence[str]], options: FileOptions, hints: Hints
) -> int | None:
    """The column that names the rows best, of those given with their cells."""
    if options.id_column is not None:
        return named_id_column(table.name, header, options.id_column)
    if table.format.id_column is not None and table.format.id_column < len(header.names):
        return table.format.id_column
    merits = {}
    for place, (at, cells) in enumerate(columns.items()):
        name, word, distinct = header.names[at], names.key(header.names[at]), names.distinct_share(cells)
        named = names.is_id_heading(name) or (place == 0 and word in names.UNNAMED)
        if not named:
            describes = (
                word in names.ABOUT_FEATURES or word in names.ABOUT_SAMPLES or name in hints.annotations
            )
            numbers = all(looks_numeric(cell) for cell in cells[:50] if cell)
            if (describes and (numbers or distinct < 1)) or (numbers and at > place) or (numbers and place):
                continue
        if distinct < (0.9 if place and not named else 0.3 if not named or place else 0):
            continue
        counter = word in names.UNNAMED and names.is_counter(cells)
        known = 0 if counter else round(_known_share(cells, hints), 1)
        merits[at] = (
            known,
            distinct > 0.7,
            named and not counter,
            not counter,
            word in names.SAMPLE_IDS,
            -at,
        )
    return max(merits, key=lambda at: merits[at], default=None)


def named_id_column(file: str, header: Header, column: str) -> int | None:
    at = header.find(column)
    if at is None and column != NO_IDS:
        raise Refusal(
            "no-such-column",
            f"“{file}” has no column “{column}” to take the ids from.",
            f"Choose one of {listing([header.title(at) for at in range(len(header.names))], 8)}.",
        )
    return at


def number_style(
    table: Table, decimal: str | None, rows: Sequence[Row], columns: Sequence[int], small: bool = False
) -> NumberStyle:
    """`small` values have no thousands."""
    if decimal:
        return NumberStyle(decimal, grouped=True)
    some = columns[:: len(columns) // 40 + 1]
    cells = [row[at] for _, row in rows for at in some if at < len(row)]
    style = guess_style(map(clean, cells[:: len(cells) // 2000 + 1]), table.separator)
    if isinstance(style, str) and small:
        return NumberStyle("," if "," in style else ".")
    if isinstance(style, str):
        raise Refusal(
            "which-decimal",
            f"In “{table.name}”, “{style}” could have a decimal mark or a mark between thousands.",
            "Choose the decimal mark.",
            ("decimal",),
        )
    return style
