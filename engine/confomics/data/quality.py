"""Faults of a dataset that reading it rightly does not mend."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from confomics.arrays import Floats
from confomics.data.dataset import Dataset
from confomics.findings import Finding, counted, listing
from confomics.parallel import blocks

_MONTHS = "jan|feb|mar|mär|mrz|apr|may|mai|jun|jul|aug|sep|sept|oct|okt|nov|dec|dez"
_DATE = re.compile(
    rf"\d\d?[-. ]+(?:{_MONTHS})(?:-\d+)?|(?:{_MONTHS})[- ]\d\d"
    rf"|\d{{4}}-\d\d-\d\d(?: 00:00:00)?|\d\d?/\d\d?/\d{{2,4}}",
    re.IGNORECASE,
)
_DATE_STARTS = frozenset("0123456789JFMASONDjfmasond")
_BATCH = re.compile(
    r"batch|site|plate|study|cent(?:er|re)|source file|reagent|cohort|platform|dataset"
    r"|hospital|country|instrument|flow.?cell|(?<![a-z])(?:run|lab|lane|chip|date)(?![a-z])",
    re.IGNORECASE,
)
_OUTCOME = re.compile(
    r"label|class|outcome|respon|diagnos|disease|subtype|status|group|condition|tumou?r", re.I
)


def faults(dataset: Dataset) -> tuple[Finding, ...]:
    return (*_odd_samples(dataset), *dates_for_genes(dataset.features), *dates_for_genes(dataset.symbols))


def missing_by_sample(dataset: Dataset) -> Floats:
    """The number of missing values in each sample."""
    values = dataset.values
    spans = blocks(len(values), 2**22 // values.shape[1])
    return np.concatenate([np.count_nonzero(np.isnan(values[span]), axis=1) for span in spans])


def _odd_samples(dataset: Dataset) -> Iterator[Finding]:
    values = dataset.values
    probe = values[:, :: max(1, values.shape[1] // 200)]
    empty = [row for row in np.flatnonzero(np.isnan(probe).all(axis=1)) if np.isnan(values[row]).all()]
    if empty:
        yield Finding(
            "empty-samples",
            "warning",
            f"There are no values at all for {listing([dataset.samples[row] for row in empty])}.",
            "An analysis learns nothing from such a sample, and leaves it out. Check the export.",
        )
    if groups := [" = ".join(dataset.samples[row] for row in rows[:5]) for rows in dataset.copies]:
        yield Finding(
            "identical-samples",
            "warning",
            f"Some samples have exactly the same values: {listing(groups)}.",
            "An analysis counts them as one patient. If a copy is a mistake, leave it out.",
        )


def dates_for_genes(names: Sequence[str]) -> Iterator[Finding]:
    dates = [name for name in names if name[:1] in _DATE_STARTS and _DATE.fullmatch(name)]
    if 0 < len(dates) <= len(names) / 2:
        yield Finding(
            "genes-as-dates",
            "warning",
            f"A spreadsheet seems to have turned {counted(len(dates), 'gene name')} into "
            f"dates: {listing(dates)}.",
            "Their values are kept, but the names (SEPT2, MARCH1 and the like) will not match other files. "
            "If you can, import the file as it was before it was opened in a spreadsheet.",
        )


def likely_outcome(dataset: Dataset) -> str:
    """The annotation to show first: one with a few classes, named like an outcome if possible."""
    few = [name for name, cells in dataset.annotations.items() if 1 < len(set(cells) - {""}) <= 10]
    return min(few, key=lambda name: (not _OUTCOME.search(name), bool(_BATCH.search(name))), default="")


def as_numbers(cells: Sequence[str]) -> Floats | None:
    """NaN for a blank; None unless the column is a quantity, with more than ten values."""
    try:
        numbers = np.array([float(cell or "nan") for cell in cells])
    except ValueError:
        return None
    return numbers if len(np.unique(numbers[np.isfinite(numbers)])) > 10 else None
