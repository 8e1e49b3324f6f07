"""Exact transductive intervals, for residuals that are piecewise linear in the unknown outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.conformal.ranks import weight_to_reach


@dataclass(frozen=True, eq=False)
class Piece:
    """For outcomes from `start` to `end`. The new sample's residual is u = outcome - `predicted`."""

    start: float
    end: float
    predicted: float
    offsets: Floats  # A peer's residual is its offset plus its slope times u.
    slopes: Floats

    def levelling_off(self, low: float, high: float) -> list["Piece"]:
        """Where the peers' residuals stop following the outcome below `low` and above `high`."""

        def flat(start: float, end: float, at: float) -> Piece:
            offsets = self.offsets + self.slopes * (at - self.predicted)
            return Piece(start, end, self.predicted, offsets, np.zeros_like(offsets))

        inside = replace(self, start=max(self.start, low), end=min(self.end, high))
        below = [flat(self.start, min(self.end, low), low)] if self.start < low else []
        above = [flat(max(self.start, high), self.end, high)] if self.end > high else []
        return [*below, *([inside] if inside.start <= inside.end else []), *above]


def bounds(pieces: Sequence[Piece], levels: Sequence[float]) -> Floats:
    """The lowest and highest outcome that each level keeps. The kept set can have gaps."""
    outcomes, stranger = (np.concatenate(part) for part in zip(*map(_turning_points, pieces), strict=True))
    # Where a level keeps nothing, the likeliest outcome stands in.
    needed = np.minimum(_stranger_peers_needed(len(pieces[0].offsets), tuple(levels)), stranger.max())
    upwards = np.argsort(outcomes)
    return np.array(
        [
            outcomes[order][np.searchsorted(np.maximum.accumulate(stranger[order]), needed, side="left")]
            for order in (upwards, upwards[::-1])
        ]
    )


@lru_cache(maxsize=64)
def _stranger_peers_needed(peers: int, levels: tuple[float, ...]) -> Ints:
    return peers + 1 - weight_to_reach(levels, peers + 1)


def _turning_points(piece: Piece) -> tuple[Floats, Ints]:
    """The outcomes at which a peer's residual equals the new one's, and how many are as large there."""
    with np.errstate(divide="ignore", invalid="ignore"):
        roots = np.array([piece.offsets / (1 - piece.slopes), -piece.offsets / (1 + piece.slopes)])
    roots[:, np.isnan(roots).any(axis=0)] = [[-np.inf], [np.inf]]  # Equal everywhere.
    low, high = np.sort(roots + piece.predicted, axis=0)
    points = np.concatenate([low, high, [piece.start, piece.end]])
    points = points[(points >= piece.start) & (points <= piece.end)]
    # A peer is stranger between its roots or, if its residual is the steeper, outside them.
    steep = np.abs(piece.slopes) > 1
    between = np.sort(low[~steep]).searchsorted(points, "right") - np.sort(high[~steep]).searchsorted(
        points, "left"
    )
    gap = steep & (low < high)
    in_gap = np.sort(low[gap]).searchsorted(points, "left") - np.sort(high[gap]).searchsorted(points, "right")
    return points, between + np.count_nonzero(steep) - in_gap
