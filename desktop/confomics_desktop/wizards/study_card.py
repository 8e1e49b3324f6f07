"""What the guarantee rests on: who the patients and sites are, and how the features were chosen."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from confomics import NO_COLUMN, AnalysisSpec, Finding, Suggestion, counted
from confomics_desktop.widgets.card import Card
from confomics_desktop.widgets.findings import FindingsView
from confomics_desktop.widgets.form import FACT_WIDTH, Form, question
from confomics_desktop.widgets.inputs import Choice, Radios, Switch
from confomics_desktop.widgets.layouts import clear, column
from confomics_desktop.widgets.text import Label, without_mnemonic
from confomics_desktop.wizards.columns import NO_PATIENT_COLUMN, Tallies, column_options, distinct
from confomics_desktop.wizards.own_model import OwnModelChoices

ALL, FIXED, SHORTLIST = "all", "fixed", "shortlist"
_LONGEST_NAME = 24
# The options that take names, each with what the user vouches for by adding one.
_VOUCHING = {
    "not_batches": "I vouch that “{}” did not affect the measuring",
    "real_features": "Keep “{}”: every new patient will have it",
}
_SETTINGS = {
    "patient",
    "site",
    "fixed_panel",
    "preselected",
    "own_scores",
    "own_rescale",
    "own_model_saw",
    *_VOUCHING,
}


class StudyCard(Card):
    changed = Signal()

    def __init__(self) -> None:
        self.patient, self.site = Choice([NO_PATIENT_COLUMN]), Choice()
        self.features = Radios(
            [
                (ALL, "No: these are all that were measured"),
                (FIXED, "No: a panel that was fixed without these samples"),
                (SHORTLIST, "Yes: a shortlist from these samples"),
            ],
            stacked=True,
        )
        self.findings = FindingsView()
        self.vouched: dict[tuple[str, str], Switch] = {}
        self._tallies: Tallies = {}
        self._found = NO_COLUMN
        self._own_answers: set[Choice] = set()  # They outlast a new suggestion.
        self._note, self._switches = Label("", "muted"), column(spacing=4)
        self._form = Form(FACT_WIDTH, site=self.site)
        columns = (Form(FACT_WIDTH, patient=self.patient), self._note, self._form)
        self._chosen, self.own = QWidget(), OwnModelChoices()
        self._chosen.setLayout(column(question("preselected", self.features)))
        super().__init__(
            "About the study", *columns, 2, self._chosen, self.own, self.findings, self._switches
        )
        self.ask_for_scores(False)
        for choice in (self.patient, self.site):
            choice.changed.connect(lambda choice=choice: self._on_answer(choice))
        self.features.changed.connect(self.changed)
        self.own.changed.connect(self.changed)

    def ask_for_scores(self, wanted: bool = True) -> None:
        """Of the user's own model, in place of the question on the features."""
        self.own.setVisible(wanted)
        self._chosen.setVisible(not wanted)

    def forget(self) -> None:
        """Other data needs new answers."""
        self._own_answers.clear()
        with QSignalBlocker(self):
            self.features.choose(None)
            self.own.forget()
        self.forget_vouching()

    def forget_vouching(self) -> None:
        self.vouched.clear()
        clear(self._switches)

    def offer(self, tallies: Tallies, outcome: str | None, suggestion: Suggestion | None) -> None:
        spec = suggestion.spec if suggestion else AnalysisSpec("")
        self._found, self._tallies = spec.patient or NO_COLUMN, dict(tallies)
        if suggestion and suggestion.patients:  # It may be a part of the sample ids, and no column.
            self._tallies.setdefault(self._found, Counter(suggestion.patients))
        self.patient.set_options([NO_PATIENT_COLUMN, *column_options(self._tallies, [outcome])])
        sites = dict(column_options(tallies, [outcome], groups=True))
        if spec.site_column:
            sites.setdefault(spec.site_column, spec.site_column)
        self.site.set_options([(NO_COLUMN, "None: all from one site"), *sites.items()])
        self._form.show_row(self.site, bool(sites))
        for choice, found in ((self.patient, spec.patient), (self.site, spec.site)):
            if choice not in self._own_answers:
                with QSignalBlocker(choice):
                    choice.choose(found or NO_COLUMN)
        self._note.setVisible(suggestion is not None)
        self._describe_patients()

    def concerns(self, finding: Finding) -> bool:
        return bool(_SETTINGS & set(finding.settings)) or finding.code in (
            "preselected-features",
            "confounded",
        )

    def show_findings(self, findings: Sequence[Finding]) -> None:
        self.findings.set_findings(findings)
        for finding in findings:
            for setting in _VOUCHING.keys() & finding.settings:
                for name in finding.subjects:
                    self._switch(setting, name)

    def obstacle(self) -> str:
        if not self.own.isHidden():
            return self.own.obstacle()
        return "" if self.features.value else "Say whether the features were chosen using the outcome."

    def fields(self) -> dict[str, Any]:
        ticked = [key for key, switch in self.vouched.items() if switch.chosen]
        return {
            "patient": self.patient.value,
            "site": self.site.value,
            "preselected": self.features.value == SHORTLIST,
            "fixed_panel": self.features.value == FIXED,
            **{setting: tuple(name for own, name in ticked if own == setting) for setting in _VOUCHING},
            **({} if self.own.isHidden() else self.own.fields()),
        }

    def fill(self, spec: AnalysisSpec) -> None:
        self._own_answers = {self.patient, self.site}
        self.patient.choose(spec.patient or NO_COLUMN)
        self.site.choose(spec.site or NO_COLUMN)
        self.features.choose(SHORTLIST if spec.preselected else FIXED if spec.fixed_panel else ALL)
        if spec.own_scores:
            self.ask_for_scores()
            self.own.fill(spec)
        for setting in _VOUCHING:
            for name in getattr(spec, setting):
                self._switch(setting, name).choose(True)

    def _switch(self, setting: str, name: str) -> Switch:
        if (setting, name) not in self.vouched:
            switch = self.vouched[setting, name] = Switch()
            short = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
            switch.setText(without_mnemonic(_VOUCHING[setting].format(short)))
            switch.changed.connect(self.changed)
            self._switches.addWidget(switch)
        return self.vouched[setting, name]

    def _on_answer(self, choice: Choice) -> None:
        self._own_answers.add(choice)
        self._describe_patients()
        self.changed.emit()

    def _describe_patients(self) -> None:
        if counts := self._tallies.get(self.patient.value):
            found = "Found in your data: " if self.patient.value == self._found else ""
            patients = counted(distinct(counts) + counts[""], "patient")
            self._note.setText(f"{found}{counted(counts.total(), 'sample')} from {patients}.")
        else:
            unseen = "No column seems to name patients. If some gave several samples, choose it."
            self._note.setText(unseen if self._found == NO_COLUMN else "")
