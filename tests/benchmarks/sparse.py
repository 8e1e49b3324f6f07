"""Interval widths at 90% for a simulated number that a few features determine, beside a tuned lasso.

python -m tests.benchmarks.sparse
"""

from dataclasses import replace

import numpy as np
from sklearn.datasets import make_regression
from sklearn.linear_model import LassoCV

from confomics.storage.format_1 import _LEARNER_CONSTANTS
from confomics.study.spec import AnalysisSpec
from confomics.workflows.analyse import analyse
from tests.simulated import dataset

# Patients, features, those that matter, and the noise as a share of the signal's deviation.
CASES = (
    (60, 2_000, 4, 0.1),
    (100, 1_000, 10, 0.05),
    (100, 5_000, 5, 0.5),
    (150, 2_000, 20, 0.1),
    (120, 500, 40, 0.1),
)
NEW = 40


def figures(size, width, informative, noise, seed):
    """The width in deviations of the outcome, and the coverage of new patients, for each contender."""
    values, signal = make_regression(size + NEW, width, n_informative=informative, random_state=seed)
    outcome = signal / signal.std() + noise * np.random.default_rng(seed).normal(size=len(signal))
    data, new = dataset(values, y=outcome), np.arange(size, size + NEW)
    model = analyse(data.take_samples(np.arange(size)), AnalysisSpec("y", confidence=0.9, folds=2)).model
    ours, found = model.predictor, []
    for one in (ours, replace(ours, recipe=replace(ours.recipe, settings=_LEARNER_CONSTANTS["blend"]))):
        evidence = one.evidence(model.plan.outcome, data.values, new, np.zeros(len(values), int), (0.9,))
        found.append((evidence.lower[:, 0], evidence.upper[:, 0]))
    # The lasso is given the half-width that covers 90% of the new patients, which flatters it.
    centres = (
        LassoCV(cv=5, alphas=12, eps=0.003, tol=1e-3).fit(values[:size], outcome[:size]).predict(values[new])
    )
    reach = np.quantile(np.abs(centres - outcome[new]), 0.9)
    found.append((centres - reach, centres + reach))
    return [
        [np.mean(high - low), np.mean((low <= outcome[new]) & (outcome[new] <= high))] for low, high in found
    ]


if __name__ == "__main__":
    print(f"| Patients × features | That matter | Noise | Defaults | 0.1.0 | Lasso |\n|{' --- |' * 6}")
    covered = []
    for size, width, informative, noise in CASES:
        widths, shares = np.mean([figures(size, width, informative, noise, seed) for seed in range(3)], 0).T
        covered.append(shares)
        print(
            f"| {size} × {width:,} | {informative} | {noise} | {' | '.join(map('{:.2f}'.format, widths))} |"
        )
    print(f"| Covered | | | {' | '.join(map('{:.0%}'.format, np.mean(covered, axis=0)))} |")
