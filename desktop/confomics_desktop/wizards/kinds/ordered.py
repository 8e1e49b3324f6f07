"""An outcome that holds classes in an order."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QListWidget

from confomics import AnalysisSpec
from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.form import Form
from confomics_desktop.widgets.layouts import STRETCH, column, holder, row
from confomics_desktop.wizards.kinds.classes import ClassControls
from confomics_desktop.wizards.kinds.controls import LABEL_WIDTH, Outcome
from confomics_desktop.wizards.kinds.value_rows import KEEP

_MOST_ROWS = 6
# Only for the first arrangement, which the user then sees.
_RANKS = {
    word: rank
    for rank, words in enumerate(
        (
            "none normal negative",
            "low mild well i",
            "intermediate medium moderate ii",
            "high severe poor iii",
            "iv",
        )
    )
    for word in words.split()
}


class OrderedControls(ClassControls):
    def __init__(self) -> None:
        super().__init__()
        self.order = QListWidget()
        self.order.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        moves = column(button("Up", partial(self._move, -1)), button("Down", partial(self._move, 1)), STRETCH)
        self._order_form = Form(LABEL_WIDTH)
        self._order_form.add("order", holder(row(self.order, moves)), "Lowest first")
        self.order.setAccessibleName("Classes, lowest first")
        self.body.addWidget(self._order_form)
        self.order.model().rowsMoved.connect(self.changed)
        self.rows.changed.connect(lambda: self._arrange(self.arranged))

    @property
    def arranged(self) -> tuple[str, ...]:
        return tuple(self.order.item(at).text() for at in range(self.order.count()))

    def show_outcome(self, outcome: Outcome) -> None:
        super().show_outcome(outcome)
        self._arrange(self.arranged)

    def fields(self) -> dict[str, Any]:
        return super().fields() | {"order": self.arranged}

    def fill(self, spec: AnalysisSpec) -> None:
        super().fill(spec)
        self._arrange(spec.order or self.arranged)

    def _arrange(self, wanted: Sequence[str]) -> None:
        kept = sorted(
            (value for value, choice in self.rows.choices.items() if choice.value == KEEP), key=_likely_rank
        )
        self.order.clear()
        self.order.addItems([value for value in dict.fromkeys((*wanted, *kept)) if value in kept])
        self.order.setCurrentRow(0)
        self.order.setFixedHeight(max(3, min(len(kept), _MOST_ROWS)) * (self.fontMetrics().height() + 10) + 6)
        self.changed.emit()

    def _move(self, step: int) -> None:
        if 0 <= (place := self.order.currentRow() + step) < self.order.count():
            self.order.insertItem(place, self.order.takeItem(place - step))
            self.order.setCurrentRow(place)
            self.changed.emit()


def _likely_rank(value: str) -> tuple[list[float], str]:
    parts = re.findall(r"\d+|[a-z]+", value.casefold())
    return [
        float(part) if part.isdigit() else _RANKS[part] for part in parts if part.isdigit() or part in _RANKS
    ], value
