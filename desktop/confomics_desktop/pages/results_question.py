"""The clinical question beside a run's results, which follow it without a refit."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QScrollArea

from confomics import supported_levels
from confomics.report import Reading
from confomics_desktop.widgets.layouts import STRETCH, column, holder
from confomics_desktop.widgets.text import Label
from confomics_desktop.wizards.clinical import ClinicalQuestion

_WIDTH = 490


class QuestionPanel(QScrollArea):
    changed = Signal()

    def __init__(self, reading: Reading) -> None:
        super().__init__()
        run, view = reading.original, reading.views[0]
        self._closed, self._spec = view.closed_options, run.spec
        self.clinical = clinical = ClinicalQuestion()
        clinical.forget(self._closed)
        clinical.set_confidence(reading.level)
        clinical.fill(run.spec)
        if run.plan.classes:
            clinical.show_classes(supported_levels(run), view.focus.event.name if view.focus else "")
        self._at_first = clinical.fields()
        self._obstacle = Label("", "strong")
        note = "Nothing is fitted again. The report also names the levels that were chosen before the run."
        if run.plan.classes and "class_levels" in self._closed:
            note = (
                "This run has only the overall guarantee, so a class cannot have its own level. The "
                f"prevalence is that of “{clinical.condition.value}”."
            )
        self.setWidget(
            holder(column(clinical, self._obstacle, Label(note, "muted"), STRETCH, margins=(6, 16, 12, 8)))
        )
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedWidth(_WIDTH)
        self.setAccessibleName("Clinical use")
        self._obstacle.hide()
        clinical.changed.connect(self._on_change)

    @property
    def asked(self) -> dict[str, Any]:
        """What the user has changed. The rest stays as it was run, which these controls may not express."""
        fields = self.clinical.fields()
        return {
            name: value
            for name, value in fields.items()
            if name not in self._closed
            and (value != self._at_first[name] or (name == "class_levels" and value))
        }

    @property
    def sought(self) -> str:
        return self.clinical.condition.value or ""

    def set_level(self, level: float) -> None:
        with QSignalBlocker(self):
            self.clinical.set_confidence(level)

    def _on_change(self) -> None:
        self._obstacle.setText(self.clinical.obstacle())
        self._obstacle.setVisible(bool(self.clinical.obstacle()))
        self.changed.emit()
