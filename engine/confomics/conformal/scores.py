"""How strange each class would be for a sample, given a model's class probabilities."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from confomics.arrays import Floats


def hinge(probabilities: Floats) -> Floats:
    """One minus the class's probability, as log-odds: the order is the same, and no scores tie at 0 or 1."""
    others = probabilities @ (1 - np.eye(probabilities.shape[-1]))
    return np.log(others + 1e-300) - np.log(probabilities + 1e-300)


def margin(probabilities: Floats) -> Floats:
    """How far the best other class is ahead."""
    return _best_other(probabilities) - probabilities


def _best_other(values: Floats) -> Floats:
    """For each class, the largest value among the others. NumPy is slow to sort a short last axis."""
    best = second = np.full(values.shape[:-1], -np.inf, values.dtype)
    for one in np.moveaxis(values, -1, 0):
        best, second = np.maximum(best, one), np.maximum(second, np.minimum(best, one))
    return np.where(values == best[..., None], second[..., None], best[..., None])


def margin_odds(probabilities: Floats) -> Floats:
    """log((1 + margin) / (1 - margin)): the order is the same, and no scores tie at -1 or 1."""
    others = probabilities @ (1 - np.eye(probabilities.shape[-1]))
    rival, rivals_others = _best_other(probabilities), -_best_other(-others)
    return np.log(others + rival + 1e-300) - np.log(probabilities + rivals_others + 1e-300)


def aps(probabilities: Floats) -> Floats:
    """The probability of every class that is at least as likely (adaptive prediction sets)."""
    as_likely = [
        probabilities * (probabilities >= own[..., None]) for own in np.moveaxis(probabilities, -1, 0)
    ]
    return np.stack([likely.sum(axis=-1) for likely in as_likely], axis=-1)


@dataclass(frozen=True)
class Score:
    of: Callable[[Floats], Floats]
    label: str
    description: str
    citation: str = ""


SCORES = {
    "hinge": Score(hinge, "Inverse probability (hinge)", "one minus the class probability"),
    "margin": Score(margin, "Margin", "the margin"),
    "margin-odds": Score(margin_odds, "Margin, as log-odds", "the margin to the likeliest other class"),
    "aps": Score(
        aps,
        "Adaptive sets (APS)",
        "the adaptive (APS) score",
        "Romano Y, Sesia M, Candès EJ. Classification with valid and adaptive coverage. NeurIPS, 2020.",
    ),
}


def class_scores(name: str, probabilities: Floats) -> Floats:
    # Rounding keeps equal scores equal, in whichever order their sums were taken.
    return SCORES[name].of(probabilities).astype(np.float32)
