"""The step that asks about the science: what to predict, and what must be known for a true guarantee."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker

from confomics.analysis.outcome import guess_task, to_number
from confomics.analysis.spec import AnalysisSpec, Selection
from confomics.data.dataset import Dataset
from confomics.data.edit import as_annotations
from confomics.findings import Finding, counted
from confomics_desktop.widgets.card import Card
from confomics_desktop.widgets.findings import FindingsView
from confomics_desktop.widgets.form import Fold, Form, question
from confomics_desktop.widgets.inputs import Choice, Radios
from confomics_desktop.widgets.layouts import clear, column, halves, scrolling
from confomics_desktop.widgets.text import Label
from confomics_desktop.wizards.columns import NO_PATIENT_COLUMN, column_options, distinct
from confomics_desktop.wizards.data_step import Loaded
from confomics_desktop.wizards.kinds.controls import LABEL_WIDTH, KindControls, Outcome
from confomics_desktop.wizards.kinds.table import KINDS
from confomics_desktop.wizards.sample_choices import NOTHING, SampleChoices
from confomics_desktop.wizards.wizard import Latest, Step

_EDGE_FEATURES = 100  # An outcome inside a wide matrix is among its first or last columns.

_NO_GUARANTEE = Finding(
    "preselected",
    "warning",
    "The results will look better than they would for new patients, and will state no guarantee.",
    "If you can, go back and import the full matrix instead.",
)
_NO_COLUMNS = Finding(
    "no-annotations",
    "info",
    "This data has no sample sheet, so only the matrix's own columns are on offer.",
    "If the outcome is in another file, go back and add it.",
)


@dataclass(frozen=True)
class _Examined:
    dataset: Dataset  # Every sample, with the outcome among the annotations.
    outcome: Outcome
    task: str


class QuestionStep(Step):
    title = "Question"

    def __init__(self) -> None:
        super().__init__()
        self._checked: Sequence[Finding] = ()
        self._loaded: Loaded | None = None
        self._examining: Latest[_Examined] = Latest(self)
        self._to_fill: AnalysisSpec | None = None
        self.outcome = Choice(placeholder="Choose a column")
        self.task = Choice((task, kind.title) for task, kind in KINDS.items())
        self.values: KindControls | None = None
        self._values_place = column()
        self._subset: Selection | None = None
        self.patient = Choice(placeholder="Choose an answer")
        self.preselected = Radios(
            [
                (False, "No: all measured features, or a fixed panel"),
                (True, "Yes: a shortlist from these samples"),
            ],
            stacked=True,
        )
        self.samples = SampleChoices()
        self.more = Fold("Subset, validation cohort, clinical features", self.samples)
        self._form = Form(LABEL_WIDTH, outcome=self.outcome, task=self.task)
        self._patient_note = Label("", "muted")
        self.outcome_findings, self._preselection_findings = FindingsView(), FindingsView()
        self._examples = Label("For example a diagnosis, a response to treatment or an IC50.", "muted")
        what = Card(
            "What do you want to predict?",
            self._form,
            self._examples,
            self._values_place,
            self.outcome_findings,
        )
        study = Card(
            "Two things that only you can know",
            question("patient", self.patient),
            self._patient_note,
            6,
            question("preselected", self.preselected),
            self._preselection_findings,
        )
        self.setLayout(column(scrolling(halves([what], [study, self.more]))))
        self.outcome.changed.connect(self._on_outcome)
        self._examining.changed.connect(self._on_examined)
        self.task.changed.connect(self._on_task)
        self.patient.changed.connect(self._offer_the_rest)
        self.preselected.changed.connect(self._update)
        self.samples.changed.connect(self._on_samples)

    @property
    def dataset(self) -> Dataset | None:
        return self._examining.value.dataset if self._examining.value else None

    def offer(self, loaded: Loaded, spec: AnalysisSpec | None = None) -> None:
        """Other data needs new answers to the two questions, unless `spec` gives them."""
        if loaded is self._loaded:
            return
        self._loaded, self._to_fill = loaded, spec
        features = loaded.item.content.features
        edges = (*features[:_EDGE_FEATURES], *features[-_EDGE_FEATURES:], *([spec.outcome] if spec else []))
        in_matrix = [(name, f"{name}  (in the matrix)") for name in edges if name not in loaded.tallies]
        self.outcome.set_options([*column_options(loaded.tallies), *in_matrix])
        with QSignalBlocker(self.outcome), QSignalBlocker(self.patient), QSignalBlocker(self.preselected):
            self.patient.setCurrentIndex(-1)
            self.preselected.choose(None)
            if spec:
                self.outcome.choose(spec.outcome)
            elif len(loaded.tallies) == 1 and not self.outcome.answered:
                self.outcome.choose(next(iter(loaded.tallies)))
        self._on_outcome()

    def unanswered(self) -> str:
        if not self.outcome.answered or self._examining.failure:
            return "Choose the outcome."
        if not (self._examining.value and self.values) or self._to_fill:
            return "Reading the outcome…"
        if not self.patient.answered:
            return "Say which column names the patient."
        if self.preselected.value is None:
            return "Say whether the features were chosen using the outcome."
        return self.values.obstacle() or self.samples.obstacle()

    def obstacle(self) -> str:
        refusals = (finding.message for finding in self._checked if finding.severity == "error")
        return self.unanswered() or next(refusals, "")

    def fields(self) -> dict[str, Any]:
        assert self.values
        return {
            "outcome": self.outcome.value,
            "task": self.task.value,
            "patient": self.patient.value,
            "preselected": self.preselected.value,
            **self.values.fields(),
            **self.samples.fields(),
        }

    def show_findings(self, findings: Sequence[Finding]) -> None:
        self._checked = findings
        no_columns = self._loaded and not self._loaded.tallies and not self.outcome.answered
        shown = (*findings, self._examining.failure, _NO_COLUMNS if no_columns else None)
        self.outcome_findings.set_findings(filter(None, shown))

    def _on_outcome(self) -> None:
        assert self._loaded
        self._replace_values(None)
        self.patient.set_options(
            [NO_PATIENT_COLUMN, *column_options(self._loaded.tallies, [self.outcome.value])]
        )
        self._offer_the_rest()
        self._examine()

    def _on_samples(self) -> None:
        if self.samples.subset.selection != self._subset:
            self._examine()
        self._update()

    def _examine(self) -> None:
        assert self._loaded
        original, name = self._loaded.item.content, self.outcome.value
        self._subset = subset = self._to_fill.subset if self._to_fill else self.samples.subset.selection
        self._examining.request(None if name is None else lambda _: _examined(original, name, subset))
        self._update()

    def _on_examined(self) -> None:
        examined, spec = self._examining.value, self._to_fill
        if examined and self.values:
            self.values.show_outcome(examined.outcome)
        elif examined:
            with QSignalBlocker(self.task):
                self.task.choose(spec.task if spec and spec.task != "auto" else examined.task)
            self._on_task()
        if self.values and spec:
            self.values.fill(spec)
            self.patient.choose(spec.patient)
            self.preselected.choose(spec.preselected)
            with QSignalBlocker(self.samples):
                self.samples.fill(spec)
            in_use = spec.subset or spec.covariates or self.samples.validation.value != NOTHING
            self.more.toggle.setChecked(bool(in_use))
        self._to_fill = None
        self._update()

    def _on_task(self) -> None:
        self._replace_values(KINDS[self.task.value]())
        if self.values and self._examining.value:
            self.values.show_outcome(self._examining.value.outcome)
        self._update()

    def _replace_values(self, values: KindControls | None) -> None:
        clear(self._values_place)
        self.values = values
        if values:
            self._values_place.addWidget(values)
            values.changed.connect(self._update)

    def _offer_the_rest(self) -> None:
        assert self._loaded
        self.samples.offer(self._loaded.tallies, self.outcome.value, self.patient.value)
        self._update()

    def _update(self) -> None:
        self._form.show_row(self.task, self.values is not None)
        self._examples.setVisible(not self.outcome.answered)
        counts = self._loaded.tallies.get(self.patient.value) if self._loaded else None
        note = (
            f"{counted(counts.total(), 'sample')} from {counted(distinct(counts), 'patient')}."
            if counts
            else ""
        )
        self._patient_note.setText(note)
        self._patient_note.setVisible(bool(note))
        self._preselection_findings.set_findings([_NO_GUARANTEE] if self.preselected.value else [])
        self.show_findings(self._checked)
        self.changed.emit()


def _examined(original: Dataset, name: str, subset: Selection | None) -> _Examined:
    dataset = used = as_annotations(original, [name])
    if subset:
        used = dataset.take_samples(
            np.flatnonzero(np.isin(dataset.annotations[subset.column], subset.values))
        )
    counts = Counter(used.annotations[name])
    numbers = {text: number for text in counts if math.isfinite(number := to_number(text))}
    return _Examined(dataset, Outcome(name, used, counts, numbers), guess_task(used.annotations[name]))
