"""A locked model: what it answers, what can be done with it, and what its file holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QLayout, QWidget

from confomics.analysis.model import Model
from confomics.findings import counted
from confomics_desktop.widgets.buttons import Tile
from confomics_desktop.widgets.card import Card
from confomics_desktop.widgets.findings import Notice
from confomics_desktop.widgets.form import facts
from confomics_desktop.widgets.icons import IconView
from confomics_desktop.widgets.layouts import STRETCH, abreast, column, row, scrolling
from confomics_desktop.widgets.prompts import Prompt
from confomics_desktop.widgets.text import Label
from confomics_desktop.wizards.review import level_in_words, outcome_in_words, plan_facts


@dataclass(frozen=True)
class Use:
    icon: str
    title: str
    explanation: str
    do: Callable[[], object]


class ModelPage(QWidget):
    def __init__(self, model: Model, parent_name: str, uses: Sequence[Use]) -> None:
        super().__init__()
        counts = model.counts
        about = [
            ("Predicts", outcome_in_words(model.spec, model.plan)),
            ("Confidence", level_in_words(model.spec, model.plan)),
            ("Cohort", f"{counted(counts.samples, 'sample')} from {counted(counts.patients, 'patient')}"),
            *plan_facts(model.plan),
            (
                "Needs",
                counted(len(model.needed), "feature"),
            ),
            ("Adopted from", parent_name or model.parent_id or ""),
            ("Identifier", model.id),
        ]
        cards = abreast(
            Card("This model", facts(about), STRETCH), Card("What is inside", _contents(model), STRETCH)
        )
        warning = Notice(
            "warning",
            "Its features were chosen using the outcome, so it gives no guarantee for new patients.",
        )
        self.setLayout(
            column(
                scrolling(
                    *([warning] if model.spec.preselected else []), abreast(*map(_tile, uses)), 4, cards
                )
            )
        )


def agrees_to_export(parent: QWidget, model: Model) -> bool:
    advice = Label("Check that you may share this before you pass the file on.", "muted")
    return Prompt(
        parent, "What the file will hold", [_contents(model), advice], "Choose where to save…"
    ).ask()


def _contents(model: Model) -> QLayout:
    points = [row(column(Label("•", wrap=False), STRETCH), Label(sentence)) for sentence in model.contents()]
    for point in points:
        point.setStretch(1, 1)
    return column(*points, spacing=6)


def _tile(use: Use) -> Tile:
    words = column(Label(use.title, "strong"), Label(use.explanation, "muted"), STRETCH, spacing=2)
    content = row(
        column(IconView(use.icon, "accent", 24), STRETCH), words, spacing=12, margins=(16, 14, 16, 14)
    )
    content.setStretch(1, 1)
    return Tile(use.title, content, use.do)
