"""Adding a sample sheet, or an annotation of the features, to a dataset that is already imported."""

from dataclasses import replace

from confomics import Dataset, Entry, Progress, Project, attach_sheets, listing
from confomics_desktop.desk import Desk
from confomics_desktop.products import free_name
from confomics_desktop.widgets.dialogs import ask_open_paths
from confomics_desktop.wording import qualified


def start(desk: Desk) -> None:
    """What was made from the dataset keeps it as it was. If nothing was, the fuller one takes its place."""
    entry = desk.shown
    paths = ask_open_paths(desk.window, "Choose a sample sheet, or an annotation of the features")
    if not (entry and paths):
        return

    def attach(project: Project, progress: Progress) -> tuple[Entry, str]:
        old = project.dataset(entry.id, progress.part(0, 0.3))
        new = attach_sheets(old, paths, progress=progress.part(0.3, 0.6))
        in_use = bool(project.dependents(entry.id))
        name = (
            free_name(project, "dataset", qualified(entry.name, f"with {paths[0].stem}"))
            if in_use
            else entry.name
        )
        added = project.add_dataset(replace(new, name=name), name, progress.part(0.6, 1))
        project.annotate(added.id, entry.note)
        if not in_use:
            project.delete(entry.id)
        return added, _gained(old, new)

    def show(attached: tuple[Entry, str]) -> None:
        desk.window.go_to(attached[0].id)
        desk.window.banner.announce("good", attached[1])

    desk.workspace.change("Attaching the sheet", attach, show)


def _gained(old: Dataset, new: Dataset) -> str:
    sentences = [
        f"The {what} now have {listing(added)}."
        for what, before, after in (
            ("samples", old.annotations, new.annotations),
            ("features", old.feature_annotations, new.feature_annotations),
        )
        if (added := [name for name in after if after[name] != before.get(name)])
    ]
    return " ".join(sentences) or "The sheet was read, and held nothing new."
