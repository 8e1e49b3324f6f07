"""The control for an option of the engine, made from its type and its declaration."""

from typing import Any, get_args

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from confomics import ALL_FEATURES, AUTO, Option
from confomics_desktop.widgets.inputs import Choice, Number, Share, Switch
from confomics_desktop.widgets.layouts import row

_BEST = "best"


class Count(QWidget):
    """Automatic, all, or the best so many."""

    changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.how = Choice([(None, "Automatic"), (ALL_FEATURES, "All"), (_BEST, "The best")])
        self.number = Number(1, 1_000_000, 20)
        self.how.setAccessibleName(name)
        self.number.setAccessibleName(f"{name}: how many")
        self.setLayout(row(self.how, self.number))
        self.how.changed.connect(self._on_changed)
        self.number.changed.connect(self._on_changed)
        self.number.hide()

    @property
    def chosen(self) -> int | None:
        return self.number.chosen if self.how.value == _BEST else self.how.value

    def choose(self, value: int | None) -> None:
        self.how.choose(_BEST if value else value)
        self.number.choose(value or self.number.chosen)

    def _on_changed(self) -> None:
        self.number.setVisible(self.how.value == _BEST)
        self.changed.emit()


Control = Choice | Count | Number | Share | Switch


def control_for(option: Option, hint: Any) -> Control:
    """Each has `chosen`, `choose` and `changed`."""
    if option.choices:
        return Choice(option.choices.items())
    if hint is bool:
        return Switch()
    if int in get_args(hint) and AUTO in option.metavar:
        return Count(option.label)
    assert option.limits, f"“{option.label}” needs limits to get a control"
    low, high = option.limits
    return Share(low, high) if option.percent else Number(int(low), int(high), int(low))
