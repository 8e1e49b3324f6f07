"""Several numbers with gaps, as the learners see them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from confomics.arrays import Array, Bools, Floats, Ints, Matrix
from confomics.caching import cached
from confomics.models.fitted import LinearFit
from confomics.models.targets import NumberTarget, Target

_MOST_CONTRASTS = 10
_NOISE = 0.5  # Added to each variance of 1, so that chance correlations fill no gap.
_ROUNDS, _STEPS = 2, 8


@dataclass(frozen=True, eq=False)
class SeveralTarget(Target):
    """`values` has a column for each outcome, with NaN for a gap. The raw outputs are the numbers."""

    values: Floats
    patients: Ints | None = None

    def take(self, rows: Ints | Bools) -> Self:
        return replace(self, values=self.values[rows], patients=self._patients_of(rows))

    @cached
    def measured(self) -> Bools:
        return ~np.isnan(self.values)

    @cached
    def centres(self) -> Floats:
        return np.nansum(self.values, axis=0) / self.measured.sum(axis=0).clip(1)

    @cached
    def deviations(self) -> Floats:
        deviations = np.sqrt(
            np.nansum(np.square(self.values - self.centres), axis=0) / self.measured.sum(axis=0).clip(1)
        )
        return np.where(deviations > 0, deviations, 1.0)

    @cached
    def standard(self) -> Floats:
        """With each gap filled from the sample's other outcomes."""
        return filled((self.values - self.centres) / self.deviations)

    @cached
    def aims(self) -> Floats:
        return np.where(self.measured, self.values, self.centres + self.deviations * self.standard)

    @property
    def strata(self) -> Array:
        return self.standard.mean(axis=1)

    def fenced(self) -> Self:
        values = self.values.copy()
        for column, known in zip(values.T, self.measured.T, strict=True):
            if known.any():
                column[known] = NumberTarget(column[known]).fenced().values
        return replace(self, values=values)

    def without_features(self) -> Floats:
        return self.centres

    def loss(self, outputs: Floats) -> float:
        return float(np.nansum(np.square((outputs - self.values) / self.deviations)))

    def pull(self, outputs: Floats) -> tuple[Floats, float]:
        return np.nan_to_num(self.values - outputs), 1.0

    def link(self, held_out: Floats) -> LinearFit:
        return LinearFit(np.eye(len(self.centres)), np.zeros(len(self.centres)))

    def contrasts(self, among: Bools | None = None) -> Matrix:
        """The leading principal components of the outcomes."""
        among = np.ones(len(self.values), bool) if among is None else among
        centred = (self.standard - self.standard[among].mean(axis=0)) * among[:, None]
        axes, sizes, _ = np.linalg.svd(centred, full_matrices=False)
        count = min(_MOST_CONTRASTS, 1 + among.sum() // 20, np.count_nonzero(sizes > 1e-6) or 1)
        return (axes[:, :count].T / np.sqrt(among.sum())).astype(np.float32)

    def usual_errors(self, outputs: Floats) -> Floats:
        """Of each outcome. The worst of many errors lies in the tails, so those then count for more."""
        power, errors = (
            np.clip(np.log(len(self.centres)), 2, 4),
            np.abs(self.values - outputs) / self.deviations,
        )
        # One more row of the usual size, so that a few lucky ones do not make an outcome seem sure.
        return self.deviations * (
            (np.nansum(errors**power, axis=0) + 1) / (self.measured.sum(axis=0) + 1)
        ) ** (1 / power)


def filled(centred: Floats) -> Floats:
    """Each gap gets its mean given the rest of its row, under a normal distribution."""
    gaps, whole = np.isnan(centred), np.nan_to_num(centred)
    if not gaps.any():
        return whole
    scale = np.sqrt(np.square(whole).sum(axis=0) / (~gaps).sum(axis=0).clip(1)) + 1e-12
    whole /= scale
    for _ in range(_ROUNDS):
        covariance = whole.T @ whole / len(whole)
        smoothing = np.linalg.solve(covariance + _NOISE * np.eye(len(covariance)), covariance)
        for _ in range(_STEPS):
            whole = np.where(gaps, whole @ smoothing, whole)
    return whole * scale
