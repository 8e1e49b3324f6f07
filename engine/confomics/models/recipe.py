"""All that decides a fit, besides its data."""

from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any


@dataclass(frozen=True)
class Recipe:
    learner: str
    settings: dict[str, float]  # Every constant of the learner, so that a saved model outlives its defaults.
    features: int = 0  # How many MRMR keeps; 0 for no selection.
    fill_low: bool | None = None  # A gap takes the lowest value, not the mean. None: each fit judges.
    tune: bool = False
    difficulty: bool = False  # Also learn how large each sample's error is likely to be.
    seed: int = 0
    blocks: tuple[int, ...] = ()  # Widths of consecutive omics. Any further columns are one more block.
    estimator: Any = None  # A scikit-learn estimator, for the learner that wraps one. It is never saved.

    def whole(self, name: str) -> int:
        return round(self.settings[name])

    def optional(self, name: str) -> float:
        """A setting whose part is switched off at zero, as it is in a model that was saved without it."""
        return self.settings.get(name, 0)

    def series(self, name: str) -> list[float]:
        """The settings that `numbered` made."""
        keys = (f"{name}_{place}" for place in count(1))
        return [self.settings[key] for key in takewhile(self.settings.__contains__, keys)]


def numbered(name: str, *values: float) -> dict[str, float]:
    return {f"{name}_{place}": value for place, value in enumerate(values, 1)}
