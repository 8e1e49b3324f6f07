"""Default analyses at ten times the usual size: `python -m tests.benchmarks.scale`. Linux and macOS."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from confomics.storage.model_file import save_model
from confomics.study.spec import AnalysisSpec
from confomics.workflows.analyse import analyse
from confomics_desktop.renderers.outputs import write_outputs
from tests.simulated import cohort

SHAPES = ((2_500, 30_000), (5_000, 30_000), (10_000, 30_000), (500, 225_000), (500, 450_000), (500, 900_000))


def measure(samples, features):
    data = cohort(np.random.default_rng(0), samples, features, effect=0.5, informative=50)
    # Raw intensities cost most, since the run also holds their logs.
    np.exp(np.multiply(data.values, 2, out=data.values), out=data.values)
    start = time.perf_counter()
    analysis = analyse(data, AnalysisSpec("y"))
    with tempfile.TemporaryDirectory() as folder:
        write_outputs(analysis.run, Path(folder))
        save_model(analysis.model, Path(folder) / "model.cfm", patient_data=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    limit = 3 * data.values.nbytes + 500e6
    print(
        f"| {samples:,} × {features:,} | {time.perf_counter() - start:.0f} s | {peak / 1e9:.2f} GB | "
        f"{limit / 1e9:.2f} GB |"
    )


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(*map(int, sys.argv[1:]))
    else:
        print("| Shape | Time | Peak memory | Limit |", flush=True)
        for shape in SHAPES:
            subprocess.run([sys.executable, "-m", "tests.benchmarks.scale", *map(str, shape)], check=True)
