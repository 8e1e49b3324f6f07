"""The blend for many numbers at once. They share the kernel and its decompositions.

Each outcome has a line on the few features that stand out for it. The kernel then fits the principal
components of what is left, each as far as leave-one-out bears out, so that related outcomes help each other.
"""

import math
from dataclasses import dataclass

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.models.fitted import LinearFit, SumFit
from confomics.models.learners.background import Background, Base
from confomics.models.learners.learner import Learned
from confomics.models.several import SeveralTarget, filled
from confomics.parallel import blocks

_PENALTIES = (0.1, 0.6, 3.0)
_CANDIDATES, _MOST_ON_A_LINE = 12, 20
_SCREENINGS, _FILLINGS = 2, 2
_VALUES_PER_BLOCK = 4_000_000


@dataclass(frozen=True, eq=False)
class SeveralFit:
    learned: Learned
    left_out: Floats  # Each row's outputs, with the kernel fitted to the other rows.


def fit_several(background: Background, target: SeveralTarget) -> SeveralFit:
    standard, progress = background.inputs.standard, background.inputs.progress
    bases = [background.rivals(penalty)[0] for penalty in _PENALTIES]
    known = (target.values - target.centres) / target.deviations
    columns: Ints = np.zeros(0, np.int64)
    slopes: Floats = np.zeros((0, known.shape[1]))
    for _ in range(_SCREENINGS):
        progress.check()
        columns, slopes = _lines(bases[1], background.inputs.usable, known, columns, slopes)
    lined = standard[:, columns] @ slopes
    rest = known - lined
    offsets = np.nansum(rest, axis=0) / target.measured.sum(axis=0).clip(1)
    left_out = np.broadcast_to(offsets, rest.shape)
    for _ in range(_FILLINGS):  # A gap's first value knows nothing of the features.
        aims = left_out + filled(rest - left_out)
        parts, left_out = _shared(bases, aims)

    reads = np.union1d(background.columns, columns)
    weights = np.zeros((len(reads), aims.shape[1]))
    weights[np.searchsorted(reads, columns)] = slopes
    smooth = [base.smoother.fit(part) for base, part in zip(bases, parts, strict=True)]
    intercept = aims.mean(axis=0) + sum(one.intercept for one in smooth)
    line = LinearFit(weights * target.deviations, target.centres + intercept * target.deviations)
    fits = bases[0].fitted(line, sum(one.weights for one in smooth) * target.deviations, reads)
    favoured = columns[np.argsort(-np.square(slopes).sum(axis=1), kind="stable")][:100]
    return SeveralFit(
        Learned(
            fits[0] if len(fits) == 1 else SumFit(tuple(fits)), reads, favoured if len(favoured) else None
        ),
        target.centres + target.deviations * (lined + left_out),
    )


def _shared(bases: list[Base], aims: Floats) -> tuple[list[Floats], Floats]:
    """The part of the aims that each smoother is to fit, and the leave-one-out estimates that this gives."""
    mean = aims.mean(axis=0)
    axes, sizes, directions = np.linalg.svd(aims - mean, full_matrices=False)
    components = axes * sizes
    # Leaving a row out pulls the mean away from it, which would count against any smoother.
    estimates = np.array([base.smoother.left_out(components) for base in bases]) + components / (
        len(aims) - 1
    )
    agreement, power = (estimates * components).sum(axis=1), np.square(estimates).sum(axis=1) + 1e-300
    strength = agreement.clip(0) ** 2 / power / (sizes**2 / len(aims) + 1e-300)
    shares = (agreement / power).clip(0, 1.2) * strength / (strength + 2)
    shares *= np.arange(len(bases))[:, None] == strength.argmax(axis=0)
    parts = [(components * share) @ directions for share in shares]
    return parts, mean + (estimates * shares[:, None]).sum(axis=0) @ directions


def _lines(base: Base, usable: Ints, known: Floats, columns: Ints, slopes: Floats) -> tuple[Ints, Floats]:
    """The features and their slopes by outcome. Taking out the earlier ones uncovers weaker effects."""
    standard, measured = base.standard, ~np.isnan(known)
    left = (base.smoother.residuals(np.nan_to_num(known - standard[:, columns] @ slopes)) * measured).astype(
        np.float32
    )
    count, bar = min(_CANDIDATES, len(usable)), 2 * math.log(len(usable)) + 3
    candidates = np.vstack(
        [
            usable[np.argpartition(-np.abs(left[:, part].T @ standard)[:, usable], count - 1)[:, :count]]
            for part in blocks(left.shape[1], _VALUES_PER_BLOCK // standard.shape[1])
        ]
    )
    lines = []
    for new, earlier, outcome, rows in zip(candidates, slopes.T, known.T, measured.T, strict=True):
        own = np.union1d(new, columns[earlier != 0])
        both = np.zeros((len(rows), len(own) + 1))
        if rows.any():
            both[rows] = np.column_stack([standard[np.ix_(rows, own)], outcome[rows]])
            both[rows] -= both[rows].mean(axis=0)
        picks, found = _stepwise(both.T @ base.smoother.residuals(both), int(rows.sum()), bar)
        lines.append((own[picks], found))
    columns = np.unique(np.concatenate([own for own, _ in lines]))
    slopes = np.zeros((len(columns), len(lines)))
    for at, (own, found) in enumerate(lines):
        slopes[np.searchsorted(columns, own), at] = found
    return columns, slopes


def _stepwise(products: Floats, rows: int, bar: float) -> tuple[list[int], Floats]:
    """The outcome is the last column. A feature enters while its F statistic is above `bar`."""
    left, picks = products, list[int]()
    while len(picks) < min(_MOST_ON_A_LINE, rows // 5):
        room = np.where(left.diagonal()[:-1] > 1e-3, left.diagonal()[:-1], np.inf)
        gains = left[-1, :-1] ** 2 / room
        pick = int(gains.argmax())
        if gains[pick] <= max(1e-9, bar * (left[-1, -1] - gains[pick]) / (rows - len(picks) - 2)):
            break
        picks.append(pick)
        left = left - np.outer(left[pick], left[pick] / room[pick])
    return picks, np.linalg.solve(products[np.ix_(picks, picks)] + np.eye(len(picks)), products[picks, -1])
