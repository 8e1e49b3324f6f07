"""How alike samples are, judged blind to the outcome from an even sample of the features."""

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.guards.association import unit_columns
from confomics.guards.columns import evenly
from confomics.parallel import blocks

_FEATURES = 1500
_FITTED_ROWS = 150
_MOST_PAIRS = 300
_MOST_TWINS = 7
_CLEARLY_CLOSER = 0.85  # The share of strangers who are less alike than a typical pair.
_BY_CHANCE = 1e-4


class Likeness:
    """Profiles whose products are correlations: as measured, and without the cohort's broadest trends.

    A patient's tumour and normal tissue resemble each other only once the trend of tissue is gone.
    """

    def __init__(self, values: Matrix) -> None:
        standard = _standardised(values)
        fitted = standard[evenly(len(standard), _FITTED_ROWS)]
        trends = np.linalg.eigh(fitted @ fitted.T)[1][:, ::-1][:, : min(10, min(fitted.shape) // 8)]
        axes = _unit_rows(trends.T @ fitted)
        self.views = (_unit_rows(standard), _unit_rows(standard - standard @ axes.T @ axes))

    def within(self, groups: Ints) -> float:
        """From 0 to 1, how much more alike a group's samples are than strangers; 0 unless clearly so.

        The strangers come from neighbouring groups, since people of nearly the same age, or with
        nearly the same number, resemble each other too. A negative group is unknown.
        """
        from scipy.special import gammaincc

        random = np.random.default_rng(0)
        rows = random.permutation(np.flatnonzero(groups >= 0))
        rows = rows[np.argsort(groups[rows], kind="stable")]
        mates = _pairs(rows, groups, [1], same=True)
        reach = int(np.bincount(groups[rows]).max())
        strangers = _pairs(rows, groups, list(range(1, min(reach, 20) + 4)), same=False)
        best = 0.0
        for view in self.views:
            usual = np.sort(_correlations(view, strangers))
            above = len(usual) - np.searchsorted(usual, _correlations(view, mates) - 1e-6)
            p_values = (above + 1) / (len(usual) + 1)
            clear = np.median(p_values) <= 1 - _CLEARLY_CLOSER
            if clear and gammaincc(len(p_values), -np.log(p_values).sum()) < _BY_CHANCE:
                best = max(best, 1 - float(p_values.mean()))
        return best

    def twinned_among(self, first: int) -> Bools:
        """For each later sample, whether one of the `first` is far closer to it than the others are."""
        view, found = self.views[0], []
        for span in blocks(len(view) - first, 500):
            alike = np.sort(view[first:][span] @ view[:first].T, axis=1)
            usual = alike[:, 3 * first // 4] - alike[:, first // 4]
            found.append(_is_clear(alike[:, -1], alike[:, -2], usual))
        return np.concatenate(found)

    def share_with_twins(self) -> float:
        """Roughly, from a few of the samples."""
        return float(np.mean([bool(circle) for circle in self._circles(evenly(len(self.views[0]), 100))]))

    def twins(self) -> Ints:
        """For each sample, the first of the few that are far closer to it than anyone else, or itself."""
        rows = np.arange(len(self.views[0]))
        circles = [circle for span in blocks(len(rows), 500) for circle in self._circles(rows[span])]
        return np.array(
            [
                min(circle) if circle and all(circles[other] == circle for other in circle) else row
                for row, circle in enumerate(circles)
            ]
        )

    def _circles(self, rows: Ints) -> list[frozenset[int]]:
        """For each row, itself and the samples that are clearly nearest; empty if none are."""
        view = self.views[0]
        alike = view[rows] @ view.T
        nearest = np.argpartition(-alike, _MOST_TWINS + 1, axis=1)[:, : _MOST_TWINS + 2]
        nearest = np.take_along_axis(nearest, np.argsort(-np.take_along_axis(alike, nearest, 1)), 1)
        top = np.take_along_axis(alike, nearest, 1)[:, 1:]
        low, high = np.percentile(alike[:, evenly(len(view), 200)], [25, 75], axis=1)
        clear = _is_clear(top[:, :-1], top[:, 1:], (high - low)[:, None])
        sizes = np.where(clear.any(axis=1), ((top[:, :-1] - top[:, 1:]) * clear).argmax(axis=1) + 2, 0)
        return [frozenset(row[:size]) for row, size in zip(nearest.tolist(), sizes, strict=True)]


def _is_clear(nearer: Floats, further: Floats, usual_spread: Floats) -> Bools:
    gaps = nearer - further
    return (gaps > 2.5 * usual_spread) | ((gaps > 1 - nearer) & (gaps > 0.2))


def _standardised(values: Matrix) -> Floats:
    offered = evenly(values.shape[1], 4 * _FEATURES)
    probe = np.sort(values[np.ix_(evenly(len(values), 40), offered)], axis=0)
    variety = np.count_nonzero(np.diff(probe, axis=0) > 0, axis=0)
    richest = np.argsort(-variety, kind="stable")[: min(_FEATURES, np.count_nonzero(variety))]
    chosen = values.take(np.sort(offered[richest]), axis=1)
    sizes = np.abs(probe[:, richest])
    floor = np.percentile(sizes[sizes > 0], 10) if (sizes > 0).any() else 1.0
    # Counts and intensities are skewed, and a few large ones would decide everything.
    spread = np.arcsinh(chosen / np.float32(floor)) if not (probe < 0).any() else chosen
    return (unit_columns(spread) * np.float32(len(values) ** 0.5)).clip(-3, 3)


def _unit_rows(values: Floats) -> Floats:
    lengths = np.linalg.norm(values, axis=1, keepdims=True)
    return values / np.where(lengths > 0, lengths, 1)


def _pairs(rows: Ints, groups: Ints, steps: list[int], same: bool) -> Ints:
    pairs = np.vstack([np.c_[rows[:-step], rows[step:]] for step in steps])
    pairs = pairs[(groups[pairs[:, 0]] == groups[pairs[:, 1]]) == same]
    return pairs[evenly(len(pairs), _MOST_PAIRS)]


def _correlations(view: Floats, pairs: Ints) -> Floats:
    return np.einsum("ij,ij->i", view[pairs[:, 0]], view[pairs[:, 1]])
