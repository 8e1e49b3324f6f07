"""Whether the samples are the rows or the columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from confomics.data.options import FileOptions, Orientation
from confomics.data.readers import names
from confomics.data.readers.format import Table
from confomics.data.readers.layout import Hints, Layout
from confomics.data.sample_ids import loose
from confomics.findings import Refusal

BY_SHAPE = "there are usually more features than samples"


@dataclass(frozen=True)
class Axes:
    row_ids: Sequence[str]  # Empty if the rows have none.
    rows: int
    text_rows: Sequence[str]


def find_orientation(
    table: Table, layout: Layout, axes: Axes, options: FileOptions, hints: Hints
) -> tuple[Orientation, str]:
    """The orientation, and the reason for it."""
    if layout.reading:
        across = layout.reading.vendor.shape != "samples-in-columns"
        return "samples-in-rows" if across else "samples-in-columns", "the layout has them there"
    if options.orientation:
        return options.orientation, "you chose so"
    if table.format.orientation:
        return table.format.orientation, "the format has them there"
    votes = list(_votes(layout, axes, hints))
    total = sum(weight for weight, _ in votes)
    if abs(total) < 1:
        raise Refusal(
            "which-orientation",
            f"“{table.name}” has {axes.rows:,} rows and {len(layout.measured):,} columns of numbers, "
            "and nothing shows which are the samples.",
            "Add the sample sheet, or choose whether the samples are in rows or in columns.",
            ("orientation",),
        )
    _, reason = max(votes, key=lambda vote: vote[0] * total)
    return "samples-in-rows" if total > 0 else "samples-in-columns", reason


def leaning(table: Table, layout: Layout, options: FileOptions, hints: Hints) -> float:
    """What the names in the first rows say: positive for samples in rows, negative for samples in columns."""
    if known := options.orientation or table.format.orientation:
        return 100 if known == "samples-in-rows" else -100
    square = Axes(layout.first_ids(), len(layout.labels), ())
    return sum(weight for weight, _ in _votes(layout, square, hints))


def _votes(layout: Layout, axes: Axes, hints: Hints) -> Iterator[tuple[float, str]]:
    """Positive for samples in rows, negative for samples in columns."""
    columns, headings = layout.labels, [layout.header.names[at] for at in layout.text]
    corner = "" if layout.id_column is None else names.key(layout.header.names[layout.id_column])
    counted = not axes.row_ids or (corner in names.UNNAMED and names.is_counter(axes.row_ids))
    rows = () if counted else axes.row_ids

    if sign := _clearly(_overlap(columns, hints.features), _overlap(rows, hints.features)):
        yield 100 * sign, "the features are those of the model"
    if sign := _clearly(_in_sheet(axes.row_ids, hints), _in_sheet(columns, hints)):
        yield 50 * sign, "their ids are in the sample sheet"
    if sign := (axes.rows in hints.sheet_lengths) - (len(columns) in hints.sheet_lengths):
        yield 4 * sign, "the sample sheet has as many rows"
    if sign := bool(hints.annotations & set(headings)) - bool(hints.annotations & set(axes.text_rows)):
        yield 20 * sign, "the outcome or another annotation runs along them"

    if sign := names.look_like_samples(rows) - names.look_like_samples(columns):
        yield 4 * sign, "their names look like sample ids"
    if sign := names.look_like_features(columns) - names.look_like_features(rows):
        yield 4 * sign, "the other names look like those of genes or other features"
    others = {names.key(name) for name in headings} - {corner}
    if sign := bool(others & names.ABOUT_SAMPLES) - bool(others & names.ABOUT_FEATURES):
        yield 3 * sign, f"other columns describe the {'samples' if sign > 0 else 'features'}"
    if any(names.key(name) in names.ABOUT_SAMPLES for name in axes.text_rows):
        yield -3, "a row describes the samples"
    elif not others & names.ABOUT_FEATURES and axes.rows < 1_000 and _has_classes(layout):
        yield 1, "a column sorts them into a few classes"
    if corner in names.FEATURE_IDS:
        yield -3.5, "the ids of the rows are headed as features"
    elif corner in names.SAMPLE_IDS | names.PATIENT_IDS:
        # UCSC Xena writes "sample" above its genes.
        yield 2 if corner == "sample" else 3.5, "the ids of the rows are headed as samples"
    elif counted and layout.header.line and not others & names.MASSES:
        yield 3, "only the columns have names"
    if len(columns) == 1 and rows:
        yield -3, "there is one column of numbers"

    longer, shorter = max(axes.rows, len(columns)), min(axes.rows, len(columns))
    # A few hundred rows may as well be the samples of a small panel; so many columns seldom are.
    fewest = 200 if len(columns) > axes.rows else 1_000
    for length, ratio, weight in ((10_000, 2, 3.0), (1_000, 3, 2.0), (fewest, 5, 1.0)):
        if longer >= length and longer >= ratio * shorter:
            yield weight if len(columns) > axes.rows else -weight, BY_SHAPE
            break


def _has_classes(layout: Layout) -> bool:
    rows = [cells for _, cells in layout.header.below if len(cells) >= len(layout.header.names)]
    return 0 < len(layout.text) <= 10 and any(
        1 < len({cells[at] for cells in rows}) <= min(5, len(rows) / 4) for at in layout.text
    )


def _clearly(for_rows: float, for_columns: float) -> int:
    return (for_rows > 2 * for_columns) - (for_columns > 2 * for_rows)


def _overlap(ids: Sequence[str], known: frozenset[str]) -> float:
    """The share of names that both have. Numbers agree by chance, so many of them must."""
    shared = [name for name in ids if name in known] if known else []
    if all(name.isdigit() for name in shared) and len(shared) < min(len(ids), len(known)) / 2:
        return 0.0
    return len(shared) / max(len(ids), len(known), 1)


def _in_sheet(ids: Sequence[str], hints: Hints) -> float:
    if not hints.sheet_ids:
        return 0.0
    some = names.spread(ids, 5000)
    best = max(_overlap(ids, known) for known in hints.sheet_ids)
    if not best:
        loosely = [loose(name) for name in some]
        best = max(_overlap(loosely, frozenset(map(loose, known))) for known in hints.sheet_ids)
    # Any sheet numbered 1, 2, 3... is found among thousands of numbered genes.
    return 0.0 if best < 0.05 and all(name.isdigit() for name in some) else best
