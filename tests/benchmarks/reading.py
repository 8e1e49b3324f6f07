"""Reading a simulated text matrix beside pandas.

`python -m tests.benchmarks.reading` also measures the largest shapes: peak memory, the longest wait of
another thread, and how soon a cancel takes effect.
"""

import multiprocessing
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from confomics.data.load import load_dataset
from confomics.data.options import GUESSED
from confomics.data.preview import preview
from confomics.progress import Cancelled, Progress

SAMPLES, FEATURES = 1_311, 29_377
LARGEST = ((10_000, 30_000), (500, 900_000))


def write_matrix(path: Path, samples: int, features: int, samples_in_rows: bool) -> None:
    """Logged intensities with five digits. Fifty different rows repeat, as they are slow to write."""
    ids = (
        [f"GSM{number:07d}" for number in range(samples)],
        [f"ILMN_{number:07d}" for number in range(features)],
    )
    row_ids, column_ids = ids if samples_in_rows else ids[::-1]
    random = np.random.default_rng(0)
    spellings = np.array([f"{value:.5g}" for value in random.normal(8, 2, 100_000)], dtype=object)
    lines = [",".join(random.choice(spellings, len(column_ids))) for _ in range(50)]
    with path.open("w", newline="") as file:
        file.write(",".join(["", *column_ids]) + "\n")
        file.writelines(f"{name},{lines[row % 50]}\n" for row, name in enumerate(row_ids))


def seconds_for(work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_of(work, times: int = 3) -> float:
    return min(seconds_for(work) for _ in range(times))


def rows(scratch: Path) -> Iterator[tuple[str, str, float, float, float]]:
    import pandas as pd

    path = scratch / "matrix.csv"
    for where, target in (("rows", 2.0), ("columns", 4.0)):
        write_matrix(path, SAMPLES, FEATURES, samples_in_rows=where == "columns")
        peer = partial(pd.read_csv, path, index_col=0)
        expected = peer().to_numpy(np.float32)
        assert np.array_equal(load_dataset([path]).values, expected.T if where == "rows" else expected)
        work = f"Reading {path.stat().st_size / 1e6:.0f} MB of text, features in {where}"
        # In turns, so that a busy spell of the machine slows both.
        turns = [(seconds_for(partial(load_dataset, [path])), seconds_for(peer)) for _ in range(5)]
        yield work, "pandas.read_csv", *map(min, zip(*turns, strict=True)), target
    path.unlink()


def watched_read(path: Path) -> str:
    import psutil

    process, read = psutil.Process(), []
    before = peak = process.memory_info().rss
    reader = threading.Thread(target=lambda: read.append(load_dataset([path])))
    start = last = time.perf_counter()
    longest_wait = 0.0
    reader.start()
    while reader.is_alive():
        time.sleep(0.002)
        peak = max(peak, process.memory_info().rss)
        longest_wait, last = max(longest_wait, time.perf_counter() - last), time.perf_counter()
    seconds, size = last - start, read.pop().values.nbytes

    progress = Progress()
    threading.Timer(seconds / 4, progress.cancelled.set).start()
    start = time.perf_counter()
    with suppress(Cancelled):
        load_dataset([path], progress=progress)
    cancel = time.perf_counter() - start - seconds / 4
    first_look = seconds_for(partial(preview, path, "matrix", GUESSED))
    return (
        f"{seconds:.1f} s, peak {(peak - before) / size:.2f} x the matrix, longest wait "
        f"{longest_wait * 1000:.0f} ms, "
        f"cancel {cancel:.2f} s, preview {first_look:.2f} s"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for work, peer, ours, theirs, target in rows(Path(scratch)):
            print(f"{work}: {ours:.2f} s, {peer} {theirs:.2f} s: {theirs / ours:.1f}x (target {target}x)")
        path = Path(scratch) / "large.csv"
        for samples, features in LARGEST:
            for in_rows in (False, True):
                write_matrix(path, samples, features, in_rows)
                with multiprocessing.get_context("spawn").Pool(1) as fresh:
                    figures = fresh.apply(watched_read, (path,))
                print(f"{samples:,} x {features:,}, samples in {'rows' if in_rows else 'columns'}: {figures}")


if __name__ == "__main__":
    main()
