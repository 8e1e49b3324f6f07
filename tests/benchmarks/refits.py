"""Transductive answers for many new samples, and one patient's contributions. All data are simulated."""

import time
from dataclasses import replace

import numpy as np

from confomics.storage.format_1 import _LEARNER_CONSTANTS
from confomics.study.spec import AnalysisSpec
from confomics.workflows.analyse import analyse
from confomics.workflows.explain import explain
from tests.benchmarks.engine import expression
from tests.engine.models.fits import coalitions


def cpu_seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def new_samples():
    """The peer is the blend of version 0.1.0, which refits from nothing. It answers a tenth of them."""
    for size, width, classes in (
        (78, 100, 2),
        (100, 2_000, 2),
        (90, 1_000, 3),
        (200, 5_000, 2),
        (100, 2_000, 0),
    ):
        data, new = expression(size + 5_000, width, classes), np.arange(size, size + 5_000)
        model = analyse(data.take_samples(np.arange(size)), AnalysisSpec("y")).model
        ours, groups = model.predictor, np.zeros(len(data.values), np.int64)
        released = replace(ours, recipe=replace(ours.recipe, settings=_LEARNER_CONSTANTS["blend"]))
        seconds = [
            cpu_seconds(one.evidence, model.plan.outcome, data.values, rows, groups, (0.9,))
            for one, rows in ((ours, new), (released, new[:500]))
        ]
        kind = f"{classes} classes" if classes else "a number"
        work = f"Transductive answers for 5,000 new samples, {size} × {width:,}, {kind} (CPU)"
        yield work, "the refits of 0.1.0", seconds[0], 10 * seconds[1], 5


def contributions():
    import shap

    data = expression(101, 300)
    model = analyse(data.take_samples(np.arange(100)), AnalysisSpec("y")).model
    stage, found = model.predictor.plain.pipeline.main, {}
    sample = stage.scaler.apply(data.values, np.array([100]))

    def ours():
        found["ours"] = explain(model, data, data.samples[100:])[0].contributions[:, 1]

    def peer():
        explainer = shap.SamplingExplainer(
            lambda present: coalitions(stage.fitted, sample[0], present)[:, 1], np.zeros_like(sample)
        )
        found["peer"] = explainer.shap_values(np.ones_like(sample[0]), silent=True)

    seconds = min(cpu_seconds(ours) for _ in range(3)), cpu_seconds(peer)
    gap = np.abs(found["ours"] - found["peer"]).max() / np.abs(found["peer"]).max()
    work = f"One patient's contributions, 100 × 300, differing by {gap:.2%} of the largest at most (CPU)"
    yield work, "shap's sampling explainer", *seconds, 100


def rows(scratch):
    yield from contributions()
    yield from new_samples()
