"""What a transductive refit works on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from confomics.arrays import Array, Bools, Floats, Ints, Matrix
from confomics.caching import cached
from confomics.data.identity import fingerprints
from confomics.models.learners import learner_of
from confomics.models.learners.learner import Joining, Updated
from confomics.models.pipeline import Training
from confomics.models.recipe import Recipe
from confomics.models.targets import Target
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

    def answers(
        self, samples: Matrix, keys: Array, groups: Ints, levels: Sequence[float], progress: Progress
    ) -> Floats: ...


class Refits(Protocol):
    """One bag, refitted under each outcome that a row could have."""

    at_once: int  # How many rows are worth answering together.

    @property
    def known_scores(self) -> Floats:
        """Each row's score, with all outcomes as they are."""

    def answers(self, rows: Ints, levels: Sequence[float]) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Bag:
    """Samples without an order: the training sees them sorted by content, so cannot tell which is new."""

    recipe: Recipe
    parts: tuple[Matrix, ...]  # Its rows, which are put together only if a refit starts from nothing.
    keys: Array
    observed: Floats  # A row for each sample. That of the new sample is a placeholder, or its patient's.
    groups: Ints
    progress: Progress
    new: int | None = None  # The row of the sample whose outcome is unknown, if there is one.
    has_stranger: bool = False  # That sample is of no known patient, and so takes nobody's place.
    updated: Updated | None = None

    @classmethod
    def of(cls, known: Known, progress: Progress) -> "Bag":
        return cls(known.recipe, (known.values,), known.keys, known.observed, known.groups, progress)

    @classmethod
    def joined(
        cls, known: Known, sample: Matrix, group: int, progress: Progress, replaces: int = -1
    ) -> "Bag":
        """With one more row, which may take the place of its own patient's sample."""
        others, is_stranger = np.arange(len(known.values)) != replaces, replaces < 0
        observed = known.observed[others]
        return cls(
            known.recipe,
            (known.values if is_stranger else known.values[others], sample),
            np.append(known.keys[others], fingerprints(sample)),
            np.vstack([observed, observed.min(axis=0) if is_stranger else known.observed[replaces]]),
            np.append(known.groups[others], group),
            progress,
            len(observed),
            is_stranger,
        )

    @cached
    def order(self) -> Ints:
        return np.argsort(self.keys, kind="stable")

    @cached
    def training(self) -> Training:
        values = np.concatenate(self.parts) if len(self.parts) > 1 else self.parts[0]
        return Training(self.recipe, values, self.order, self.progress.quiet(), refits=True)

    def left_out_residuals(self, guides: Sequence[Target], aims: Floats) -> Floats:
        """As `Training` gives them, in the order of the rows here."""
        if self.updated and (residuals := self.updated(guides, aims)) is not None:
            return residuals
        residuals, order = np.empty(aims.shape), self.order
        residuals[:, order] = self.training.left_out_residuals(
            [one.take(order) for one in guides], aims[:, order]
        )
        return residuals


class UpdatedBags:
    """The shortcut for an outcome whose refits need only `left_out_residuals`."""

    at_once = 1

    @classmethod
    def of(cls, known: Known, refits: Callable[[Bag], Refits]) -> "UpdatedBags | None":
        rows = np.arange(len(known.values))
        joining = learner_of(known.recipe).joining(known.recipe, known.values, rows, classes=False)
        return cls(known, joining, refits) if joining else None

    def __init__(self, known: Known, joining: Joining, refits: Callable[[Bag], Refits]) -> None:
        self._known, self._joining, self._refits = known, joining, refits

    def takes(self, samples: Matrix, keys: Array) -> Bools:
        return self._joining.takes(samples) & ~np.isin(keys, self._known.keys)

    def answers(
        self, samples: Matrix, keys: Array, groups: Ints, levels: Sequence[float], progress: Progress
    ) -> Floats:
        bag = Bag.joined(self._known, samples, groups[0], progress)
        bag = replace(bag, updated=self._joining.with_one_more(samples))
        return self._refits(bag).answers(np.array([bag.new]), levels)
