"""What a sheet's columns say of themselves, by their headings and their cells."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from confomics.arrays import Bools, Floats, Ints
from confomics.data.dataset import Columns, Dataset

_WORD = re.compile(r"[A-ZÀ-Þ]+(?![a-zß-ÿ])|[A-ZÀ-Þ]?[a-zß-ÿ]+|\d+")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE = re.compile(
    r"(?:[a-z]{3},? )?(\d{1,4}|[a-z]{3,9})([-/. ])(\d\d?|[a-z]{3,9})(?:\2|, )(\d{2,4})(?:[t ]\d\d?:.*)?"
)
_EDGE = 25


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


def words(heading: str) -> frozenset[str]:
    """`scanDate_2` has the words scan, date and 2."""
    return frozenset(word.casefold() for word in _WORD.findall(heading))


def edge_columns(count: int) -> Ints:
    """The first and last few features, where a sheet's columns get pasted."""
    return np.union1d(np.arange(min(_EDGE, count)), np.arange(max(0, count - _EDGE), count))


def evenly(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def whole_numbered(values: Floats) -> Bools:
    return np.count_nonzero(np.abs(values - values.round()) > 0, axis=0) == 0


def describing_columns(dataset: Dataset, ignore: Collection[str], named: frozenset[str]) -> Columns:
    """The annotations, and codes that were read as features because they are numbers.

    Among counts, a code can be told only by having one of the `named` words in its heading.
    """
    rows, count = evenly(len(dataset.samples), 100), len(dataset.features)
    usual = whole_numbered(dataset.values[np.ix_(rows, evenly(count, 200))])
    edges = edge_columns(count)
    codes = {
        dataset.features[column]: feature_as_text(dataset, column)
        for column in edges[whole_numbered(dataset.values[np.ix_(rows, edges)])].tolist()
        if usual.mean() < 0.2 or _is_named(dataset.features[column], named)
    }
    return {name: cells for name, cells in (dataset.annotations | codes).items() if name not in ignore}


def _is_named(feature: str, named: frozenset[str]) -> bool:
    return bool(words(feature) & named) and not any(letter.isdigit() for letter in feature)


def feature_as_text(dataset: Dataset, column: int) -> tuple[str, ...]:
    return tuple("" if value != value else f"{value:.0f}" for value in dataset.values[:, column].tolist())


def as_quantity(cells: Sequence[str]) -> Floats | None:
    """NaN for a blank; None unless all the others are numbers."""
    try:
        return np.array([float(cell or "nan") for cell in cells])
    except ValueError:
        return None


def as_days(cells: Sequence[str]) -> Floats | None:
    """Numbers that put a column of dates in order, NaN where there is none; None for another column."""
    distinct = set(cells) - {""}
    if sum(bool(_DATE.fullmatch(cell.casefold())) for cell in sorted(distinct)[:10]) < min(len(distinct), 2):
        return None
    parts = {cell: found for cell in distinct if (found := _date_parts(cell))}
    if len(parts) <= 0.7 * len(distinct):
        return None
    month_first = any(middle > 12 for _, middle, _ in parts.values())
    days = {}
    for cell, (first, middle, last) in parts.items():
        year, day = (first, last) if first > 31 else (last, first)
        month, day = (day, middle) if month_first else (middle, day)
        days[cell] = (year * 12 + month) * 31 + day
    return np.array([days.get(cell, np.nan) for cell in cells], np.float64)


def _date_parts(cell: str) -> tuple[int, int, int] | None:
    """In the order written, except that a named month goes in the middle."""
    if not (found := _DATE.fullmatch(cell.casefold())):
        return None
    first, _, middle, last = found.groups()
    if first.isalpha():
        first, middle = middle, first
    month = _MONTHS.index(middle[:3]) + 1 if middle[:3] in _MONTHS else int(middle) if middle.isdigit() else 0
    if not first.isdigit() or not 0 < month <= 31:
        return None
    year, day = sorted((int(first), int(last)), reverse=True)
    plausible = 0 < day <= 31 and (year < 100 or 1900 <= year <= 2100) and min(day, month) <= 12
    return (int(first), month, int(last)) if plausible else None
