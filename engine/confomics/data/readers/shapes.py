"""How a table is laid out: as a known program writes it, in one of the general shapes, or plainly."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from confomics.data.options import PLAIN_TABLE, FileOptions
from confomics.data.readers import names
from confomics.data.readers.cells import clean, split
from confomics.data.readers.format import Table
from confomics.data.readers.header import Header, find_header, header_at
from confomics.data.readers.layout import Hints, Layout, find_layout, named_id_column, number_style
from confomics.data.readers.long_shape import find_long
from confomics.data.readers.orientation import leaning
from confomics.data.readers.quantities import choose_family, find_families
from confomics.data.readers.two_line_header import two_line_families
from confomics.data.readers.vendor import REST, Families, Reading, Vendor, WhichQuantity, choose, matching
from confomics.data.readers.vendor_table import fitting
from confomics.findings import Refusal

_MANY_ROWS = 1_000


def understand(table: Table, options: FileOptions, hints: Hints) -> Layout:
    if (options.quantity or "").lower() == PLAIN_TABLE or table.format.shape or table.format.samples:
        return find_layout(table, options, hints)
    rows = [(number, split(line, table.separator)) for number, line in table.head]
    for vendor, at in fitting([cells for _, cells in rows]):
        allowed = options.header_row in (None, rows[at][0]) and at + 1 < len(rows)
        if allowed and (layout := _of_vendor(vendor, table, header_at(rows, at), options, hints)):
            return layout
    layout = find_layout(
        table, options, hints, find_header(table, options, "matrix", hints.annotations, hints.known, rows)
    )
    if layout.header.below and layout.measured and (reading := _general(table, layout, options, hints)):
        return _narrowed(layout, reading, table, options, hints)
    if options.quantity:
        raise Refusal(
            "no-such-quantity",
            f"“{table.name}” is a plain table, with no quantity called “{options.quantity}” to choose.",
            "Leave the quantity to Confomics.",
            ("quantity",),
        )
    return layout


def _general(table: Table, layout: Layout, options: FileOptions, hints: Hints) -> Reading | None:
    if options.orientation is None and (reading := find_long(table, layout, options, hints)):
        return reading
    if families := two_line_families(layout):
        return _of_two_lines(families, table, layout, options, hints)
    families, ranked = find_families(layout, hints)
    if not families:
        return None
    # With samples in rows, “IL6 area” and “IL6 height” are two features.
    lean = leaning(table, layout, options, hints)
    if lean <= -1 or (lean <= 1 and len(table.ahead(_MANY_ROWS)) >= _MANY_ROWS):
        return choose_family(families, ranked, options, table.name)
    return None


def _of_two_lines(
    families: Families, table: Table, layout: Layout, options: FileOptions, hints: Hints
) -> Reading:
    reading = choose_family(families, True, options, table.name)
    named = replace(layout, measured=list(reading.columns), labels=list(reading.columns.values()))
    counts = Counter(layout.header.names)
    repeated = {at for at, name in enumerate(layout.header.names) if name and counts[name] > 1}
    reading = replace(reading, others=reading.others | repeated - set(reading.columns), two_lines=True)
    if leaning(table, named, options, hints) < 1:
        return reading
    return replace(
        reading, vendor=Vendor("Several columns for each feature", (), (), shape="samples-in-rows")
    )


def _of_vendor(
    vendor: Vendor, table: Table, header: Header, options: FileOptions, hints: Hints
) -> Layout | None:
    headings = list(header.names)
    # Only the chosen columns decide the decimal mark.
    layout = find_layout(table, replace(options, decimal=".", id_column=None), hints, header)
    if any(quantity.heading == REST for quantity in vendor.quantities):
        numbers = set(layout.measured) - set(matching(vendor.describing, headings))
        numbers -= set(range(max(matching(vendor.after, headings), default=-1) + 1))
        headings = [name if at in numbers else "" for at, name in enumerate(headings)]
    try:
        reading = choose(vendor, headings, options.quantity, table.name)
    except WhichQuantity:
        if choose(vendor, headings, None, table.name):
            raise
        return None
    if reading is None:
        return None
    reading = replace(reading, sample=_filled(vendor.sample, header), feature=_filled(vendor.feature, header))
    if options.id_column is not None:
        chosen = named_id_column(table.name, header, options.id_column)
        of_features = vendor.shape == "samples-in-columns"
        reading = replace(reading, feature=chosen) if of_features else replace(reading, sample=chosen)
    if vendor.shape == "lines" and (reading.sample is None or reading.feature is None):
        raise Refusal(
            "no-measurements",
            f"“{table.name}” ({vendor.name}) names no {'samples' if reading.sample is None else 'features'}.",
            "Fill in their names in the program that wrote it, and export it again.",
        )
    return _narrowed(layout, reading, table, options, hints)


def _filled(choices: Sequence[str], header: Header) -> int | None:
    """The best of these columns that holds something."""
    columns = (at for heading in choices for at in matching(heading, header.names))
    return next(
        (at for at in columns if any("".join(cells[at : at + 1]).strip() for _, cells in header.below)), None
    )


def _narrowed(layout: Layout, reading: Reading, table: Table, options: FileOptions, hints: Hints) -> Layout:
    """The layout with only the chosen quantity measured."""
    header, vendor = layout.header, reading.vendor
    marked = {header.find(name) for name in options.annotations}
    columns = {at: label for at, label in reading.columns.items() if at not in marked}
    if vendor.shape == "samples-in-columns" and not (reading.unmethylated or reading.two_lines):
        # A sheet may list the whole headings.
        columns = {
            at: header.names[at] if header.names[at] in hints.known else name for at, name in columns.items()
        }
    if vendor.shape != "lines" and not reading.unmethylated:
        added = (at for name in options.measurements if (at := header.find(name)) is not None)
        columns = {at: header.title(at) for at in added} | columns
    reading = replace(reading, columns=dict(sorted(columns.items())))
    labels = dict(sorted((columns | reading.unmethylated).items()))
    ids = reading.feature if vendor.shape == "samples-in-columns" else reading.sample
    if ids is None and not (vendor.signs and options.id_column):
        ids = layout.id_column
    rest = set(range(len(header.names))) - set(labels) - reading.others
    if vendor.shape == "samples-in-columns":
        rest &= {ids, *marked, *_describing(reading, layout)}
    decimal = options.decimal or ("." if reading.quantity.counted else None)
    return replace(
        layout,
        measured=list(labels),
        labels=list(labels.values()),
        text=sorted(at for at in rest if header.names[at] or at == ids),
        id_column=ids,
        style=number_style(
            table, decimal, header.below, list(labels), reading.quantity.kind in ("ct", "logged")
        ),
        text_rows=layout.text_rows | set(vendor.footer),
        reading=reading,
    )


def _describing(reading: Reading, layout: Layout) -> set[int]:
    """The columns worth keeping about a feature. Most others are further numbers about single samples."""
    vendor, headings = reading.vendor, layout.header.names
    kept = {at for at, name in enumerate(headings) if names.key(name) in names.ABOUT_FEATURES}
    for heading in (
        vendor.symbol,
        "protein names?|pg genes",
        *vendor.feature,
        *(it.column for it in vendor.aside),
    ):
        kept.update(matching(heading, headings))
    if not vendor.signs:
        samples = tuple(filter(None, reading.columns.values()))
        kept.update(
            at
            for at in layout.text
            if not clean(headings[at]).startswith(samples) and not headings[at].endswith(samples)
        )
    return kept
