"""From starting the app on a large project to its first page, against a limit of 2 s."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from confomics.storage.project import Project
from confomics.study.spec import AnalysisSpec
from confomics.workflows.analyse import analyse
from confomics_desktop.self_test_files import simulated_cohort

LIMIT_SECONDS = 2.0

_SHOW_FIRST_PAGE = """
import os, sys
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from confomics_desktop.app import launch

def look():
    if type(window.page).__name__ == "ResultsPage":
        window.repaint()
        os._exit(0)

window = launch(Path(sys.argv[1]))
timer = QTimer(interval=10, timeout=look)
timer.start()
QApplication.exec()
"""


def rows(scratch: Path) -> Iterator[tuple[str, str, float, float, float]]:
    with Project.create(scratch / "large.confomics") as project:
        for seed in range(5):
            dataset = simulated_cohort(seed, 1_000, 30_000)
            entry = project.add_dataset(dataset)
        result = analyse(dataset, AnalysisSpec("response", method="inductive", learner="linear", features=20))
        for number in range(50):
            project.add_analysis(result.run, result.model, f"Analysis {number + 1}", dataset_id=entry.id)
    seconds = min(_seconds_to_first_page(project.path, scratch / "home") for _ in range(3))
    project.path.unlink()
    work = "Start to the first page of a project: 5 datasets of 1,000 × 30,000, 50 analyses"
    yield work, "a limit of 2 s", seconds, LIMIT_SECONDS, 1


def _seconds_to_first_page(path: Path, home: Path) -> float:
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, "CONFOMICS_HOME": str(home)}
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", _SHOW_FIRST_PAGE, path], env=environment, check=True, timeout=120)
    return time.perf_counter() - start
