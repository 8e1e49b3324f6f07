"""The longest that a job works without looking whether it was cancelled, in CPU-seconds of its thread.

Alone: python -m tests.benchmarks.cancel [WORD]
"""

import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from confomics import AnalysisSpec, PredictSpec, Progress, load_dataset
from confomics.workflows.adopt import AdoptSpec, adopt
from confomics.workflows.analyse import analyse
from confomics.workflows.compare import compare_batches
from confomics.workflows.predict import predict
from tests.journeys.cohorts import write_cohort

LIMIT = 0.5
SHAPES = ((150, 30_000), (1_032, 29_377), (10_000, 300))


class _Watched(threading.Event):
    """Never set. It notes each stretch between two looks by the thread that made it."""

    def __init__(self) -> None:
        super().__init__()
        self._thread, self._last = threading.current_thread(), (time.thread_time(), "the start")
        self.stretches: list[tuple[float, str]] = []

    def is_set(self) -> bool:
        if threading.current_thread() is self._thread:
            frames = traceback.walk_stack(sys._getframe(1))
            names = [f"{Path(frame.f_code.co_filename).stem}:{line}" for frame, line in frames]
            here = " < ".join([name for name in names if not name.startswith(("progress", "parallel"))][:2])
            self.stretches.append((time.thread_time() - self._last[0], f"{self._last[1]} to {here}"))
            self._last = time.thread_time(), here
        return False


def _jobs(scratch: Path, samples: int, genes: int) -> Iterator[tuple[str, Callable[[Progress], object]]]:
    matrix, sheet = write_cohort(scratch, "first", samples, genes)
    read = partial(load_dataset, [matrix], [sheet])
    yield "reading", lambda progress: read(progress=progress)
    data, made = read(), {}
    for outcome in ("response", "dose"):
        spec = AnalysisSpec(outcome)
        yield f"analysing {outcome}", lambda step, spec=spec: made.update(last=analyse(data, spec, step))
    for learner in ("linear", "svm", "forest", "xgboost"):
        spec = AnalysisSpec("response", learner=learner, method="inductive", folds=2)
        yield f"analysing with {learner}", partial(analyse, data, spec)
    yield "comparing", partial(compare_batches, data, "site", None)
    if made:
        matrix, sheet = write_cohort(scratch, "second", samples // 2, genes, seed=1)
        model, new = made["last"].model, load_dataset([matrix], [sheet])
        yield "predicting", partial(predict, model, new, PredictSpec())
        yield "adopting", partial(adopt, model, new, AdoptSpec())


def longest(scratch: Path, word: str = "") -> Iterator[tuple[str, float, str]]:
    for samples, genes in SHAPES:
        for name, job in _jobs(scratch, samples, genes):
            if word in (work := f"{samples:,} × {genes:,}, {name}"):
                watched = _Watched()
                job(Progress(cancelled=watched))
                watched.is_set()
                yield work, *max(watched.stretches)


def rows(scratch: Path) -> Iterator[tuple[str, str, float, float, float]]:
    for work, seconds, _ in longest(scratch):
        yield f"Cancel, {work}", "the limit", seconds, LIMIT, 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for work, seconds, where in longest(Path(folder), *sys.argv[1:]):
            print(f"{work}: {seconds:.2f} s, from {where}", flush=True)
