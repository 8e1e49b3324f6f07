"""Split conformal prediction for a model that was fitted elsewhere: every patient calibrates it."""

from typing import ClassVar

import numpy as np

from confomics.arrays import Ints
from confomics.conformal.ranks import patients_needed
from confomics.methods.inductive import Inductive
from confomics.methods.method import Fit, Repeat, Workload
from confomics.methods.problem import Problem
from confomics.methods.splits import Fold, Roster, Split, Splits
from confomics.progress import Progress


class Fixed(Inductive):
    """Valid only with a learner that ignores the outcomes, so it is not among the methods to choose from."""

    key: ClassVar[str] = "fixed"
    label: ClassVar[str] = "Inductive, on your model's outputs"
    everyone_calibrates: ClassVar[bool] = True
    leaves_one_out: ClassVar[bool] = True

    def patients_needed(self, level: float, folds: int) -> int:
        return patients_needed(level) + 1

    def split(self, roster: Roster, training: Ints, random: np.random.Generator) -> tuple[Split, ...]:
        return (Split(training, training),)

    def deciding(self, roster: Roster) -> Ints:
        return roster.labelled

    def fitting(self, fold: Fold) -> Ints:
        return fold.training[:0]

    def fit(self, problem: Problem, splits: Splits, progress: Progress) -> Fit:
        predictor, answered = self.final(problem, splits, progress), splits.roster.answered
        evidence = predictor.leave_one_out(problem, answered, progress)
        return Fit(predictor, (Repeat(evidence, problem.patients[answered]),), ())

    def seconds(self, work: Workload) -> float:
        return 1e-4 * work.patients

    def words(self, fitting: int, calibrating: int) -> str:
        return f"Inductive conformal prediction used all {calibrating:,} patients to calibrate"


FIXED = Fixed()
