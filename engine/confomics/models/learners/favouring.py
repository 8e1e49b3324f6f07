"""Which features get a linear term in the blend, and how much freedom each has (its prior variance)."""

import math
from collections.abc import Callable

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.models.recipe import Recipe
from confomics.models.targets import Target, relevance

_MEDIAN_OF_CHI_SQUARE = 0.455
_FEATURES_FOR_A_TYPICAL_VALUE = 200
_STEEPNESS = 4  # Of the fading at the cut.
_LARGEST_PRIOR = 1e4  # Next to no penalty, and still a solvable system.


def largest(merit: Floats, count: int) -> Ints:
    """Positions of the largest values, best first; ties go to the earlier position."""
    count = min(count, len(merit))
    candidates = np.flatnonzero(merit >= np.partition(merit, -count)[-count])
    return candidates[np.argsort(-merit[candidates], kind="stable")[:count]]


def most_relevant(
    standard: Matrix, usable: Ints, target: Target, count: int, among: Bools | None = None
) -> tuple[Ints, Floats]:
    """For classes: the largest F statistics. The priors add up to one."""
    merit = relevance(standard, target, among)[usable]
    best = largest(merit, count)
    prior = np.square(merit[best].astype(np.float64)) + 1e-30
    return usable[best], prior / prior.sum()


def tapered(merit: Floats, count: int, power: float) -> tuple[Ints, Floats]:
    """The best positions in any order, with priors that add up to one and fade to nothing at the cut.

    So a feature that just makes the cut has next to no say, and a tie there needs no breaking.
    """
    if merit.shape[-1] <= count:
        best, margins = (
            np.broadcast_to(np.arange(merit.shape[-1]), merit.shape),
            merit.astype(np.float64) ** power,
        )
    else:
        best = np.argpartition(merit, -count - 1)[..., -count - 1 :]
        margins = np.take_along_axis(merit, best, -1).astype(np.float64) ** power
        best, margins = best[..., 1:], margins[..., 1:] - margins[..., :1]
    return best, margins / (margins.sum(axis=-1, keepdims=True) + 1e-300)


def earned(
    pulls: Floats, best: Ints, taper: Floats, room: Floats, aims: Floats, residuals: Floats, recipe: Recipe
) -> Floats:
    """Priors for the `best` features, which grow with how far each outdoes the best by chance.

    A weak signal thus leaves the kernel alone. `room` is what the kernel leaves of each one's sum of squares.
    """
    size, freedom = aims.shape[-2], max(1, aims.shape[-1] - 1)  # Class indicators add up to one.
    noise = np.einsum("...ij,...ij->...", aims, residuals)[..., None] / (size * freedom)
    by_chance = 2 * math.log(pulls.shape[-1] + 1) + 1.5 * (freedom - 1)  # The largest of so many chi-squares.
    room = np.maximum(room, 1e-3)
    standing = np.take_along_axis(pulls, best, -1) / (room * np.maximum(noise, 1e-9) * by_chance)
    likely, sure = (standing - recipe.optional("likely_from")).clip(0), (standing - 1).clip(0)
    gains = recipe.optional("likely_gain") * likely + recipe.optional("sure_gain") * sure
    return gains / room * np.minimum(_STEEPNESS * best.shape[-1] * taper, 1)


def standing_out(
    standard: Matrix,
    usable: Ints,
    target: Floats,
    residual: Floats,
    room: Callable[[Ints], Floats],
    count: int,
    doubt: float,
) -> tuple[Ints, Floats]:
    """For a number: features that explain more of the `residual` so far than chance would.

    `room` gives the sum of squares of each column that the kernel leaves unexplained.
    `doubt` is how quickly a feature loses its freedom as its false discovery rate grows.
    """
    noise = float(target @ residual) / len(target)
    if noise <= 0:
        return usable[:0], np.zeros(0)
    pull = (residual / math.sqrt(noise)).astype(np.float32) @ standard
    columns = usable[largest(np.abs(pull[usable]), 2 * count)]
    left = np.maximum(room(columns), 1e-9)
    chi_square = np.square(pull[columns]) / left
    if len(usable) > _FEATURES_FOR_A_TYPICAL_VALUE:
        # Most features of a genome are irrelevant, so the typical one shows what chance looks like.
        typical = usable[:: len(usable) // _FEATURES_FOR_A_TYPICAL_VALUE]
        usual = np.median(np.square(pull[typical]) / np.maximum(room(typical), 1e-9))
        chi_square /= max(usual / _MEDIAN_OF_CHI_SQUARE, 1e-9)
    best = largest(chi_square, count)
    p_values = np.array([math.erfc(value) for value in np.sqrt(chi_square[best] / 2).tolist()])
    false_discovery = p_values * len(usable) / np.arange(1, len(best) + 1)
    prior = (1 - false_discovery).clip(0) ** doubt * np.square(pull[columns[best]] / left[best])
    if prior.any():
        # Features that stand in for each other would each claim the whole effect.
        prior /= math.sqrt(prior.sum() / prior.max())
    return columns[best][prior > 0], prior[prior > 0].clip(max=_LARGEST_PRIOR)
