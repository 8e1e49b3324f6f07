"""Filling gaps and standardising, learned from the rows of one fit."""

from dataclasses import dataclass

import numpy as np

from confomics.arrays import Floats, Ints, Matrix
from confomics.data.value_kind import missing_means_low
from confomics.parallel import blocks, in_parallel
from confomics.progress import SILENT, Progress

_VALUES_PER_BLOCK = 200_000  # Stays in a core's cache between passes.
_NARROWEST_BLOCK = 128
_PARALLEL_FROM = 2_000_000
_FEATURES_TO_JUDGE_GAPS = 2000
_FARTHEST = 1e6  # Standard deviations; beyond this, squares would overflow.


@dataclass(frozen=True, eq=False)
class Scaler:
    columns: Ints
    fill: Floats
    mean: Floats
    deviation: Floats  # Zero for a feature that is constant or has no value.

    def keep(self, positions: Ints) -> "Scaler":
        return Scaler(
            self.columns[positions], self.fill[positions], self.mean[positions], self.deviation[positions]
        )

    def apply(self, values: Matrix, rows: Ints) -> Matrix:
        chosen = values[np.ix_(rows, self.columns)]
        standard = (np.where(np.isnan(chosen), self.fill, chosen) - self.mean) / self.deviation
        return standard.clip(-_FARTHEST, _FARTHEST).astype(np.float32)


def gaps_are_low(values: Matrix, rows: Ints) -> bool:
    """Judged from these rows alone, so that no other patient has a say in their fit."""
    sample = values[rows, :: values.shape[1] // _FEATURES_TO_JUDGE_GAPS + 1]
    return bool(np.isnan(sample).any()) and missing_means_low(sample)


def standardise(
    values: Matrix, rows: Ints, fill_low: bool = False, progress: Progress = SILENT
) -> tuple[Matrix, Scaler]:
    """The rows with mean 0 and variance 1 in every column; a constant column is all zeros."""
    width = values.shape[1]
    standard = np.empty((len(rows), width), np.float32)
    scaler = Scaler(np.arange(width), *np.zeros((3, width)))

    def fill(columns: slice) -> None:
        block = values[rows, columns]
        gaps = _fill_gaps(block, fill_low)
        with np.errstate(over="ignore", invalid="ignore"):
            mean, squares = _centre(block)
        if not np.isfinite(squares).all():
            block = values[rows, columns].astype(np.float64)
            _fill_gaps(block, fill_low)
            mean, squares = _centre(block)
        deviation = np.sqrt(squares / len(rows))
        np.multiply(block, 1 / np.where(deviation > 0, deviation, np.inf), out=standard[:, columns])
        scaler.mean[columns], scaler.deviation[columns] = mean, deviation
        scaler.fill[columns] = mean if gaps is None else gaps

    parts = blocks(width, max(_NARROWEST_BLOCK, _VALUES_PER_BLOCK // len(rows)))
    in_parallel(fill, parts, progress, most=None if standard.size > _PARALLEL_FROM else 1)
    return standard, scaler


def _fill_gaps(block: Floats, fill_low: bool) -> Floats | None:
    """Fill in place, and give each column's filler; None means the mean, with nothing to fill."""
    if not fill_low and not np.isnan(block.min()):
        return None
    missing = np.isnan(block)
    filler = np.nan_to_num(np.fmin.reduce(block, axis=0)).astype(np.float64)
    if not fill_low:
        filler += np.nansum(block - filler, axis=0) / np.maximum(len(block) - missing.sum(axis=0), 1)
    np.copyto(block, filler, where=missing, casting="same_kind")
    return filler


def _centre(block: Floats) -> tuple[Floats, Floats]:
    """Centre in place, and give the means and sums of squares."""
    # Taking off one row first leaves a constant column exactly zero and keeps the digits of a large mean.
    first = block[0].copy()
    block -= first
    mean = np.ones(len(block), block.dtype) @ block / len(block)
    block -= mean
    return first.astype(np.float64) + mean, np.einsum("ij,ij->j", block, block)
