"""The learners for a time to an event, tenfold on the public cohorts, beside scikit-survival's ridge Cox.

`python -m tests.benchmarks.survival DATA` prints the C-indices too.
"""

import os
import sys
import time
import warnings
from pathlib import Path

import numpy as np

from confomics.models.learners import LEARNERS
from confomics.models.pipeline import Training
from confomics.models.recipe import Recipe
from confomics.models.targets import SurvivalTarget
from tests.benchmarks.cohorts import SURVIVAL, folds_of, labelled
from tests.benchmarks.referrals import transformed

PEER = "scikit-survival"


def ours(key, blocks):
    learner = LEARNERS[key]
    recipe = Recipe(key, dict(learner.defaults), learner.usual_features, blocks=blocks)

    def risks(values, times, events, training, held):
        target = SurvivalTarget(times[training], events[training])
        return Training(recipe, values, training).fit(target).predict(values, held)

    return risks


def ridge_cox(values, times, events, training, held):
    """Tuned by threefold C-index. On all principal components a ridge fit is the same, and far quicker."""
    from sklearn.decomposition import PCA
    from sklearn.impute import SimpleImputer
    from sklearn.model_selection import GridSearchCV, KFold
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sksurv.linear_model import CoxPHSurvivalAnalysis
    from sksurv.util import Surv

    grid = {"alpha": values.shape[1] * np.array([0.1, 0.3, 1, 3, 10])}
    search = GridSearchCV(CoxPHSurvivalAnalysis(), grid, cv=KFold(3, shuffle=True, random_state=0))
    model = make_pipeline(SimpleImputer(), StandardScaler(), PCA(), search)
    with warnings.catch_warnings(action="ignore"):
        model.fit(values[training].astype(float), Surv.from_arrays(events[training], times[training]))
    return model.predict(values[held].astype(float))


def tenfold(root, name, contenders):
    """For each contender, the mean C-index of the folds and the CPU-seconds."""
    from sksurv.metrics import concordance_index_censored

    cohort, event = SURVIVAL[name]
    data = labelled(cohort, root)
    times, events = (np.array(data.annotations[column], float) for column in (cohort.outcome, event))
    values, events, folds, found = transformed(data), events > 0, folds_of(cohort, data, 10), {}
    splits = [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in range(10)]
    for key in contenders:
        risks = ridge_cox if key == PEER else ours(key, tuple(block.width for block in data.blocks))
        start = time.process_time()
        answers = [(held, risks(values, times, events, training, held)) for training, held in splits]
        seconds = time.process_time() - start
        indices = [concordance_index_censored(events[held], times[held], risk)[0] for held, risk in answers]
        found[key] = np.mean(indices), seconds
    return found


def rows(scratch):
    for name in SURVIVAL if "CONFOMICS_DATA" in os.environ else ():
        found = tenfold(Path(os.environ["CONFOMICS_DATA"]), name, ("blend", PEER))
        (our_index, our_seconds), (index, seconds) = found.values()
        work = f"Survival, tenfold, {name} (C-index {our_index:.3f})"
        yield work, f"{PEER}'s tuned ridge Cox ({index:.3f})", our_seconds, seconds, 20


if __name__ == "__main__":
    keys = ("blend", "linear", "xgboost", PEER)
    print(f"| Cohort | {' | '.join(keys)} |\n|{' --- |' * (len(keys) + 1)}")
    for name in SURVIVAL:
        cells = (
            f"{index:.3f} ({seconds:.1f} s)"
            for index, seconds in tenfold(Path(sys.argv[1]), name, keys).values()
        )
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
