"""Cross-conformal prediction, or CV+ for numbers: every patient calibrates the model of another fold."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from confomics.arrays import Ints
from confomics.conformal.ranks import error_rate, patients_needed
from confomics.methods.calibrated import CalibratedPredictor, calibrated
from confomics.methods.inductive import Inductive
from confomics.methods.method import Workload
from confomics.methods.problem import Problem
from confomics.methods.splits import Fold, Roster, Split, deal
from confomics.parallel import in_parallel
from confomics.progress import Progress

_FOLDS = 5


class Cross(Inductive):
    key: ClassVar[str] = "cross"
    label: ClassVar[str] = "Cross-conformal (CV+)"
    citation: ClassVar[str] = (
        "Barber RF, Candès EJ, Ramdas A, Tibshirani RJ. Predictive inference with the jackknife+. "
        "Annals of Statistics, 2021."
    )
    everyone_calibrates: ClassVar[bool] = True

    def _training_needed(self, level: float) -> int:
        return patients_needed(level)

    def split(self, roster: Roster, training: Ints, random: np.random.Generator) -> tuple[Split, ...]:
        parts = deal(np.unique(roster.patients[training]), roster.pools, _FOLDS, random)
        return tuple(roster.split(training, part) for part in parts)

    def deciding(self, roster: Roster) -> Ints:
        return roster.labelled

    def fitting(self, fold: Fold) -> Ints:
        return fold.training

    def predictor(self, problem: Problem, fold: Fold, progress: Progress) -> CalibratedPredictor:
        plain, *fold_models = in_parallel(
            lambda rows: problem.fit(rows, progress),
            [fold.training, *(split.fit for split in fold.splits)],
            progress,
            problem.most_fits_at_once,
        )
        return calibrated(problem, plain, [split.calibrate for split in fold.splits], fold_models)

    def seconds(self, work: Workload) -> float:
        return _FOLDS * work.repeats * work.cross_validating

    def words(self, fitting: int, calibrating: int) -> str:
        return f"Cross-conformal prediction (CV+) used {_FOLDS} folds of patients"

    def caveat(self, level: float, pools: Sequence[int]) -> str:
        floor = min(proven_floor(level, max(1, patients)) for patients in pools)
        proven = f"about {floor:.0%} is proven" if floor > 0 else "nothing is proven for so few patients"
        return f"That is what practice shows. The cross-conformal method does not guarantee it: {proven}."


def proven_floor(level: float, patients: int) -> float:
    """Barber, Candès, Ramdas and Tibshirani (2021), theorem 4. It does not always grow with the patients."""
    folds = min(_FOLDS, patients)
    slack = min(2 * (1 - 1 / folds) / (patients / folds + 1), (1 - folds / patients) / (folds + 1))
    return int(100 * (1 - 2 * error_rate(level) - slack)) / 100
