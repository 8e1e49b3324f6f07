"""Filling gaps and standardising, learned from the rows of one fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.data.value_kind import missing_means_low
from confomics.parallel import in_parallel
from confomics.progress import SILENT, Progress

_VALUES_PER_PART = 200_000  # Stays in a core's cache between passes.
_NARROWEST_PART = 128
_PARALLEL_FROM = 2_000_000
_FEATURES_TO_JUDGE_GAPS = 2000
_FEATURES_TO_MISS_A_BLOCK = 10  # Fewer may all be below the limit of detection.
FARTHEST = 1e6  # Standard deviations; beyond this, squares would overflow.


@dataclass(frozen=True, eq=False)
class Scaler:
    columns: Ints
    fill: Floats
    mean: Floats
    deviation: Floats  # Zero for a feature that is constant or has no value.
    block: Ints | None = None  # Which of several omics each column belongs to.

    def keep(self, positions: Ints) -> "Scaler":
        block = None if self.block is None else self.block[positions]
        return Scaler(
            self.columns[positions],
            self.fill[positions],
            self.mean[positions],
            self.deviation[positions],
            block,
        )

    def apply(self, values: Matrix, rows: Ints) -> Matrix:
        chosen = values[np.ix_(rows, self.columns)]
        missing = np.isnan(chosen)
        standard = (np.where(missing, self.fill, chosen) - self.mean) / self.deviation
        if self.block is not None:
            for number in np.flatnonzero(np.bincount(self.block) >= _FEATURES_TO_MISS_A_BLOCK):
                own = self.block == number
                standard[np.ix_(missing[:, own].all(axis=1), own)] = 0
        return standard.clip(-FARTHEST, FARTHEST).astype(np.float32)


def standardise(
    values: Matrix,
    rows: Ints,
    fill_low: bool | None = False,
    progress: Progress = SILENT,
    widths: Sequence[int] = (),
) -> tuple[Matrix, Scaler]:
    """The rows with mean 0 and variance 1 in every column; a constant column is all zeros.

    `widths` are those of several omics. A row that lacks one wholly was not measured, and gets its means.
    With `fill_low` None these rows alone decide it, so that no other patient has a say in their fit.
    """
    width = values.shape[1]
    edges = block_edges(widths, width)
    block = np.repeat(np.arange(len(edges) - 1), np.diff(edges)) if len(edges) > 2 else None
    standard = np.empty((len(rows), width), np.float32)
    scaler = Scaler(np.arange(width), np.zeros(width), np.zeros(width), np.zeros(width), block)

    def fill(columns: slice, low: bool, unmeasured: Bools) -> None:
        part = values[rows, columns]
        gaps = _fill_gaps(part, low, unmeasured)
        with np.errstate(over="ignore", invalid="ignore"):
            mean, squares = _centre(part)
        if not np.isfinite(squares).all():
            part = values[rows, columns].astype(np.float64)
            _fill_gaps(part, low, unmeasured)
            mean, squares = _centre(part)
        deviation = np.sqrt(squares / len(rows))
        np.multiply(part, 1 / np.where(deviation > 0, deviation, np.inf), out=standard[:, columns])
        scaler.mean[columns], scaler.deviation[columns] = mean, deviation
        scaler.fill[columns] = mean if gaps is None else gaps

    step = max(_NARROWEST_PART, _VALUES_PER_PART // len(rows))
    for start, end in pairwise(edges.tolist()):
        omics, unmeasured = values[:, start:end], np.zeros(len(rows), bool)
        if block is not None and end - start >= _FEATURES_TO_MISS_A_BLOCK:
            unmeasured = np.array([np.isnan(omics[row]).all() for row in rows.tolist()])
        low = _gaps_are_low(omics, rows[~unmeasured]) if fill_low is None else fill_low
        parts = [slice(first, min(first + step, end)) for first in range(start, end, step)]
        work = partial(fill, low=low, unmeasured=unmeasured)
        in_parallel(work, parts, progress, most=None if standard.size > _PARALLEL_FROM else 1)
    return standard, scaler


def block_edges(widths: Sequence[int], width: int) -> Ints:
    """Any further columns are one more block."""
    return np.unique(np.minimum(np.cumsum([0, *widths, width]), width))


def _gaps_are_low(values: Matrix, rows: Ints) -> bool:
    sample = values[rows, :: values.shape[1] // _FEATURES_TO_JUDGE_GAPS + 1]
    return bool(np.isnan(sample).any()) and missing_means_low(sample)


def _fill_gaps(part: Floats, fill_low: bool, unmeasured: Bools) -> Floats | None:
    """Fill in place, and give each column's filler; None means the mean, with nothing to fill."""
    if not fill_low and not np.isnan(part.min()):
        return None
    missing = np.isnan(part)
    filler = np.nan_to_num(np.fmin.reduce(part, axis=0)).astype(np.float64)
    if not fill_low:
        filler += np.nansum(part - filler, axis=0) / np.maximum(len(part) - missing.sum(axis=0), 1)
    np.copyto(part, filler, where=missing, casting="same_kind")
    if fill_low and 0 < unmeasured.sum() < len(part):
        measured = part[~unmeasured]
        part[unmeasured] = filler + (measured - filler).mean(axis=0)
    return filler


def _centre(part: Floats) -> tuple[Floats, Floats]:
    """Centre in place, and give the means and sums of squares."""
    # Taking off one row first leaves a constant column exactly zero and keeps the digits of a large mean.
    first = part[0].copy()
    part -= first
    mean = np.ones(len(part), part.dtype) @ part / len(part)
    part -= mean
    return first.astype(np.float64) + mean, np.einsum("ij,ij->j", part, part)
