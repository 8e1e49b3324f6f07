"""Files that lack a tenth of the features: python -m tests.benchmarks.lacking DATA"""

import sys
from pathlib import Path

import numpy as np

from confomics.study.spec import AnalysisSpec
from confomics.workflows.analyse import analyse
from confomics.workflows.predict import predict
from confomics.workflows.share import shareable
from tests.benchmarks.cohorts import CLASSES, NUMBERS, folds_of, labelled
from tests.simulated import read

CHOSEN = (
    "Prostate",
    "Breast, copy number",
    "Cirrhosis",
    "Crohn's disease",
    "Asthma",
    "Critical COVID-19",
    "Riboflavin",
)
WAYS = ("Every feature", "A tenth lacking", "Alone: every feature", "Alone: a tenth lacking")


def tallies(cohort, root):
    """For each way, the shares of samples covered and referred, and of batches called shifted."""
    data, found = labelled(cohort, root), {way: [] for way in WAYS}
    folds, width = folds_of(cohort, data), len(data.features)
    for fold in range(folds.max() + 1):
        training, new = (data.take_samples(np.flatnonzero(rows)) for rows in (folds != fold, folds == fold))
        model = analyse(training, AnalysisSpec(cohort.outcome, confidence=0.9)).model
        cut = new.take_features(np.sort(np.random.default_rng(fold).permutation(width)[width // 10 :]))
        runs = (predict(one, given) for one in (model, shareable(model)) for given in (new, cut))
        for way, run in zip(WAYS, runs, strict=True):
            answers = read(run, "new")
            referred = np.isin(answers.kind, ["uncertain", "withheld"])
            found[way].append((answers.covered.mean(), referred.mean(), run.cohorts[0].shift.detected))
    return np.mean(list(found.values()), axis=1)


def main(root):
    print(f"| Cohort: covered, referred, false alarms | {' | '.join(WAYS)} |")
    rows = {}
    for name in CHOSEN:
        rows[name] = tallies((CLASSES | NUMBERS)[name], Path(root))
        _print(name, rows[name])
    _print("Mean", np.mean(list(rows.values()), axis=0))


def _print(name, figures):
    cells = (", ".join(f"{share:.1%}" for share in way) for way in figures)
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
