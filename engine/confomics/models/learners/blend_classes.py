"""The blend for classes: the mean of two ridge fits to the class indicators, which err differently.

One is the kernel on many features, with a line on those that best explain what it leaves. The other is a
kernel on the ranks of the features that best tell the classes apart, each taken alone.
"""

from dataclasses import dataclass

import numpy as np

from confomics.arrays import Bools, Floats, Ints
from confomics.models.fitted import LinearFit
from confomics.models.learners.background import Background, Base
from confomics.models.learners.blend_fit import BlendFit, squares
from confomics.models.learners.blend_refits import RANK_SPREAD, rank_landmarks, rank_smoother
from confomics.models.learners.curves import CurveFit, heights, knots_of
from confomics.models.learners.favouring import earned, most_relevant, tapered
from confomics.models.learners.learner import Learned
from confomics.models.learners.lines import Line, assembled, gain
from confomics.models.least_squares import Smoother
from confomics.models.targets import Target, relevance


@dataclass(frozen=True, eq=False)
class _Ranked:
    columns: Ints  # Best first.
    knots: Floats
    usual: Floats
    scales: Floats
    landmarks: Floats
    smoother: Smoother

    def fitted(self, aims: Floats, last: LinearFit) -> tuple[CurveFit, Floats]:
        """Followed by the weights of `last`; and apart from that, its intercept."""
        found, width = self.smoother.fit(aims), len(self.columns)
        flat = LinearFit(np.zeros((width, len(last.intercept))), np.zeros(len(last.intercept)))
        unit = width**0.5  # A `BlendFit` divides squared distances by its width.
        landmarks = (unit * self.landmarks).astype(np.float32)
        kernel = BlendFit(flat, np.arange(width), landmarks, found.weights @ last.weights)
        return CurveFit(self.columns, self.knots, unit * self.scales, kernel, self.usual), found.intercept


class ClassBlend:
    def __init__(self, background: Background) -> None:
        self._background, self._inputs = background, background.inputs
        self._recipe, self._standard = background.inputs.recipe, background.inputs.standard
        self._rank_share = self._recipe.optional("rank_share")

    def left_out(self, target: Target) -> Floats:
        """Each row's indicators as all other rows predict them, for a recipe without the kernel on ranks."""
        aims, settings = target.aims, self._recipe.settings
        base = self._background.best(settings["penalty_for_classes"], aims)
        return aims - self._line(base, target, settings["emphasis"]).left_out_residuals(aims)

    def fit(self, target: Target) -> Learned:
        aims, emphases = target.aims, self._recipe.series("emphasis")
        penalties = self._inputs.progress.quiet().over(self._recipe.series("penalty"))
        bases = (self._background.best(one, aims) for one in penalties)
        base = min(bases, key=lambda one: one.error(aims))
        share = 0 if base.is_small_block else self._rank_share
        errors = self._held_out_errors(base, target, emphases, share)
        best = int(np.square(errors).sum(axis=(1, 2)).argmin())
        last = target.link(aims - errors[best])

        line = self._line(base, target, emphases[best])
        slopes, smooth = line.solve((1 - share) * aims)
        intercept, favoured, curves = smooth.intercept, line.columns, None
        if share:
            curves, level = self._ranked(target).fitted(share * aims, last)
            intercept = intercept + level
            favoured = np.concatenate([curves.columns, favoured[~np.isin(favoured, curves.columns)]])
            favoured = favoured[: self._recipe.whole("favoured_features")]
        straight = LinearFit(slopes, intercept).followed_by(last)
        fitted, reads = assembled(base, line.columns, straight, smooth.weights @ last.weights, curves)
        return Learned(fitted, reads, favoured if len(favoured) < len(self._inputs.usable) else None)

    def _line(self, base: Base, target: Target, emphasis: float) -> Line:
        columns, (prior,) = self._correcting(base, target, base.smoother.residuals(target.aims), [emphasis])
        return Line.of(base, columns, prior)

    def _correcting(
        self, base: Base, target: Target, left: Floats, emphases: list[float], among: Bools | None = None
    ) -> tuple[Ints, list[Floats]]:
        """A prior for each emphasis. `left` is the kernel's residual, and zero outside `among`."""
        usable, recipe = self._inputs.usable, self._recipe
        if not (count := round(recipe.optional("correcting_features"))):
            columns, prior = most_relevant(
                self._standard, usable, target, recipe.whole("favoured_features"), among
            )
            return columns, [emphasis * prior for emphasis in emphases]
        pulls = squares((left.T.astype(np.float32) @ self._standard).T)[usable]
        best, taper = tapered(pulls, count, 2)
        share = 1 if among is None else among.mean()
        own = earned(pulls, best, taper, share * base.room(usable[best]), target.aims / share, left, recipe)
        return usable[best], [own + emphasis * taper for emphasis in emphases]

    def _ranked(self, target: Target, among: Bools | None = None) -> _Ranked:
        usable, recipe = self._inputs.usable, self._recipe
        merit = relevance(self._standard, target, among)[usable]
        best, prior = tapered(merit, recipe.whole("ranked_features"), 1)
        order = np.lexsort((best, -prior))
        columns, prior = usable[best[order]], prior[order]
        features = self._standard[:, columns]
        knots = knots_of(features, recipe.whole("rank_segments")).astype(np.float64)
        ranks = heights(features, knots)
        scales = np.sqrt(RANK_SPREAD * prior / (ranks.var(axis=0) + 1e-2))
        ranks -= (usual := ranks.mean(axis=0))
        ranks *= scales
        landmarks = rank_landmarks(len(ranks), recipe)
        return _Ranked(
            columns, knots, usual, scales, ranks[landmarks], rank_smoother(ranks, landmarks, recipe)
        )

    def _held_out_errors(self, base: Base, target: Target, emphases: list[float], share: float) -> Floats:
        """Cross-validation errors for each emphasis, with the features favoured anew in each fold."""
        aims = target.aims
        errors = np.zeros((len(emphases), *aims.shape))
        for held in target.folds(self._recipe.whole("inner_folds")):
            self._inputs.progress.check()
            left = base.smoother.residuals_without(held, aims)
            columns, priors = self._correcting(base, target, left * ~held[:, None], emphases, ~held)
            errors[:, held] = (1 - share) * _fold_errors(base, self._standard[:, columns], priors, aims, held)
            if share:
                errors[:, held] += (
                    share * self._ranked(target, ~held).smoother.residuals_without(held, aims)[held]
                )
        return errors


def _fold_errors(base: Base, features: Floats, priors: list[Floats], aims: Floats, held: Bools) -> Floats:
    """The errors on the `held` rows of a line fitted to the others, under each prior."""
    width = features.shape[1]
    left = base.smoother.residuals_without(held, np.column_stack([features, aims]))
    products = features[~held].T @ left[~held]
    slopes = [gain(products[:, :width], prior) @ products[:, width:] for prior in priors]
    return left[held, width:] - left[held, :width] @ np.array(slopes)
