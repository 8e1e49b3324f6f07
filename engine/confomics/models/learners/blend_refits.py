"""The blend in a transductive refit, where each row is answered by all others in closed form.

Leading axes make a stack of refits, so that many small ones share each call to NumPy.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from confomics.arrays import Floats, Ints, Matrix
from confomics.models.fitted import softmax
from confomics.models.learners.background import (
    JITTER,
    SMALL_BLOCK_LENIENCE,
    Background,
    Remembered,
    spread_over,
)
from confomics.models.learners.blend_fit import gaussian, squares
from confomics.models.learners.curves import centred_ranks
from confomics.models.learners.favouring import earned, tapered
from confomics.models.learners.lines import LeftOut, gain
from confomics.models.learners.stepwise import Candidates, Few, can_be_determined, few_that_outdo
from confomics.models.least_squares import KernelRidge, Ridge, Smoother, all_times, diagonal
from confomics.models.recipe import Recipe
from confomics.models.targets import Target, discriminant, f_statistics

RANK_SPREAD = 2  # The mean square of a row of weighted ranks. It sets the width of their kernel.


class Rows(Protocol):
    """The features of a bag, or of a stack of bags."""

    smoothers: list[Smoother]  # The rivals that need no outcome.
    small_blocks: int  # How many of the last are lines through a small block.
    width: int

    def pulls(self, vectors: Floats) -> Matrix:
        """Each standardised feature's sum of squared products with columns that each add up to zero."""

    def standard(self, columns: Ints) -> Floats: ...

    def features(self, columns: Ints, smoother: int) -> tuple[Floats, Floats]:
        """Standardised, and what one of the smoothers leaves of them."""

    def ranks(self, columns: Ints) -> Matrix:
        """Centred, in an array of their own."""

    def rows_at(self, places: Ints) -> Ints:
        """The rows that have these places in the bag's own order."""


class OneBag:
    def __init__(self, background: Background, penalty: float) -> None:
        self._standard = standard = background.inputs.standard
        self._bases = background.rivals(penalty)
        self._ranks = Remembered(lambda fresh: centred_ranks(standard[:, fresh].T).T, len(standard))
        self.smoothers = [base.smoother for base in self._bases]
        self.small_blocks = sum(base.is_small_block for base in self._bases)
        self.width = standard.shape[1]

    def pulls(self, vectors: Floats) -> Matrix:
        return squares(all_times(vectors.mT.astype(np.float32), self._standard).mT)

    def standard(self, columns: Ints) -> Floats:
        return self._bases[0].features(columns)

    def features(self, columns: Ints, smoother: int) -> tuple[Floats, Floats]:
        base = self._bases[smoother]
        return base.features(columns), base.unexplained(columns)

    def ranks(self, columns: Ints) -> Matrix:
        return self._ranks(columns)

    def rows_at(self, places: Ints) -> Ints:
        return places


def refitted(rows: Rows, members: Floats, recipe: Recipe) -> Floats:
    """Log-odds for the rows themselves, whose class indicators are `members`."""
    errors, best = _kernel_errors(rows, members, members, recipe)
    share = np.where(best < len(rows.smoothers) - rows.small_blocks, recipe.settings["rank_share"], 0)
    left_out = members - errors - share[..., None, None] * (_rank_errors(rows, members, recipe) - errors)
    weights, intercept = discriminant(members.astype(np.float64), left_out)
    # Selection flatters these rows, which makes the link too sure; the plain estimates temper it.
    linked = softmax(left_out @ weights + intercept[..., None, :])
    plain = softmax(recipe.settings["plain_odds"] * left_out)
    return np.log(plain + recipe.settings["link_share"] * (linked - plain))


def guided(
    rows: Rows, guides: Sequence[Target], aims: Floats, recipe: Recipe
) -> tuple[Floats, dict[int, Few]]:
    """For a number in one bag: errors by guide, and the guides that a few features may nearly determine."""
    if not (determinable := can_be_determined(guides[0])):
        warier = {"likely_from": recipe.settings["likely_from_for_events"]}
        recipe = replace(recipe, settings=recipe.settings | warier)
    stack = np.array([[one.aims for one in guides]])
    both = np.concatenate([stack, aims[None]], axis=-1)
    (errors,), _ = _kernel_errors(rows, stack.astype(np.float32), both, recipe)
    own, alone = squares(errors[..., 0]), np.min([one.error(stack)[0] for one in rows.smoothers], axis=0)
    candidates = Candidates(
        rows.width,
        lambda vector: rows.pulls(vector[None, None, :, None])[0, 0],
        lambda columns: rows.standard(columns[None, None])[0, 0].T,
    )
    found = {
        at: few_that_outdo(candidates, guide.aims[:, 0], alone[at], own[at], recipe)
        for at, guide in enumerate(guides)
        if determinable and own[at] < recipe.settings["sparse_hint_in_refits"] * alone[at]
    }
    return errors[..., 1:], {at: few for at, few in found.items() if few}


def rank_smoother(ranks: Floats, landmarks: Ints, recipe: Recipe) -> Smoother:
    """On weighted ranks. If every row is a landmark, their order does not matter."""
    penalty = recipe.settings["rank_penalty"]
    if landmarks.shape[-1] == ranks.shape[-2]:
        products = ranks @ ranks.mT
        lengths = diagonal(products).copy()
        return KernelRidge(gaussian(products, lengths, lengths), penalty)
    at = (*np.indices((*ranks.shape[:-2], 1), sparse=True)[:-1], landmarks)
    lengths = squares(ranks)
    near = gaussian(ranks @ ranks[at].mT, lengths, lengths[at])
    return Ridge(near, penalty * (near[at] + JITTER * np.eye(landmarks.shape[-1])))


def rank_landmarks(size: int, recipe: Recipe) -> Ints:
    return spread_over(
        size, size if size <= recipe.whole("rank_exact_rows") else recipe.whole("rank_landmarks")
    )


def _essential(vectors: Floats) -> Floats:
    """With two classes the columns are parallel, so one of their joint length does for both."""
    if vectors.shape[-1] != 2:
        return vectors
    first, second = vectors[..., :1], vectors[..., 1:]
    return np.copysign(np.hypot(first, second), first - second)


def _kernel_errors(rows: Rows, guide: Floats, aims: Floats, recipe: Recipe) -> tuple[Floats, Ints]:
    """Of the best smoother, with a line on the features that best explain what it leaves; and which it is.

    Every choice is made from `guide`, so the errors are linear in `aims`.
    """
    rivals = [(smoother, smoother.residuals(guide)) for smoother in rows.smoothers]

    def corrected(number: int) -> Floats:
        smoother, residuals = rivals[number]
        pulls = rows.pulls(_essential(residuals))
        columns, taper = tapered(pulls, recipe.whole("correcting_features"), 2)
        features, left = rows.features(columns, number)
        products = features.mT @ left
        prior = recipe.settings["emphasis"] * taper
        prior += earned(pulls, columns, taper, diagonal(products), guide, residuals, recipe)
        line = LeftOut(smoother, left, gain(products, prior.astype(left.dtype)))
        return line.errors(aims, residuals if aims is guide else smoother.residuals(aims))

    if len(rivals) == 1:
        return corrected(0), np.zeros(guide.shape[:-2], np.int64)
    errors = np.array([np.vecdot(squares(left), one.slack**-2) for one, left in rivals])
    errors[len(rivals) - rows.small_blocks :] *= SMALL_BLOCK_LENIENCE
    best = errors.argmin(axis=0)
    return np.sum([corrected(one) * (best == one)[..., None, None] for one in np.unique(best)], axis=0), best


def _rank_errors(rows: Rows, members: Floats, recipe: Recipe) -> Floats:
    """Of a kernel on the ranks of the features that best tell the classes apart, each taken alone."""
    size = members.shape[-2]
    sizes = members.sum(axis=-2, keepdims=True)
    contrasts = (members - sizes / size) / np.sqrt(np.maximum(sizes, 1) * size)
    merit = f_statistics(rows.pulls(_essential(contrasts)))
    columns, prior = tapered(merit, recipe.whole("ranked_features"), 1)
    ranks = rows.ranks(columns)
    ranks *= np.sqrt(RANK_SPREAD * size * prior / np.maximum(squares(ranks.mT), 1)).astype(np.float32)[
        ..., None, :
    ]
    smoother = rank_smoother(ranks, rows.rows_at(rank_landmarks(size, recipe)), recipe)
    return smoother.residuals(members) / smoother.slack[..., None]
