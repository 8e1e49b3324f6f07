"""A row for each value of the outcome: a class, another name for one, unknown, or to be left out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from confomics.analysis.spec import AnalysisSpec
from confomics.findings import counted
from confomics_desktop.widgets.form import explained
from confomics_desktop.widgets.inputs import Choice
from confomics_desktop.widgets.layouts import clear, column, holder, row
from confomics_desktop.widgets.progress_bar import ProgressBar
from confomics_desktop.widgets.text import ElidedLabel, Label, tooltip

KEEP, UNKNOWN, EXCLUDE = "keep", "unknown", "exclude"
Meaning = str | tuple[str]  # One of those three, or the class that the value joins.


class ValueRows(QWidget):
    """Without `as_classes` a value cannot be kept, and the user must say what it means."""

    changed = Signal()

    def __init__(self, as_classes: bool) -> None:
        super().__init__()
        self.choices: dict[str, Choice] = {}
        self._as_classes = as_classes
        self._answers: dict[str, Meaning] = {}  # They outlast a subset that hides their value.
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(12)
        self._grid.setVerticalSpacing(5)
        self._grid.setContentsMargins(0, 0, 32, 0)
        for position, stretch in enumerate((4, 0, 2, 5)):
            self._grid.setColumnStretch(position, stretch)
        self._summary = Label("", "muted")
        heading = row(self._summary, explained("values", self)[1])
        heading.setStretch(0, 1)
        self.setLayout(column(heading, holder(self._grid)))

    def show_values(self, summary: str, values: Sequence[str], counts: Counter[str]) -> None:
        self._answers |= {value: choice.value for value, choice in self.choices.items() if choice.answered}
        clear(self._grid)
        self.choices = {}
        largest = max((counts[value] for value in values), default=1)
        for line, value in enumerate(values):
            self._add_row(line, value, counts[value], largest, values)
        with QSignalBlocker(self):
            self.choose(self._answers)
        if counts[""]:
            summary += f" {counted(counts[''], 'sample')} with a blank will get a prediction."
        self._summary.setText(summary)

    def choose(self, meanings: Mapping[str, Meaning]) -> None:
        for value, choice in self.choices.items():
            choice.choose(meanings.get(value))

    def obstacle(self) -> str:
        for value, choice in self.choices.items():
            if not choice.answered:
                return f"“{value}” is not a number: say what it means."
            if isinstance(choice.value, tuple) and self.choices[choice.value[0]].value != KEEP:
                return f"“{value}” is merged into “{choice.value[0]}”, which is no longer a class."
        return ""

    def fields(self) -> dict[str, Any]:
        meanings = {value: choice.value for value, choice in self.choices.items()}
        return {
            "unlabelled": tuple(value for value, meaning in meanings.items() if meaning == UNKNOWN),
            "excluded": tuple(value for value, meaning in meanings.items() if meaning == EXCLUDE),
            "merged": tuple((value, *into) for value, into in meanings.items() if isinstance(into, tuple)),
        }

    def fill(self, spec: AnalysisSpec) -> None:
        meanings: dict[str, Meaning] = dict.fromkeys(self.choices, KEEP)
        meanings |= {value: (into,) for value, into in spec.merged}
        self.choose(
            meanings | dict.fromkeys(spec.unlabelled, UNKNOWN) | dict.fromkeys(spec.excluded, EXCLUDE)
        )

    def _add_row(self, line: int, value: str, count: int, largest: int, values: Sequence[str]) -> None:
        options: list[tuple[Meaning, str]] = [(UNKNOWN, "Unknown: predict it"), (EXCLUDE, "Leave out")]
        if self._as_classes:
            merges = [((other,), f"Merge into {other}") for other in values if other != value]
            options = [(KEEP, "A class"), *options, *merges]
        choice = self.choices[value] = Choice(options, "" if self._as_classes else "What does it mean?")
        choice.setAccessibleName(f"Meaning of {value}")
        choice.changed.connect(self.changed)
        name, number, bar = ElidedLabel(value), Label(f"{count:,}", "muted", wrap=False), ProgressBar()
        name.setToolTip(tooltip(value))
        name.setSizePolicy(name.sizePolicy().Policy.Ignored, name.sizePolicy().verticalPolicy())
        number.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        bar.set_share(count / largest)
        bar.setAccessibleName(f"Samples with {value}")
        for position, widget in enumerate((name, number, bar, choice)):
            self._grid.addWidget(widget, line, position)
