"""The order in which samples came."""

import re
from collections.abc import Sequence

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.data.dataset import Columns, take
from confomics.findings import Refusal, listing
from confomics.guards.columns import as_days, as_quantity, vocabulary, words

_OF_THE_SAMPLE = (  # The later in the laboratory, the better.
    vocabulary(
        "run scan scanned acquisition acquired injection assay measurement measured sequencing analysis"
    ),
    vocabulary("received receipt processing processed extraction prep collection collected sampling sample"),
)
_BARE = vocabulary("date datum fecha data dt day time timestamp datetime when of")
_TWO_NUMBERS = re.compile(r"^(\d\d?)([-/. ])(\d\d?)(?=\2)")
_CLOCK = re.compile(r"[T ](\d\d?):(\d\d)(?::\d\d(?:\.\d+)?)? ?([ap]m)?", re.I)
_SORTED = 4  # Standard deviations fewer changes of class than chance would give.


def by_date(
    samples: Sequence[str], sheet: Columns, column: str | None, order: Ints
) -> tuple[str, Ints] | None:
    """The column and the rows in its order, with ties as in `order`. None if no column dates every sample."""
    if column is None:
        dated = [name for name, cells in sheet.items() if _standing(name) and _all_known(as_days(cells))]
        for name in sorted(dated, key=_standing, reverse=True):
            if (rows := _in_order(sheet[name], order)) is not None:
                return name, rows
        return None
    if column not in sheet:
        message, remedy = f"There is no column “{column}”.", f"Choose one of {listing(list(sheet), 12)}."
        raise Refusal("missing-column", message, remedy if sheet else "Add a sheet that has it.", ("date",))
    times = _times(sheet[column])
    if times is None or not _all_known(times):
        rows = np.arange(len(samples)) if times is None else np.flatnonzero(np.isnan(times))
        message = f"“{column}” has no date or number for {listing(take(tuple(samples), rows))}."
        raise Refusal(
            "bad-date", message, "Write it like 2026-03-17, or keep the order of the files.", ("date",)
        )
    if (rows := _in_order(sheet[column], order)) is None:
        message = f"In “{column}”, the day may come before or after the month, and the order depends on it."
        raise Refusal("bad-date", message, "Write the dates like 2026-03-17.", ("date",))
    return column, rows


def sorted_by_class(labels: Floats) -> bool:
    """A runs test. NaN is an unknown class."""
    known = labels[~np.isnan(labels)]
    if len(known) < 2:
        return False
    differing = 1 - np.square(np.unique(known, return_counts=True)[1] / len(known)).sum()
    expected, changes = (len(known) - 1) * differing, np.count_nonzero(np.diff(known))
    return bool(changes < expected / 3 and expected - changes > _SORTED * np.sqrt(expected * (1 - differing)))


def _standing(heading: str) -> int:
    """0 for a date of the illness or of the patient, which says nothing of when the sample came."""
    found = words(heading)
    return 3 if found & _OF_THE_SAMPLE[0] else 2 if found & _OF_THE_SAMPLE[1] else int(found <= _BARE)


def _all_known(times: Floats | None) -> bool:
    return times is not None and not np.isnan(times).any()


def _times(cells: Sequence[str]) -> Floats | None:
    if (days := as_days(cells)) is None:
        return as_quantity(cells)
    return days + np.array([_share_of_the_day(cell) for cell in cells])


def _share_of_the_day(cell: str) -> float:
    if not (clock := _CLOCK.search(cell)):
        return 0.0
    hour = int(clock[1]) % 12 + 12 * (clock[3].lower() == "pm") if clock[3] else int(clock[1])
    return (hour + int(clock[2]) / 60) / 24


def _in_order(cells: Sequence[str], order: Ints) -> Ints | None:
    """None if the day and the month could be read either way round, and the file does not settle it."""
    readings = [_times(cells), _times([_TWO_NUMBERS.sub(r"\3\2\1", cell) for cell in cells])]
    times = [one for one in readings if one is not None and _all_known(one)]
    times = [one for one in times if (np.diff(one) >= 0).all()][:1] or times
    orders = [order[np.argsort(one[order], kind="stable")] for one in times]
    return orders[0] if all((one == orders[0]).all() for one in orders) else None
