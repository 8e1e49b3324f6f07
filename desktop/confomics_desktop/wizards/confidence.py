"""The step that sets the level, beside what the cohort can support."""

from collections.abc import Set
from functools import partial
from typing import Any

from PySide6.QtCore import Qt

from confomics import AUTO, AnalysisSpec, Check, Finding, options_of, percent, supported_levels
from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.card import Card
from confomics_desktop.widgets.findings import FindingsView, Notice
from confomics_desktop.widgets.form import Fold, Form, explained
from confomics_desktop.widgets.inputs import Choice, Share
from confomics_desktop.widgets.layouts import STRETCH, add, clear, column, halves, row, scrolling
from confomics_desktop.widgets.text import Label
from confomics_desktop.wizards.clinical import ClinicalQuestion
from confomics_desktop.wizards.columns import Tallies, column_options
from confomics_desktop.wizards.illustrations import HundredPatients, kinds_of_answer
from confomics_desktop.wizards.wizard import Step

_OPTIONS = options_of(AnalysisSpec)
_USUAL_LEVELS = (0.8, 0.9, 0.95, 0.99)
_ASKS = {
    "class_levels": "rule out, rule in",
    "prevalence": "prevalence",
    "threshold": "a threshold",
    "pick": "picks",
}
_SHORTFALLS = ("too-few-samples", "small-classes")


class ConfidenceStep(Step):
    title = "Confidence"

    def __init__(self) -> None:
        super().__init__()
        lowest, highest = _OPTIONS["confidence"].limits or (0, 1)
        self.level = Share(lowest, highest, decimals=1)
        self.level.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.presets = {
            level: button(percent(level), partial(self.set_level, level)) for level in _USUAL_LEVELS
        }
        for preset in self.presets.values():
            preset.setCheckable(True)
        self.guarantee = Choice((_OPTIONS["guarantee"].choices or {}).items())
        self.group = Choice()
        self._support, self._answers = column(), column()
        self.shortfall: Finding | None = None
        self._dots, self._meaning = HundredPatients(), Label()
        self._form = Form(guarantee=self.guarantee, group=self.group)
        self.within = Fold("The guarantee within classes or groups", Card("", self._form))
        self.clinical = ClinicalQuestion()
        self.fold = Fold("Clinical use", self.clinical)
        self._classes = False
        levels = row(
            *self.presets.values(), 8, self.level, STRETCH, explained("confidence", self.level)[1], spacing=6
        )
        trade = Label("Red rings are misses. A higher level leaves more patients to an expert.", "muted")
        wish = Card(
            "How sure must the answers be?",
            levels,
            self._dots,
            column(self._meaning, trade, spacing=2),
        )
        wish.body.setSpacing(12)
        support = Card("What this cohort can support", self._support)
        self._answers_card = Card("What each patient will get", self._answers)
        self.setLayout(
            column(scrolling(halves([wish, self._answers_card], [support, self.fold, self.within])))
        )
        self.level.valueChanged.connect(self._on_level)
        self.guarantee.changed.connect(self.changed)
        self.group.changed.connect(self.changed)
        self.clinical.changed.connect(self.changed)
        self.set_level(AnalysisSpec.confidence)

    @property
    def confidence(self) -> float:
        return self.level.chosen

    def set_level(self, level: float) -> None:
        self.level.choose(level)
        self._on_level()

    def offer(self, tallies: Tallies, outcome: str | None, patient: str | None) -> None:
        groups = column_options(tallies, [outcome, patient], groups=True)
        self.group.set_options([(None, "No groups"), *groups])
        self._form.show_row(self.group, bool(groups))

    def start_afresh(self, foreign: Set[str]) -> None:
        """For another outcome. `foreign` are the options that its kind does not take."""
        self._classes = "class_levels" not in foreign
        self.clinical.forget(foreign)
        self.fold.setVisible(self.clinical.applies)
        asks = ", ".join(words for option, words in _ASKS.items() if option not in foreign)
        self.fold.toggle.setText(f"Clinical use: {asks}")

    def show_check(self, checked: Check) -> None:
        clear(self._support)
        clear(self._answers)
        self._answers_card.setVisible(checked.proposal is not None)
        self._form.show_row(self.guarantee, self._guarantee_is_open)
        self.within.setVisible(self._guarantee_is_open or self.group.count() > 1)
        if (proposal := checked.proposal) is None:
            add(self._support, FindingsView(checked.findings))
            return
        self.shortfall = short = next((each for each in checked.findings if each.code in _SHORTFALLS), None)
        notice = Notice("warning", short.message, short.remedy) if short else Notice("good", proposal.support)
        add(self._support, notice)
        add(self._answers, kinds_of_answer(classes := proposal.plan.classes))
        rarest = min(zip(proposal.counts.class_patients, classes, strict=True), default=(0, ""))[1]
        self.clinical.set_overall(proposal.plan.outcome.guarantee != "per-class")
        self.clinical.show_classes(supported_levels(proposal), rarest)

    def obstacle(self) -> str:
        return self.clinical.obstacle()

    def fields(self) -> dict[str, Any]:
        guarantee = self.guarantee.value if self._guarantee_is_open else AUTO
        own = {"confidence": self.confidence, "guarantee": guarantee, "group": self.group.value}
        return own | self.clinical.fields()

    def fill(self, spec: AnalysisSpec) -> None:
        self.set_level(spec.confidence)
        self.guarantee.choose(spec.guarantee)
        self.group.choose(spec.group)
        self.within.toggle.setChecked(spec.guarantee != AUTO or bool(spec.group))
        self.clinical.fill(spec)
        asked = spec.class_levels or spec.prevalence or spec.pick or spec.threshold is not None
        self.fold.toggle.setChecked(bool(asked))

    @property
    def _guarantee_is_open(self) -> bool:
        """A class can have its own level only under the guarantee for each class."""
        return self._classes and not self.clinical.fields()["class_levels"]

    def _on_level(self) -> None:
        for level, preset in self.presets.items():
            preset.setChecked(level == self.confidence)
        self._dots.misses = 100 - self.level.value()
        self._dots.update()
        self.clinical.set_confidence(self.confidence)
        self._meaning.setText(
            f"The aim: the answer includes the truth for {self.level.value():g} in 100 patients, on average."
        )
        self.changed.emit()
