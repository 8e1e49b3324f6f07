"""What a workflow has to work with: the entry that is shown, the project, and ways to show its own pages."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from confomics import Entry, Finding, Model, Progress, Project
from confomics_desktop import jobs, recipes
from confomics_desktop.pages.task import TaskPage
from confomics_desktop.products import Item, Request, stored_dataset
from confomics_desktop.shell import Shell
from confomics_desktop.wizards.wizard import Wizard

T = TypeVar("T")
W = TypeVar("W", bound=Wizard)

_NO_MODEL = Finding(
    "no-model", "error", "The model of this analysis has been deleted.", "Run the analysis again."
)
_NO_DATASET = Finding(
    "no-dataset",
    "error",
    "The dataset of this analysis has been deleted from the project, so it cannot be run again.",
    "Start a new analysis from its files.",
)


class Desk:
    def __init__(self, window: Shell, save_project_as: Callable[[Callable], None]) -> None:
        self.window, self.workspace, self._save_project_as = window, window.workspace, save_project_as

    @property
    def shown(self) -> Entry | None:
        return self.window.entry

    @property
    def project(self) -> Project:
        assert self.workspace.project
        return self.workspace.project

    def open(self, wizard: W) -> W:
        """The request that the wizard submits is queued, saved and shown."""
        self._add_task(lambda task: task.set_up_in(wizard))
        return wizard

    def run(self, request: Request) -> None:
        self._add_task(lambda task: task.run(request))

    def display(self, name: str, page: QWidget) -> None:
        """For a page that is worked out from the project, and not saved in it."""
        self._add_task(lambda task: task.display(name, page))

    def read(self, load: Callable[[Project, Progress], T], then: Callable[[T], object]) -> None:
        """`load` runs on a worker thread, and `then` on this one."""
        project = self.project

        def done(loaded: T) -> None:
            if project is self.workspace.project:
                then(loaded)

        jobs.start(partial(load, project), self.window, done, self.window.report)

    def with_model(self, then: Callable[[Item[Model]], object]) -> None:
        """The model that is shown or belongs to what is shown; from elsewhere, the latest."""
        shown = self.shown
        if shown and shown.kind in ("model", "analysis", "history"):
            entry = shown if shown.kind == "model" else self.workspace.entry(shown.model_id)
        else:
            entry = self.workspace.entries("model")[-1]
        if entry is None:
            self.window.report(_NO_MODEL)
        else:
            name, model_id = entry.name, entry.id
            self.read(lambda project, step: Item(project.model(model_id, step), name, model_id), then)

    def repeatable(self) -> Entry | None:
        """The analysis that is shown, if the project still has its data. If not, the user is told."""
        if self.shown and self.shown.dataset_id is None:
            self.window.report(_NO_DATASET)
            return None
        return self.shown

    def training_of(self, model_id: int | None) -> recipes.Load | None:
        """The data and the question of the analysis that fitted a model, if the project still has them."""
        model, project = self.workspace.entry(model_id), self.project
        while model and (parent := self.workspace.entry(model.parent_id)):
            model = parent
        made_by = [
            e for e in project.entries() if model and e.run_kind == "analysis" and e.model_id == model.id
        ]
        if not made_by or not (dataset_id := made_by[0].dataset_id):
            return None
        return lambda step: (stored_dataset(project, dataset_id, step), project.run(made_by[0].id).spec)

    def _add_task(self, begin: Callable[[TaskPage], None]) -> None:
        task = TaskPage(self.workspace, self.window.runs, self.window.place, self._save_project_as)
        begin(task)
        self.window.add_task(task)
