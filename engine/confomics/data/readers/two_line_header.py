"""Headings on two lines: quantities over the samples' names, or names over their quantities."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from confomics.data.readers import words
from confomics.data.readers.cells import clean
from confomics.data.readers.layout import Layout
from confomics.data.readers.numbers import MISSING_NUMBER, looks_numeric
from confomics.data.readers.vendor import Families


def two_line_families(layout: Layout) -> Families:
    """The best quantity first. Such a header shows itself by headings that repeat."""
    header = layout.header
    if len(set(layout.labels)) == len(layout.labels) and all(header.names[at] for at in layout.measured):
        return {}
    for families in _readings(layout):
        measures = {name: rank for name in families if (rank := words.rank(name))}
        if measures:
            return {name: families[name] for name in sorted(measures, key=lambda name: measures[name])}
    return {}


def spread_right(cells: Sequence[str], width: int) -> list[str]:
    """A label stands for the empty cells after it."""
    padded = [*map(clean, cells[:width]), *[""] * (width - len(cells))]
    for at in range(1, width):
        padded[at] = padded[at] or padded[at - 1]
    return padded


def _readings(layout: Layout) -> Iterator[Families]:
    header, width = layout.header, len(layout.header.names)
    above = [spread_right(cells, width) for _, cells in reversed(header.above[-3:])]
    for labels in above:
        yield _in_bands(labels, header.names)
        yield _named(header.names, labels, layout.measured)
    under = [clean(cell) for cell in header.below[0][1]]
    if len(under) >= width:
        yield _named(spread_right(header.names, width), under, layout.measured)
        if not any(looks_numeric(under[at]) or under[at].lower() in MISSING_NUMBER for at in layout.measured):
            yield _named(under, spread_right(header.names, width), layout.measured)
    for labels in (*above, [f"column {at + 1}" for at in range(width)]):
        yield _named(labels, header.names, layout.measured)


def _in_bands(labels: Sequence[str], headings: Sequence[str]) -> Families:
    """The same names under one quantity after another. The last label may run on over other columns."""
    bands = [(name, list(run)) for name, run in groupby(range(len(labels)), labels.__getitem__)]
    bands = [(name, columns) for name, columns in bands if words.only_describes(name)]
    names = [headings[at] for at in bands[0][1]] if bands else []
    alike = {
        name: dict(zip(columns, names, strict=False))
        for name, columns in bands
        if [headings[at] for at in columns[: len(names)]] == names
    }
    return alike if len(alike) > 1 and len(dict(bands)) == len(bands) else {}


def _named(names: Sequence[str], quantities: Sequence[str], measured: Sequence[int]) -> Families:
    """One line names the samples, and the other the quantities."""
    counts = Counter(quantities[at] for at in measured)
    families: Families = defaultdict(dict)
    for at in measured:
        if counts[quantities[at]] > 1 and names[at]:
            families[quantities[at]][at] = names[at]
    return {
        quantity: columns
        for quantity, columns in families.items()
        if words.only_describes(quantity) and len(set(columns.values())) == counts[quantity]
    }
