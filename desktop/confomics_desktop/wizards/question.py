"""The step that asks about the science: what to predict, and what must be known for a true guarantee."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker

from confomics import (
    AUTO,
    AnalysisSpec,
    Dataset,
    Finding,
    Selection,
    Suggestion,
    as_annotations,
    options_of,
    suggest,
)
from confomics_desktop.widgets.card import Card
from confomics_desktop.widgets.findings import FindingsView
from confomics_desktop.widgets.form import Fold, Form
from confomics_desktop.widgets.inputs import Choice
from confomics_desktop.widgets.layouts import clear, column, halves, scrolling
from confomics_desktop.widgets.text import Label
from confomics_desktop.wizards.columns import column_options
from confomics_desktop.wizards.data_step import Loaded
from confomics_desktop.wizards.kinds.controls import LABEL_WIDTH, KindControls, Outcome
from confomics_desktop.wizards.kinds.table import KINDS
from confomics_desktop.wizards.sample_choices import SampleChoices
from confomics_desktop.wizards.study_card import StudyCard
from confomics_desktop.wizards.wizard import Latest, Step

_EDGE_FEATURES = 100  # An outcome inside a wide matrix is among its first or last columns.
_NO_COLUMNS = Finding(
    "no-annotations",
    "info",
    "This data has no sample sheet, so only the matrix's own columns are on offer.",
    "If the outcome is in another file, go back and add it.",
)


class QuestionStep(Step):
    title = "Question"

    def __init__(self) -> None:
        super().__init__()
        self._checked: Sequence[Finding] = ()
        self._loaded: Loaded | None = None
        self._examining: Latest[Outcome] = Latest(self)
        self._to_fill: AnalysisSpec | None = None
        self._subset: Selection | None = None
        self.outcome = Choice(placeholder="Choose a column")
        labels = options_of(AnalysisSpec)["task"].choices or {}
        self.task = Choice((task, labels[task]) for task in KINDS)
        self.values: KindControls | None = None
        self.study, self.samples = StudyCard(), SampleChoices()
        self.more = Fold("Clinical features, subgroups, a subset, a validation cohort", self.samples)
        self.outcome_findings = FindingsView()
        self._form, self._values_place = Form(LABEL_WIDTH, outcome=self.outcome, task=self.task), column()
        self._examples = Label("For example a diagnosis, a response to treatment or an IC50.", "muted")
        parts = (self._form, self._examples, self._values_place, self.outcome_findings)
        what = Card("What do you want to predict?", *parts)
        self.setLayout(column(scrolling(halves([what], [self.study]), self.more)))
        self.outcome.changed.connect(self._on_outcome)
        self._examining.changed.connect(self._on_examined)
        self.task.changed.connect(self._on_task)
        self.study.changed.connect(self._offer_the_rest)
        self.samples.changed.connect(self._on_samples)

    @property
    def suggestion(self) -> Suggestion | None:
        return self._examining.value.suggestion if self._examining.value else None

    def offer(self, loaded: Loaded, spec: AnalysisSpec | None = None) -> None:
        """Other data needs new answers about the study, unless `spec` gives them."""
        if loaded is self._loaded:
            return
        self._loaded, self._to_fill = loaded, spec
        features = loaded.item.content.features
        edges = (*features[:_EDGE_FEATURES], *features[-_EDGE_FEATURES:], *([spec.outcome] if spec else []))
        in_matrix = [(name, f"{name}  (in the matrix)") for name in edges if name not in loaded.tallies]
        self.outcome.set_options([*column_options(loaded.tallies), *in_matrix])
        self.study.forget()
        with QSignalBlocker(self.outcome):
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
        return self.values.obstacle() or self.study.obstacle() or self.samples.obstacle()

    def obstacle(self) -> str:
        refusals = (finding.message for finding in self._checked if finding.severity == "error")
        return self.unanswered() or next(refusals, "")

    def outcome_fields(self) -> dict[str, Any]:
        assert self.values
        return {"outcome": self.outcome.value, "task": self.task.value, **self.values.fields()}

    def fields(self) -> dict[str, Any]:
        return self.outcome_fields() | self.study.fields() | self.samples.fields()

    def concerns(self, finding: Finding) -> bool:
        """Whether an answer of this step can settle it."""
        return self.study.concerns(finding) or bool(set(finding.settings) & self.fields().keys())

    def show_findings(self, findings: Sequence[Finding]) -> None:
        self._checked = findings
        no_columns = self._loaded and not self._loaded.tallies and not self.outcome.answered
        own = [finding for finding in findings if not self.study.concerns(finding)]
        shown = (*own, self._examining.failure, _NO_COLUMNS if no_columns else None)
        self.outcome_findings.set_findings(filter(None, shown))
        self.study.show_findings([finding for finding in findings if finding not in own])

    def _on_outcome(self) -> None:
        assert self._loaded
        self._checked = ()
        self._replace_values(None)
        self.study.forget_vouching()
        self.study.offer(self._loaded.tallies, self.outcome.value, None)
        if not self.study.own.isHidden() or (self._to_fill and self._to_fill.own_scores):
            self.study.own.offer(self._loaded, self.outcome.value)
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
        assert self._loaded
        if outcome := self._examining.value:
            self.study.offer(self._loaded.tallies, outcome.name, outcome.suggestion)
            if self.values:
                self.values.show_outcome(outcome)
            else:
                self._start_with(self._to_fill or outcome.suggestion.spec, outcome.suggestion.spec.task)
        self._to_fill = None
        self._offer_the_rest()

    def _start_with(self, spec: AnalysisSpec, likely_task: str) -> None:
        with QSignalBlocker(self.task):
            self.task.choose(likely_task if spec.task == AUTO else spec.task)
        self._on_task()
        assert self.values
        self.values.fill(spec)
        if self._to_fill:
            self.study.fill(spec)
            with QSignalBlocker(self.samples):
                self.samples.fill(spec)
            self.more.toggle.setChecked(self.samples.in_use)

    def _on_task(self) -> None:
        self._replace_values(KINDS[self.task.value]())
        if self.values and self._examining.value:
            self.values.show_outcome(self._examining.value)
        self._offer_the_rest()

    def _replace_values(self, values: KindControls | None) -> None:
        clear(self._values_place)
        self.values = values
        if values:
            self._values_place.addWidget(values)
            values.changed.connect(self._offer_the_rest)

    def _offer_the_rest(self) -> None:
        assert self._loaded
        taken = self.values.other_columns() if self.values else []
        self.samples.offer(self._loaded.tallies, self.outcome.value, self.study.patient.value, *taken)
        self._update()

    def _update(self) -> None:
        self._form.show_row(self.task, self.values is not None)
        self._examples.setVisible(not self.outcome.answered)
        self.show_findings(self._checked)
        self.changed.emit()


def _examined(original: Dataset, name: str, subset: Selection | None) -> Outcome:
    used = as_annotations(original, [name])
    if subset:
        used = used.take_samples(np.flatnonzero(np.isin(used.annotations[subset.column], subset.values)))
    return Outcome(name, used, Counter(used.annotations[name]), suggest(used, name))
