"""What is known of each sample at every level, and the answers that this gives at one."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self, TypeVar

import numpy as np

from confomics.arrays import Array, Bools, Floats, Ints, places

_USUAL_LEVELS = (*(percent / 100 for percent in range(50, 100)), 0.975, 0.995, 0.999)


def offered_levels(chosen: float) -> tuple[float, ...]:
    """The levels for which a new run keeps its intervals."""
    return tuple(sorted({*_USUAL_LEVELS, chosen}))


@dataclass(frozen=True, eq=False)
class Evidence:
    """Every array, here and in a subclass, has a row for each sample."""

    plain: Floats  # The plain model's output: its support for each class, or a number in its own units.

    def take(self, rows: Ints) -> Self:
        return replace(self, **{name: array[rows] for name, array in self.arrays().items()})

    def arrays(self) -> dict[str, Any]:
        found = ((one.name, getattr(self, one.name)) for one in fields(self))
        return {name: value for name, value in found if isinstance(value, np.ndarray)}


E = TypeVar("E", bound=Evidence)


def gathered(parts: Sequence[tuple[Ints, E]], rows: Ints) -> E:
    """The evidence for `rows`, from parts that each hold some rows."""
    arrays, first = [part.arrays() for _, part in parts], parts[0][1]
    joined: dict[str, Any] = {name: np.concatenate([one[name] for one in arrays]) for name in arrays[0]}
    return replace(first, **joined).take(places(np.concatenate([held for held, _ in parts]), rows))


@dataclass(frozen=True, eq=False)
class Answers:
    kind: Array  # "single", "uncertain", "none", "interval" or "withheld".
    prediction: Array  # The plain model's best guess within the answer: a class position, or a number.
    known: Bools
    covered: Bools  # False where the truth is unknown.
    regions: Bools | None = None  # By sample and class.
    lower: Floats | None = None
    upper: Floats | None = None
