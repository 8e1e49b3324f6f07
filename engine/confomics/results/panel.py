"""A locked list of features: who is on it, its formula, and what other sizes would give. No patient's row."""

from dataclasses import dataclass

from confomics.arrays import Floats

REFERENCE, REQUIRED, CHOSEN = "reference", "required", "chosen"


@dataclass(frozen=True)
class StandIn:
    name: str
    symbol: str
    correlation: float


@dataclass(frozen=True)
class Member:
    name: str
    symbol: str
    role: str
    stability: float  # The share of the evaluation's fits that picked it too.
    stand_ins: tuple[StandIn, ...]


@dataclass(frozen=True, eq=False)
class Formula:
    """Each score is its intercept plus the sum of weight times value."""

    terms: tuple[str, ...]
    readings: tuple[str, ...]  # Of each term: its value, from the measurement x.
    weights: Floats  # By term and score.
    intercepts: Floats
    # With two classes and one score: the first is kept up to the former, and the second from the latter on.
    cuts: tuple[float, ...]


@dataclass(frozen=True)
class SizeCurve:
    """From the folds of the evaluation, each of which selected for itself."""

    sizes: tuple[int, ...]
    figures: tuple[dict[str, float], ...]  # From `Outcome.figures`, like the next.
    full_model: dict[str, float]
    recommended: int


@dataclass(frozen=True, eq=False)
class Panel:
    members: tuple[Member, ...]  # The best first, and the reference genes last.
    curve: SizeCurve
    formula: Formula | None = None  # A run has that of its model.
