"""A row for each value of the outcome: a class, another name for one, unknown, or to be left out."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from confomics import AnalysisSpec, counted
from confomics_desktop.widgets.form import explained
from confomics_desktop.widgets.inputs import Choice, Options
from confomics_desktop.widgets.layouts import clear, column, holder, row
from confomics_desktop.widgets.progress_bar import ProgressBar
from confomics_desktop.widgets.text import ElidedLabel, Label, tooltip
from confomics_desktop.wizards.kinds.controls import Outcome

KEEP, UNKNOWN, EXCLUDE = "keep", "unknown", "exclude"
Meaning = str | tuple[str]  # One of those three, or the class that the value joins.


class ValueRows(QWidget):
    """What the engine recognised is chosen already, and marked. The user must settle a doubtful value."""

    changed = Signal()

    def __init__(self, as_classes: bool) -> None:
        super().__init__()
        self.choices: dict[str, Choice] = {}
        self._as_classes = as_classes
        self._recognised: dict[str, Meaning] = {}
        self._doubtful: Sequence[str] = ()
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

    def show_values(self, summary: str, values: Sequence[str], outcome: Outcome) -> None:
        counts, found = outcome.counts, outcome.suggestion
        self._recognised, self._doubtful = _meanings(found.spec), found.doubtful
        clear(self._grid)
        self.choices = {}
        largest = max((counts[value] for value in values), default=1)
        for line, value in enumerate(values):
            options = self._options(value, values, value in found.numbers)
            self._add_row(line, value, counts[value], largest, options)
        if counts[""]:
            summary += f" {counted(counts[''], 'sample')} with a blank will get a prediction."
        self._summary.setText(summary)

    def obstacle(self) -> str:
        for value, choice in self.choices.items():
            if not choice.answered:
                doubt = "may be a code for unknown" if value in self._doubtful else "is not a number"
                return f"“{value}” {doubt}: say what it means."
            if isinstance(choice.value, tuple) and self.choices[choice.value[0]].value != KEEP:
                return f"“{value}” is merged into “{choice.value[0]}”, which is no longer a class."
        return ""

    def fields(self) -> dict[str, Any]:
        meanings = {value: choice.value for value, choice in self.choices.items()}
        suspect = {*self._recognised, *self._doubtful}
        return {
            "unlabelled": tuple(value for value, meaning in meanings.items() if meaning == UNKNOWN),
            "excluded": tuple(value for value, meaning in meanings.items() if meaning == EXCLUDE),
            "merged": tuple((value, *into) for value, into in meanings.items() if isinstance(into, tuple)),
            "literal": tuple(
                value for value, meaning in meanings.items() if meaning == KEEP and value in suspect
            ),
        }

    def fill(self, spec: AnalysisSpec) -> None:
        for value, meaning in _meanings(spec).items():
            if value in self.choices:
                self.choices[value].choose(meaning)

    def _options(self, value: str, values: Sequence[str], is_number: bool) -> list[tuple[Meaning, str]]:
        options: list[tuple[Meaning, str]] = [(UNKNOWN, "Unknown: predict it"), (EXCLUDE, "Leave out")]
        if not self._as_classes:
            return [*options, (KEEP, "A real value")] if is_number else options
        merges = [((other,), f"Merge into {other}") for other in values if other != value]
        return [(KEEP, "A class"), *options, *merges]

    def _add_row(self, line: int, value: str, count: int, largest: int, options: Options) -> None:
        choice = self.choices[value] = Choice(options, "What does it mean?")
        usual = KEEP if self._as_classes and value not in self._doubtful else None
        choice.choose(self._answers.get(value) or self._recognised.get(value) or usual)
        choice.setAccessibleName(f"Meaning of {value}")
        choice.changed.connect(lambda: self._answers.update({value: choice.value}))
        choice.changed.connect(self.changed)
        name, number, bar = ElidedLabel(value), Label(f"{count:,}", "muted", wrap=False), ProgressBar()
        name.setToolTip(tooltip(value))
        name.setSizePolicy(name.sizePolicy().Policy.Ignored, name.sizePolicy().verticalPolicy())
        number.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        bar.set_share(count / largest)
        bar.setAccessibleName(f"Samples with {value}")
        middle = Label("recognised", "muted", wrap=False) if value in self._recognised else bar
        for position, widget in enumerate((name, number, middle, choice)):
            self._grid.addWidget(widget, line, position)


def _meanings(spec: AnalysisSpec) -> dict[str, Meaning]:
    meanings: dict[str, Meaning] = {value: (into,) for value, into in spec.merged}
    for values, meaning in ((spec.literal, KEEP), (spec.unlabelled, UNKNOWN), (spec.excluded, EXCLUDE)):
        meanings |= dict.fromkeys(values, meaning)
    return meanings
