"""The site, study or batch of each sample."""

import re

import numpy as np

from confomics.arrays import Ints
from confomics.data.dataset import Dataset, take
from confomics.guards.codes import says_unknown
from confomics.outcomes.texts import distinct_values, spelling_key


def read_sites(dataset: Dataset, column: str | None, rows: Ints) -> tuple[tuple[str, ...], Ints]:
    """The sites among `rows`, and a position in them for every sample: -1 for any other, or for none."""
    cells = dataset.annotations.get(column or "", ("",) * len(dataset.samples))
    known = (cell for cell in set(take(cells, rows)) if cell and not says_unknown(cell))
    names = sorted(distinct_values(known), key=lambda name: re.sub(r"\d+", _padded, name.casefold()))
    place = {spelling_key(name): number for number, name in enumerate(names)}
    found = {cell: place.get(spelling_key(cell), -1) for cell in set(cells)}
    return tuple(names), np.array([found[cell] for cell in cells], np.int64)


def _padded(digits: re.Match[str]) -> str:
    """So that plate 2 comes before plate 10."""
    return digits[0].zfill(12)


def sites_of_patients(sites: Ints, patients: Ints, drawn: Ints) -> Ints:
    """All samples of a patient count at the site of the one that was `drawn`."""
    of_patient = np.full(patients.max() + 1, -1)
    of_patient[patients[drawn]] = sites[drawn]
    return of_patient[patients]
