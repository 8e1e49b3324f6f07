"""What every conformal method offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol, Self

import numpy as np

from confomics.arrays import Ints, Matrix, places
from confomics.methods.problem import Problem
from confomics.methods.splits import Fold, Roster, Split, Splits
from confomics.models.learners.learner import Learner
from confomics.outcomes.evidence import Evidence
from confomics.outcomes.kind import Outcome
from confomics.outcomes.scorer import HeldOut, Scorer
from confomics.progress import SILENT, Progress

_TUNING_COST = 10


class Predictor(Protocol):
    """What answers new samples."""

    @property
    def plain(self) -> Scorer: ...
    @property
    def held_out(self) -> HeldOut | None: ...
    @property
    def columns(self) -> Ints:
        """The features that it reads."""

    def within(self, kept: Ints) -> Self:
        """The same, for a matrix that has only the `kept` columns."""

    def verify(self, outcome: Outcome, progress: Progress) -> None:
        """Refuse if this computer would not give the answers that were evaluated."""

    def evidence(
        self,
        outcome: Outcome,
        values: Matrix,
        rows: Ints,
        groups: Ints,
        levels: tuple[float, ...],
        progress: Progress = SILENT,
    ) -> Evidence:
        """`groups` has an entry for every row of `values`."""


@dataclass(frozen=True, eq=False)
class Repeat:
    """The labelled samples, each answered without its own patient."""

    evidence: Evidence
    batches: Ints  # The fold in which each was tested.

    def take(self, rows: Ints) -> "Repeat":
        return Repeat(self.evidence.take(rows), self.batches[rows])


@dataclass(frozen=True, eq=False)
class Fit:
    predictor: Predictor
    repeats: tuple[Repeat, ...]  # For the rows of `Roster.answered`.
    selections: tuple[Ints, ...]  # The features of each evaluation fit that selected any.


@dataclass(frozen=True)
class Workload:
    """The sizes from which a run's time is guessed, so that every computer chooses alike."""

    outcome: Outcome
    learner: type[Learner]
    features: int
    tune: bool
    width: int
    patients: int
    others: int  # Samples to answer besides one of each labelled patient.
    folds: int
    repeats: int

    @property
    def preparing(self) -> float:
        return self.learner.preparing_seconds(self.patients, self.width)

    @property
    def refitting(self) -> float:
        outputs = max(1, len(self.outcome.classes))
        once = self.learner.fitting_seconds(self.patients, self.width, self.features, outputs)
        return once * (_TUNING_COST if self.tune else 1)

    @property
    def cross_validating(self) -> float:
        return (self.folds + 1) * (5 * self.refitting + self.preparing)


@dataclass(frozen=True)
class Method(ABC):
    key: ClassVar[str]
    label: ClassVar[str]
    citation: ClassVar[str] = ""
    everyone_calibrates: ClassVar[bool] = True
    leaves_one_out: ClassVar[bool] = False  # Its evaluation ranks one fit's scores, and so cannot fail.
    ranks_sites: ClassVar[bool] = False  # Its guarantee is for a patient of a site that it never saw.
    repeated_samples: ClassVar[str] = "each with equal weight"  # How calibration counts a patient's samples.

    @abstractmethod
    def patients_needed(self, level: float, folds: int) -> int:
        """For a class or group, counting those that fit and those being evaluated."""

    @abstractmethod
    def split(self, roster: Roster, training: Ints, random: np.random.Generator) -> tuple[Split, ...]: ...

    @abstractmethod
    def fit(self, problem: Problem, splits: Splits, progress: Progress) -> Fit:
        """The final predictor, and an answer for every labelled sample without its own patient."""

    def final(self, problem: Problem, splits: Splits, progress: Progress) -> Predictor:
        """The predictor of `fit`, where nothing is to be evaluated."""
        return self.fit(problem, splits, progress).predictor

    @abstractmethod
    def seconds(self, work: Workload) -> float: ...

    @abstractmethod
    def words(self, fitting: int, calibrating: int) -> str:
        """The start of a sentence for a methods paragraph."""

    def caveat(self, level: float, pools: Sequence[int]) -> str:
        """Why the level is not guaranteed, if it is not. `pools` has the patients who calibrate each."""
        return ""

    def deciding(self, roster: Roster) -> Ints:
        """The rows whose outcomes `auto` may look at."""
        return roster.labelled

    def jurors(self, roster: Roster) -> Ints:
        return roster.jurors

    def tested(self, roster: Roster, random: np.random.Generator) -> list[tuple[Ints, Ints]]:
        return roster.tested(random)

    def fitting(self, fold: Fold) -> Ints:
        return fold.training

    def calibrating(self, roster: Roster, fold: Fold) -> Ints:
        return np.concatenate([split.calibrate for split in fold.splits])

    def splits(self, roster: Roster) -> Splits:
        def evaluation(repeat: int) -> tuple[Fold, ...]:
            random = np.random.default_rng([roster.seed, 3, repeat])
            tested = self.tested(roster, random)
            return tuple(Fold(rows, self.split(roster, rows, random), test) for rows, test in tested)

        rows = roster.labelled
        final = Fold(rows, self.split(roster, rows, roster.final_random()), rows[:0])
        return Splits(
            roster, final, tuple(map(evaluation, range(1 if self.leaves_one_out else roster.repeats)))
        )


def fold_numbers(folds: Sequence[Fold], rows: Ints) -> Ints:
    numbers = np.repeat(np.arange(len(folds)), [len(fold.test) for fold in folds])
    return numbers[places(np.concatenate([fold.test for fold in folds]), rows)]
