"""What the user can do with projects, and with the entry that is shown."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox

from confomics import SUFFIX, Model, counted, load_model
from confomics_desktop import jobs, recent
from confomics_desktop.products import free_name
from confomics_desktop.shell import Shell
from confomics_desktop.widgets.dialogs import ask_save_path
from confomics_desktop.widgets.prompts import ask_name, ask_note, confirm


class ProjectCommands:
    def __init__(self, window: Shell) -> None:
        self.window, self.workspace = window, window.workspace

    def open_project(self, path: Path | None) -> None:
        already = path and self.workspace.project and path.resolve() == self.workspace.project.path.resolve()
        if not already and self.window.may_leave_project():
            self.workspace.open(path)

    def save_project_as(self, then: Callable[[], object] = lambda: None) -> None:
        name = f"{'My project' if self.workspace.untitled else self.workspace.title}{SUFFIX}"
        path = ask_save_path(self.window, "Save project as", name, f"Confomics project (*{SUFFIX})")
        if path is None:
            return

        def saved() -> None:
            self.window.banner.announce(
                "good", f"Saved as {path}. Each further step is saved there as it is finished."
            )
            then()

        self.workspace.save_as(path, saved)

    def forget_project(self, path: Path) -> None:
        if not recent.is_untitled(path):
            recent.forget(path)
            self.window.refresh()
        elif confirm(
            self.window, f"Delete “{path.stem}”?", "Its datasets, results and models will be lost.", "Delete"
        ):
            self.workspace.discard(path)

    def import_model(self, path: Path) -> None:
        def keep(model: Model) -> None:
            self.workspace.change(
                "Saving the model",
                lambda project, progress: project.add_model(
                    model, free_name(project, "model", path.stem), progress
                ),
                lambda entry: self.window.go_to(entry.id),
            )

        jobs.start(lambda _: load_model(path), self.window, keep, self.window.report)

    def rename(self) -> None:
        if (entry := self.window.entry) and (name := ask_name(self.window, entry.name)):
            self.workspace.change("Renaming", lambda project, _: project.rename(entry.id, name))

    def annotate(self) -> None:
        if (entry := self.window.entry) and (note := ask_note(self.window, entry.note)) is not None:
            self.workspace.change("Saving the note", lambda project, _: project.annotate(entry.id, note))

    def delete(self) -> None:
        entry, project = self.window.entry, self.workspace.project
        if not (entry and project):
            return
        kind = "comparison" if entry.kind == "comparisons" else entry.kind  # A model has its analysis's name.
        detail, offer = "This cannot be undone.", QCheckBox()
        related = project.dependents(entry.id)
        if related:
            detail += " What was made from it can still be opened, and holds sample ids and values."
            offer.setText(f"Also delete the {counted(len(related), 'item')} made from it")
        elif entry.run_kind in ("analysis", "recalibration") and (
            model := self.workspace.entry(entry.model_id)
        ):
            related = (model,)
            offer.setText("Also delete its model, which works without it")
        if confirm(
            self.window,
            f"Delete the {kind} “{entry.name}”?",
            detail,
            "Delete",
            "Cancel",
            *([offer] if related else []),
        ):
            doomed = [entry.id, *(other.id for other in related if offer.isChecked())]
            self.workspace.change("Deleting", lambda project, _: project.delete(*doomed))
