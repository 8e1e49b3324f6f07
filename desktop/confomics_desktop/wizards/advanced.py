"""The settings of the algorithm, which most people leave on automatic. The spec's fields say which."""

from collections.abc import Set
from typing import Any, get_type_hints

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QFrame

from confomics import AnalysisSpec, options_of
from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.form import FACT_WIDTH, Form
from confomics_desktop.widgets.inputs import Choice
from confomics_desktop.widgets.layouts import STRETCH, column, halves, row
from confomics_desktop.widgets.settings import Count, control_for

_DEFAULTS = AnalysisSpec(outcome="")


class AdvancedSettings(QFrame):
    """A setting that does not apply is hidden, and keeps its default."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("card", True)
        hints, declared = get_type_hints(AnalysisSpec), options_of(AnalysisSpec)
        self.controls = {
            name: control_for(option, hints[name]) for name, option in declared.items() if option.advanced
        }
        self._hidden: Set[str] = frozenset()
        choices, others = Form(FACT_WIDTH), Form(130)
        self._forms = {
            name: choices if isinstance(control, Choice | Count) else others
            for name, control in self.controls.items()
        }
        for name in sorted(
            self.controls, key=lambda name: (hints[name] is bool, name not in AnalysisSpec.__annotations__)
        ):
            self._forms[name].add(name, self.controls[name])
            self.controls[name].changed.connect(self._on_changed)
        self.reset_button = button("Back to the recommended settings", lambda: self.fill(_DEFAULTS), "quiet")
        sides = halves([choices, row(self.reset_button, STRETCH)], [others], spacing=32)
        self.setLayout(column(sides, margins=(16, 14, 16, 14)))
        self.fill(_DEFAULTS)

    @property
    def untouched(self) -> bool:
        return all(value == getattr(_DEFAULTS, name) for name, value in self.fields().items())

    def hide_settings(self, names: Set[str]) -> None:
        self._hidden = names
        for name, control in self.controls.items():
            self._forms[name].show_row(control, name not in names)

    def fields(self) -> dict[str, Any]:
        return {name: control.chosen for name, control in self.controls.items() if name not in self._hidden}

    def fill(self, spec: AnalysisSpec) -> None:
        with QSignalBlocker(self):
            for name, control in self.controls.items():
                control.choose(getattr(spec, name))
        self._on_changed()

    def _on_changed(self) -> None:
        self.reset_button.setVisible(not self.untouched)
        self.changed.emit()
