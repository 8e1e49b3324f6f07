"""Which patients fit, which calibrate and which are tested. A patient is always on one side only."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from confomics.arrays import Ints
from confomics.caching import cached
from confomics.conformal.ranks import patients_needed
from confomics.outcomes.kind import Outcome

LARGEST_CALIBRATION_SHARE = 0.6
_MOST_JURORS = 12


@dataclass(frozen=True, eq=False)
class Split:
    fit: Ints
    calibrate: Ints


@dataclass(frozen=True, eq=False)
class Fold:
    """Everything needed to make one predictor, and the rows that it answers."""

    training: Ints
    splits: tuple[Split, ...]
    test: Ints


@dataclass(frozen=True, eq=False)
class Roster:
    """Who can be split, and how. `patients`, `groups` and `strata` have an entry for every row."""

    labelled: Ints
    drawn: Ints  # One labelled row of each patient.
    answered: Ints  # The labelled rows, then the unlabelled rows of the same patients.
    patients: Ints
    groups: Ints
    strata: Ints
    per_class: bool
    level: float
    calibration_share: float
    folds: int
    repeats: int
    seed: int
    snug: bool = False  # Only as many calibrate as give the level exactly: a few more would overshoot it.
    sites: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # Of each row's patient, or -1.

    @cached
    def jurors(self) -> Ints:
        """The few rows from which the kind of values is judged. A split never lets them calibrate."""
        count = min(_MOST_JURORS, max(1, len(self.drawn) // 4))
        return np.random.default_rng([self.seed, 4]).permutation(self.drawn)[:count]

    @cached
    def pools(self) -> Ints:
        """A split that looks at the labels is valid only within the classes or groups that it balances."""
        return self._cells(self.strata if self.per_class else np.zeros_like(self.strata))

    def suited_to(self, outcome: Outcome) -> "Roster":
        if (share := outcome.blind_share(self.level, len(self.drawn))) is None:
            per_class = outcome.guarantee == "per-class"
            # Where classes share a pool, each needs every calibration patient that it can get.
            return replace(self, per_class=per_class, snug=self.snug and (per_class or not outcome.classes))
        return replace(
            self, per_class=False, snug=False, calibration_share=max(share, self.calibration_share)
        )

    def final_random(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, 2])

    def split(self, training: Ints, calibrating_patients: Ints) -> Split:
        held = np.isin(self.patients[training], calibrating_patients)
        return Split(training[~held], training[held])

    def hold_back(self, training: Ints, random: np.random.Generator) -> Split:
        """The usual share of each pool calibrates, or more where the level needs it and the pool allows."""
        members, needed = random.permutation(np.unique(self.patients[training])), patients_needed(self.level)
        free = ~np.isin(members, self.patients[self.jurors])
        taken = []
        for pool in np.unique(self.pools[members]):
            alike = self.pools[members] == pool
            size = min(math.ceil(self.calibration_share * alike.sum()), alike.sum() - 1)
            size = max(size, needed) if needed <= LARGEST_CALIBRATION_SHARE * alike.sum() else size
            size -= (size + 1) % (needed + 1) if self.snug and size > needed else 0
            taken.append(members[alike & free][:size])
        chosen = np.concatenate(taken)
        return self.split(training, chosen if len(chosen) else members[free][:1][: len(members) - 1])

    def tested(self, random: np.random.Generator) -> list[tuple[Ints, Ints]]:
        """The training and test rows of each fold of an evaluation."""
        parts = deal(self.patients[self.drawn], self._cells(self.strata), self.folds, random)
        return [
            (self.split(self.labelled, part).fit, self.split(self.answered, part).calibrate) for part in parts
        ]

    def _cells(self, strata: Ints) -> Ints:
        """For each patient number, a code for the set of strata and groups that their samples fall in."""
        cells: list[set[tuple[int, int]]] = [set() for _ in range(self.patients.max() + 1)]
        columns = (one[self.labelled].tolist() for one in (self.patients, self.groups, strata))
        for patient, group, stratum in zip(*columns, strict=True):
            cells[patient].add((group, stratum))
        codes: dict[frozenset[tuple[int, int]], int] = {}
        return np.array([codes.setdefault(frozenset(cell), len(codes)) for cell in cells])


@dataclass(frozen=True, eq=False)
class Splits:
    roster: Roster
    final: Fold
    evaluations: tuple[tuple[Fold, ...], ...]  # One for each repeat.


def deal(members: Ints, strata: Ints, count: int, random: np.random.Generator) -> list[Ints]:
    shuffled = random.permutation(members)
    dealt = shuffled[np.argsort(strata[shuffled], kind="stable")]
    return [dealt[start::count] for start in range(min(count, len(members)))]
