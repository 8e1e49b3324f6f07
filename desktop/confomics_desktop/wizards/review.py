"""The last step: what was asked, how it will be answered, and the settings folded away."""

from PySide6.QtWidgets import QLineEdit

from confomics.analysis.methods_text import NAMES
from confomics.analysis.planning import Check
from confomics.analysis.spec import ALL_FEATURES, AnalysisSpec, Plan, Selection
from confomics.data.dataset import Dataset
from confomics.findings import listing, percent
from confomics_desktop.durations import rough_duration
from confomics_desktop.products import Item
from confomics_desktop.widgets.card import Card
from confomics_desktop.widgets.findings import FindingsView
from confomics_desktop.widgets.form import FACT_WIDTH, Fold, Form, facts
from confomics_desktop.widgets.layouts import STRETCH, abreast, add, clear, column, scrolling
from confomics_desktop.widgets.text import Label
from confomics_desktop.wizards.advanced import AdvancedSettings
from confomics_desktop.wizards.columns import size_in_words
from confomics_desktop.wizards.wizard import Step


def plan_facts(plan: Plan) -> list[tuple[str, str]]:
    return [
        ("Method", NAMES["method"][plan.method]),
        ("Learner", NAMES["learner"][plan.learner]),
        (
            "Features",
            "All" if plan.features == ALL_FEATURES else f"The best {plan.features:,}, chosen in each fit",
        ),
        ("Transform", NAMES["transform"][plan.transform]),
    ]


def outcome_in_words(spec: AnalysisSpec, plan: Plan | None) -> str:
    if plan is None:
        return spec.outcome
    return f"{spec.outcome}: {listing(plan.classes, 6) if plan.classes else 'a number'}"


def level_in_words(spec: AnalysisSpec, plan: Plan | None) -> str:
    scope = " for each class" if plan and plan.guarantee == "per-class" else ""
    return percent(spec.confidence) + scope + (f" within each “{spec.group}”" if spec.group else "")


class ReviewStep(Step):
    title = "Review"

    def __init__(self) -> None:
        super().__init__()
        self.checked: Check | None = None  # None while a check is under way.
        self.name = QLineEdit()
        self.advanced = AdvancedSettings()
        self.fold = Fold("Advanced", self.advanced)
        self.findings = FindingsView()
        self._asked, self._method = column(), column()
        self._heading = Label("", "heading")
        asked = Card("Your question", self._asked, STRETCH, Form(FACT_WIDTH, name=self.name))
        method = Card("", self._heading, self._method, STRETCH)
        self.setLayout(column(scrolling(abreast(asked, method), self.fold, self.findings)))
        self.advanced.changed.connect(self.changed)

    def obstacle(self) -> str:
        if self.checked is None:
            return "Checking…"
        return "" if self.checked.plan else "These settings cannot be run."

    def show_check(
        self, checked: Check, spec: AnalysisSpec, data: Item[Dataset], new: Item[Dataset] | None
    ) -> None:
        self.checked, plan = checked, checked.plan
        self.findings.set_findings(checked.findings if plan else ())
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
            ("Patient", spec.patient or "A different one for each sample"),
            ("Also uses", listing(spec.covariates)),
            ("Also tested on", tested_on),
            ("Confidence", level_in_words(spec, plan)),
        ]
        add(self._asked, facts(asked))
        if plan:
            time = ("Time", rough_duration(checked.seconds).capitalize())
            add(self._method, facts([*plan_facts(plan), time]), Label(plan.reason, "muted"))
        else:
            add(self._method, FindingsView(checked.findings))


def _selection_in_words(selection: Selection | None) -> str:
    return f"Samples whose {selection.column} is {listing(selection.values)}" if selection else ""
