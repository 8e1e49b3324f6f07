"""False alarms and delays of the monitor, through whole analyses; and coverage at unseen sites.

python -m tests.benchmarks.monitoring [DATA]    DATA is the folder of public data.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from confomics.study.spec import AnalysisSpec
from confomics.workflows.analyse import analyse
from confomics.workflows.monitor import MonitorSpec, monitor
from confomics.workflows.predict import predict
from confomics.workflows.share import shareable
from tests.engine.watching.test_alarm import alarm
from tests.engine.watching.test_sites import multicentre
from tests.public_cohorts import CLASSIFICATION, GDSC, PublicCohort
from tests.simulated import annotated, cohort, read

UNDATED = MonitorSpec(date="none")


def model_of(data, outcome="y"):
    return shareable(analyse(data, AnalysisSpec(outcome, confidence=0.9, site="none", folds=2)).model)


def delay(found, start):
    return np.inf if found is None else found + 1 - start


def of_scores(streams=500):
    random = np.random.default_rng(0)
    for patients in (40, 100):
        steady = [alarm(random.normal(size=patients), random.normal(size=500)) for _ in range(streams)]
        print(f"Scores, {patients} patients: {np.mean([one is not None for one in steady]):.1%} false alarms")
        for size, start in ((1, 0), (1, 250), (2, 0), (0.5, 250)):
            drift = size * (np.arange(start + 200) >= start)
            found = (alarm(random.normal(size=patients), random.normal(drift)) for _ in range(streams))
            print(
                f"  {size} SD after {start}: median delay {np.median([delay(one, start) for one in found])}"
            )


def simulated(patients, features, classes, repeats=40):
    """In the drift, every feature moves by as much as adds one SD to a sample's sum of squares."""
    false, drifted, mislabelled = [], [], []
    for seed in range(repeats):
        random = np.random.default_rng(seed)
        model = model_of(cohort(random, patients, features, classes, 1.5))
        stream = cohort(random, 500, features, classes, 1.5, prefix="N")
        false += filter(None, [monitor(model, stream).history.alarm])
        short = stream.take_samples(np.arange(150))
        moved = short.values + (np.arange(150) >= 50)[:, None] * np.float32((2 / features) ** 0.25)
        outcomes = short.annotations["y"]
        for found, data in (
            (drifted, replace(short, values=moved, annotations={})),
            (mislabelled, annotated(short, y=[*outcomes[:50], *random.permutation(outcomes[50:])])),
        ):
            raised = monitor(model, data).history.alarm
            found.append(delay(raised and raised.at, 50))
    print(
        f"{patients} x {features}, {classes or 'no'} classes: false alarms in {repeats}: "
        f"{[one.sign for one in false]}; median "
        f"delay {np.median(drifted)} for a drift, {np.median(mislabelled)} for shuffled outcomes"
    )


def public(root, repeats=20):
    """A random 40% of each cohort makes the model, and the rest come in random order."""
    gut = PublicCohort("cohorts/gut_crc_5studies", ("species.tsv.gz",), "diagnosis")
    for one in (gut, GDSC, CLASSIFICATION["Alzheimer"], CLASSIFICATION["Gut, China"]):
        data, false = one.load(root), []
        for seed in range(repeats):
            rows = np.random.default_rng(seed).permutation(len(data.samples))
            first, rest = map(data.take_samples, np.split(rows, [int(0.4 * len(rows))]))
            false += filter(None, [monitor(model_of(first, one.outcome), rest, UNDATED).history.alarm])
        print(f"{one.folder}: false alarms in {repeats} x {len(rest.samples)}: {[one.sign for one in false]}")


def unseen_sites(repeats=60):
    """Twenty sites of 15 patients, each with its own offset; then one patient from each of 200 others."""
    covered = {("by-site", "site"): [], ("inductive", "none"): []}
    for seed in range(repeats):
        random = np.random.default_rng(seed)
        data, fresh = multicentre(random, 20, 15, 1.0), multicentre(random, 200, 1, 1.0, "N")
        for (method, site), found in covered.items():
            spec = AnalysisSpec("y", confidence=0.9, patient="none", site=site, method=method, folds=2)
            answers = read(predict(analyse(data, spec).model, fresh), "new")
            found.append(answers.covered[answers.kind != "withheld"].mean())
    print({method: f"{np.mean(found):.1%}" for (method, _), found in covered.items()})


if __name__ == "__main__":
    unseen_sites()
    of_scores()
    for sizes in ((100, 200, 2), (100, 200, 0), (60, 2000, 2)):
        simulated(*sizes)
    if sys.argv[1:]:
        public(Path(sys.argv[1]))
