"""What a fixed fit keeps so that it can be calibrated again for samples that lack some features."""

from dataclasses import dataclass

import numpy as np

from confomics.arrays import Floats, Ints, Matrix
from confomics.conformal.calibration import Calibration
from confomics.methods.calibrated import CalibratedPredictor
from confomics.methods.method import Predictor
from confomics.methods.problem import Problem

_MOST_VALUES, _FEWEST_PATIENTS = 4_000_000, 200


@dataclass(frozen=True, eq=False)
class Calibrators:
    """Patients' data: the rows that calibrate or, of a large matrix, a random part of them."""

    positions: Ints  # In the predictor's calibration.
    values: Matrix  # Transformed, with every feature and then the clinical columns.
    observed: Floats
    relevance: Floats  # Of each of those columns, among all the labelled patients.


@dataclass(frozen=True, eq=False)
class Fallback:
    """Scores, worked out beforehand, for a patient who lacks some omics blocks."""

    lacking: tuple[int, ...]
    calibration: Calibration


def keep_calibrators(
    predictor: Predictor, problem: Problem, rows: Ints, relevance: Floats
) -> Calibrators | None:
    """`rows` are in the order of the predictor's calibration."""
    if not isinstance(predictor, CalibratedPredictor) or len(rows) != len(predictor.calibration.patients):
        return None
    patients, most = (
        predictor.calibration.patients,
        max(_FEWEST_PATIENTS, _MOST_VALUES // problem.values.shape[1]),
    )
    drawn = np.random.default_rng([problem.recipe.seed, 12]).permutation(np.unique(patients))[:most]
    positions = np.flatnonzero(np.isin(patients, drawn))
    kept = rows[positions]
    return Calibrators(positions, problem.values[kept], problem.observed[kept], relevance.astype(np.float32))
