"""How often the test of the added value finds one, on simulated cohorts with and without any.

python -m tests.benchmarks.added_value [COHORTS]
"""

import sys

import numpy as np
from scipy.special import expit

from confomics.study.spec import AnalysisSpec
from confomics.workflows.analyse import analyse
from tests.simulated import dataset

# The weight of age in the outcome, of the omics' own signal in it, and of age in the omics.
CASES = {
    "nothing predicts": (0, 0, 0),
    "only age predicts": (1.2, 0, 0),
    "the omics only repeat age": (1.2, 0, 1),
    "the omics add to age": (1.2, 1.5, 0),
}
KINDS = ("classes", "number", "survival")


def cohort(random, kind, of_age, of_omics, repeats_age, size, width=300):
    age, own = random.normal(size=(2, size))
    values = random.normal(size=(size, width))
    values[:, :15] += 0.7 * own[:, None]
    values[:, 15:30] += repeats_age * age[:, None]
    signal, columns = of_age * age + of_omics * own, {"age": age, "sex": random.choice(["F", "M"], size)}
    if kind == "classes":
        return dataset(values, y=random.random(size) < expit(signal), **columns), {}
    if kind == "number":
        return dataset(values, y=signal + 1.5 * random.normal(size=size), **columns), {}
    time, followed = random.exponential(np.exp(-0.6 * signal)), random.uniform(0.3, 4, size)
    status = np.where(time <= followed, "dead", "alive")
    return dataset(values, y=np.minimum(time, followed), status=status, **columns), {"event": "status"}


def contest(random, kind, case, size=150, **settings):
    data, asked = cohort(random, kind, *CASES[case], size)
    return analyse(data, AnalysisSpec("y", covariates=("age", "sex"), **asked, **settings)).run.added_value


if __name__ == "__main__":
    cohorts = int(sys.argv[1]) if sys.argv[1:] else 100
    for kind in KINDS:
        for case in CASES:
            random = np.random.default_rng(0)
            found = [contest(random, kind, case, method="inductive") for _ in range(cohorts)]
            merits = np.mean([[one.merit.value for one in each.contenders] for each in found], axis=0)
            better = np.mean([each.gains[0].adds for each in found])
            print(
                f"{kind}, {case}: found in {better:.0%}; clinical, omics, both: {merits.round(3)}", flush=True
            )
