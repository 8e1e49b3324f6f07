"""A grown forest."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.models.fitted import Fitted
from confomics.parallel import blocks

_LEAST_VOTE = 1e-6


@dataclass(frozen=True, eq=False)
class ForestFit(Fitted):
    """The nodes of all trees, end to end. A leaf is its own child."""

    roots: Ints
    feature: Ints
    threshold: Floats
    children: Ints  # Left and right.
    value: Floats
    classifies: bool
    kind: Literal["forest"] = "forest"

    def leaves(self, standard: Floats) -> Ints:
        node = np.tile(self.roots, len(standard))
        sample = np.repeat(np.arange(len(standard)), len(self.roots))
        moving = np.arange(len(node))
        while len(moving):
            here = node[moving]
            right = standard[sample[moving], self.feature[here]] > self.threshold[here]
            node[moving] = there = self.children[here, right.astype(np.intp)]
            moving = moving[there != here]
        return node.reshape(len(standard), len(self.roots))

    def votes(self, standard: Floats) -> Floats:
        parts = blocks(len(standard), 500) or [slice(0)]
        return np.vstack([self.value[self.leaves(standard[rows])].mean(axis=1) for rows in parts])

    def outputs(self, standard: Floats) -> Floats:
        return self.from_votes(self.votes(standard))

    def from_votes(self, votes: Floats) -> Floats:
        return np.log(votes + _LEAST_VOTE) if self.classifies else votes

    def contributions(self, standard: Floats) -> tuple[Floats, Floats]:
        """Exact for the votes. For classes they are then stretched to add up on the scale of log-odds."""
        usual = self.votes(np.zeros((1, standard.shape[1])))[0]
        found = np.zeros((*standard.shape, len(usual)))
        for row, sample in enumerate(standard):
            found[row] = self._shares_of_votes(sample)
        if self.classifies:
            change = found.sum(axis=1, keepdims=True) / (usual + _LEAST_VOTE)
            stretch = np.divide(np.log1p(change), change, out=np.ones_like(change), where=change != 0)
            found *= stretch / (usual + _LEAST_VOTE)
        return self.from_votes(usual), found

    def _shares_of_votes(self, sample: Floats) -> Floats:
        """Follows every path that some mixture of the sample and the mean would take.

        A leaf that needs `a` features from the sample and `b` from the mean gives each of the first
        (a - 1)! b! / (a + b)! of its value, and takes a! (b - 1)! / (a + b)! for each of the others.
        """
        from scipy.special import beta

        shares = np.zeros((len(sample), self.value.shape[1]))
        sample_right, mean_right = sample[self.feature] > self.threshold, self.threshold < 0
        node = self.roots
        # For each path: the features at which it forked, and +1 where it kept to the sample, else -1.
        forks, sides = np.zeros((2, len(node), 0), np.int64)
        while len(node):
            ended = self.children[node, 0] == node
            path, step = np.nonzero(sides * ended[:, None])
            side = sides[path, step]
            alike, unlike = ((sides[path] == sign * side[:, None]).sum(axis=1) for sign in (1, -1))
            np.add.at(
                shares, forks[path, step], (side * beta(alike, unlike + 1))[:, None] * self.value[node[path]]
            )

            node, forks, sides = node[~ended], forks[~ended], sides[~ended]
            settled = (sides * (forks == self.feature[node][:, None])).sum(axis=1)
            forking = (settled == 0) & (sample_right[node] != mean_right[node])
            twice = np.concatenate([np.arange(len(node)), np.flatnonzero(forking)])
            taken = np.concatenate([forking.astype(np.int64), np.full(forking.sum(), -1)])
            node = node[twice]
            forks = np.column_stack([forks[twice], self.feature[node]])
            sides = np.column_stack([sides[twice], taken])
            right = np.where(settled[twice] + taken < 0, mean_right[node], sample_right[node])
            node = self.children[node, right.astype(np.intp)]
        return shares / len(self.roots)
