"""A first look at a file, from its first lines alone: what it is, and how it would be read."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from confomics.data.archives import first_table
from confomics.data.options import GUESSED, FileOptions, Orientation, Role
from confomics.data.readers import gct, geo, names
from confomics.data.readers.cells import clean, split
from confomics.data.readers.excel import WhichWorksheet
from confomics.data.readers.format import Table
from confomics.data.readers.header import Header, find_header
from confomics.data.readers.layout import Hints, Layout
from confomics.data.readers.numbers import looks_numeric
from confomics.data.readers.orientation import Axes, find_orientation, leaning
from confomics.data.readers.shapes import understand
from confomics.data.readers.source import open_file
from confomics.data.readers.table import open_table
from confomics.data.readers.vendor import WhichQuantity
from confomics.data.sample_ids import loose
from confomics.findings import Finding, Refusal
from confomics.progress import SILENT, Progress

Use = Literal["ids", "measurement", "annotation", "unused"]

_ROWS, _FIRST_COLUMNS, _LAST_COLUMNS = 60, 150, 50
_MOST_SHEET_NUMBERS = 100  # A file with more columns of numbers is a matrix.
_WIDEST, _KEPT_COLUMNS = 70_000, 20_000
_NO_HINTS = Hints()


@dataclass(frozen=True)
class PreviewColumn:
    position: int
    title: str
    use: Use


@dataclass(frozen=True)
class PreviewRow:
    line: int
    use: Literal["header", "data", "annotation", "unused"]
    cells: tuple[str, ...]
    name: str = ""


@dataclass(frozen=True)
class Preview:
    """The first rows of the first and last columns, with what was made of them."""

    format: str = ""
    columns: tuple[PreviewColumn, ...] = ()
    rows: tuple[PreviewRow, ...] = ()
    separator: str | None = None  # None where it does not apply, or could not be told.
    decimal: str | None = None
    header_row: int | None = None
    orientation: Orientation | None = None  # Provisional: the sheets and the rest of the file also count.
    worksheets: tuple[str, ...] = ()
    worksheet: str = ""
    problem: Finding | None = None
    layout: str = ""  # Empty for a plain table.
    quantities: tuple[str, ...] = ()
    quantity: str = ""
    may_be_ct: bool = False


def preview(
    path: Path, role: Role, options: FileOptions, hints: Hints = _NO_HINTS, progress: Progress = SILENT
) -> Preview:
    """Never raises a refusal: it shows as much as it can, so that the user can answer it."""
    try:
        with first_table(path, progress) as first, open_file(first, progress) as file:
            return _of_table(_narrowed(open_table(file, options, role)), role, options, hints)
    except WhichWorksheet as question:
        return Preview(worksheets=question.worksheets, problem=question.finding)
    except Refusal as refusal:
        return Preview(problem=refusal.finding)


def _narrowed(table: Table) -> Table:
    """Without most columns of a very wide table. Each line loses as many, so a short header stays short."""
    separator = table.separator
    surplus = table.head[-1][1].count(separator) - _KEPT_COLUMNS
    if surplus < _WIDEST - _KEPT_COLUMNS:
        return table
    head = []
    for number, line in table.head:
        kept = line.count(separator) - surplus
        head.append((number, separator.join(line.split(separator, kept)[:kept]) if kept > 0 else line))
    return replace(table, head=head)


def _of_table(table: Table, role: Role, options: FileOptions, hints: Hints) -> Preview:
    header, layout, problem = None, None, None
    offered: tuple[str, ...] = ()
    try:
        layout = understand(table, options, hints) if role == "matrix" else None
    except Refusal as refusal:
        problem, offered = refusal.finding, refusal.offered if isinstance(refusal, WhichQuantity) else ()
    try:
        header = (
            layout.header if layout else find_header(table, options, role, hints.annotations, hints.known)
        )
    except Refusal as refusal:
        problem = refusal.finding
    reading = layout.reading if layout else None
    columns, rows = _grid(table, header, layout, hints)
    if header and role == "sheet":
        columns = _with_sheet_ids(columns, rows, header.find(options.id_column or "#0"), hints)
    return Preview(
        table.format.name,
        columns,
        rows,
        table.separator if table.is_text else None,
        layout.style.decimal if layout else None,
        header.line if header else None,
        _orientation(table, layout, options, hints) if layout else None,
        table.worksheets,
        table.worksheet,
        problem,
        reading.vendor.name if reading else "",
        reading.offered if reading else offered,
        reading.quantity.name if reading else "",
        layout is not None and _may_be_ct(layout),
    )


def _may_be_ct(layout: Layout) -> bool:
    if layout.reading:
        return layout.reading.quantity.kind == "ct"
    rows = layout.header.below
    cells = (row[at] for _, row in rows[:20] for at in layout.measured[:20] if at < len(row))
    numbers = [float(plain) for cell in cells if (plain := layout.style.plain(cell))]
    return len(layout.measured) < 1000 and bool(numbers) and min(numbers) > 5 and 22 < max(numbers) <= 45


def _grid(
    table: Table, header: Header | None, layout: Layout | None, hints: Hints
) -> tuple[tuple[PreviewColumn, ...], tuple[PreviewRow, ...]]:
    lines = [*header.above[-_ROWS:], (header.line, header.names), *header.below[:_ROWS]] if header else []
    lines = [line for line in lines if line[0]] or [
        (n, split(text, table.separator)) for n, text in table.head[:_ROWS]
    ]
    width = max(len(cells) for _, cells in lines) if not (header and header.names) else len(header.names)
    shown = [*range(min(width, _FIRST_COLUMNS)), *range(max(_FIRST_COLUMNS, width - _LAST_COLUMNS), width)]
    uses: dict[int | None, Use] = {}
    if layout and layout.reading:  # The chosen quantity may lie far from both ends.
        shown = sorted({*shown, *layout.measured[:_FIRST_COLUMNS]})
    if layout:
        ends = (*layout.measured[:_FIRST_COLUMNS], *layout.measured[-_LAST_COLUMNS:])
        uses = {
            **dict.fromkeys(ends, "measurement"),
            **dict.fromkeys(layout.text, "annotation"),
            **dict.fromkeys(_not_samples(layout, hints), "annotation"),
            layout.reading.feature if layout.reading else None: "ids",
            layout.id_column: "ids",
        }
    rest: Use = "annotation" if header and not layout else "unused"
    columns = tuple(
        PreviewColumn(at, header.title(at) if header and header.names else "", uses.get(at, rest))
        for at in shown
    )
    rows, declared = [], {number for number, _ in header.below[: table.format.text_rows]} if header else set()
    for number, cells in lines:
        row = PreviewRow(
            number, "data", tuple(clean(cells[at][:300]) if at < len(cells) else "" for at in shown)
        )
        if header and number <= header.line:
            row = replace(row, use="header" if number == header.line else "unused")
        elif layout and layout.id_column is not None and len(cells) >= width:
            name, some = clean(cells[layout.id_column]), [cells[at] for at in layout.measured[:50]]
            words = any(len(cell) > 3 for cell in some) and not any(map(looks_numeric, some))
            is_text = words or number in declared or layout.is_text_row(name)
            row = replace(row, name=name, use="annotation" if is_text else "data")
        rows.append(row)
    return columns, tuple(rows)


def _not_samples(layout: Layout, hints: Hints) -> list[int]:
    """The columns that the whole file showed to be no samples, once those are known."""
    for samples in hints.sheet_ids[:1]:
        if absent := [
            at for at, name in zip(layout.measured, layout.labels, strict=True) if name not in samples
        ]:
            return absent if len(layout.measured) - len(absent) > len(samples) / 2 else []
    return []


def _with_sheet_ids(
    columns: tuple[PreviewColumn, ...], rows: Sequence[PreviewRow], chosen: int | None, hints: Hints
) -> tuple[PreviewColumn, ...]:
    """Mark the column that the user chose, or else the one with the most ids of samples or features."""
    known = (hints.features, *hints.sheet_ids)
    counts = [
        len({row.cells[at] for row in rows if any(row.cells[at] in ids for ids in known)})
        for at in range(len(columns))
    ]
    if chosen is None and max(counts, default=0) > len(rows) / 4:
        chosen = columns[counts.index(max(counts))].position
    return tuple(replace(column, use="ids") if column.position == chosen else column for column in columns)


def _rough_length(table: Table) -> int:
    """The number of rows: counted in a short file, and from the share read so far in a long one."""
    characters, rows = sum(len(line) for _, line in table.head), len(table.head)
    for _, line in table.rest:
        characters, rows = characters + len(line), rows + 1
        if characters > 2_000_000 or rows > 5000:
            return int(rows / max(table.share(), 1e-6))
    return rows - 1


def _orientation(table: Table, layout: Layout, options: FileOptions, hints: Hints) -> Orientation | None:
    with suppress(Refusal):
        return find_orientation(
            table, layout, Axes(layout.first_ids(), _rough_length(table), ()), options, hints
        )[0]
    return None


@dataclass(frozen=True)
class _Glance:
    role: Role
    certain: bool = True
    columns: frozenset[str] = frozenset()
    rows: frozenset[str] = frozenset()


def guess_roles(
    paths: Sequence[Path], options: FileOptions = GUESSED, progress: Progress = SILENT
) -> list[Role]:
    """Which files are matrices and which are sheets. A file that cannot be read counts as a matrix."""
    glances = [_glance(path, options, progress.quiet()) for path in progress.over(paths)]
    matrices = [glance for glance in glances if glance.role == "matrix"]

    def describes_another(glance: _Glance) -> bool:
        """A sheet of numbers, such as drug responses, is known by listing a larger file's samples."""
        return not glance.certain and any(
            len(other.columns) > 3 * len(glance.columns)
            and any(
                len(glance.rows & ids) > min(len(glance.rows), len(ids)) / 2
                for ids in (other.columns, other.rows)
            )
            for other in matrices
        )

    return ["sheet" if describes_another(glance) else glance.role for glance in glances]


def _glance(path: Path, options: FileOptions, progress: Progress) -> _Glance:
    with suppress(Refusal), first_table(path, progress) as first, open_file(first, progress) as file:
        table = _narrowed(open_table(file, options, "matrix"))
        if table.format.name in (gct.CLS, geo.PLATFORM):
            return _Glance("sheet")
        layout = understand(table, replace(options, decimal="."), _NO_HINTS)
        if layout.reading and (layout.reading.vendor.signs or layout.reading.vendor.shape == "lines"):
            return _Glance("matrix")
        return _glance_at(table, layout)
    return _Glance("matrix")


def _glance_at(table: Table, layout: Layout) -> _Glance:
    header, numbers, ids = layout.header, len(layout.measured), layout.first_ids()
    if not header.below:
        return _Glance("sheet" if table.format.samples else "matrix")
    if len(header.names) == 1:
        # One column of labels or numbers is an outcome. Anything else is refused, as a matrix.
        labels = names.distinct_share([cells[0] for _, cells in header.below]) < 0.6
        return _Glance("sheet" if numbers or labels else "matrix")
    others = [header.names[at] for at in layout.text if at != layout.id_column]
    words = [
        name
        for name in others
        if names.key(name) not in names.ABOUT_FEATURES and not names.DETECTION.search(name)
    ]
    heading = "" if layout.id_column is None else names.key(header.names[layout.id_column])
    of_features = heading in names.FEATURE_IDS or names.look_like_features(ids)
    of_features |= numbers > 2 and names.look_like_samples(layout.labels)
    of_features |= bool(layout.reading) and leaning(table, layout, GUESSED, _NO_HINTS) < 0
    certain = bool(table.format.orientation) or of_features or numbers >= _MOST_SHEET_NUMBERS
    one_sample = numbers == 1 and not words and not header.line and _rough_length(table) > 1000
    matrix = numbers > 0 and (certain or one_sample or numbers > max(2, len(words)))
    columns = frozenset(map(loose, layout.labels[:20_000]))
    return _Glance(
        "matrix" if matrix else "sheet", certain or one_sample, columns, frozenset(map(loose, ids))
    )
