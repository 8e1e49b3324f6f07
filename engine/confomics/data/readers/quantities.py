"""Several numbers for each sample, in a layout that the table does not have."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from confomics.data.options import FileOptions
from confomics.data.readers import words
from confomics.data.readers.cells import clean
from confomics.data.readers.layout import Hints, Layout
from confomics.data.readers.vendor import Families, Quantity, Reading, Vendor, WhichQuantity

_SEVERAL = Vendor("Several columns for each sample", (), ())
_ONE_SAMPLE = Vendor("One sample", (), ())
_UNNAMED = "Values"
_WIDEST, _MOST_UNKNOWN_KINDS, _FAR_APART, _FEWEST_VALUES = 20_000, 8, 30, 20
_AFFIXES = (
    r"(?P<sample>.+?)[ ._:(\[-]+(?P<kind>[^\W\d_]+)[)\]]?",
    r"(?P<kind>[^\W\d_]+)[ ._:-]+(?P<sample>.+)",
)


def find_families(layout: Layout, hints: Hints) -> tuple[Families, bool]:
    """The quantities, and whether the first is known to be the best."""
    if len(layout.measured) > _WIDEST:
        return {}, False
    headings = dict(zip(layout.measured, layout.labels, strict=True))
    known = _by_words(headings)
    listed = [name for name, columns in known.items() if any(headings[at] in hints.known for at in columns)]
    if known or any(heading in hints.known for heading in headings.values()):
        return {} if len(listed) > 1 else known, True
    for families in _by_affix(headings):
        if 0 < _most_alike(families, layout) < len(families):
            return families, _UNNAMED in families
        if all(kind == _UNNAMED or kind.lower() in words.SCALES for kind in families):
            return families, False
    # Columns that are mostly unlike each other are no samples of one study.
    each = {heading: {at: ""} for at, heading in headings.items()}
    if 1 < len(each) <= _MOST_UNKNOWN_KINDS and not (layout.header.line and _numbered(headings.values())):
        return each if 0 < _most_alike(each, layout) <= len(each) / 2 else {}, False
    return {}, False


def choose_family(families: Families, ranked: bool, options: FileOptions, file: str) -> Reading:
    offered = tuple(families)
    wanted = options.quantity or (offered[0] if ranked else None)
    if wanted is None:
        each = "for each sample" if any(families[offered[0]].values()) else "as a file of one sample has"
        raise WhichQuantity(f"“{file}” has columns of different kinds of number, {each}.", offered)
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
    ranks = {at: rank for at in headings if at not in named and (rank := words.rank(headings[at]))}
    worded = all(words.quantity_and_sample(heading)[0] for heading in named.values())
    if not named or (ranks and len(named) == 1 and worded and not _numbered(named.values())):
        return {headings[at]: {at: ""} for at in sorted(ranks, key=lambda at: ranks[at])}
    families: Families = defaultdict(dict)
    for at, heading in named.items():
        quantity, sample = words.quantity_and_sample(heading)
        families[quantity][at] = sample
    plain = families.pop("", {})
    measures = {name: rank for name in families if (rank := words.rank(name))}
    most = max((len(families[name]) for name in measures), default=0)
    stems = {sample for columns in families.values() for sample in columns.values()}
    if len(families) > 1 and most > 1:
        # Beside such a grid, plain words describe the features, and `S1 shape` is one more number of S1.
        plain = {
            at: heading
            for at, heading in plain.items()
            if heading in stems or (_numbered([heading]) and not _has_stem(heading, stems))
        }
    twins = {at: heading for at, heading in plain.items() if heading in stems}
    if len(twins) > max(1, len(plain) / 2):
        families[_UNNAMED], measures[_UNNAMED], most = plain, (2, False, 0), len(plain)
    elif len(measures) == 1 and sum(_numbered([heading]) for heading in plain.values()) > 1:
        return {}  # Expr_1, Expr_2, Ctrl_1, Ctrl_2.
    elif most < max(min(2, len(named)), len(plain)):
        return {}
    # The means of two groups beside twenty samples are no choice.
    full = [name for name in measures if len(families[name]) > most / 2]
    return {name: families[name] for name in sorted(full, key=lambda name: measures[name])}


def _has_stem(heading: str, stems: set[str]) -> bool:
    marks = list(re.finditer(r"[ ._:-]+", heading))
    return any(
        stem in stems and not _numbered([rest])
        for before, after in ((heading[: mark.start()], heading[mark.end() :]) for mark in marks)
        for stem, rest in ((before, after), (after, before))
    )


def _by_affix(headings: dict[int, str]) -> Iterator[Families]:
    """`S1 x`, `S1 y`, `S2 x`, `S2 y`... whatever x and y are."""
    for pattern in _AFFIXES:
        families: Families = defaultdict(dict)
        for at, heading in headings.items():
            if found := re.fullmatch(pattern, heading):
                families[found["kind"]][at] = found["sample"]
        samples = max((list(columns.values()) for columns in families.values()), key=len, default=[])
        alike = {kind: columns for kind, columns in families.items() if list(columns.values()) == samples}
        bare = {at: heading for at, heading in headings.items() if heading in samples}
        if list(bare.values()) == samples:
            alike = {_UNNAMED: bare} | alike
        if len(samples) > 2 and 1 < len(alike) <= _MOST_UNKNOWN_KINDS:
            yield alike


def _numbered(headings: Iterable[str]) -> bool:
    return all(any(map(str.isdigit, heading)) for heading in headings)


def _most_alike(families: Families, layout: Layout) -> int:
    """How many at most agree in size and in being whole numbers; 0 if too few rows show it.

    Tumours and normal tissues are named like two quantities, but their values are alike.
    """
    rows = [cells for _, cells in layout.header.below if len(cells) >= len(layout.header.names)]
    kinds = []
    for columns in families.values():
        cells = (layout.style.plain(clean(row[at])) for row in rows for at in list(columns)[:6])
        values = np.abs([float(cell) for cell in cells if cell])
        values = values[(values > 0) & np.isfinite(values)]
        if len(values) < _FEWEST_VALUES:
            return 0
        kinds.append((bool((values % 1 == 0).all()), float(np.median(values))))
    return max(
        sum(whole == other and size <= larger < _FAR_APART * size for other, larger in kinds)
        for whole, size in kinds
    )
