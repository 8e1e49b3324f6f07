"""Inductive prediction: fit on some patients, and rank against the others."""

import math
from typing import ClassVar

import numpy as np

from confomics.arrays import Ints
from confomics.conformal.ranks import patients_needed
from confomics.findings import counted
from confomics.methods.calibrated import CalibratedPredictor, calibrated
from confomics.methods.method import Fit, Method, Repeat, Workload, fold_numbers
from confomics.methods.problem import Problem
from confomics.methods.splits import LARGEST_CALIBRATION_SHARE, Fold, Roster, Split, Splits
from confomics.outcomes.evidence import Evidence, gathered
from confomics.parallel import in_parallel
from confomics.progress import Progress


class Inductive(Method):
    key: ClassVar[str] = "inductive"
    label: ClassVar[str] = "Inductive"
    everyone_calibrates: ClassVar[bool] = False

    def patients_needed(self, level: float, folds: int) -> int:
        if not folds:  # A fit from elsewhere, which all of them calibrate.
            return patients_needed(level) + 1
        return math.ceil(self._training_needed(level) * folds / (folds - 1))

    def _training_needed(self, level: float) -> int:
        return math.ceil(patients_needed(level) / LARGEST_CALIBRATION_SHARE)

    def split(self, roster: Roster, training: Ints, random: np.random.Generator) -> tuple[Split, ...]:
        return (roster.hold_back(training, random),)

    def deciding(self, roster: Roster) -> Ints:
        return roster.hold_back(roster.labelled, roster.final_random()).fit

    def fitting(self, fold: Fold) -> Ints:
        return fold.splits[0].fit

    def predictor(self, problem: Problem, fold: Fold, progress: Progress) -> CalibratedPredictor:
        return calibrated(problem, problem.fit(fold.splits[0].fit, progress), [fold.splits[0].calibrate])

    def final(self, problem: Problem, splits: Splits, progress: Progress) -> CalibratedPredictor:
        return self.predictor(problem, splits.final, progress)

    def fit(self, problem: Problem, splits: Splits, progress: Progress) -> Fit:
        final: list[CalibratedPredictor] = []
        tested: dict[Fold, tuple[Evidence, Ints | None]] = {}

        def work(fold: Fold) -> None:
            predictor = self.predictor(problem, fold, progress.quiet())
            if fold is splits.final:
                final.append(predictor)
                return
            evidence = predictor.evidence(
                problem.outcome, problem.values, fold.test, problem.groups, problem.levels, progress.quiet()
            )
            tested[fold] = evidence, predictor.plain.pipeline.selected

        folds, rows = [fold for one in splits.evaluations for fold in one], splits.roster.answered
        in_parallel(work, [splits.final, *folds], progress, problem.most_fits_at_once)
        repeats = tuple(
            Repeat(gathered([(fold.test, tested[fold][0]) for fold in one], rows), fold_numbers(one, rows))
            for one in splits.evaluations
        )
        return Fit(
            final[0], repeats, tuple(picks for fold in folds if (picks := tested[fold][1]) is not None)
        )

    def seconds(self, work: Workload) -> float:
        return 0.7 * work.repeats * work.cross_validating

    def words(self, fitting: int, calibrating: int) -> str:
        patients = counted(fitting, "patient")
        return f"Inductive conformal prediction used {patients} to fit and {calibrating:,} to calibrate"
