"""The files that a command leaves in its output folder."""

import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QApplication

from confomics import SILENT, Dataset, Explainer, Model, Progress, Refusal, Run
from confomics.report import (
    Reading,
    can_explain,
    contributions_table,
    describe_reading,
    predictions_table,
    write_csv,
    write_summary,
)
from confomics.report.document import Report
from confomics_desktop.renderers.pdf import write_pdf


def write_outputs(
    run: Run,
    folder: Path,
    level: float | None = None,
    behind: tuple[Model, Sequence[Dataset]] | None = None,
    progress: Progress = SILENT,
) -> None:
    """predictions.csv, summary.json and report.pdf. On the main thread; it needs no display.

    With the model and the datasets `behind` the run, contributions.csv too, whose `progress` is told.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        message = f"The folder {folder} could not be made: {error.strerror}."
        raise Refusal("cannot-write", message, "Choose another folder.") from error
    reading = Reading(run, level)
    write_csv(predictions_table(reading), folder / "predictions.csv")
    write_summary(reading, folder / "summary.json")
    if behind and can_explain(run):
        explained = contributions_table(reading, Explainer(run, *behind), progress)
        write_csv(explained, folder / "contributions.csv")
    write_pdf_without_display(describe_reading(reading), folder / "report.pdf")


def write_pdf_without_display(report: Report, path: Path) -> None:
    """The Python interface finds this through the entry point `confomics.renderers`."""
    start_qt_without_display()
    write_pdf(report, path)


def start_qt_without_display() -> None:
    if QApplication.instance() is None:
        # Windows always has a desktop, and only its own plugin finds its fonts for other scripts.
        QApplication(["confomics"] if sys.platform == "win32" else ["confomics", "-platform", "offscreen"])
