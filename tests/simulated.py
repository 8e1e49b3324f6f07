"""Simulated cohorts for the engine's tests and benchmarks."""

from dataclasses import replace

import numpy as np

from confomics.data.dataset import Dataset


def dataset(values, prefix="S", **annotations):
    values = np.ascontiguousarray(values, np.float32)
    return Dataset(
        values,
        tuple(f"{prefix}{row:05d}" for row in range(len(values))),
        tuple(f"gene{column}" for column in range(values.shape[1])),
        {name: tuple(map(str, texts)) for name, texts in annotations.items()},
        name="simulated",
    )


def cohort(random, samples, features, classes=2, effect=1.0, informative=5, shares=None, prefix="S"):
    """Noise, with the outcome `y` in the first few features. No `classes` gives a number."""
    values = random.standard_normal((samples, features), np.float32)
    if classes:
        labels = random.choice(classes, samples, p=shares)
        values[:, :informative] += effect * (np.arange(informative) % classes == labels[:, None])
        outcome = [f"class {label}" for label in labels]
    else:
        outcome = effect * values[:, :informative].sum(axis=1) / informative**0.5 + random.normal(
            size=samples
        )
    return dataset(values, prefix, y=outcome, site=random.choice(["north", "south"], samples))


def repeated(random, patients, each, features, effect=0.3, prefix="S"):
    """Several nearly equal samples of each patient."""
    people = cohort(random, patients, features, effect=effect)
    who = np.repeat(np.arange(patients), each)
    values = people.values[who] + 0.2 * random.normal(size=(len(who), features))
    labels = np.array(people.annotations["y"])[who]
    return dataset(values, prefix, y=labels, patient=[f"{prefix}{number}" for number in who])


def annotated(data, **columns):
    return replace(
        data, annotations=data.annotations | {name: tuple(map(str, v)) for name, v in columns.items()}
    )


def read(run, name="labelled", level=None):
    return run.answers(run.cohort(name), level or run.spec.confidence)


def undecided(found):
    return np.isin(found.kind, ["uncertain", "withheld"]).mean()


def codes(findings):
    return {finding.code for finding in findings}


def figures(evidence):
    return evidence.p_values if hasattr(evidence, "p_values") else np.hstack([evidence.lower, evidence.upper])
