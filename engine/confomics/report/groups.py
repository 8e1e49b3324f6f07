"""Which columns of the sheet a report may show. Reports are handed on, and sheets hold names."""

from collections.abc import Sequence

import numpy as np

from confomics.arrays import Array, Bools, Ints
from confomics.findings import counted
from confomics.results.runs import Cohort, Run

SMALLEST_GROUP = 5  # Patients. A smaller group could single one of them out.
MOST_GROUPS = 30
SMALL_GROUPS_NOTE = f"Groups of fewer than {SMALLEST_GROUP} patients are not named."

Parts = list[tuple[str, Bools]]


def chosen_columns(run: Run) -> list[str]:
    """The site, and those that the user chose to divide the cohort by."""
    spec = run.spec
    chosen = dict.fromkeys(filter(None, (spec.site_column, spec.group, *spec.subgroups)))
    return [name for name in chosen if name != spec.patient_column]


def groups_by(cohort: Cohort, column: str, among: Bools) -> Parts:
    """The small groups and, of very many, the smaller ones are taken together, or else left out."""
    names, codes = coded(cohort.annotations[column])
    pairs = np.unique(np.column_stack([codes, cohort.patients])[among], axis=0)
    sizes = np.bincount(pairs[:, 0], minlength=len(names))
    largest = np.sort(np.argsort(-sizes, kind="stable")[:MOST_GROUPS])
    named = largest[sizes[largest] >= SMALLEST_GROUP].tolist()
    parts = [(names[at] or "No value", among & (codes == at)) for at in named]
    rest = among & ~np.isin(codes, named)
    if patients_among(cohort, rest) >= SMALLEST_GROUP:
        parts.append((counted(len(np.unique(codes[rest])), "smaller group"), rest))
    return parts


def patients_among(cohort: Cohort, among: Bools) -> int:
    return int(np.count_nonzero(np.bincount(cohort.patients[among])))


def coded(texts: Sequence[str]) -> tuple[list[str], Ints]:
    """The distinct texts in order, and the position of each text among them."""
    names = sorted(set(texts))
    position = {name: at for at, name in enumerate(names)}
    return names, np.fromiter((position[text] for text in texts), np.intp, len(texts))


def as_objects(texts: Sequence[str]) -> Array:
    """Unlike a fixed-width array, this does not grow with the longest text."""
    return np.array(texts, dtype=object)
