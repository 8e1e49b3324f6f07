"""How unlike the training data each sample is, as a conformal p-value."""

from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Bools, Floats, Matrix
from confomics.conformal.ranks import p_values
from confomics.progress import SILENT, Progress
from confomics.shift.moments import Moments, row_blocks

_USUAL_RATE = 0.01
_LEAST_MEASURED = 0.5


def withholding_rate(patients: int) -> float:
    """A fixed 1% could never fire on a small cohort, whose smallest p-value is larger."""
    return max(_USUAL_RATE, 1 / (patients + 1))


@dataclass(frozen=True, eq=False)
class NoveltyScorer:
    """Scores a sample by its mean squared departure from the reference.

    The score has two parts of equal weight: the blind features, and those that the model leans on.
    """

    moments: Moments
    weights: Floats  # Features by parts.
    own: Floats  # Reference patients by parts, each scored against the others.

    @classmethod
    def of(cls, values: Matrix, blind: Bools, selected: Bools) -> "NoveltyScorer":
        moments = Moments.of(values)
        weights = np.column_stack([part / max(1, part.sum()) for part in (blind, selected)])
        return cls(moments, weights, _scores(moments, weights, values, left_out=True))

    def keep(self, kept: Bools) -> "NoveltyScorer":
        """For when the reference patients cannot be scored again.

        An unmeasured feature adds nothing to a new score, so a p-value can only rise. A part that is
        mostly unmeasured would hide what the other finds, and is left out on both sides.
        """
        weights = self.weights[kept]
        measured = weights.sum(axis=0)
        used = measured >= min(_LEAST_MEASURED, measured.max())
        return NoveltyScorer(self.moments.keep(kept), weights * used, self.own * used)

    def unordered(self) -> "NoveltyScorer":
        return replace(self, own=self.own[np.lexsort(self.own.T)])

    def p_values(self, values: Matrix, progress: Progress = SILENT) -> Floats:
        return p_values(_total(self.own), self._new_scores(values, progress))

    def strangeness(self, values: Matrix) -> tuple[Floats, Floats]:
        """The scores of the reference patients and of `values`, in standard deviations of the former."""
        own = _total(self.own).astype(np.float64)
        centre, deviation = own.mean(), own.std() or 1.0
        return (own - centre) / deviation, (self._new_scores(values) - centre) / deviation

    def as_if_own(self, values: Matrix) -> Floats:
        """The rows that `own` would have for these samples, had they been reference patients."""
        return _scores(self.moments, self.weights, values, left_out=True)

    def _new_scores(self, values: Matrix, progress: Progress = SILENT) -> Floats:
        return _total(_scores(self.moments, self.weights, values, left_out=False, progress=progress))

    def own_p_values(self) -> Floats:
        """Of each reference patient among the others."""
        own = _total(self.own)
        return (p_values(own, own) * (len(own) + 1) - 1) / len(own)


def _total(parts: Floats) -> Floats:
    """Rounded, so that equal samples tie whatever batch they came in."""
    return parts.sum(axis=1).astype(np.float32)


def _scores(
    moments: Moments, weights: Floats, values: Matrix, left_out: bool, progress: Progress = SILENT
) -> Floats:
    scores = np.empty((len(values), weights.shape[1]))
    for rows in progress.over(row_blocks(values)):
        strangeness = np.square(moments.departures(values[rows], left_out))
        present = ~np.isnan(strangeness)
        if not (present.all() and (moments.count > left_out).all()):
            # A gap is strange in a feature that others have, and so is a value where they have none.
            count = moments.count - present if left_out else moments.count
            seen_share = count / max(1, moments.patients - left_out)
            strangeness = np.where(present, np.where(count > 0, strangeness, 1), seen_share**2)
        scores[rows] = strangeness @ weights
    return scores
