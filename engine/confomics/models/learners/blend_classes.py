"""The blend for classes: the mean of two ridge fits to the class indicators, which err differently.

One is the kernel, with a line on the features that best explain what the kernel leaves. The other is a
line on the ranks of the features that best tell the classes apart, each taken alone.
"""

import numpy as np

from confomics.arrays import Bools, Floats, Ints
from confomics.models.fitted import LinearFit
from confomics.models.learners.background import Background, Base, Remembered
from confomics.models.learners.curves import CurveFit, climbed, knots_of
from confomics.models.learners.favouring import most_relevant, tapered
from confomics.models.learners.learner import Learned
from confomics.models.learners.lines import Line, assembled, gain
from confomics.models.targets import Target, relevance


class ClassBlend:
    def __init__(self, background: Background) -> None:
        self._background, self._inputs = background, background.inputs
        self._recipe, self._standard = background.inputs.recipe, background.inputs.standard
        self._rank_share = self._recipe.optional("rank_share")
        standard, recipe = self._standard, self._recipe
        self._ranks = Remembered(
            lambda fresh: _ranked(standard[:, fresh], recipe.whole("rank_segments"))[0], len(standard)
        )

    def left_out(self, target: Target) -> Floats:
        """Each row's indicators as all other rows predict them, with the features favoured once."""
        aims, settings = target.aims, self._recipe.settings
        base = self._background.best(settings["penalty_for_classes"], aims)
        errors = self._kernel_line(base, target, settings["emphasis"]).left_out_residuals(aims)
        if self._rank_share:
            errors += self._rank_share * (self._rank_line(target).left_out_residuals(aims) - errors)
        return aims - errors

    def fit(self, target: Target) -> Learned:
        aims, share, emphases = target.aims, self._rank_share, self._recipe.series("emphasis")
        penalties = self._inputs.progress.quiet().over(self._recipe.series("penalty"))
        base = min((self._background.best(one, aims) for one in penalties), key=lambda one: one.error(aims))
        errors = self._held_out_errors(base, target, emphases)
        best = int(np.square(errors).sum(axis=(1, 2)).argmin())
        last = target.link(aims - errors[best])

        line = self._kernel_line(base, target, emphases[best])
        slopes, smooth = line.solve((1 - share) * aims)
        intercept, favoured, curves = smooth.intercept, line.columns, None
        if share:
            ranked = self._rank_line(target)
            rises, level = ranked.solve(share * aims)
            _, knots, centres, scales = _ranked(
                self._standard[:, ranked.columns], self._recipe.whole("rank_segments")
            )
            rises /= scales[:, None]
            curves = CurveFit(ranked.columns, knots.astype(np.float64), rises @ last.weights)
            intercept = intercept + level.intercept - centres @ rises
            favoured = np.concatenate([ranked.columns, favoured[~np.isin(favoured, ranked.columns)]])
        straight = LinearFit(slopes, intercept).followed_by(last)
        fitted, reads = assembled(base, line.columns, straight, smooth.weights @ last.weights, curves)
        return Learned(fitted, reads, favoured if len(favoured) < len(self._inputs.usable) else None)

    def _kernel_line(self, base: Base, target: Target, emphasis: float) -> Line:
        columns, prior = self._correcting(target, base.smoother.residuals(target.aims))
        return Line.of(base, columns, emphasis * prior)

    def _rank_line(self, target: Target) -> Line:
        columns, prior = self._telling(target)
        ranks = self._ranks(columns)
        return Line.through(self._background.nothing, columns, prior, ranks, ranks)

    def _correcting(self, target: Target, left: Floats, among: Bools | None = None) -> tuple[Ints, Floats]:
        """`left` is what the kernel leaves of the indicators, and zero outside `among`."""
        usable, count = self._inputs.usable, round(self._recipe.optional("correcting_features"))
        if not count:
            return most_relevant(
                self._standard, usable, target, self._recipe.whole("favoured_features"), among
            )
        pulls = left.T.astype(np.float32) @ self._standard
        best, prior = tapered(np.einsum("ij,ij->j", pulls, pulls)[usable], count, 2)
        return usable[best], prior

    def _telling(self, target: Target, among: Bools | None = None) -> tuple[Ints, Floats]:
        usable = self._inputs.usable
        merit = relevance(self._standard, target, among)[usable]
        best, prior = tapered(merit, self._recipe.whole("ranked_features"), 1)
        return usable[best], self._recipe.settings["rank_emphasis"] * prior

    def _held_out_errors(self, base: Base, target: Target, emphases: list[float]) -> Floats:
        """Cross-validation errors for each emphasis, with the features favoured anew in each fold."""
        aims, share = target.aims, self._rank_share
        errors = np.zeros((len(emphases), *aims.shape))
        for held in target.folds(self._recipe.whole("inner_folds")):
            self._inputs.progress.check()
            left = base.smoother.residuals_without(held, aims)
            columns, prior = self._correcting(target, left * ~held[:, None], ~held)
            priors = [emphasis * prior for emphasis in emphases]
            errors[:, held] = (1 - share) * _fold_errors(base, self._standard[:, columns], priors, aims, held)
            if share:
                columns, prior = self._telling(target, ~held)
                errors[:, held] += share * _fold_errors(
                    self._background.nothing, self._ranks(columns), [prior], aims, held
                )
        return errors


def _ranked(features: Floats, segments: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Standardised ranks; then their knots, centres and scales."""
    knots = knots_of(features, segments)
    heights = climbed(features, knots).astype(np.float64)
    centres = heights.mean(axis=0)
    heights -= centres
    scales = np.sqrt(np.einsum("ij,ij->j", heights, heights) / len(heights) + 1e-4)
    return heights / scales, knots, centres, scales


def _fold_errors(base: Base, features: Floats, priors: list[Floats], aims: Floats, held: Bools) -> Floats:
    """The errors on the `held` rows of a line fitted to the others, under each prior."""
    width = features.shape[1]
    left = base.smoother.residuals_without(held, np.column_stack([features, aims]))
    products = features[~held].T @ left[~held]
    slopes = [gain(products[:, :width], prior) @ products[:, width:] for prior in priors]
    return left[held, width:] - left[held, :width] @ np.array(slopes)
