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
from confomics.parallel import blocks
from confomics.progress import Progress


class Labelled(Protocol):
    """An outcome of classes."""

    @property
    def classes(self) -> tuple[str, ...]: ...
    def strata(self, observed: Floats) -> Ints: ...
    def target(self, observed: Floats) -> Target: ...
    def label_scores(self, probabilities: Floats) -> Floats: ...
    def p_values(
        self, rank: Callable[[Container[int]], tuple[Floats, Floats]], left_out: Bools | bool
    ) -> Floats: ...


def _p_values(
    outcome: Labelled, stranger: Bools, labels: Ints, peers: Bools, left_out: Bools | bool = False
) -> Floats:
    """`stranger` is by candidate and row, and `peers` by row. Both may have a first axis for the samples."""
    candidates = range(len(outcome.classes))

    def rank(apart: Container[int]) -> tuple[Floats, Floats]:
        pools = peers[..., None, :] & np.array([(labels == one) | (one not in apart) for one in candidates])
        sizes = 1 + pools.sum(axis=-1)
        return (1 + (pools & stranger).sum(axis=-1)) / sizes, 1 / sizes

    return outcome.p_values(rank, left_out)


class ClassRefits:
    def __init__(self, outcome: Labelled, bag: Bag) -> None:
        self._outcome, self._bag, self._known = outcome, bag, outcome.strata(bag.observed)
        self._has_twins = len(np.unique(bag.keys)) < len(bag.keys)
        self.at_once = bag.training.labellings_at_once(len(outcome.classes)) // (len(outcome.classes) - 1)

    @cached
    def known_scores(self) -> Floats:
        return self._scores(self._known[None])[0]

    def answers(self, rows: Ints, levels: Sequence[float]) -> Floats:
        """A p-value for each row and class."""
        known, groups, candidates = self._known, self._bag.groups, np.arange(len(self._outcome.classes))
        own = np.arange(len(known)) == rows[:, None]
        labellings = np.where(own[:, None], candidates[:, None], known)
        is_known = candidates == known[rows, None]
        fresh = ~is_known | (self._bag.new is not None)
        scores = np.empty(labellings.shape, np.float32)
        wanted = labellings[fresh]
        parts = blocks(len(wanted), self._bag.training.labellings_at_once(len(candidates)))
        scores[fresh] = np.concatenate([self._scores(wanted[part]) for part in parts])
        if not fresh.all():
            scores[~fresh] = self.known_scores
        stranger = scores >= scores[np.arange(len(rows)), :, rows, None]
        peers = ~own & (groups == groups[rows, None])
        return _p_values(self._outcome, stranger, known, peers, is_known & (not self._bag.has_stranger))

    def _scores(self, labellings: Ints) -> Floats:
        keys = np.broadcast_to(self._bag.keys, labellings.shape)
        # Rows with the same values are told apart by their label alone.
        orders = np.lexsort((labellings, keys)) if self._has_twins else self._bag.order[None]
        labels = np.take_along_axis(labellings, orders, 1)
        targets = [self._outcome.target(one[:, None] * 1.0) for one in labels]
        of_each = self._outcome.label_scores(self._bag.training.own_probabilities(targets))
        ordered = np.take_along_axis(of_each, labels[..., None], 2)[..., 0]
        if self._has_twins:
            changes = (np.diff(np.take_along_axis(keys, orders, 1)) != 0) | (np.diff(labels) != 0)
            starts = np.flatnonzero(np.pad(changes, ((0, 0), (1, 0)), constant_values=True))
            highest = np.maximum.reduceat(ordered.ravel(), starts)
            ordered = np.repeat(highest, np.diff(starts, append=labels.size)).reshape(labels.shape)
        scores = np.empty_like(ordered)
        np.put_along_axis(scores, orders, ordered, 1)
        return scores


class JoinedClasses:
    """The same p-values for many new samples at once, where the learner can update a refit."""

    @classmethod
    def of(cls, outcome: Labelled, known: Known) -> "JoinedClasses | None":
        keys, order = np.unique(known.keys, return_index=True)
        if len(keys) < len(known.keys):
            return None
        joining = learner_of(known.recipe).joining(known.recipe, known.values, order, classes=True)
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

    def answers(
        self, samples: Matrix, keys: Array, groups: Ints, levels: Sequence[float], progress: Progress
    ) -> Floats:
        probabilities = self._joining.probabilities(samples, self._keys.searchsorted(keys), self._members)
        scores = self._outcome.label_scores(probabilities)[:, self._members].reshape(probabilities.shape[:-1])
        stranger = scores[..., :-1] >= scores[..., -1:]
        return _p_values(self._outcome, stranger, self._labels, self._groups == groups[:, None])
