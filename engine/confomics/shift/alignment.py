"""Putting a site's measurements on the scale that a fit was trained on, feature by feature.

A few local samples give noisy means and deviations, so each feature borrows from all the others,
in the manner of ComBat (Johnson, Li and Rabinovic 2007).
"""

from dataclasses import dataclass, field, replace

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.models.pipeline import Pipeline, Stage
from confomics.models.scaling import Scaler
from confomics.parallel import blocks

FEWEST_TO_ALIGN = 5
_FEWEST_VALUES = 3  # Of one feature. The moments of fewer would give the values away.
_MOST_WEIGHT = 2
_PRIOR_SAMPLES = 4  # What a training deviation counts for, beside the local ones.
_VALUES_PER_BLOCK = 100_000

_Moments = tuple[Ints, Floats, Floats]  # Counts, means and variances.


@dataclass(frozen=True, eq=False)
class Site:
    """The local samples that align a fit. `clinical` and `values` have the columns of the fit's input."""

    values: Matrix
    weights: Floats
    clinical: Bools  # An age or a sex means the same everywhere, and is left alone.
    falling: bool = False  # The values fall where those of the training data rise, as Ct values do.
    _known: dict[bytes, _Moments] = field(default_factory=dict)  # By columns, for either direction.

    def aligned(self, pipeline: Pipeline) -> Pipeline:
        """The same fit, reading local values."""
        difficulty = pipeline.difficulty and self._stage(pipeline.difficulty)
        return replace(pipeline, main=self._stage(pipeline.main), difficulty=difficulty)

    def agreement(self, scaler: Scaler) -> float:
        """The correlation between the features' means here and in training; zero for too few."""
        count, mean, _ = self._moments(scaler.columns)
        known = ~self.clinical[scaler.columns] & (count > 0)
        if known.sum() < FEWEST_TO_ALIGN or not np.ptp(mean[known]) * np.ptp(scaler.mean[known]):
            return 0.0
        return float(np.corrcoef(mean[known], scaler.mean[known])[0, 1])

    def _stage(self, stage: Stage) -> Stage:
        old, omics = stage.scaler, np.flatnonzero(~self.clinical[stage.scaler.columns])
        mean, deviation = old.mean.copy(), old.deviation.copy()
        mean[omics], deviation[omics] = self._local(old.keep(omics))
        # A gap keeps its place among the standardised values, which is low at a limit of detection.
        fill = mean + deviation * (old.fill - old.mean) / old.deviation
        return Stage(replace(old, fill=fill, mean=mean, deviation=deviation), stage.fitted)

    def _local(self, old: Scaler) -> tuple[Floats, Floats]:
        """A deviation is negative for a feature that runs the other way."""
        count, mean, variance = self._moments(old.columns)
        varies, sign = variance > 0, -1 if self.falling else 1
        if not varies.any():
            return sign * old.mean, sign * old.deviation
        gain = np.median(np.sqrt(variance[varies]) / np.abs(old.deviation[varies]))
        freedom = (count - 1) * varies
        prior = np.square(gain * old.deviation)
        variance = (freedom * variance + _PRIOR_SAMPLES * prior) / (freedom + _PRIOR_SAMPLES)

        known, noise = count > 0, variance / np.maximum(count, 1)
        expected = sign * old.mean + np.median((mean - sign * old.mean)[known])
        own = max(0.0, float(np.mean((np.square(mean - expected) - noise)[known])))
        mean = expected + known * (mean - expected) * own / (own + noise)
        return mean, sign * np.sign(old.deviation) * np.sqrt(variance)

    def _moments(self, columns: Ints) -> _Moments:
        if (key := columns.tobytes()) not in self._known:
            parts = blocks(len(columns), _VALUES_PER_BLOCK // len(self.values)) or [slice(0)]
            each = zip(*(self._moments_of(columns[part]) for part in parts), strict=True)
            count, mean, variance = map(np.concatenate, each)
            self._known[key] = count, mean, variance
        return self._known[key]

    def _moments_of(self, columns: Ints) -> _Moments:
        values = self.values[:, columns].astype(np.float64)
        present = ~np.isnan(values)
        present &= present.sum(axis=0) >= _FEWEST_VALUES
        count, total = present.sum(axis=0), np.maximum(self.weights @ present, 1e-300)
        lowest = np.nan_to_num(np.fmin.reduce(values, axis=0))
        values = np.where(present, values - lowest, 0)
        mean = self.weights @ values / total
        variance = self.weights @ (present * np.square(values - mean)) / total
        return count, lowest + mean, variance * count / np.maximum(count - 1, 1)


def balancing_weights(strata: Ints, training_sizes: Ints) -> Floats:
    """Weights towards the training data's mix of classes, so that another mix is not aligned away.

    A stratum that is no class, such as -1 for unknown, gets the mean weight.
    """
    known = (strata >= 0) & (strata < len(training_sizes))
    weights = np.ones(len(strata))
    if known.any() and len(training_sizes) > 1:
        by_class = (training_sizes + 1) / (np.bincount(strata[known], minlength=len(training_sizes)) + 1)
        own = by_class[strata[known]]
        if np.count_nonzero(own == own.max()) < _FEWEST_VALUES:  # Their values could be read off the means.
            own = own.clip(max=_MOST_WEIGHT * np.median(own))
        weights[known] = own / own.mean()
    return weights
