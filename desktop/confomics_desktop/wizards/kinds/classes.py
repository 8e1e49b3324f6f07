"""An outcome that holds classes."""

from typing import Any

from PySide6.QtWidgets import QCheckBox

from confomics import MOST_CLASSES, AnalysisSpec, counted
from confomics_desktop.widgets.form import Form
from confomics_desktop.widgets.layouts import column
from confomics_desktop.wizards.kinds.controls import LABEL_WIDTH, KindControls, Outcome
from confomics_desktop.wizards.kinds.value_rows import ValueRows


class ClassControls(KindControls):
    def __init__(self) -> None:
        super().__init__()
        self.rows, self.keep_case = ValueRows(as_classes=True), QCheckBox()
        self._form = Form(LABEL_WIDTH, keep_case=self.keep_case)
        self.body = column(self.rows, self._form)
        self.setLayout(self.body)
        self.rows.changed.connect(self.changed)
        self.keep_case.toggled.connect(self.changed)

    def show_outcome(self, outcome: Outcome) -> None:
        values = [value for value, _ in outcome.counts.most_common() if value]
        # Nobody would merge dates or ids by hand, and the engine refuses them with one message.
        if len(values) > 2 * MOST_CLASSES or all(outcome.counts[value] == 1 for value in values):
            self.rows.show_values(f"{counted(len(values), 'different value')}.", (), outcome)
        else:
            summary = f"{counted(len(values), 'value')}. You can merge some, or mark one as unknown."
            self.rows.show_values(summary, values, outcome)
        self._form.show_row(self.keep_case, len({value.casefold() for value in values}) < len(values))

    def obstacle(self) -> str:
        return self.rows.obstacle()

    def fields(self) -> dict[str, Any]:
        return {**self.rows.fields(), "keep_case": self.keep_case.isChecked()}

    def fill(self, spec: AnalysisSpec) -> None:
        self.rows.fill(spec)
        self.keep_case.setChecked(spec.keep_case)
