"""Saving a model as a file to hand on, without its patients' data."""

from confomics import Model, model_claim, save_model, shareable
from confomics_desktop.desk import Desk
from confomics_desktop.products import MODEL_SUFFIX, Item
from confomics_desktop.widgets.dialogs import ask_save_path
from confomics_desktop.widgets.findings import Notice
from confomics_desktop.widgets.layouts import Part
from confomics_desktop.widgets.prompts import Prompt
from confomics_desktop.widgets.text import Label

_HOLDS = (
    "It holds the model's weights, the names of its features, classes and clinical columns, figures for the "
    "cohort as a whole, and the calibration scores without ids. It holds no patient's measurements or id."
)
_CAUTION = "Weights and scores still come from your patients, so check that you may share them."
_DIFFERS = (
    "Without its patients' data the model is calibrated anew, so its answers can differ from those here."
)


def start(desk: Desk) -> None:
    def prepare(model: Item[Model]) -> None:
        desk.read(lambda _, step: shareable(model.content, step), lambda alone: _export(desk, model, alone))

    desk.with_model(prepare)


def _export(desk: Desk, model: Item[Model], alone: Model) -> None:
    window, claim = desk.window, model_claim(alone)
    parts: list[Part] = [Label(_HOLDS), Notice("good" if claim.guaranteed else "warning", claim.text)]
    if alone.id != model.content.id:
        parts.append(Label(_DIFFERS))
    if not Prompt(
        window, "What the file will hold", [*parts, Label(_CAUTION, "muted")], "Choose where to save…"
    ).ask():
        return
    if path := ask_save_path(
        window, "Export model", model.name + MODEL_SUFFIX, f"Confomics model (*{MODEL_SUFFIX})"
    ):
        desk.workspace.change(
            "Exporting the model",
            lambda *_: save_model(alone, path),
            lambda _: window.banner.announce("good", f"The model was saved as {path}."),
        )
