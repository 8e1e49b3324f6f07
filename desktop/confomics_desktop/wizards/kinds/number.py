"""An outcome that is a number."""

from typing import Any

from PySide6.QtWidgets import QLineEdit

from confomics import AnalysisSpec, listing
from confomics_desktop.widgets.form import Form
from confomics_desktop.widgets.inputs import NumberBox
from confomics_desktop.widgets.layouts import column, holder, row
from confomics_desktop.widgets.text import Label
from confomics_desktop.wizards.kinds.controls import LABEL_WIDTH, KindControls, Outcome
from confomics_desktop.wizards.kinds.value_rows import ValueRows

_MOST_QUESTIONS = 20


class NumberControls(KindControls):
    def __init__(self) -> None:
        super().__init__()
        self.rows = ValueRows(as_classes=False)
        self.codes = QLineEdit(placeholderText="None")
        self.lowest = NumberBox("No lower limit", "Lowest outcome kept")
        self.highest = NumberBox("No upper limit", "Highest outcome kept")
        self._no_numbers = ""
        limits = holder(row(self.lowest, Label("to", wrap=False), self.highest))
        self._form = Form(LABEL_WIDTH, unlabelled=self.codes, range=limits)
        self.body = column(self.rows, self._form)
        self.setLayout(self.body)
        self.rows.changed.connect(self.changed)
        for box in (self.codes, self.lowest, self.highest):
            box.textChanged.connect(self.changed)

    def show_outcome(self, outcome: Outcome) -> None:
        found, values = outcome.suggestion, [value for value, _ in outcome.counts.most_common() if value]
        codes = {*found.spec.unlabelled, *found.doubtful}
        numbers = [number for value, number in found.numbers.items() if value not in codes]
        others = [value for value in values if value in codes or value not in found.numbers]
        self._no_numbers = ""
        if (
            len(others) > _MOST_QUESTIONS or not numbers
        ):  # Dates, say: one message rather than a row for each.
            self._no_numbers = f"“{outcome.name}” does not hold plain numbers."
            summary = f"It holds {listing(others, 2)}. Choose another column, or correct these in the file."
            self.rows.show_values(summary if others else "It is empty.", (), outcome)
        else:
            self.rows.show_values(f"From {min(numbers):.4g} to {max(numbers):.4g}.", others, outcome)
        self._form.setVisible(not self._no_numbers)

    def obstacle(self) -> str:
        return self._no_numbers or self.rows.obstacle() or self.lowest.obstacle() or self.highest.obstacle()

    def fields(self) -> dict[str, Any]:
        meanings, codes = self.rows.fields(), filter(None, map(str.strip, self.codes.text().split(";")))
        return meanings | {
            "unlabelled": (*meanings["unlabelled"], *codes),
            "lowest": self.lowest.value,
            "highest": self.highest.value,
        }

    def fill(self, spec: AnalysisSpec) -> None:
        self.rows.fill(spec)
        self.codes.setText("; ".join(value for value in spec.unlabelled if value not in self.rows.choices))
        self.lowest.choose(spec.lowest)
        self.highest.choose(spec.highest)
