"""The blend for one output: the kernel, with a line on the features that stand out from chance."""

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.models.cox import cox
from confomics.models.fitted import LinearFit
from confomics.models.learners.background import Background, Base
from confomics.models.learners.favouring import standing_out
from confomics.models.learners.learner import Learned
from confomics.models.learners.lines import Line, assembled
from confomics.models.learners.stepwise import Candidates, Few, can_be_determined, few_that_outdo, prices
from confomics.models.targets import SurvivalTarget, Target


class NumberBlend:
    def __init__(self, background: Background) -> None:
        self._background, self._inputs = background, background.inputs
        self._recipe = background.inputs.recipe

    def left_out_residuals(self, guide: Target, aims: Floats) -> Floats:
        penalties = [self._recipe.settings["penalty_for_numbers"]]
        return self._best(guide, penalties, banded=True).left_out_residuals(aims)

    def nearly_determining(self, guide: Target, few: Few) -> Line | None:
        base = self._background.best(self._recipe.settings["penalty_for_numbers"], guide.aims)
        return self._sparse([base], guide, few, banded=True)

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
        bases = [self._background.best(one, aims) for one in self._inputs.progress.quiet().over(penalties)]
        lines = [self._screened(base, target) for base in bases]
        best = lines[0] if len(lines) == 1 else min(lines, key=lambda line: line.error(aims))
        hint, standard = self._recipe.optional("sparse_hint"), self._inputs.standard
        if not hint or not can_be_determined(target) or not len(best.columns):
            return best
        if (error := best.error(aims)) > hint * best.base.error(aims):
            return best
        candidates = Candidates(
            len(self._inputs.usable),
            lambda vector: np.square(vector.astype(np.float32) @ standard),
            lambda columns: standard.take(columns, axis=1).T,
        )
        few = few_that_outdo(
            candidates, aims[:, 0], min(one.error(aims) for one in bases), error, self._recipe
        )
        return (few and self._sparse(bases, target, few, banded)) or best

    def _sparse(self, bases: list[Base], target: Target, few: Few, banded: bool) -> Line | None:
        """The few features, hardly shrunk, if their gain over the kernel is well above their price.

        Short of that they stand in for a signal that many share, and shrinking does better.
        """
        aims, settings, count = target.aims, self._recipe.settings, len(few.columns)
        prior = np.full(count, settings["sparse_prior"])
        lines = (Line.of(base, few.columns, prior) for base in (self._background.nothing, *bases))
        best = min(lines, key=lambda line: line.error(aims))
        price = prices(len(aims), len(self._inputs.usable), count)[-1]
        evidence = settings["sparse_evidence_in_refits" if banded else "sparse_evidence"]
        if best.error(aims) >= few.without * np.exp(-evidence * price / len(aims)):
            return None
        if banded:  # Bands hide small effects from the search.
            best = self._screened(best.base, target, best)
        return best if best.error(aims) < few.to_beat else None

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
