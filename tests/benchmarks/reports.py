"""The results page and the PDF, from a usual cohort to 100,000 samples.

Alone: python -m tests.benchmarks.reports
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from tests.benchmarks.window import STALL_LIMIT

SIZES = (1_300, 13_000, 100_000)
SECONDS_FOR_1300 = 1.0


def rows(scratch: Path) -> Iterator[tuple[str, str, float, float, float]]:
    """Work, peer, our seconds, the peer's, and the least that peer ÷ ours should be."""
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, "CONFOMICS_HOME": str(scratch / "home")}
    for size in SIZES:
        command = [sys.executable, "-m", "tests.benchmarks.reports", str(size), str(scratch)]
        done = subprocess.run(
            command, env=environment, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, check=True
        )
        outputs, stalls = json.loads(done.stdout)
        yield (
            f"CSV, JSON and PDF of {size:,} samples",
            "a second for each 1,300",
            outputs,
            size / 1300 * SECONDS_FOR_1300,
            1,
        )
        for work, seconds in stalls.items():
            yield f"Longest stall, {size:,} results: {work}", "the limit", seconds, STALL_LIMIT, 1


def _measure(size: int, folder: Path) -> tuple[float, dict[str, float]]:
    from dataclasses import replace

    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtWidgets import QApplication

    from confomics.workflows.analyse import analyse
    from confomics.workflows.predict import predict
    from confomics_desktop.app import launch
    from confomics_desktop.pages.results import ResultsPage
    from confomics_desktop.renderers.outputs import write_outputs
    from tests.journeys.user import pause, settle
    from tests.report_runs import cohort, spec

    classes = ("A", "B", "C")
    result = predict(analyse(cohort(400, classes), spec()).model, cohort(size, classes, seed=1, prefix="N"))
    window = launch()
    sys.excepthook = sys.__excepthook__
    pause(0.1)
    settle()
    window.hide()
    started = time.perf_counter()
    write_outputs(replace(result), folder)  # A copy, so that the page finds nothing worked out.
    outputs = time.perf_counter() - started

    pages, stalls = [], {}

    def measure(work, *steps):
        ticks = [time.perf_counter()]
        timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        timer.start()
        for step in steps:
            step()
            settle()
        timer.stop()
        stalls[work] = max(later - earlier for earlier, later in pairwise(ticks))

    measure(
        "opening",
        lambda: pages.append(ResultsPage(result)),
        lambda: pages[0].resize(1120, 600),
        lambda: pages[0].show(),
    )
    page = pages[0]
    table, tabs = page.samples.table, range(page.tabs.count())
    measure("tabs", *(lambda at=at: page.tabs.setCurrentIndex(at) for at in tabs))
    measure(
        "levels",
        *(lambda at=at: (page.tabs.setCurrentIndex(at), page.set_level((80 + at) / 100)) for at in tabs),
    )
    page.tabs.setCurrentIndex(1)
    sort, columns = table.horizontalHeader().setSortIndicator, range(table.model().columnCount())
    measure("sorting", *(lambda at=at: sort(at, Qt.SortOrder.DescendingOrder) for at in columns))
    measure("searching", lambda: page.samples.search.setText("n12"), page.samples.search.clear)
    measure(
        "selecting",
        lambda: table.selectRow(5),
        table.selectAll,
        lambda: page.set_level(0.9),
        table.scrollToBottom,
    )
    measure("copying", table.copy)
    measure("CSV", lambda: page.export_csv(folder / "page.csv"))
    measure("workbook", lambda: page.export_workbook(folder / "page.xlsx"))
    measure("PDF", lambda: page.export_pdf(folder / "page.pdf"))
    QApplication.clipboard().clear()  # Offscreen, a full clipboard outlives Python and crashes the exit.
    return outputs, stalls


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(_measure(int(sys.argv[1]), Path(sys.argv[2]))))
    else:
        with tempfile.TemporaryDirectory() as scratch_folder:
            for name, peer, our_seconds, peer_seconds, _ in rows(Path(scratch_folder)):
                print(f"{name}: {our_seconds:.3f} s; {peer}: {peer_seconds:.3f} s", flush=True)
