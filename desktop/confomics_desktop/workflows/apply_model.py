"""Taking a locked model to other samples: to predict them, or to adopt it at their site."""

import numpy as np

from confomics import Entry, Model, Project
from confomics_desktop.desk import Desk
from confomics_desktop.products import Item
from confomics_desktop.wizards.apply_model import ApplyModelWizard, Purpose


def predict(desk: Desk) -> None:
    desk.with_model(lambda model: _open(desk, model, "predict"))


def adopt(desk: Desk) -> None:
    shown = desk.shown

    def begin(model: Item[Model]) -> None:
        desk.read(
            lambda project, _: labelled_new_samples(project, shown),
            lambda local: _open(desk, model, "adopt").data.source.choose(local),
        )

    desk.with_model(begin)


def labelled_new_samples(project: Project, entry: Entry | None) -> int | None:
    """The dataset that an analysis or a prediction answered for, if it came with outcomes."""
    if entry is None or entry.kind != "analysis" or entry.new_dataset_id is None:
        return None
    new = project.run(entry.id).cohort("new")
    return entry.new_dataset_id if new and np.isfinite(new.truth).any() else None


def _open(desk: Desk, model: Item[Model], purpose: Purpose) -> ApplyModelWizard:
    return desk.open(ApplyModelWizard(desk.workspace, model, purpose, desk.training_of(model.id)))
