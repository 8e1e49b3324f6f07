"""Several numbers, such as the drugs of a panel."""

from typing import Any

from PySide6.QtWidgets import QLineEdit

from confomics import AnalysisSpec, numeric_columns, options_of
from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.form import Form
from confomics_desktop.widgets.inputs import Choice, Switch, TickList
from confomics_desktop.widgets.layouts import STRETCH, column, holder, row
from confomics_desktop.widgets.text import Label
from confomics_desktop.wizards.kinds.controls import LABEL_WIDTH, KindControls, Outcome


class SeveralControls(KindControls):
    def __init__(self) -> None:
        super().__init__()
        self.others, self._count = TickList(most_rows=6), Label("", "muted", wrap=False)
        self.others.setAccessibleName("Further outcomes")
        self.best = Choice((options_of(AnalysisSpec)["best"].choices or {}).items(), "Choose")
        self.relative = Switch()
        self.codes = {name: QLineEdit(placeholderText="None") for name in ("unlabelled", "literal")}
        every = button("Tick all", lambda: self.others.tick(self.others.values), "quiet")
        none = button("Tick none", lambda: self.others.tick(()), "quiet")
        ticks = holder(column(self.others, row(self._count, STRETCH, every, none), spacing=2))
        self._form = Form(
            LABEL_WIDTH, further_outcomes=ticks, best=self.best, relative=self.relative, **self.codes
        )
        self.setLayout(column(self._form))
        for control in (self.others, self.best, self.relative):
            control.changed.connect(self._on_changed)
        for box in self.codes.values():
            box.textChanged.connect(self.changed)

    def show_outcome(self, outcome: Outcome) -> None:
        self.others.set_options(
            (name, name) for name in numeric_columns(outcome.dataset) if name != outcome.name
        )
        self._on_changed()

    def obstacle(self) -> str:
        if not self.others.values:
            return "The sample sheet has no other column of numbers."
        if not self.others.ticked:
            return "Tick the further outcomes."
        return "" if self.best.answered else "Say whether the lowest or the highest outcome is the best."

    def fields(self) -> dict[str, Any]:
        codes = {
            name: tuple(filter(None, map(str.strip, box.text().split(";"))))
            for name, box in self.codes.items()
        }
        relative = self.relative.chosen and self._compares
        return {
            "further_outcomes": self.others.ticked,
            "best": self.best.value,
            "relative": relative,
            **codes,
        }

    def fill(self, spec: AnalysisSpec) -> None:
        self.others.tick(spec.further_outcomes)
        self.best.choose(spec.best)
        self.relative.choose(spec.relative)
        for name, box in self.codes.items():
            box.setText("; ".join(getattr(spec, name)))

    @property
    def _compares(self) -> bool:
        return self.best.value in ("low", "high")

    def _on_changed(self) -> None:
        self._count.setText(f"{len(self.others.ticked):,} of {len(self.others.values):,} ticked")
        self._form.show_row(self.relative, self._compares)
        self.changed.emit()
