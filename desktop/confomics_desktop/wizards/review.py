"""The last step: what was asked, how it will be answered, and the settings folded away."""

from PySide6.QtWidgets import QLineEdit

from confomics import (
    ALL_FEATURES,
    AnalysisSpec,
    Check,
    Dataset,
    Plan,
    Selection,
    listing,
    options_of,
    percent,
    unknown_to_covariates,
)
from confomics_desktop.products import Item
from confomics_desktop.widgets.card import Card
from confomics_desktop.widgets.findings import FindingsView
from confomics_desktop.widgets.form import FACT_WIDTH, Fold, Form, facts
from confomics_desktop.widgets.layouts import STRETCH, abreast, add, clear, column, scrolling
from confomics_desktop.widgets.text import Label
from confomics_desktop.wizards.advanced import AdvancedSettings
from confomics_desktop.wizards.columns import size_in_words
from confomics_desktop.wizards.value_matches import ValueMatches
from confomics_desktop.wizards.wizard import Step
from confomics_desktop.wording import rough_duration


def plan_facts(plan: Plan) -> list[tuple[str, str]]:
    options, settings, count = options_of(AnalysisSpec), plan.settings, plan.recipe.features
    words = {
        name: (options[name].choices or {}).get(str(value), str(value))
        for name, value in settings.items()
        if name in options
    }
    words |= {"method": plan.method.label, "learner": plan.learner.label}
    words["features"] = "All" if count == ALL_FEATURES else f"The best {count:,}, chosen in each fit"
    return [(options[name].label, words[name]) for name in ("method", "learner", "features", "transform")]


def outcome_in_words(spec: AnalysisSpec, plan: Plan | None) -> str:
    if plan is None:
        return spec.subject
    return f"{spec.subject}: {listing(plan.classes, 6) or plan.outcome.label.lower()}"


def level_in_words(spec: AnalysisSpec, plan: Plan | None) -> str:
    scope = " for each class" if plan and plan.outcome.guarantee == "per-class" else ""
    if spec.class_levels:
        own = dict.fromkeys(plan.classes if plan else (), spec.confidence) | dict(spec.class_levels)
        return ", ".join(f"{percent(level)} for “{name}”" for name, level in own.items())
    return percent(spec.confidence) + scope + (f" within each “{spec.group}”" if spec.group else "")


class ReviewStep(Step):
    title = "Review"

    def __init__(self) -> None:
        super().__init__()
        self.checked: Check | None = None  # None while a check is under way.
        self.name = QLineEdit()
        self.values = ValueMatches()
        self.advanced = AdvancedSettings()
        self.fold = Fold("Advanced", self.advanced)
        self.warnings, self.notes = FindingsView(), FindingsView()
        self._asked, self._method = column(), column()
        self._heading = Label("", "heading")
        asked = Card("Your question", self._asked, STRETCH, Form(FACT_WIDTH, name=self.name))
        method = Card("", self._heading, self._method, STRETCH)
        self.setLayout(
            column(scrolling(self.warnings, self.values, abreast(asked, method), self.fold, self.notes))
        )
        self.advanced.changed.connect(self.changed)
        self.values.changed.connect(self.changed)

    def obstacle(self) -> str:
        if self.checked is None:
            return "Checking…"
        return self.values.obstacle() if self.checked.proposal else "These settings cannot be run."

    def show_check(
        self, checked: Check, spec: AnalysisSpec, data: Item[Dataset], new: Item[Dataset] | None
    ) -> None:
        self.checked, proposal = checked, checked.proposal
        plan = proposal.plan if proposal else None
        if proposal and self.values.show_values(
            unknown_to_covariates(proposal.encoding.covariates, new.content) if new else ()
        ):
            self.changed.emit()
        findings = checked.findings if plan else ()
        if any(each.code == "too-few-samples" for each in findings):  # Then every class is too small as well.
            findings = tuple(each for each in findings if each.code != "small-classes")
        self.warnings.set_findings(each for each in findings if each.severity != "info")
        self.notes.set_findings(each for each in findings if each.severity == "info")
        self._heading.setText("Recommended method" if self.advanced.untouched else "Your method")
        clear(self._asked)
        clear(self._method)
        tested_on = f"{new.name}, {size_in_words(new.content)}" if new else _selection_in_words(spec.holdout)
        asked = [
            ("Data", f"{data.name}, {size_in_words(data.content)}"),
            ("Only", _selection_in_words(spec.subset)),
            ("Outcome", outcome_in_words(spec, plan)),
            ("Unknown", listing(spec.unlabelled)),
            ("Left out", listing(spec.excluded)),
            ("Kept from", "" if spec.lowest is None else f"{spec.lowest:g}"),
            ("Kept up to", "" if spec.highest is None else f"{spec.highest:g}"),
            ("Patient", spec.patient_column or "A different one for each sample"),
            ("Site", spec.site_column or ""),
            ("Your scores", listing(spec.own_scores)),
            ("Also uses", listing(spec.covariates)),
            ("Subgroups", listing(spec.subgroups)),
            ("Also tested on", tested_on),
            ("Confidence", level_in_words(spec, plan)),
            ("Prevalence", ", ".join(f"{percent(share)} “{name}”" for name, share in spec.prevalence)),
            ("Threshold", "" if spec.threshold is None else f"{spec.threshold:g}"),
            ("Picks", f"“{spec.pick}”, at most {percent(spec.pick_error)} wrong" if spec.pick else ""),
        ]
        add(self._asked, facts(asked))
        if proposal:
            time = ("Time", rough_duration(proposal.seconds).capitalize())
            add(self._method, facts([*plan_facts(proposal.plan), time]), Label(proposal.plan.reason, "muted"))
        else:
            add(self._method, FindingsView(checked.findings))


def _selection_in_words(selection: Selection | None) -> str:
    return f"Samples whose {selection.column} is {listing(selection.values)}" if selection else ""
