"""The blend for one output: the kernel, with a line on the features that stand out from chance."""

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.models.cox import cox
from confomics.models.fitted import LinearFit
from confomics.models.learners.background import Background, Base
from confomics.models.learners.favouring import standing_out
from confomics.models.learners.learner import Learned
from confomics.models.learners.lines import Line, assembled
from confomics.models.learners.stepwise import prices, stepwise
from confomics.models.targets import SurvivalTarget, Target

_LINES_KEPT = 24


class NumberBlend:
    def __init__(self, background: Background) -> None:
        self._background, self._inputs = background, background.inputs
        self._recipe = background.inputs.recipe
        self._recent: dict[bytes, Line] = {}

    def left_out_residuals(self, guide: Target, aims: Floats) -> Floats:
        # Every row, left in its own band, gives the same guide.
        if (line := self._recent.pop(key := guide.aims.tobytes(), None)) is None:
            line = self._best(guide, [self._recipe.settings["penalty_for_numbers"]], banded=True)
        self._recent = dict([*self._recent.copy().items(), (key, line)][-_LINES_KEPT:])
        return line.left_out_residuals(aims)

    def fit(self, target: Target) -> Learned:
        line = self._best(target, self._recipe.series("penalty"), banded=False)
        slopes, smooth = line.solve(target.aims)
        return self._learned(line.base, line.columns, LinearFit(slopes, smooth.intercept), smooth.weights)

    def fit_survival(self, target: SurvivalTarget) -> Learned:
        """The features and their freedom are chosen for the first Newton step, and kept for the others."""
        line = self._screened(
            self._background.best(self._recipe.settings["penalty_for_numbers"], target.aims), target
        )
        base, width = line.base, len(line.columns)
        penalty = np.pad(base.penalty, (width, 0))
        penalty[:width, :width] = np.diag(1 / line.prior)
        found = cox(np.column_stack([line.features, base.design]), penalty, target)
        return self._learned(
            base, line.columns, LinearFit(found.weights[:width], found.intercept), found.weights[width:]
        )

    def _learned(self, base: Base, columns: Ints, line: LinearFit, weights: Floats) -> Learned:
        fitted, reads = assembled(base, columns, line, weights)
        return Learned(fitted, reads, columns if len(columns) < len(self._inputs.usable) else None)

    def _best(self, target: Target, penalties: list[float], banded: bool) -> Line:
        aims = target.aims
        evidence = self._recipe.optional("sparse_evidence_in_refits" if banded else "sparse_evidence")
        bases = [self._background.best(one, aims) for one in self._inputs.progress.quiet().over(penalties)]
        lines = [self._screened(base, target) for base in bases]
        best = lines[0] if len(lines) == 1 else min(lines, key=lambda line: line.error(aims))
        # Censored times are never nearly determined, nor is a number for which screening found little.
        if not evidence or isinstance(target, SurvivalTarget) or not len(best.columns):
            return best
        if (error := best.error(aims)) > self._recipe.settings["sparse_hint"] * best.base.error(aims):
            return best
        if not (sparse := self._sparse(bases, aims, evidence, error)):
            return best
        if banded:  # Bands hide small effects from the search.
            sparse = self._screened(sparse.base, target, sparse)
        return min(best, sparse, key=lambda line: line.error(aims))

    def _sparse(self, bases: list[Base], aims: Floats, evidence: float, rival: float) -> Line | None:
        """A few features, hardly shrunk, if their gain over the kernel is `evidence` times their price.

        Short of that they stand in for a signal that many share, and shrinking does better.
        """
        bases, settings = [self._background.nothing, *bases], self._recipe.settings
        without = min(base.error(aims) for base in bases)
        if not len(
            columns := stepwise(
                self._inputs, aims[:, 0], min(settings["sparse_unexplained"] * without, rival)
            )
        ):
            return None
        prior = np.full(len(columns), settings["sparse_prior"])
        best = min((Line.of(base, columns, prior) for base in bases), key=lambda line: line.error(aims))
        price = prices(len(aims), len(self._inputs.usable), len(columns))[-1]
        return best if best.error(aims) < without * np.exp(-evidence * price / len(aims)) else None

    def _screened(self, base: Base, target: Target, start: Line | None = None) -> Line:
        """Screens again and again, since taking out the strongest effects uncovers weaker ones."""
        centred, usable = target.aims[:, 0] - target.aims.mean(), self._inputs.usable
        most, doubt = self._recipe.whole("favoured_features"), self._recipe.settings["doubt"]
        line = start or Line.of(base, usable[:0], np.zeros(0))
        priors, settled = dict(zip(line.columns.tolist(), line.prior.tolist(), strict=True)), line.prior.sum()
        smoothed = base.smoother.residuals(centred)
        for _ in range(self._recipe.whole("screenings")):
            left = smoothed - line.unexplained @ line.slopes(centred)
            columns, more = standing_out(base.standard, usable, centred, left, base.room, most, doubt)
            if more.sum() <= max(0.1 / len(centred), 0.02 * (sum(priors.values()) - settled)):
                break
            for column, prior in zip(columns.tolist(), more.tolist(), strict=True):
                priors[column] = priors.get(column, 0) + prior
            best = sorted(priors, key=priors.__getitem__, reverse=True)[:most]
            line = Line.of(base, np.array(best), np.array([priors[column] for column in best]))
        return line
