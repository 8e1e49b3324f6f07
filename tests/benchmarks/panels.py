"""Panels of 20 beside the full model at 90%, and the curve's speed: python -m tests.benchmarks.panels DATA"""

import sys
import time
from pathlib import Path

import numpy as np

from confomics.models.learners.panel import SIZES
from confomics.planning.proposal import propose
from confomics.progress import SILENT
from confomics.study.spec import AnalysisSpec
from confomics.workflows.analyse import analyse
from confomics.workflows.fitting import fit_proposal
from confomics.workflows.panel import size_figures
from tests.benchmarks.cohorts import CLASSES
from tests.simulated import cohort

SINGLE = "Single answers %"


def rows(scratch):
    """The peer selects once in each fold, and fits and calibrates every size."""
    import polars
    from mrmrs import mrmr
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    data = cohort(np.random.default_rng(0), 200, 10_000, effect=0.7, informative=30)
    whole = fit_proposal(propose(data, AnalysisSpec("y", panel=20, confidence=0.9)), SILENT)
    start = time.perf_counter()
    size_figures(whole, SIZES, SILENT)
    ours, labels = time.perf_counter() - start, whole.problem.truth.astype(int)
    start = time.perf_counter()
    for fold in whole.proposal.splits.evaluations[0]:
        fit, calibrate = fold.splits[0].fit, fold.splits[0].calibrate
        standard = StandardScaler().fit(data.values[fit]).transform(data.values)
        frame = polars.DataFrame(standard[fit], schema=list(data.features), orient="row")
        picks = mrmr(frame, polars.Series(labels[fit]), max(SIZES), "classification")
        order = [data.features.index(pick.name) for pick in picks]
        for size in SIZES:
            values = standard[:, order[:size]]
            model = LogisticRegression().fit(values[fit], labels[fit])
            scores = np.sort(
                1 - model.predict_proba(values[calibrate])[np.arange(len(calibrate)), labels[calibrate]]
            )
            np.searchsorted(scores, 1 - model.predict_proba(values[fold.test]))
    yield "The panel curve, 200 × 10,000", "mrmrs and scikit-learn", ours, time.perf_counter() - start, 20


def main(root):
    shares = []
    print("| Cohort | Every feature | Panel of 20 | Kept | Guarantee |\n| --- | --- | --- | --- | --- |")
    for name, public in CLASSES.items():
        run = analyse(public.load(Path(root)), public.spec(panel=20, confidence=0.9, site="none")).run
        curve = run.panel.curve
        shares.append((curve.full_model[SINGLE], curve.figures[curve.sizes.index(20)][SINGLE]))
        full, panel = shares[-1]
        print(
            f"| {name} | {full:.0%} | {panel:.0%} | {panel / full:.0%} | {run.plan.outcome.guarantee} |",
            flush=True,
        )
    full, panel = np.mean(shares, axis=0)
    print(f"| Mean | {full:.1%} | {panel:.1%} | {panel / full:.1%} | |")


if __name__ == "__main__":
    main(sys.argv[1])
