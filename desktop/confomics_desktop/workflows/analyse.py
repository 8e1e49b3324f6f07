"""A new analysis, or an earlier one again."""

from collections.abc import Callable, Sequence

from confomics import Progress
from confomics_desktop import recipes
from confomics_desktop.desk import Desk
from confomics_desktop.products import Product, Request, stored_dataset
from confomics_desktop.wizards.analysis import AnalysisWizard, build_in_turns


def open_wizard(desk: Desk, then: Callable[[AnalysisWizard], object]) -> None:
    build_in_turns(desk.workspace, lambda wizard: then(desk.open(wizard)))


def start(desk: Desk) -> None:
    shown = desk.shown
    open_wizard(
        desk, lambda wizard: wizard.start_from(shown.id) if shown and shown.kind == "dataset" else None
    )


def vary(desk: Desk) -> None:
    if entry := desk.repeatable():
        desk.read(
            lambda project, progress: project.run(entry.id, progress).spec,
            lambda spec: open_wizard(desk, lambda wizard: wizard.vary(entry, spec)),
        )


def repeat(desk: Desk) -> None:
    if not (entry := desk.repeatable()):
        return
    project = desk.project

    def work(progress: Progress) -> Sequence[Product]:
        assert entry.dataset_id
        data = stored_dataset(project, entry.dataset_id, progress.quiet())
        new = (
            stored_dataset(project, entry.new_dataset_id, progress.quiet()) if entry.new_dataset_id else None
        )
        return recipes.analysis(entry.name, data, project.run(entry.id).spec, new, entry.id).work(progress)

    desk.run(Request(entry.name, work))
