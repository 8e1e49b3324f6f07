"""Explanations for the results page. The model and the data are loaded when the first is wanted."""

from collections.abc import Callable, Sequence
from threading import Lock

from confomics import Dataset, Model, Progress, Run
from confomics.report import Reading, contributions_table, explain_sample
from confomics.report.document import Table
from confomics.workflows.explain_run import Explainer, Why

# Gives the run's model and datasets. It is called on a worker thread.
Behind = Callable[[Progress], tuple[Model, Sequence[Dataset]]]


class Explanations:
    """For worker threads, which take turns."""

    def __init__(self, run: Run, behind: Behind) -> None:
        self._run, self._behind, self._turn = run, behind, Lock()
        self._explainer: Explainer | None = None

    def of_sample(self, reading: Reading, row: int, progress: Progress) -> Why:
        with self._turn:
            return explain_sample(reading, self._loaded(progress), row, progress)

    def of_all(self, reading: Reading, progress: Progress) -> Table:
        with self._turn:
            return contributions_table(reading, self._loaded(progress.quiet()), progress)

    def _loaded(self, progress: Progress) -> Explainer:
        progress.check()
        self._explainer = self._explainer or Explainer(self._run, *self._behind(progress))
        return self._explainer
