"""Explanations for the results page. The model and the data are loaded when the first is wanted."""

from collections.abc import Callable, Sequence
from threading import Lock

from confomics import Dataset, Explainer, Model, Progress, Project, Refusal, Run, Why
from confomics.report import Reading, contributions_table, explain_sample
from confomics.report.document import Table

# Gives the run's model and datasets. It is called on a worker thread.
Behind = Callable[[Run, Progress], tuple[Model, Sequence[Dataset]]]


def stored_behind(
    project: Project, entry_id: int, run: Run, progress: Progress
) -> tuple[Model, list[Dataset]]:
    entry = project.entry(entry_id)
    datasets = [entry.new_dataset_id if entry.run_kind == "prediction" else entry.dataset_id]
    datasets += [entry.new_dataset_id] * (len(run.provenance.data_hashes) - 1)
    if entry.model_id is None or None in datasets:
        message = "Contributions need this result's model and data, and the project no longer has both."
        raise Refusal("nothing-behind", message, "Run it again from its files.")
    return project.model(entry.model_id, progress), [
        project.dataset(one, progress) for one in datasets if one
    ]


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
        self._explainer = self._explainer or Explainer(self._run, *self._behind(self._run, progress))
        return self._explainer
