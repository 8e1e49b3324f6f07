"""What a transductive refit works on."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from confomics.arrays import Array, Bools, Floats, Ints, Matrix
from confomics.models.pipeline import Training
from confomics.models.recipe import Recipe
from confomics.progress import Progress


class Known(Protocol):
    """The training samples that a new one joins."""

    @property
    def recipe(self) -> Recipe: ...
    @property
    def values(self) -> Matrix: ...
    @property
    def keys(self) -> Array: ...
    @property
    def observed(self) -> Floats: ...
    @property
    def groups(self) -> Ints: ...


class Shortcut(Protocol):
    """To the answers that a bag for each new sample would give."""

    at_once: int

    def takes(self, samples: Matrix, keys: Array) -> Bools: ...

    def answers(self, samples: Matrix, keys: Array, groups: Ints) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Bag:
    """Samples without an order: the training sees them sorted by content, so cannot tell which is new."""

    training: Training
    order: Ints
    keys: Array
    observed: Floats  # A row for each sample. That of the new sample is a placeholder, or its patient's.
    groups: Ints
    new: int | None  # The row of the sample whose outcome is unknown, if there is one.
    has_stranger: bool = False  # That sample is of no known patient, and so takes nobody's place.

    @classmethod
    def of(
        cls,
        recipe: Recipe,
        values: Matrix,
        keys: Array,
        observed: Floats,
        groups: Ints,
        new: int | None,
        progress: Progress,
    ) -> "Bag":
        order = np.argsort(keys, kind="stable")
        return cls(
            Training(recipe, values, order, progress.quiet(), refits=True), order, keys, observed, groups, new
        )
