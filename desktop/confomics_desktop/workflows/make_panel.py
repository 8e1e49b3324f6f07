"""From any result to a model that reads only a short list of features."""

import re
from dataclasses import replace

from PySide6.QtWidgets import QLineEdit

from confomics import AUTO, AnalysisSpec, Finding, counted, for_a_panel
from confomics_desktop import recipes
from confomics_desktop.desk import Desk
from confomics_desktop.widgets.form import Form
from confomics_desktop.widgets.inputs import Choice
from confomics_desktop.widgets.prompts import Prompt
from confomics_desktop.widgets.text import Label
from confomics_desktop.wording import qualified

_SIZES = (3, 5, 7, 10, 12, 15, 20, 25, 30, 40, 50, 70, 100)
_INTRODUCTION = (
    "A panel reads a short list of features and nothing else, so that it can be measured by qPCR or "
    "NanoString. The result shows what every other size would give."
)
_NO_TRAINING_DATA = Finding(
    "no-dataset",
    "error",
    "A panel is chosen from the data that trained the model, which this project does not have.",
    "Make it where the first analysis was run.",
)


class PanelChoices:
    def __init__(self, spec: AnalysisSpec) -> None:
        self._spec = for_a_panel(spec, spec.panel or AUTO)
        sizes = sorted({*_SIZES, *([int(spec.panel)] if spec.panel and spec.panel != AUTO else [])})
        self.size = Choice(
            [(AUTO, "The recommended size"), *((str(size), counted(size, "feature")) for size in sizes)]
        )
        self.required, self.barred = (
            QLineEdit(", ".join(names), placeholderText="Optional: names or symbols, with commas")
            for names in (spec.required, spec.barred)
        )
        self.references = Choice(
            [
                (None, "Automatic"),
                (0, "None: ratios within the panel"),
                *((count, str(count)) for count in (1, 2, 3, 5)),
            ]
        )
        self.size.choose(self._spec.panel)
        self.references.choose(spec.reference_genes)
        form = Form(
            panel=self.size,
            required=self.required,
            barred=self.barred,
            reference_genes=self.references,
        )
        self.parts = [Label(_INTRODUCTION), form]

    def spec(self, features: tuple[str, ...]) -> AnalysisSpec:
        required, barred = (_names(box.text(), features) for box in (self.required, self.barred))
        return replace(
            self._spec,
            panel=self.size.value,
            required=required,
            barred=barred,
            reference_genes=self.references.value,
        )


def start(desk: Desk) -> None:
    shown = desk.shown
    load = shown and desk.training_of(shown.id if shown.kind == "model" else shown.model_id)
    if not shown or not load:
        desk.window.report(_NO_TRAINING_DATA)
        return

    def ask(loaded: tuple[recipes.Data, AnalysisSpec]) -> None:
        data, spec = loaded
        choices = PanelChoices(replace(spec, weighted=spec.weighted and spec.holdout is not None))
        if Prompt(desk.window, "Make a panel", [*choices.parts], "Make the panel").ask(choices.size):
            asked = choices.spec(data.content.features)
            name = qualified(
                f"{spec.outcome} in {data.name}",
                "panel" if asked.panel == AUTO else f"panel of {asked.panel}",
            )
            desk.run(
                recipes.analysis(name, data, asked, None, shown.id if shown.run_kind == "analysis" else None)
            )

    desk.read(lambda _, step: load(step), ask)


def _names(text: str, features: tuple[str, ...]) -> tuple[str, ...]:
    """A metabolite's name may hold a comma itself; such names go between semicolons."""
    pieces = [piece.strip() for piece in re.split(r"[;\t\n]", text)]
    names = (name for piece in pieces for name in ([piece] if piece in features else piece.split(",")))
    return tuple(filter(None, map(str.strip, names)))
