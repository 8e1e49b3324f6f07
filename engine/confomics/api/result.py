"""A run as a notebook reads it."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from confomics.api.keywords import typed_options
from confomics.api.warning import naming_options
from confomics.files import replacing_together
from confomics.findings import Finding, Refusal, percent
from confomics.outcomes import foreign_options
from confomics.report import (
    Reading,
    describe_reading,
    predictions_table,
    summary_record,
    write_csv,
)
from confomics.report.document import Report, Table
from confomics.report.export.monitored import describe_monitored, monitored_record, monitored_table
from confomics.report.export.summary import write_json
from confomics.results.claims import Claim
from confomics.results.model import Model
from confomics.results.runs import Prediction, Run
from confomics.storage.model_file import patient_data_path, save_model
from confomics.workflows.monitor import Monitored

if TYPE_CHECKING:
    import pandas as pd


_FILES = _PREDICTIONS, _SUMMARY, _REPORT = ("predictions.csv", "summary.json", "report.pdf")
_MODEL = "model.cfm"
_NEED_NO_REFIT = ("class_levels", "prevalence", "threshold")


class Result:
    """`model` is the one that an analysis or a recalibration made, or the one that a prediction used."""

    def __init__(
        self, run: Run, model: Model, confidence: float | None = None, asked: Mapping[str, Any] | None = None
    ) -> None:
        self.run, self.model, self._asked = run, model, dict(asked or {})
        self.confidence = Reading(run, confidence).level

    @property
    def _reading(self) -> Reading:
        return Reading(self.run, self.confidence, self._asked)

    def at(self, confidence: float | None = None, **options: Any) -> "Result":
        """The same run at another level, `prevalence` or `class_levels`. Nothing is fitted again."""
        with naming_options():
            outcome = self.run.plan.outcome
            known = [name for name in _NEED_NO_REFIT if name not in foreign_options(type(outcome))]
            asked = self._asked | typed_options(options, type(self.run.spec), known)
            spec = replace(self.run.spec, **asked)
            outcome.refuse_unanswerable(spec)
            return Result(self.run, self.model, confidence or self.confidence, asked)

    @property
    def predictions(self) -> "pd.DataFrame":
        """As predictions.csv."""
        return as_frame(self._table())

    @property
    def summary(self) -> dict[str, Any]:
        """As summary.json."""
        return summary_record(self._reading)

    @property
    def tables(self) -> "dict[str, pd.DataFrame]":
        """Those of the report, by title."""
        blocks = self._report().blocks
        return {block.title: as_frame(block) for block in blocks if isinstance(block, Table)}

    @property
    def guarantee(self) -> Claim:
        """For the new cohort if there is one, and otherwise for the labelled one."""
        reading = self._reading
        return reading.claim(reading.leading)

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self._reading.findings

    def export(self, folder: str | os.PathLike[str], pdf: bool = True) -> tuple[Path, ...]:
        """Write the files of the command line. Only the PDF needs Qt, and the main thread."""
        made = not isinstance(self.run, Prediction)
        names = (*_FILES, _MODEL, patient_data_path(Path(_MODEL)).name) if made else _FILES
        with replacing_together(Path(folder), names) as draft:
            write_csv(self._table(), draft / _PREDICTIONS)
            write_json(self.summary, draft / _SUMMARY)
            if made and self.model.spec.estimator is None:
                save_model(self.model, draft / _MODEL, patient_data=True)
            if pdf:
                pdf_writer()(self._report(), draft / _REPORT)
            return tuple(Path(folder, name) for name in names if (draft / name).exists())

    def _table(self) -> Table:
        return predictions_table(self._reading)

    def _report(self) -> Report:
        return describe_reading(self._reading)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(cohort.samples):,} {cohort.name}" for cohort in self.run.cohorts)
        title = f"{self.run.kind.capitalize()} of “{self.run.spec.outcome}” at {percent(self.confidence)}"
        return f"{title}. Samples: {sizes}.\n{self.guarantee.text}"


class MonitorResult(Result):
    """Each sample has its own status, and `summary["monitor"]` has the alarm."""

    def __init__(self, made: Monitored, model: Model) -> None:
        super().__init__(made.run, model)
        self._made = made

    def at(self, confidence: float | None = None, **options: Any) -> Result:
        message = "A sequence is monitored at the level of its model."
        raise Refusal("bad-setting", message, "Predict these samples to read them at another level.")

    @property
    def summary(self) -> dict[str, Any]:
        return monitored_record(self._made)

    def _table(self) -> Table:
        return monitored_table(self._made)

    def _report(self) -> Report:
        return describe_monitored(self._made)


def as_frame(table: Table) -> "pd.DataFrame":
    import pandas as pd

    columns = table.exported.columns
    series = [
        pd.Series([str(text) or np.nan for text in one.values] if one.format == "text" else one.values)
        for one in columns
    ]
    return pd.concat(series, axis=1, keys=[one.name for one in columns])


def pdf_writer() -> Callable[[Report, Path], None]:
    """It needs Qt, which the engine never imports."""
    for found in entry_points(group="confomics.renderers", name="pdf"):
        writer: Callable[[Report, Path], None] = found.load()
        return writer
    raise Refusal("no-pdf-writer", "The writer of PDF files is not installed.", "Install Confomics with pip.")
