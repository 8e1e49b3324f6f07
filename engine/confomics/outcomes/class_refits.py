"""Transductive p-values for classes: a refit under each label that a sample could have."""

from collections.abc import Callable, Container, Sequence
from typing import Protocol

import numpy as np

from confomics.arrays import Array, Bools, Floats, Ints, Matrix
from confomics.caching import cached
from confomics.models.learners import learner_of
from confomics.models.learners.learner import Joining
from confomics.models.targets import Target
from confomics.outcomes.bag import Bag, Known


class Labelled(Protocol):
    """An outcome of classes."""

    @property
    def classes(self) -> tuple[str, ...]: ...
    def strata(self, observed: Floats) -> Ints: ...
    def target(self, observed: Floats) -> Target: ...
    def label_scores(self, probabilities: Floats) -> Floats: ...
    def p_values(self, rank: Callable[[Container[int]], tuple[Floats, Floats]]) -> Floats: ...


def _p_values(outcome: Labelled, stranger: Bools, labels: Ints, peers: Bools) -> Floats:
    """`stranger` is by candidate and row, and `peers` by row. Both may have a first axis for the samples."""
    candidates = range(len(outcome.classes))

    def rank(apart: Container[int]) -> tuple[Floats, Floats]:
        pools = peers[..., None, :] & np.array([(labels == one) | (one not in apart) for one in candidates])
        sizes = 1 + pools.sum(axis=-1)
        return (1 + (pools & stranger).sum(axis=-1)) / sizes, 1 / sizes

    return outcome.p_values(rank)


class ClassRefits:
    def __init__(self, outcome: Labelled, bag: Bag) -> None:
        self._outcome, self._bag, self._known = outcome, bag, outcome.strata(bag.observed)
        self._has_twins = len(np.unique(bag.keys)) < len(bag.keys)

    @cached
    def known_scores(self) -> Floats:
        return self._scores(self._known)

    def answer(self, row: int, levels: Sequence[float]) -> Floats:
        """A p-value for each class."""
        others, groups, stranger = np.arange(len(self._known)) != row, self._bag.groups, []
        for label in range(len(self._outcome.classes)):
            labels = np.where(others, self._known, label)
            scores = self.known_scores if label == self._known[row] else self._scores(labels)
            stranger.append(scores >= scores[row])
        return _p_values(self._outcome, np.array(stranger), self._known, others & (groups == groups[row]))

    def _scores(self, labels: Ints) -> Floats:
        keys = self._bag.keys
        # Rows with the same values are told apart by their label alone.
        order = np.lexsort((labels, keys)) if self._has_twins else self._bag.order
        probabilities = self._bag.training.own_probabilities(self._outcome.target(labels[order, None] * 1.0))
        ordered = self._outcome.label_scores(probabilities)[np.arange(len(order)), labels[order]]
        if self._has_twins:
            changes = (np.diff(keys[order]) != 0) | (np.diff(labels[order]) != 0)
            starts = np.flatnonzero(np.append(True, changes))
            ordered = np.repeat(np.maximum.reduceat(ordered, starts), np.diff(starts, append=len(order)))
        scores = np.empty_like(ordered)
        scores[order] = ordered
        return scores


class JoinedClasses:
    """The same p-values for many new samples at once, where the learner can update a refit."""

    @classmethod
    def of(cls, outcome: Labelled, known: Known) -> "JoinedClasses | None":
        keys, order = np.unique(known.keys, return_index=True)
        if len(keys) < len(known.keys):
            return None
        joining = learner_of(known.recipe).joining(known.recipe, known.values, order)
        labels = outcome.strata(known.observed[order])
        return cls(outcome, joining, keys, labels, known.groups[order]) if joining else None

    def __init__(self, outcome: Labelled, joining: Joining, keys: Array, labels: Ints, groups: Ints) -> None:
        self._outcome, self._joining = outcome, joining
        self._keys, self._labels, self._groups = keys, labels, groups
        count = len(outcome.classes)
        self._members = np.eye(count, dtype=bool)[[np.append(labels, label) for label in range(count)], :]
        self.at_once = joining.at_once(count)

    def takes(self, samples: Matrix, keys: Array) -> Bools:
        """A twin of a known row has to tie with it exactly."""
        return self._joining.takes(samples) & (
            self._keys.take(self._keys.searchsorted(keys), mode="clip") != keys
        )

    def answers(self, samples: Matrix, keys: Array, groups: Ints) -> Floats:
        probabilities = self._joining.probabilities(samples, self._keys.searchsorted(keys), self._members)
        scores = self._outcome.label_scores(probabilities)[:, self._members].reshape(probabilities.shape[:-1])
        stranger = scores[..., :-1] >= scores[..., -1:]
        return _p_values(self._outcome, stranger, self._labels, self._groups == groups[:, None])
