"""Everything that the user can start from a menu, a button or a dropped file."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint, Qt

from confomics import SUFFIX, Entry, History, Progress
from confomics.report import describe_comparisons, describe_history, describe_model
from confomics.workflows.examples import Example
from confomics_desktop import recipes
from confomics_desktop.attempts import with_count
from confomics_desktop.desk import Desk
from confomics_desktop.help_window import AboutBox, HelpWindow
from confomics_desktop.pages.dataset import DatasetPage
from confomics_desktop.pages.entry import Action, EntryPage, action_menu
from confomics_desktop.pages.model import ModelPage, Use
from confomics_desktop.pages.report import ReportPage
from confomics_desktop.pages.results import ResultsPage
from confomics_desktop.pages.results_why import stored_behind
from confomics_desktop.products import MODEL_SUFFIX
from confomics_desktop.project_commands import ProjectCommands
from confomics_desktop.shell import Shell
from confomics_desktop.widgets.dialogs import ask_open_paths
from confomics_desktop.wizards.wizard import Wizard
from confomics_desktop.workflows import analyse
from confomics_desktop.workflows.table import EXPORT_MODEL, WORKFLOWS, Workflow, every_workflow


class Commands(ProjectCommands):
    def __init__(self, window: Shell) -> None:
        super().__init__(window)
        self._desk = Desk(window, self.save_project_as)

    def start(self, workflow: Workflow) -> None:
        workflow.load()(self._desk)

    def open_files(self, paths: Sequence[Path]) -> None:
        """Data goes to the wizard step that is waiting for it, or else starts an analysis."""
        projects = [path for path in paths if path.suffix.lower() == SUFFIX]
        models = [path for path in paths if path.suffix.lower() == MODEL_SUFFIX]
        data, page = [path for path in paths if path not in projects + models], self.window.page
        if projects:
            self.open_project(projects[0])
            return
        for path in models:
            self.import_model(path)
        if data and not (isinstance(page, Wizard) and page.take_files(data)):
            analyse.open_wizard(self._desk, lambda wizard: wizard.take_files(data))

    def import_data(self) -> None:
        self.open_files(ask_open_paths(self.window, "Choose a matrix, and its sample sheet if it has one"))

    def choose_project(self) -> None:
        kinds = f"Confomics project or model (*{SUFFIX} *{MODEL_SUFFIX})"
        self.open_files(ask_open_paths(self.window, "Open project or model", kinds, several=False))

    def open_example(self, example: Example) -> None:
        self._desk.run(recipes.example(example))

    def help(self, topic: str) -> None:
        self._help_window.show_topic(topic)

    def about(self) -> None:
        box = AboutBox(self.window)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()

    def offer_actions(self, point: QPoint) -> None:
        if entry := self.window.entry:
            menu = action_menu(self._actions(entry), self.window)
            menu.aboutToHide.connect(menu.deleteLater)
            menu.popup(point)

    def page_for(self, entry: Entry) -> EntryPage:
        project = self._desk.project
        ways: dict[str, tuple[Callable[[Progress], Any], Callable]] = {
            "dataset": (partial(project.dataset, entry.id), DatasetPage),
            "analysis": (
                lambda step: with_count(project, project.run(entry.id, step)),
                partial(
                    ResultsPage,
                    behind=partial(stored_behind, project, entry.id),
                    export_model=partial(self.start, EXPORT_MODEL),
                ),
            ),
            "model": (
                lambda step: describe_model(project.model(entry.id, step)),
                partial(ModelPage, self._uses_of_a_model()),
            ),
            "history": (lambda step: describe_history(project.load(entry.id, History, step)), ReportPage),
            "comparisons": (
                lambda progress: describe_comparisons(project.comparisons(entry.id, progress)),
                ReportPage,
            ),
        }
        return EntryPage(entry, self._actions(entry), *ways[entry.kind])

    @cached_property
    def _help_window(self) -> HelpWindow:
        return HelpWindow(self.window)

    def _actions(self, entry: Entry) -> list[Action]:
        kind = entry.run_kind or entry.kind
        own = [
            Action(workflow.label, partial(self.start, workflow), kind in workflow.button_on, position)
            for position, group in enumerate(WORKFLOWS)
            for workflow in group
            if kind in (*workflow.button_on, *workflow.more_on)
        ]
        return [
            *own,
            Action("Rename…", self.rename),
            Action("Edit note…", self.annotate),
            Action("Delete…", self.delete),
        ]

    def _uses_of_a_model(self) -> list[Use]:
        return [
            Use(workflow.icon, workflow.label, workflow.explanation, partial(self.start, workflow))
            for workflow in every_workflow()
            if workflow.explanation
        ]
