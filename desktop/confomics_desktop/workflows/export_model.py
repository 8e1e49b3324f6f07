"""Saving a model as a file to hand on."""

from confomics.analysis.model import Model, save_model
from confomics_desktop.desk import Desk
from confomics_desktop.pages.model import agrees_to_export
from confomics_desktop.products import MODEL_SUFFIX, Item
from confomics_desktop.widgets.dialogs import ask_save_path


def start(desk: Desk) -> None:
    desk.with_model(lambda model: _export(desk, model))


def _export(desk: Desk, model: Item[Model]) -> None:
    window, kinds = desk.window, f"Confomics model (*{MODEL_SUFFIX})"
    if not agrees_to_export(window, model.content):
        return
    if path := ask_save_path(window, "Export model", model.name + MODEL_SUFFIX, kinds):
        desk.workspace.change(
            "Exporting the model",
            lambda *_: save_model(model.content, path),
            lambda _: window.banner.announce("good", f"The model was saved as {path}."),
        )
