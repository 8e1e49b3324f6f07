"""An outcome that is a time to an event."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QSignalBlocker

from confomics import AnalysisSpec, as_annotations
from confomics.report import FollowUp, describe_follow_up
from confomics_desktop.renderers.figure_view import FigureView
from confomics_desktop.widgets.form import Fold, Form
from confomics_desktop.widgets.inputs import Choice, NumberBox, TickList
from confomics_desktop.widgets.layouts import column
from confomics_desktop.widgets.text import Label
from confomics_desktop.wizards.kinds.controls import LABEL_WIDTH, KindControls, Outcome
from confomics_desktop.wizards.kinds.value_rows import ValueRows
from confomics_desktop.wizards.wizard import Latest

_MOST_ENDINGS = 8


class SurvivalControls(KindControls):
    def __init__(self) -> None:
        super().__init__()
        self.event_column, self.event_values = Choice(placeholder="Choose a column"), TickList(3)
        self.horizon, self.start, self.last_seen = NumberBox("Automatic"), Choice(), Choice()
        self.curve, self._tally = FigureView(extra_height=-70), Label("")
        self.codes = ValueRows(as_classes=False)
        self._outcome: Outcome | None = None
        self._reading: Latest[FollowUp] = Latest(self)
        self._form = Form(
            LABEL_WIDTH, event=self.event_column, event_value=self.event_values, horizon=self.horizon
        )
        self.dates = Fold(
            "Dates, or a second column of times",
            Form(LABEL_WIDTH, start=self.start, last_seen=self.last_seen),
        )
        self.setLayout(column(self.codes, self._form, self._tally, self.curve, self.dates))
        self.event_column.changed.connect(self._offer_values)
        for control in (self.codes, self.event_values, self.horizon, self.start, self.last_seen):
            control.changed.connect(self._read)
        self.curve.named.connect(self.horizon.setText)
        self._reading.changed.connect(self._on_read)

    def show_outcome(self, outcome: Outcome) -> None:
        self._outcome, found = outcome, outcome.suggestion.spec
        codes = [*found.unlabelled, *outcome.suggestion.doubtful]
        self.codes.show_values("Some times look like codes.", codes, outcome)
        self.codes.setVisible(bool(codes))
        others = {name: cells for name, cells in outcome.dataset.annotations.items() if name != outcome.name}
        endings = [name for name, cells in others.items() if len(set(cells)) <= _MOST_ENDINGS]
        self.event_column.set_options((name, name) for name in (*filter(None, [found.event]), *endings))
        for choice in (self.start, self.last_seen):
            choice.set_options([(None, "None"), *((name, name) for name in others)])
        if self.event_column.answered:
            self._offer_values()
        else:
            self.fill(found)

    def other_columns(self) -> list[str]:
        return [self.event_column.value, self.last_seen.value]

    def obstacle(self) -> str:
        if self.codes.obstacle():
            return self.codes.obstacle()
        if not self.event_column.answered:
            return "Choose the column that says whether the event happened."
        if self._reading.value is None:
            return self.horizon.obstacle() or str(self._reading.failure or "Reading the follow-up…")
        return self.horizon.obstacle()

    def fields(self) -> dict[str, Any]:
        return {
            "event": self.event_column.value,
            "event_value": self.event_values.ticked,
            "horizon": self.horizon.value,
            "start": self.start.value,
            "last_seen": self.last_seen.value,
            **self.codes.fields(),
        }

    def fill(self, spec: AnalysisSpec) -> None:
        self.codes.fill(spec)
        self.start.choose(spec.start)
        self.last_seen.choose(spec.last_seen)
        self.horizon.choose(spec.horizon)
        self.event_column.choose(spec.event)
        self.event_values.tick(spec.event_value)

    def _offer_values(self) -> None:
        assert self._outcome
        name = self.event_column.value
        cells = as_annotations(self._outcome.dataset, [name]).annotations[name]
        self.event_values.set_options(
            (text, f"{text}  ({cells.count(text):,})") for text in sorted(set(cells) - {""})
        )
        self._read()

    def _read(self) -> None:
        outcome, chosen = self._outcome, self.event_column.answered
        if outcome and chosen:
            spec = replace(outcome.suggestion.spec, **self.fields())
            self._reading.request(lambda _: describe_follow_up(outcome.dataset, spec))
        for control in (self.event_values, self.horizon):
            self._form.show_row(control, chosen)
        self.curve.setVisible(self.curve.figure is not None)
        self.changed.emit()

    def _on_read(self) -> None:
        found, failure = self._reading.value, self._reading.failure
        self.curve.setVisible(found is not None)
        self._tally.setText(found.sentence if found else str(failure))
        if found:
            with QSignalBlocker(self.event_values):
                self.event_values.tick(self.event_values.ticked or found.event_values)
            self.horizon.setPlaceholderText(f"{found.horizon:g} (suggested)")
            self.curve.set_figure(found.figure)
        if (
            self.start.value
            or self.last_seen.value
            or (failure and {"start", "last_seen"} & {*failure.settings})
        ):
            self.dates.toggle.setChecked(True)
        self.changed.emit()
