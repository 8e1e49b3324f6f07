"""Who can be split, where a locked model is all that is left of the study."""

import numpy as np

from confomics.arrays import Ints
from confomics.methods.splits import Roster
from confomics.study.spec import AnalysisSpec


def roster_of_rows(spec: AnalysisSpec, patients: Ints, groups: Ints, strata: Ints) -> Roster:
    """Every row is labelled, and is drawn."""
    rows = np.arange(len(patients))
    return Roster(
        labelled=rows,
        drawn=rows,
        answered=rows,
        patients=patients,
        groups=groups,
        strata=strata,
        per_class=False,
        level=spec.highest_level,
        calibration_share=spec.calibration_share,
        folds=spec.folds,
        repeats=1,
        seed=spec.seed,
    )
