"""The site, study or batch of each sample."""

import numpy as np

from confomics.arrays import Ints
from confomics.data.dataset import Dataset, take
from confomics.guards.codes import says_unknown
from confomics.outcomes.texts import distinct_values, spelling_key


def read_sites(dataset: Dataset, column: str | None, rows: Ints) -> tuple[tuple[str, ...], Ints]:
    """The sites among `rows`, and a position in them for every sample: -1 for any other, or for none."""
    cells = dataset.annotations.get(column or "", ("",) * len(dataset.samples))
    names = distinct_values(cell for cell in set(take(cells, rows)) if cell and not says_unknown(cell))
    place = {spelling_key(name): number for number, name in enumerate(names)}
    found = {cell: place.get(spelling_key(cell), -1) for cell in set(cells)}
    return tuple(names), np.array([found[cell] for cell in cells], np.int64)


def sites_of_patients(sites: Ints, patients: Ints, drawn: Ints) -> Ints:
    """All samples of a patient count at the site of the one that was `drawn`."""
    of_patient = np.full(patients.max() + 1, -1)
    of_patient[patients[drawn]] = sites[drawn]
    return of_patient[patients]
