"""The wizard for an analysis. Every change of an answer is checked by the engine, off the GUI thread."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QTimer

from confomics import AnalysisSpec, Check, Dataset, Entry, check, other_kinds_options
from confomics_desktop import recipes
from confomics_desktop.products import Item
from confomics_desktop.renderers.turns import in_turn
from confomics_desktop.wizards.confidence import ConfidenceStep
from confomics_desktop.wizards.data_step import DataStep
from confomics_desktop.wizards.naming import analysis_name
from confomics_desktop.wizards.question import QuestionStep
from confomics_desktop.wizards.review import ReviewStep
from confomics_desktop.wizards.sample_choices import NOTHING, SECOND_DATASET
from confomics_desktop.wizards.wizard import Latest, Step, Wizard
from confomics_desktop.workspace import Workspace

_OF_A_PANEL = ("panel", "required", "barred", "reference_genes")


@dataclass(frozen=True)
class _Asked:
    spec: AnalysisSpec
    dataset: Dataset
    new: Item[Dataset] | None


class AnalysisWizard(Wizard):
    def __init__(self, workspace: Workspace, question: QuestionStep, review: ReviewStep) -> None:
        self.data = DataStep(
            workspace, purpose="Add your matrix, and the sample sheet if the outcome is in another file."
        )
        self.question, self.confidence, self.review = question, ConfidenceStep(), review
        self.second = DataStep(
            workspace,
            "New cohort",
            "It takes no part in learning. With an outcome, it serves as external validation.",
        )
        self.second.wanted = False
        steps = (self.data, self.question, self.second, self.confidence, self.review)
        super().__init__("New analysis", steps, "Run analysis")
        self._asked: _Asked | None = None
        self._checking: Latest[Check] = Latest(self)
        self._parent_id: int | None = None
        self._template: AnalysisSpec | None = None
        self._parent: AnalysisSpec | None = None
        self._outcome: dict[str, Any] = {}
        self._skip_data = False
        self._soon = QTimer(self, singleShot=True, interval=0)  # One answer often changes several controls.
        self._soon.timeout.connect(self._reconsider)
        self._checking.changed.connect(self._on_checked)
        for step in steps:
            step.changed.connect(self._soon.start)

    def start_from(self, dataset_id: int) -> None:
        self._skip_data = True
        self.data.source.choose(dataset_id)

    def ask_for_scores(self) -> None:
        self.data.purpose.setText("Add a table of your model's scores, with the outcomes in it or beside it.")
        self.data.panel.needs_no_matrix = True
        self.question.study.ask_for_scores()

    def vary(self, entry: Entry, spec: AnalysisSpec) -> None:
        """Start with the data and the answers of an earlier analysis."""
        assert entry.dataset_id
        self._parent_id, self._template, self._parent = entry.id, spec, spec
        if entry.new_dataset_id:
            self.second.source.choose(entry.new_dataset_id)
            self.question.samples.validation.choose(SECOND_DATASET)
        self.start_from(entry.dataset_id)

    def go_to(self, target: Step) -> None:
        if self.data.loaded and target is not self.data:
            self.question.offer(self.data.loaded, self._template)
        if target is self.second and self.data.loaded:
            columns = self._asked.spec.columns if self._asked else ()
            self.second.expect(self.data.loaded.item.content.features, columns)
        super().go_to(self.question if target is not self.data and self.question.unanswered() else target)

    def submit(self) -> None:
        self._reconsider()
        if self._asked and self.data.loaded and not self.review.obstacle():
            name = self.review.name.text().strip() or self.review.name.placeholderText()
            data = self.data.loaded.item
            self.submitted.emit(
                recipes.analysis(name, data, self._asked.spec, self._asked.new, self._parent_id)
            )

    def left_behind(self) -> int | None:
        return self.data.saved.id if self.data.saved else None

    def _reconsider(self) -> None:
        question, loaded = self.question, self.data.loaded
        validation = question.samples.validation.value
        self.second.wanted = validation == SECOND_DATASET
        if loaded and self._skip_data:
            self._skip_data = False
            self.go_to(question)
        asked = None
        if loaded and not question.unanswered():
            foreign = other_kinds_options(question.task.value)
            if (outcome := question.outcome_fields()) != self._outcome:
                self._outcome = outcome
                self.confidence.start_afresh(foreign)
            self.confidence.offer(loaded.tallies, question.outcome.value, question.study.patient.value)
            unused = {NOTHING: {"weighted"}}.get(validation, {"holdout_share"})
            self.review.advanced.hide_settings(foreign | unused)
            if self._template:
                self._fill_in(self._template)
            new = self.second.loaded.item if self.second.wanted and self.second.loaded else None
            answers = question.fields() | self.confidence.fields() | self.review.advanced.fields()
            if self._parent:  # A panel stays one.
                answers |= {name: getattr(self._parent, name) for name in _OF_A_PANEL}
            spec = AnalysisSpec(**answers, matched=self.review.values.matched if new else ())
            asked = _Asked(spec, loaded.item.content, new)
        if asked != self._asked or not (self.review.checked or self._checking.busy):
            self._asked, self.review.checked = asked, None
            self._checking.request((lambda _: _checked(asked)) if asked else None)
            if not asked:
                question.show_findings(())
        self.update_controls()

    def _fill_in(self, spec: AnalysisSpec) -> None:
        self._template = None
        self.confidence.fill(spec)
        self.review.advanced.fill(spec)
        self.review.values.fill(spec.matched)
        self.review.fold.toggle.setChecked(True)
        self.go_to(self.review)

    def _on_checked(self) -> None:
        asked, failure = self._asked, self._checking.failure
        checked = Check(None, (failure,)) if failure else self._checking.value
        question, suggestion = self.question, self.question.suggestion
        if not (asked and checked and suggestion and self.data.loaded) or question.unanswered():
            return
        data, tested_on = self.data.loaded.item, asked.new.name if asked.new else ""
        purpose = self.confidence.clinical.purpose.value
        name = analysis_name(asked.spec, suggestion.spec, self._parent, data.name, tested_on, purpose)
        self.review.name.setPlaceholderText(name)
        self.review.show_check(checked, asked.spec, data, asked.new)
        self.confidence.show_check(checked)
        # A refusal blocks the question only if no answer of a later step can be its cause.
        usual = AnalysisSpec(**question.fields(), confidence=asked.spec.confidence)
        if checked.proposal or asked.new or asked.spec != usual:
            warnings = (each for each in checked.findings if each.severity == "warning")
            question.show_findings([each for each in warnings if question.concerns(each)])
        else:
            question.show_findings(checked.findings)
        self.update_controls()


def build_in_turns(workspace: Workspace, then: Callable[[AnalysisWizard], Any]) -> None:
    """Building every step at once would stall the window on a slow computer."""
    question = QuestionStep()

    def build_review() -> None:
        review = ReviewStep()
        in_turn(workspace, lambda: then(AnalysisWizard(workspace, question, review)))

    in_turn(workspace, build_review)


def _checked(asked: _Asked) -> Check:
    return check(asked.dataset, asked.spec, asked.new.content if asked.new else None)
