"""The wizards that take a locked model to other samples: to predict them, or to adopt it at their site."""

from dataclasses import dataclass
from typing import Any, Literal, get_type_hints

from PySide6.QtWidgets import QLineEdit

from confomics import (
    Dataset,
    Finding,
    Model,
    PredictSpec,
    Refusal,
    UnknownValues,
    UseSpec,
    check_prediction,
    counted,
    listing,
    missing_features,
    options_of,
    unknown_to_model,
)
from confomics.workflows.adopt import AdoptSpec, check_adoption, label_goals, local_support
from confomics_desktop import recipes
from confomics_desktop.products import Item
from confomics_desktop.widgets.card import Card
from confomics_desktop.widgets.findings import FindingsView, Notice
from confomics_desktop.widgets.form import FACT_WIDTH, Fold, Form, facts
from confomics_desktop.widgets.inputs import Choice, Switch
from confomics_desktop.widgets.layouts import add, clear, column, halves, scrolling
from confomics_desktop.widgets.settings import control_for
from confomics_desktop.wizards.columns import NO_PATIENT_COLUMN, column_options, size_in_words
from confomics_desktop.wizards.data_step import DataStep, Loaded
from confomics_desktop.wizards.review import level_in_words, outcome_in_words
from confomics_desktop.wizards.value_matches import ValueMatches
from confomics_desktop.wizards.wizard import Latest, Step, Wizard
from confomics_desktop.wording import DIFFERENCE, qualified
from confomics_desktop.workspace import Workspace

Purpose = Literal["predict", "adopt"]
_ASKED_OF_THE_RESULT = ("prevalence", "threshold", "pick", "pick_error")
_SPECS: dict[Purpose, type[UseSpec]] = {"predict": PredictSpec, "adopt": AdoptSpec}


@dataclass(frozen=True)
class Fit:
    """How well the new data suits the model."""

    missing: tuple[str, ...]
    unknown: list[UnknownValues]
    findings: tuple[Finding, ...]  # A refusal among them is for something other than the two above.

    @property
    def refused(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)


class FitStep(Step):
    title = "Review"

    def __init__(self, model: Item[Model], data: DataStep, purpose: Purpose, can_refit: bool) -> None:
        super().__init__()
        self._model, self._data, self._can_refit = model, data, can_refit
        self._adopt, self._spec = purpose == "adopt", _SPECS[purpose]
        self._loaded: Loaded | None = None
        self._fit: Latest[Fit] = Latest(self)
        self.matches: dict[str, Choice] = {}
        self.name, self.patient, self.values = QLineEdit(), Choice(), ValueMatches()
        self.shared = Switch()
        self.findings = FindingsView()
        self._about, self._verdict, self._refit = column(), column(), Form(shared=self.shared)
        self._rest = Form(FACT_WIDTH, patient=self.patient, name=self.name)
        about = Card("Model and samples", self._about, self._rest)
        match = Card("Do they match?", self._verdict, self._refit, self.values, self.findings)
        folds = [*([self._goals()] if self._adopt else []), self._more_options()]
        self.setLayout(column(scrolling(halves([about, *folds], [match]))))
        self._fit.changed.connect(self._show_fit)
        for control in (self.patient, self.values, *self.options.values()):
            control.changed.connect(self._assess)
        self.shared.changed.connect(self.changed)

    @property
    def columns(self) -> dict[str, str]:
        return {wanted: choice.value for wanted, choice in self.matches.items() if choice.value is not None}

    @property
    def use(self) -> UseSpec:
        own: dict[str, Any] = {name: control.chosen for name, control in self.options.items()}
        return self._spec(patient=self.patient.value, matched=self.values.matched, **own)

    def obstacle(self) -> str:
        if unmatched := [name for name, choice in self.matches.items() if not choice.answered]:
            return f"Say which column holds “{unmatched[0]}”."
        if unsaid := self.values.obstacle():
            return unsaid
        if not (fit := self._fit.value):
            return "See the message above." if self._fit.failure else "Checking…"
        if fit.missing and not self.shared.chosen:
            return "The model needs features that these samples lack."
        return "See the message above." if fit.refused else ""

    def enter(self) -> None:
        if self._data.loaded is self._loaded or not self._data.loaded:
            return
        self._loaded = loaded = self._data.loaded
        model = self._model.content
        name = f"{model.spec.subject} {'adopted on' if self._adopt else 'for'} {loaded.item.name}"
        self.name.setPlaceholderText(qualified(name, self._model.name.partition(DIFFERENCE)[2]))
        about = [
            ("Model", self._model.name),
            ("Predicts", outcome_in_words(model.spec, model.plan)),
            ("Confidence", level_in_words(model.spec, model.plan)),
            ("Samples", f"{loaded.item.name}, {size_in_words(loaded.item.content)}"),
        ]
        clear(self._about)
        add(self._about, facts(about), self._column_matches(loaded))
        columns = column_options(loaded.tallies, model.spec.outcome_columns)
        self.patient.set_options([(None, "Find it in the data"), NO_PATIENT_COLUMN, *columns])
        self.shared.choose(False)
        self._assess()

    def _goals(self) -> Fold:
        model = self._model.content
        goals = label_goals(model.spec, model.counts.class_patients)
        rows = [(counted(one.patients, "patient"), f"{one.goal}. {one.note}") for one in goals]
        return Fold("How many labels, for what", Card("", facts(rows)))

    def _more_options(self) -> Fold:
        """All that the spec declares beyond the patient and the matches."""
        hints, form = get_type_hints(self._spec), Form()
        elsewhere = {*options_of(UseSpec), *_ASKED_OF_THE_RESULT}
        declared = {name: each for name, each in options_of(self._spec).items() if name not in elsewhere}
        self.options = {name: control_for(option, hints[name]) for name, option in declared.items()}
        for name, control in self.options.items():
            control.choose(getattr(self._spec, name))
            if name == "fixed_panel" and self._model.content.spec.own_scores:  # The guarantee waits for it.
                self._rest.add("never_saw", control)
            else:
                form.add(declared[name], control)
        return Fold("Advanced", Card("", form))

    def _column_matches(self, loaded: Loaded) -> Form:
        """A choice for each column that the model reads and these samples lack."""
        spec, form, dataset = self._model.content.spec, Form(FACT_WIDTH), loaded.item.content
        self.matches = {}
        options: list[tuple[str | None, str]] = [*column_options(loaded.tallies)]
        outcomes = () if spec.further_outcomes else spec.outcome_columns  # A panel's are matched by name.
        for name in dict.fromkeys(filter(None, (*outcomes, spec.group, *spec.covariates))):
            if name not in loaded.tallies and name not in dataset.features:
                optional = name in spec.outcome_columns and not self._adopt
                choice = (
                    Choice([(None, "Not known"), *options])
                    if optional
                    else Choice(options, "Choose a column")
                )
                choice.changed.connect(self._assess)
                self.matches[name] = choice
                form.add("match", choice, "True outcome" if name == spec.outcome else name[:24])
                form.show_row(choice, bool(options) or not optional)
        return form

    def _assess(self) -> None:
        assert self._loaded
        model, dataset, columns, use = self._model.content, self._loaded.item.content, self.columns, self.use
        self._fit.request(lambda _: _assessed(model, recipes.renamed(dataset, columns), use))
        self.changed.emit()

    def _show_fit(self) -> None:
        fit, failure = self._fit.value, self._fit.failure
        clear(self._verdict)
        self._refit.setVisible(bool(fit and fit.missing and self._can_refit))
        if fit:
            if not self._adopt:  # An adoption works on whatever the site measures.
                add(self._verdict, self._features_notice(fit))
            if self.values.show_values(fit.unknown):
                self._assess()
        asking = self.values.obstacle() or not all(choice.answered for choice in self.matches.values())
        # What is still being asked for needs no message too.
        self.findings.set_findings([failure] if failure else fit.findings if fit and not asking else ())
        self.changed.emit()

    def _features_notice(self, fit: Fit) -> Notice:
        needed = counted(len(self._model.content.needed), "feature")
        if not fit.missing:
            return Notice("good", f"These samples have what the model needs of its {needed}.")
        remedy = (
            "Add the right file, adopt the model at this site, or tick the box below to learn it again."
            if self._can_refit
            else "Add a file that has them, or use “Adopt at a new site” with samples whose outcome is known."
        )
        message = f"Of the model's {needed}, these samples have no values for {listing(fit.missing)}."
        return Notice("error", message, remedy)


class ApplyModelWizard(Wizard):
    """`training` loads the model's training data, if the project has it."""

    def __init__(
        self, workspace: Workspace, model: Item[Model], purpose: Purpose, training: recipes.Load | None
    ) -> None:
        adopt, content = purpose == "adopt", model.content
        self.data = DataStep(
            workspace,
            "Local samples" if adopt else "New samples",
            f"Add local samples with a known outcome. {local_support(content)}"
            if adopt
            else f"Add one sample or thousands for the model “{model.name}”. Features are matched by name.",
        )
        self.data.expect(content.features, content.columns)
        self.review = FitStep(model, self.data, purpose, training is not None)
        title = "Adopt at a new site" if adopt else "Predict new samples"
        super().__init__(title, (self.data, self.review), "Adopt" if adopt else "Predict")
        self._model, self._training = model, training

    def submit(self) -> None:
        assert self.data.loaded
        review = self.review
        refit = self._training if review.shared.chosen else None
        name = review.name.text().strip() or review.name.placeholderText()
        data = self.data.loaded.item
        self.submitted.emit(recipes.application(name, self._model, data, review.columns, review.use, refit))


def _assessed(model: Model, dataset: Dataset, use: UseSpec) -> Fit:
    missing = () if isinstance(use, AdoptSpec) else missing_features(model, dataset)
    unknown = unknown_to_model(model, dataset)
    try:
        if isinstance(use, AdoptSpec):
            return Fit(missing, unknown, check_adoption(model, dataset, use))
        return Fit(missing, unknown, () if missing else check_prediction(model, dataset, use))
    except Refusal as refusal:
        return Fit(missing, unknown, (refusal.finding,))
