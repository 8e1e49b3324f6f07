"""What some columns add to others, and what more patients would add."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Contender:
    """One model among several that were cross-validated on the same folds."""

    name: str
    patients: int  # In one fit, on average.
    columns: int
    merit: Estimate


@dataclass(frozen=True)
class Gain:
    """The merit of one contender less that of another."""

    of: str
    over: str
    difference: Estimate
    p_value: float  # Of the difference; two-sided.
    knows_more: float = 1.0  # A p-value: small if the first predicts what the second leaves unexplained.

    @property
    def adds(self) -> bool:
        return self.knows_more <= 0.05

    @property
    def verdict(self) -> str:
        return "better" if self.difference.low > 0 else "worse" if self.difference.high < 0 else "not shown"


@dataclass(frozen=True)
class Contest:
    measure: str  # "AUC".
    chance: float
    folds: int
    contenders: tuple[Contender, ...]
    gains: tuple[Gain, ...]
