"""Time and peak memory at ten times the usual size: `python -m tests.benchmarks.scale`. Linux and macOS.

One of them: `python -m tests.benchmarks.scale WORK SAMPLES FEATURES`.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from confomics.storage.model_file import load_model, save_model
from confomics.study.spec import AnalysisSpec
from confomics.workflows.adopt import adopt
from confomics.workflows.analyse import analyse
from confomics.workflows.monitor import monitor
from confomics.workflows.predict import predict
from confomics_desktop.renderers.outputs import write_outputs
from tests.simulated import cohort

SHAPES = ((2_500, 30_000), (5_000, 30_000), (10_000, 30_000), (500, 225_000), (500, 450_000), (500, 900_000))
NEW_SHAPES, TRAINING_SAMPLES = ((10_000, 30_000), (500, 450_000)), 500
WITH_A_MODEL = {"predict": predict, "adopt": adopt, "monitor": monitor}


def intensities(samples, features, seed=0):
    """They cost most, since a run also holds their logs."""
    data = cohort(
        np.random.default_rng(seed), samples, features, effect=0.5, informative=50, prefix=f"S{seed}-"
    )
    np.exp(np.multiply(data.values, 2, out=data.values), out=data.values)
    return data


def train(features, path):
    save_model(
        analyse(intensities(TRAINING_SAMPLES, features, 1), AnalysisSpec("y")).model, path, patient_data=True
    )


def measure(work, samples, features, parent):
    data = intensities(samples, features)
    start = time.process_time()
    made = WITH_A_MODEL[work](load_model(parent), data) if parent else analyse(data, AnalysisSpec("y"))
    with tempfile.TemporaryDirectory() as folder:
        write_outputs(getattr(made, "run", made), Path(folder))
        if hasattr(made, "model"):
            save_model(made.model, Path(folder) / "model.cfm", patient_data=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    limit = 3 * data.values.nbytes + 500e6
    figures = f"{time.process_time() - start:.0f} s | {peak / 1e9:.2f} GB | {limit / 1e9:.2f} GB"
    print(f"| {work} | {samples:,} × {features:,} | {figures} |", flush=True)


def in_a_process(work, *arguments):
    process = multiprocessing.get_context("spawn").Process(target=work, args=arguments)
    process.start()
    process.join()
    assert process.exitcode == 0


def run(works, samples, features):
    with tempfile.TemporaryDirectory() as folder:
        if parent := Path(folder, "parent.cfm") if "analyse" not in works else None:
            in_a_process(train, features, parent)
        for work in works:
            in_a_process(measure, work, samples, features, parent)


if __name__ == "__main__":
    print("| Work | Shape | CPU time | Peak memory | Limit |", flush=True)
    if sys.argv[1:]:
        run(sys.argv[1:-2], *map(int, sys.argv[-2:]))
    else:
        for shape in SHAPES:
            run(["analyse"], *shape)
        for shape in NEW_SHAPES:
            run(WITH_A_MODEL, *shape)
