"""The optional part of the question: which samples to use, what to test on, and clinical features."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from confomics import AnalysisSpec, Selection
from confomics_desktop.widgets.card import Card
from confomics_desktop.widgets.form import FACT_WIDTH, Form
from confomics_desktop.widgets.inputs import Choice, TickList
from confomics_desktop.widgets.layouts import column, halves
from confomics_desktop.wizards.columns import Tallies, column_options, value_options
from confomics_desktop.wizards.kinds.controls import LABEL_WIDTH

NOTHING, HOLDOUT, SECOND_DATASET = "nothing", "holdout", "second"


class SelectionEditor(QWidget):
    """A column, and ticks on some of its values."""

    changed = Signal()

    def __init__(self, name: str, everything: str = "") -> None:
        """`everything` gives the words for choosing no column, where that is allowed."""
        super().__init__()
        self._everything = [(None, everything)] if everything else []
        self._tallies: Tallies = {}
        self.column, self.values = Choice(placeholder="" if everything else "Choose a column"), TickList()
        self.column.setAccessibleName(f"{name}: column")
        self.values.setAccessibleName(f"{name}: values")
        self.setLayout(column(self.column, self.values, spacing=4))
        self.column.changed.connect(self._on_column)
        self.values.changed.connect(self.changed)

    @property
    def selection(self) -> Selection | None:
        return Selection(self.column.value, self.values.ticked) if self.values.ticked else None

    def offer(self, tallies: Tallies, outcome: str | None) -> None:
        self._tallies = tallies
        self.column.set_options([*self._everything, *column_options(tallies, [outcome], groups=True)])
        self._list_values()

    def select(self, selection: Selection | None) -> None:
        if selection:
            self.column.choose(selection.column)
            self.values.tick(selection.values)

    def _list_values(self) -> None:
        name = self.column.value
        self.values.set_options([] if name is None else value_options(self._tallies[name]))
        self.values.setVisible(name is not None)

    def _on_column(self) -> None:
        self._list_values()
        self.values.tick(())


class SampleChoices(Card):
    changed = Signal()

    def __init__(self) -> None:
        self.subset, self.holdout = SelectionEditor("Subset", "All samples"), SelectionEditor("Hold out")
        self.validation = Choice(
            [
                (NOTHING, "Nothing else"),
                (HOLDOUT, "Some of these samples, held out"),
                (SECOND_DATASET, "A second dataset"),
            ]
        )
        self.covariates, self.subgroups = TickList(most_rows=4), TickList(most_rows=3)
        self._form = Form(LABEL_WIDTH, subset=self.subset, validation=self.validation, holdout=self.holdout)
        self._columns = Form(FACT_WIDTH, covariates=self.covariates, subgroups=self.subgroups)
        super().__init__("", halves([self._form], [self._columns], spacing=48))
        for control in (self.subset, self.validation, self.holdout, self.covariates, self.subgroups):
            control.changed.connect(self._on_changed)
        self._on_changed()

    @property
    def in_use(self) -> bool:
        return any(self.fields().values()) or self.validation.value != NOTHING

    def offer(self, tallies: Tallies, outcome: str | None, *taken: str | None) -> None:
        """`taken` are the columns that have another role."""
        alike = [name for name, counts in tallies.items() if len(counts) < 2]
        self.subset.offer(tallies, outcome)
        self.holdout.offer(tallies, outcome)
        for ticks in (self.covariates, self.subgroups):
            ticks.set_options(column_options(tallies, [outcome, *taken, *alike]))
            self._columns.show_row(ticks, ticks.count() > 0)

    def obstacle(self) -> str:
        if self.subset.column.value is not None and not self.subset.selection:
            return "Tick the samples to use."
        if self.validation.value == HOLDOUT and not self.holdout.selection:
            return "Choose the samples to hold out."
        return ""

    def fields(self) -> dict[str, Any]:
        return {
            "subset": self.subset.selection,
            "holdout": self.holdout.selection if self.validation.value == HOLDOUT else None,
            "covariates": self.covariates.ticked,
            "subgroups": self.subgroups.ticked,
        }

    def fill(self, spec: AnalysisSpec) -> None:
        self.subset.select(spec.subset)
        self.holdout.select(spec.holdout)
        self.covariates.tick(spec.covariates)
        self.subgroups.tick(spec.subgroups)
        if spec.holdout:
            self.validation.choose(HOLDOUT)

    def _on_changed(self) -> None:
        self._form.show_row(self.holdout, self.validation.value == HOLDOUT)
        self.changed.emit()
