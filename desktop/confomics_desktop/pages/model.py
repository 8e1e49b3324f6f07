"""A locked model: what can be done with it, above its card."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from confomics.report.document import Report
from confomics_desktop.pages.report import ReportPage
from confomics_desktop.widgets.buttons import Tile
from confomics_desktop.widgets.icons import IconView
from confomics_desktop.widgets.layouts import STRETCH, abreast, column, row
from confomics_desktop.widgets.text import Label


@dataclass(frozen=True)
class Use:
    icon: str
    title: str
    explanation: str
    do: Callable[[], object]


class ModelPage(QWidget):
    def __init__(self, uses: Sequence[Use], card: Report) -> None:
        super().__init__()
        self.card = ReportPage(card)
        tiles = abreast(*map(_tile, uses), spacing=12)
        tiles.setContentsMargins(24, 12, 24, 0)
        layout = column(tiles, self.card, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.card)


def _tile(use: Use) -> Tile:
    words = column(Label(use.title, "strong"), Label(use.explanation, "muted"), STRETCH, spacing=2)
    content = row(
        column(IconView(use.icon, "accent", 24), STRETCH), words, spacing=10, margins=(12, 10, 12, 10)
    )
    content.setStretch(1, 1)
    return Tile(use.title, content, use.do)
