"""Several numbers for each sample, in a layout that the table does not have."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from confomics.data.options import FileOptions
from confomics.data.readers import words
from confomics.data.readers.cells import clean
from confomics.data.readers.layout import Hints, Layout
from confomics.data.readers.vendor import Quantity, Reading, Vendor, WhichQuantity

Families = dict[str, dict[int, str]]  # For each quantity, the sample of each of its columns.

_SEVERAL = Vendor("Several columns for each sample", (), ())
_ONE_SAMPLE = Vendor("One sample", (), ())
_UNNAMED = "Values"
_WIDEST, _MOST_UNKNOWN_KINDS, _FAR_APART = 20_000, 8, 30
_AFFIXES = (r"(?P<sample>.+)[ ._:-]+(?P<kind>[^\W\d_]+)", r"(?P<kind>[^\W\d_]+)[ ._:-]+(?P<sample>.+)")


def find_families(layout: Layout, hints: Hints) -> tuple[Families, bool]:
    """The quantities, and whether the first is known to be the best."""
    if len(layout.measured) > _WIDEST or not layout.header.line:
        return {}, False
    headings = dict(zip(layout.measured, layout.labels, strict=True))
    if known := _by_words(headings):
        listed = [
            name for name, columns in known.items() if any(headings[at] in hints.known for at in columns)
        ]
        return ({}, False) if len(listed) > 1 else (known, True)
    if any(heading in hints.known for heading in headings.values()):
        return {}, False
    return next((found for found in _by_affix(headings) if _far_apart(found, layout)), {}), False


def choose_family(families: Families, ranked: bool, options: FileOptions, file: str) -> Reading:
    offered = tuple(families)
    wanted = options.quantity or (offered[0] if ranked else None)
    if wanted is None:
        raise WhichQuantity(f"“{file}” has columns of very different kinds for each sample.", offered)
    name = next((name for name in offered if name.lower() == wanted.lower()), None)
    if name is None:
        raise WhichQuantity(f"“{file}” has no quantity called “{wanted}”.", offered)
    columns = families[name]
    others = frozenset(at for family in families.values() for at in family) - set(columns)
    intensity = bool({"lfq", "maxlfq", "ibaq", "intensity", "area"} & set(words.words_of(name)))
    quantity = Quantity(name, "", "raw" if intensity else "", zero_is_missing=intensity)
    return Reading(_SEVERAL if any(columns.values()) else _ONE_SAMPLE, quantity, columns, offered, others)


def _by_words(headings: dict[int, str]) -> Families:
    named = {at: heading for at, heading in headings.items() if not words.only_describes(heading)}
    if not named:
        ranks = {at: rank for at, heading in headings.items() if (rank := words.rank(heading))}
        return {headings[at]: {at: ""} for at in sorted(ranks, key=lambda at: ranks[at])}
    families: Families = defaultdict(dict)
    for at, heading in named.items():
        quantity, sample = words.quantity_and_sample(heading)
        families[quantity][at] = sample
    plain = families.pop("", {})
    measures = {name: rank for name in families if (rank := words.rank(name))}
    most = max((len(families[name]) for name in measures), default=0)
    stems = {sample for columns in families.values() for sample in columns.values()}
    twins = {at: heading for at, heading in plain.items() if heading in stems}
    if len(twins) > max(1, len(plain) / 2):
        families[_UNNAMED], measures[_UNNAMED], most = plain, (2, False, 0), len(plain)
    elif most < max(2, len(plain)):
        return {}
    # The means of two groups beside twenty samples are no choice.
    full = [name for name in measures if len(families[name]) > most / 2]
    return {name: families[name] for name in sorted(full, key=lambda name: measures[name])}


def _by_affix(headings: dict[int, str]) -> Iterator[Families]:
    """`S1 x`, `S1 y`, `S2 x`, `S2 y`... whatever x and y are."""
    for pattern in _AFFIXES:
        families: Families = defaultdict(dict)
        for at, heading in headings.items():
            if found := re.fullmatch(pattern, heading):
                families[found["kind"]][at] = found["sample"]
        samples = max((list(columns.values()) for columns in families.values()), key=len, default=[])
        alike = {kind: columns for kind, columns in families.items() if list(columns.values()) == samples}
        if len(samples) > 2 and 1 < len(alike) <= _MOST_UNKNOWN_KINDS:
            yield alike


def _far_apart(families: Families, layout: Layout) -> bool:
    """Tumours and normal tissues are named in the same way, but their values are alike."""
    rows = [cells for _, cells in layout.header.below if len(cells) >= len(layout.header.names)]
    sizes, whole = [], set()
    for columns in families.values():
        cells = (layout.style.plain(clean(row[at])) for row in rows[:100] for at in list(columns)[:20])
        values = np.abs([float(cell) for cell in cells if cell])
        values = values[(values > 0) & np.isfinite(values)]
        if len(values) < 10:
            return False
        sizes.append(float(np.median(values)))
        whole.add(bool((values == np.round(values)).all()))
    return len(whole) > 1 or any(max(pair) > _FAR_APART * min(pair) for pair in combinations(sizes, 2))
