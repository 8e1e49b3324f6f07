"""A table of measurements, from its file to samples by features."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from confomics.data import limits
from confomics.data.dataset import Columns
from confomics.data.options import NO_HEADER, PLAIN_TABLE, FileOptions
from confomics.data.readers import names
from confomics.data.readers.annotations import tidy
from confomics.data.readers.body import Body, BodyReader, assemble, ragged
from confomics.data.readers.cells import clean, extent, is_comment
from confomics.data.readers.conventions import interpret, looks_like_ct, relate_to_references
from confomics.data.readers.format import Table
from confomics.data.readers.layout import Hints, Layout, choose_ids
from confomics.data.readers.long_table import Pivot
from confomics.data.readers.orientation import BY_SHAPE, Axes, find_orientation
from confomics.data.readers.part import Part, infinities
from confomics.data.readers.shapes import understand
from confomics.data.readers.source import open_file
from confomics.data.readers.strangers import set_strangers_aside
from confomics.data.readers.table import open_table, read_directly
from confomics.data.readers.two_line_header import spread_right
from confomics.data.sample_ids import without_file_ending
from confomics.findings import Finding, Refusal, Severity, counted, listing
from confomics.progress import Progress

_NAMELESS_FILES = {"quant", "abundance", "counts", "count", "readspergene", "rsem"}


@dataclass(frozen=True)
class _Told:
    """How the samples of a wide table were told from its features."""

    in_rows: bool
    reason: str
    id_heading: str


def read_matrix(path: Path, options: FileOptions, hints: Hints, progress: Progress) -> Part:
    with open_file(path, progress.part(0, 0.9)) as file:
        if part := read_directly(file, options):
            return part
        table = open_table(file, options, "matrix")
        layout = understand(table, options, hints)
        _require_numbers(table, layout)
        reading, notes = layout.reading, [cells for _, cells in layout.header.above]
        if reading and reading.vendor.shape == "lines":
            file.most_lines = limits.MOST_LONG_LINES
            pivot = Pivot(table, layout, reading, options)
            part, told = pivot.read(), None
            notes += pivot.notes
        else:
            part, told = _read_wide(path, table, layout, options, hints, progress.part(0.9, 1))
    about_all = {name: (fact,) * len(part.samples) for name, fact in table.format.facts.items()}
    gaps = replace(options, missing=(*options.missing, *table.format.missing))
    part.annotations, doubts = tidy(about_all | part.annotations, table.name, table.separator, gaps)
    part.findings += doubts
    if reading:
        interpret(part, layout, reading, options)
    if not (table.format.shape or table.format.samples or options.quantity == PLAIN_TABLE):
        marked = [
            layout.header.title(at)
            for name in options.measurements
            if (at := layout.header.find(name)) is not None
        ]
        set_strangers_aside(
            part, bool(told and not told.in_rows), {*marked, *options.measurements}.union(*hints.sheet_ids)
        )
    if not part.value_kind and looks_like_ct(part):
        part.value_kind = "ct"
        message = f"“{part.name}” seems to hold Ct values, where a higher value means less."
        part.findings.append(Finding("ct", "info", message, "You can name reference genes.", ("references",)))
    relate_to_references(
        part, options.references, notes if reading and reading.quantity.kind == "ct" else None
    )
    part.findings.insert(0, _read_as(table, layout, part, told))
    return part


def _read_wide(
    path: Path, table: Table, layout: Layout, options: FileOptions, hints: Hints, progress: Progress
) -> tuple[Part, _Told]:
    body = BodyReader(table, layout, options).read()
    _check_complete(table, layout, body, options)
    layout = _with_late_text(layout, body)
    _require_numbers(table, layout)
    if not layout.reading:
        layout = replace(layout, id_column=choose_ids(table, layout.header, body.text, options, hints))
    return _orient(path, table, layout, body, options, hints, progress)


def _require_numbers(table: Table, layout: Layout) -> None:
    header = layout.header
    if header.below and layout.measured:
        return
    if table.format.samples and not header.below:
        raise Refusal(
            "no-measurements",
            f"“{table.name}” describes {counted(len(table.format.samples), 'sample')} but holds no values.",
            "Use it as the sample sheet, with the series' supplementary file as the matrix.",
        )
    if header.below and all(extent(cells) > len(header.names) for _, cells in header.below):
        raise ragged(table, header.below[0][0], extent(header.below[0][1]), len(header.names))
    raise Refusal(
        "no-measurements",
        f"“{table.name}” has " + ("no column of measurements." if header.below else "a header but no data."),
        "Choose the file with the measurements, and add this one as a sample sheet if it is one. "
        "Otherwise check the separator and the header row.",
        ("separator", "header_row"),
    )


def _check_complete(table: Table, layout: Layout, body: Body, options: FileOptions) -> None:
    shape = table.format.shape
    rows = body.count + len(body.summaries) + len(body.text_rows) - table.format.text_rows
    columns = len(layout.header.names) - table.format.text_columns
    if shape and shape != (rows, columns):
        raise Refusal(
            "cut-off",
            f"“{table.name}” announces {shape[0]:,} rows and {shape[1]:,} columns, but holds "
            f"{rows:,} and {columns:,}.",
            "The file is cut off or was edited. Export or copy it again.",
        )
    if all(np.isnan(block).all() for block in body.blocks):
        raise Refusal(
            "no-measurements", f"“{table.name}” holds no numbers.", "Choose the file with the measurements."
        )
    for name in (*options.annotations, *options.measurements):
        in_rows = any(name == row for row, _ in body.text_rows) or any(
            name in ids for ids in body.text.values()
        )
        if layout.header.find(name) is None and not in_rows:
            raise Refusal(
                "no-such-column",
                f"“{table.name}” has no column or row called “{name}”.",
                "Check its spelling.",
            )


def _with_late_text(layout: Layout, body: Body) -> Layout:
    """Move the columns that began empty and then held only words to the text."""
    if not body.late_text:
        return layout
    for at, words in body.late_text.items():
        body.text[layout.measured[at]] = [words.get(row, "") for row in range(body.count)]
    kept = [at for at in range(len(layout.measured)) if at not in body.late_text]
    for index, block in enumerate(body.blocks):
        body.blocks[index] = block[:, kept]
    body.text_rows = [(name, [cells[at] for at in kept]) for name, cells in body.text_rows]
    body.text = dict(sorted(body.text.items()))
    return replace(
        layout,
        measured=[layout.measured[at] for at in kept],
        labels=[layout.labels[at] for at in kept],
        text=list(body.text),
    )


def _orient(
    path: Path,
    table: Table,
    layout: Layout,
    body: Body,
    options: FileOptions,
    hints: Hints,
    progress: Progress,
) -> tuple[Part, _Told]:
    header = layout.header
    ids = [] if layout.id_column is None else body.text[layout.id_column]
    text_rows = [*_rows_above(layout, bool(table.format.header_line)), *body.text_rows]
    axes = Axes(ids, body.count, [name for name, _ in text_rows])
    orientation, reason = find_orientation(table, layout, axes, options, hints)
    in_rows = orientation == "samples-in-rows"

    # Rows without an id are numbered as a spreadsheet shows them under a header.
    ids = ids or ([] if in_rows else _peak_names(header.names, body))
    rows = [name or f"row{row:03d}" for row, name in enumerate(ids or [""] * body.count, 2)]
    heading = "" if layout.id_column is None else header.names[layout.id_column]
    kept = [at for at in layout.text if not names.DETECTION.search(header.names[at]) or in_rows]
    kept = [
        at for at in kept if at != layout.id_column or heading in hints.annotations or _is_patient(heading)
    ]
    kept = [at for at in kept if header.names[at] or not names.is_counter(body.text[at])]
    of_rows = _columns([(header.title(at), body.text[at]) for at in kept])
    of_columns = _columns(text_rows)
    values = assemble(body.blocks, not in_rows, progress)
    if in_rows:
        has_ids = bool(ids) and not (names.key(heading) in names.UNNAMED and names.is_counter(ids))
        part = Part(table.name, values, rows, layout.labels, of_rows, of_columns, has_ids=has_ids)
    else:
        samples, has_ids = _column_samples(path, layout)
        part = Part(table.name, values, samples, rows, _described(table, samples) | of_columns, of_rows)
        part.has_ids = has_ids
    part.findings = list(_findings(table, layout, body, in_rows))
    if body.not_amplified:
        part.value_kind = "ct"
    return part, _Told(in_rows, reason, heading)


def _peak_names(headings: Sequence[str], body: Body) -> list[str]:
    """A peak without a name is known by its mass and its retention time."""
    keys = {at: names.key(headings[at]) for at in body.text}
    found = [
        next((body.text[at] for at in keys if keys[at] in some), None) for some in (names.MASSES, names.TIMES)
    ]
    return ["@".join(cells) for cells in zip(*filter(None, found), strict=True)] if found[0] else []


def _is_patient(heading: str) -> bool:
    return names.key(heading) in names.PATIENT_IDS


def _rows_above(layout: Layout, with_gaps: bool) -> Iterator[tuple[str, list[str]]]:
    """Lines over the header that have a label for every column, such as the samples' groups."""
    for number, cells in layout.header.above:
        if len(layout.measured) > 1 and not is_comment(cells[0]):
            labels = [clean(cells[at]) if at < len(cells) else "" for at in layout.measured]
            if layout.reading and layout.reading.two_lines:
                spread = spread_right(cells, len(layout.header.names))
                labels = [spread[at] for at in layout.measured]
                if labels == layout.labels or len(set(labels)) == 1:
                    continue
            if all(labels) or (with_gaps and any(labels[1:])):
                yield next(filter(None, map(clean, cells[: layout.measured[0]])), f"row {number}"), labels


def _columns(named: Sequence[tuple[str, Sequence[str]]]) -> Columns:
    unique, _ = names.made_unique([name for name, _ in named])
    return {name: tuple(cells) for name, (_, cells) in zip(unique, named, strict=True)}


def _column_samples(path: Path, layout: Layout) -> tuple[Sequence[str], bool]:
    labels, nameless = layout.labels, layout.header.line == NO_HEADER
    if len(labels) == 1 and (nameless or not labels[0] or names.key(labels[0]) in names.QUANTITIES):
        name = re.sub(r"(?i)\.rcc$", "", without_file_ending(path.name))
        return [path.absolute().parent.name if name.lower() in _NAMELESS_FILES else name], True
    made_up = (labels[0] == "0" and names.is_counter(labels)) or (
        labels[0] == "V1" and names.is_counter([label[1:] for label in labels])
    )
    return labels, not (nameless or made_up)


def _described(table: Table, samples: Sequence[str]) -> Columns:
    position = {sample: at for at, sample in enumerate(table.format.samples)}
    return {
        name: tuple(cells[position[sample]] if sample in position else "" for sample in samples)
        for name, cells in table.format.annotations.items()
    }


def _titled(table: Table) -> str:
    return f"“{table.name}”" + (f" (worksheet “{table.worksheet}”)" if len(table.worksheets) > 1 else "")


def _read_as(table: Table, layout: Layout, part: Part, told: _Told | None) -> Finding:
    size = f"{counted(len(part.samples), 'sample')} × {counted(len(part.features), 'feature')}"
    if reading := layout.reading:
        message = (
            f"{_titled(table)} has {size}. {reading.vendor.name}: the values are “{reading.quantity.name}”."
        )
        if reading.quantity.zero_is_missing:
            message += " A zero means not detected, and is read as missing."
        if others := [name for name in reading.offered if name != reading.quantity.name]:
            return Finding("read-as", "info", message, f"Other quantities: {listing(others)}.", ("quantity",))
        return Finding("read-as", "info", message)
    assert told
    axis = "rows" if told.in_rows else "columns"
    message = f"{_titled(table)} has {size}. The samples are its {axis}, since {told.reason}."
    if told.id_heading:
        message += f" The rows are named by “{told.id_heading}”."
    if told.reason != BY_SHAPE:
        return Finding("read-as", "info", message)
    severity: Severity = "warning" if len(part.features) < 10_000 else "info"
    return Finding(
        "read-as",
        severity,
        message,
        "If it is the other way round, change the orientation.",
        ("orientation",),
    )


def _findings(table: Table, layout: Layout, body: Body, in_rows: bool) -> Iterator[Finding]:
    name = _titled(table)
    aside = [layout.header.title(at) for at in layout.text if at != layout.id_column]
    aside = list(dict.fromkeys([*aside, *(row for row, _ in body.text_rows)]))
    if aside and not table.format.shape and not layout.reading:
        yield Finding(
            "not-measurements",
            "info",
            f"In {name}, these are read as annotations, not as measurements: {listing(aside, 12)}.",
        )
    if in_rows and (wordy := [row for row, _ in body.text_rows if not layout.is_text_row(row)]):
        yield Finding(
            "rows-of-text",
            "warning",
            f"In {name}, rows of text are not read as samples: {listing(wordy)}.",
            "If such a row is a sample without values, add its word to the missing values.",
            ("missing",),
        )
    if (reading := layout.reading) and not reading.vendor.signs:
        used = {*layout.measured, *layout.text, *reading.others}
        if unread := [title for at, title in enumerate(layout.header.names) if title and at not in used]:
            message = f"In {name}, these columns are not read, being of another kind: {listing(unread, 8)}."
            yield Finding(
                "not-measurements",
                "info",
                message,
                "If one is a sample, mark it as values.",
                ("measurements",),
            )
    if body.short:
        message = f"In {name}, {counted(body.short, 'row')} end early. Their last values are read as missing."
        yield Finding(
            "short-rows", "warning", message, "If no value should be missing, export the file again."
        )
    if body.not_amplified:
        yield Finding(
            "ct", "info", f"{name} holds Ct values. A well that did not amplify is read as not detected."
        )
    if body.summaries:
        message = f"In {name}, rows that sum up the others are left out: {listing(body.summaries)}."
        yield Finding("summary-rows", "info", message)
    if body.notes:
        places = ", ".join(table.place(number) for number in body.notes[:3]) + ", …" * (len(body.notes) > 3)
        message = f"In {name}, lines without values are skipped as notes: {places}."
        yield Finding("notes-skipped", "info", message)
    yield from infinities(table.name, body.infinite)
