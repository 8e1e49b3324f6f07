"""A new analysis, or an earlier one again."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from confomics import Analysis, AnalysisSpec, Progress, Run
from confomics_desktop import recipes
from confomics_desktop.desk import Desk
from confomics_desktop.products import Product, Request, stored_dataset
from confomics_desktop.wizards.analysis import AnalysisWizard, build_in_turns
from confomics_desktop.wording import qualified


def open_wizard(desk: Desk, then: Callable[[AnalysisWizard], object]) -> None:
    build_in_turns(desk.workspace, lambda wizard: then(desk.open(wizard)))


def start(desk: Desk) -> None:
    shown = desk.shown
    open_wizard(
        desk, lambda wizard: wizard.start_from(shown.id) if shown and shown.kind == "dataset" else None
    )


def start_with_scores(desk: Desk) -> None:
    open_wizard(desk, AnalysisWizard.ask_for_scores)


def vary(desk: Desk) -> None:
    if entry := desk.repeatable():
        desk.read(
            lambda project, progress: _answers(project.run(entry.id, progress)),
            lambda spec: open_wizard(desk, lambda wizard: wizard.vary(entry, spec)),
        )


def _answers(run: Run) -> AnalysisSpec:
    """With the kind, the columns and the codes that were found, but not what the engine derived from them."""
    assert isinstance(run, Analysis)
    asked = run.requested
    return replace(run.spec, task=run.plan.outcome.key, group=asked.group, transform=asked.transform)


def learning_curve(desk: Desk) -> None:
    repeat(desk, "learning curve", learning_curve=True)


def repeat(desk: Desk, change: str = "", **settings: Any) -> None:
    if not (entry := desk.repeatable()):
        return
    project, name = desk.project, qualified(entry.name, change)

    def work(progress: Progress) -> Sequence[Product]:
        assert entry.dataset_id
        data = stored_dataset(project, entry.dataset_id, progress.quiet())
        new = (
            stored_dataset(project, entry.new_dataset_id, progress.quiet()) if entry.new_dataset_id else None
        )
        spec = replace(_answers(project.run(entry.id)), **settings)
        return recipes.analysis(name, data, spec, new, entry.id).work(progress)

    desk.run(Request(name, work))
