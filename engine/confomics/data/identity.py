"""Recognising a sample by its values, where they are too rich for two samples to share by chance."""

import hashlib
from dataclasses import dataclass

import numpy as np

from confomics.arrays import Array, Bools, Floats, Ints, Matrix
from confomics.parallel import blocks
from confomics.progress import SILENT, Progress

_TELLING = 30  # Minus the log of the chance that another sample has all of a row's values.
_RAREST = 1e-4
_PROBED_COLUMNS = 1000
_SKETCHED_COLUMNS = 96
_NEAR = 2e-4  # Mean squared distance, in typical deviations: room for rounding, not for a second sample.
_GAP = -99.0


def fingerprints(values: Matrix) -> Array:
    return np.frombuffer(b"".join(hashlib.sha256(row.tobytes()).digest()[:8] for row in values), "<u8")


def identical_rows(values: Matrix) -> list[list[int]]:
    """Each set of rows that are copies of one sample."""
    probe = _probe(values)[1]
    _, alike, sizes = np.unique(fingerprints(probe), return_inverse=True, return_counts=True)
    if sizes.max(initial=0) < 2:
        return []
    copies: dict[int, list[int]] = {}
    for row in np.flatnonzero((sizes[alike] > 1) & _telling(probe)).tolist():
        copies.setdefault(int(fingerprints(values[row : row + 1])[0]), []).append(row)
    return [rows for rows in copies.values() if len(rows) > 1]


@dataclass(frozen=True, eq=False)
class Sketch:
    """A few features of some samples: enough to know them again, even after rounding."""

    columns: Ints
    values: Matrix

    def recognises(self, values: Matrix, rows: Ints, present: Bools, progress: Progress = SILENT) -> Bools:
        """`present` marks the columns of `values` that were measured."""
        shared = present[self.columns]
        known: Floats = self.values[:, shared].astype(np.float64)
        centre = np.median(np.nan_to_num(known), axis=0)
        apart = np.abs(np.nan_to_num(known) - centre)
        scale = np.array([np.median(column[column > 0]) if column.any() else 1.0 for column in apart.T])

        def scaled(matrix: Floats) -> Floats:
            return np.nan_to_num((matrix - centre) / scale, nan=_GAP).clip(-1e4, 1e4)

        known, new = scaled(known[_telling(known)]), scaled(values[np.ix_(rows, self.columns[shared])])
        lengths, found = np.square(known).sum(axis=1), np.zeros(len(rows), bool)
        for part in progress.quiet().over(blocks(len(rows), 1_000_000 // max(1, len(known)))):
            nearest = (lengths - 2 * new[part] @ known.T).min(axis=1, initial=np.inf)
            found[part] = nearest + np.square(new[part]).sum(axis=1) < _NEAR * shared.sum()
        return found

    def with_samples(self, values: Matrix, rows: Ints) -> "Sketch":
        return Sketch(self.columns, np.vstack([self.values, values[np.ix_(rows, self.columns)]]))


def make_sketch(values: Matrix, rows: Ints, preferred: Ints) -> Sketch:
    """On the `preferred` columns, and as many others as it takes, with the most different values."""
    columns = np.union1d(_probe(values[:1])[0], preferred[:_SKETCHED_COLUMNS])
    ordered = np.sort(values[np.ix_(rows[:: len(rows) // 500 + 1], columns)], axis=0)
    variety = np.count_nonzero(np.diff(ordered, axis=0) > 0, axis=0)
    wanted = np.isin(columns, preferred) & (variety >= np.median(variety))
    columns = np.sort(columns[np.lexsort((-variety, ~wanted))[:_SKETCHED_COLUMNS]])
    return Sketch(columns, values[np.ix_(rows, columns)])


def _probe(values: Matrix) -> tuple[Ints, Matrix]:
    columns = np.arange(0, values.shape[1], values.shape[1] // _PROBED_COLUMNS + 1)
    return columns, values.take(columns, axis=1)


def _telling(values: Floats) -> Bools:
    surprise = np.zeros(len(values))
    for column in values.T:
        _, value, sharing = np.unique(column, return_inverse=True, return_counts=True)
        surprise -= np.log(np.maximum((sharing[value] - 1) / max(1, len(values) - 1), _RAREST))
    return surprise >= _TELLING
