"""Knowing a table with a line for each sample and feature, whatever its headings."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from confomics.data.options import FileOptions
from confomics.data.readers import names, words
from confomics.data.readers.cells import clean, split
from confomics.data.readers.format import Table
from confomics.data.readers.layout import Hints, Layout, named_id_column
from confomics.data.readers.vendor import Quantity, Reading, Vendor, choose, exactly
from confomics.findings import Refusal

_LONG = Vendor(
    "A line for each sample and feature",
    (),
    (),
    shape="lines",
    sample_parts="visit|time ?point|tissue|day|week|rep(?:licate)?",
)
_SAMPLES = names.SAMPLE_IDS | names.PATIENT_IDS | {"filename", "datafile", "replicatename", "rawfile"}
_FEATURES = names.FEATURE_IDS | names.word_set(
    """assay variable marker biomarker molecule moleculename proteinname target targetname cytokine
    compoundname componentname analytename metabolitename"""
)
_REPLICATE, _WELLS = "replicate", {"well", "wellid", "wellposition"}
_MOST_NUMBERS, _LINES_SEEN = 30, 100_000
_FIRST_LOOKS = (1_000, 10_000)  # Lines that are enough where the headings leave no doubt.


def find_long(table: Table, layout: Layout, options: FileOptions, hints: Hints) -> Reading | None:
    headings = layout.header.names
    keys = {at: names.key(headings[at]) for at in layout.text}
    describing = (names.ABOUT_FEATURES | names.ABOUT_SAMPLES) - _SAMPLES - _FEATURES - {_REPLICATE}
    first = _columns(
        [cells for _, cells in layout.header.below], [at for at in keys if keys[at] not in describing]
    )
    first = {
        at: cells for at, cells in first.items() if keys[at] not in names.UNNAMED or not cells[0].isdigit()
    }
    values = _value_columns(layout)
    if not values or not layout.header.line or len(first) < 2 or not any(map(_repeats, first.values())):
        return None
    kinds = (names.SAMPLE_IDS, _SAMPLES, {_REPLICATE})
    sample = next((at for kind in kinds for at in first if keys[at] in kind), None)
    features = [at for at in first if keys[at] in _FEATURES]
    feature = features[0] if features else None
    if (
        (sample is None or feature is None)
        and len(layout.measured) > 1
        and not words.rank(headings[values[0]])
    ):
        return None
    for count in _FIRST_LOOKS if len(features) == 1 else ():
        if sample is not None and _repeats(_columns(_lines(table, layout, count), [sample])[sample]):
            return _reading(table, layout, options, sample, features[0])
    lines = _lines(table, layout, _LINES_SEEN)
    seen = _columns(lines, list(first))
    if sample is None or feature is None:
        pair = (
            _crossed(seen) if len(layout.measured) == 1 or words.only_describes(headings[values[0]]) else None
        )
        if (
            pair is None
            or not _varies(seen[pair[0]], lines, values[0])
            or not _varies(seen[pair[1]], lines, values[0])
        ):
            return None
        sample, feature = _sample_first(pair, seen, table, layout, options, hints)
    elif not _repeats(seen[sample]):
        return None
    else:
        feature = _deciding(features, seen, sample, lines, values[0])
    return _reading(table, layout, options, sample, feature)


def _lines(table: Table, layout: Layout, count: int) -> list[list[str]]:
    return [
        split(line, table.separator) for number, line in table.ahead(count) if number > layout.header.line
    ]


def _reading(table: Table, layout: Layout, options: FileOptions, sample: int, feature: int) -> Reading | None:
    headings, values = layout.header.names, _value_columns(layout)
    in_wells = not _WELLS.isdisjoint(map(names.key, headings))
    quantities = tuple(Quantity(layout.header.title(at), exactly(headings[at])) for at in values)
    vendor = replace(_LONG, quantities=quantities, repeats="replicate" if in_wells else "same")
    reading = choose(vendor, headings, options.quantity, table.name)
    return reading and replace(reading, sample=sample, feature=feature)


def _value_columns(layout: Layout) -> list[int]:
    if len(layout.measured) == 1 or len(layout.measured) > _MOST_NUMBERS:
        return layout.measured if len(layout.measured) == 1 else []
    ranks = {at: rank for at in layout.measured if (rank := words.rank(layout.header.names[at]))}
    return sorted(ranks, key=lambda at: ranks[at])


def _columns(rows: Sequence[Sequence[str]], wanted: Sequence[int]) -> dict[int, list[str]]:
    last = max(wanted, default=0)
    rows = [cells for cells in rows if len(cells) > last]
    return {at: [cells[at].strip() for cells in rows] for at in wanted} if rows else {}


def _repeats(cells: Sequence[str]) -> bool:
    distinct = set(cells)
    return distinct != {""} and len(distinct) <= len(cells) / 2


def _crossed(columns: dict[int, list[str]]) -> tuple[int, int] | None:
    """Two columns that name a line together, in a table where none does alone."""
    sizes = {at: len(set(cells)) for at, cells in columns.items()}
    lines = len(next(iter(columns.values())))
    if max(sizes.values()) > 0.9 * lines:
        return None
    for one, other in combinations([at for at in columns if sizes[at] > 1][:8], 2):
        pairs = len(set(zip(columns[one], columns[other], strict=True)))
        if pairs > 0.95 * lines and sizes[one] * sizes[other] < 20 * lines:
            return one, other
    return None


def _varies(ids: Sequence[str], lines: Sequence[Sequence[str]], value: int) -> bool:
    """A patient's age, repeated on each of their lines, is no measurement of what the lines name."""
    return len({(name, *cells[value : value + 1]) for name, cells in zip(ids, lines, strict=False)}) > len(
        set(ids)
    )


def _deciding(
    features: list[int], seen: dict[int, list[str]], sample: int, lines: Sequence[Sequence[str]], value: int
) -> int:
    """Of a protein and its peptides, the one that the values are of."""
    pairs = {
        at: [f"{one}\t{other}" for one, other in zip(seen[sample], seen[at], strict=True)] for at in features
    }
    finest = max(features, key=lambda at: len(set(seen[at])))
    return next((at for at in features if not _varies(pairs[at], lines, value)), finest)


def _sample_first(
    pair: tuple[int, int],
    seen: dict[int, list[str]],
    table: Table,
    layout: Layout,
    options: FileOptions,
    hints: Hints,
) -> tuple[int, int]:
    header = layout.header
    chosen = named_id_column(table.name, header, options.id_column) if options.id_column else None

    def merit(at: int) -> tuple[bool, int, int, int]:
        ids, word = list(dict.fromkeys(map(clean, seen[at][:20_000]))), names.key(header.names[at])
        return (
            at == chosen,
            any(known.intersection(ids) for known in hints.sheet_ids)
            - bool(hints.features.intersection(ids)),
            (word in _SAMPLES) - (word in _FEATURES),
            names.look_like_samples(ids) - names.look_like_features(ids),
        )

    one, other = pair
    if merit(one) == merit(other):
        raise Refusal(
            "which-id-column",
            f"“{table.name}” has a line for each “{header.title(one)}” and “{header.title(other)}”, "
            "and nothing shows which are the samples.",
            "Add the sample sheet, or choose the column with the samples' ids.",
            ("id_column",),
        )
    return (one, other) if merit(one) > merit(other) else (other, one)
