"""Real runs on small simulated cohorts, shared by the tests of reports."""

from functools import cache

import numpy as np

from confomics.data.dataset import Dataset, Source
from confomics.report.document import Heading, KeyFigures, Notice, Paragraph, Table
from confomics.study.spec import AnalysisSpec, Selection
from confomics.workflows.adopt import adopt
from confomics.workflows.analyse import analyse as run
from confomics.workflows.predict import predict

HOSTILE = ("=SUM(A1:A9)", "<b>bold</b>", "Müller-α", "Жук 2x4 -> fi")
LONG = "Diffuse large B-cell lymphoma, not otherwise specified, germinal centre type"


def cohort(
    size, classes=("no", "yes"), *, seed=0, signal=1.0, offset=0.0, visits=1, prefix="S", unknown=0, names=()
):
    """Without `classes` the outcome is a number. `names` replaces the first ids and feature names."""
    width, random = 40, np.random.default_rng(seed)
    patients = np.arange(size) // visits
    values = random.normal(size=(size, width))
    if classes:
        labels = patients % len(classes)
        values[:, :12] += signal * np.random.default_rng(99).normal(size=(len(classes), 12))[labels] * 0.7
        outcome = [classes[label] for label in labels]
    else:
        outcome = [f"{value:.4f}" for value in signal * values[:, :3].sum(axis=1) + random.normal(size=size)]
    outcome[size - unknown :] = [""] * unknown
    annotations = {
        "outcome": tuple(outcome),
        "patient": tuple(f"{prefix}P{patient}" for patient in patients),
        "site": tuple(np.array(["North", "South", "East"])[patients // 5 % 3].tolist()),
    }
    return Dataset(
        (values + offset).astype(np.float32),
        (*names, *(f"{prefix}{at:04}" for at in range(len(names), size))),
        (*(f"{name} gene" for name in names), *(f"G{at}" for at in range(len(names), width))),
        annotations,
        name=f"Simulated {prefix}",
        sources=(Source(f"{prefix}.csv", f"{seed:064x}"),),
    )


def spec(**settings):
    return AnalysisSpec(
        "outcome",
        **{"confidence": 0.9, "site": "none", "method": "inductive", "learner": "linear", **settings},
    )


def words(blocks):
    texts = []
    for block in blocks:
        if isinstance(block, Heading | Paragraph):
            texts.append(block.text)
        elif isinstance(block, Notice):
            texts += [block.title, *block.lines]
        elif isinstance(block, KeyFigures):
            texts += [f"{figure.label} {figure.text} {figure.note}" for figure in block.figures]
        elif isinstance(block, Table):
            texts += [block.title, *block.notes, *(column.name for column in block.exported.columns)]
            texts += [column.text(row) for column in block.exported.columns for row in range(block.length)]
        else:
            texts += [block.title, block.caption, *block.x.names, *block.y.names]
    return "\n".join(texts)


def table(report, title):
    return next(
        block for block in report.blocks if isinstance(block, Table) and block.title.startswith(title)
    )


@cache
def analysis():
    return run(cohort(160, unknown=10), spec(features=10, guarantee="overall", repeats=2))


def _ten_classes():
    classes = (*HOSTILE, LONG, f"{LONG} with a double hit", *(f"Subtype {at}" for at in range(4)))
    return run(cohort(400, classes, names=(*HOSTILE, LONG * 2, "001")), spec(features=10)).run


def _local():
    return cohort(60, seed=1, offset=0.6, prefix="N")


_MAKERS = {
    "binary": lambda: analysis().run,
    "ten": _ten_classes,
    "number": lambda: run(cohort(150, (), unknown=8), spec()).run,
    "shifted": lambda: run(cohort(160), spec(), new=_local()).run,
    "noise": lambda: run(cohort(100, signal=0), spec()).run,
    "paired": lambda: run(cohort(180, visits=3), spec(patient="patient", guarantee="overall")).run,
    "ranked": lambda: run(cohort(60), spec(method="transductive", guarantee="overall")).run,
    "ranked by class": lambda: run(cohort(60), spec(method="transductive", guarantee="per-class")).run,
    "ranked by site": lambda: (
        run(cohort(90), spec(method="transductive", guarantee="overall", group="site")).run
    ),
    "too few": lambda: run(cohort(24, ()), spec(confidence=0.99)).run,
    "prediction": lambda: predict(analysis().model, cohort(50, seed=2, prefix="N")),
    "one sample": lambda: predict(analysis().model, cohort(1, seed=2, prefix="N", unknown=1)),
    "all withheld": lambda: predict(run(cohort(80, ()), spec()).model, cohort(20, (), offset=30, prefix="N")),
    "held out": lambda: (
        run(
            cohort(180, unknown=6),
            spec(holdout=Selection("site", ("East",)), subgroups=("site",), pick="yes"),
        ).run
    ),
    "threshold": lambda: run(cohort(150, ()), spec(threshold=0.5, pick="below", holdout_share=0.3)).run,
    "recalibrated": lambda: adopt(analysis().model, _local()).run,
}
KINDS = tuple(_MAKERS)


@cache
def run_of(kind):
    return _MAKERS[kind]()
