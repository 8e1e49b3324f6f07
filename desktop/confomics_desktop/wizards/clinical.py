"""The clinical question: which error matters most, how common the condition is, and whom to pick."""

from collections.abc import Mapping, Set
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QGridLayout

from confomics import AnalysisSpec, options_of, percent
from confomics_desktop.widgets.card import Card
from confomics_desktop.widgets.form import Form
from confomics_desktop.widgets.inputs import Choice, NumberBox, Radios, Share
from confomics_desktop.widgets.layouts import clear, holder, row
from confomics_desktop.widgets.text import ElidedLabel, Label

BALANCED, RULE_OUT, RULE_IN = "balanced", "rule-out", "rule-in"
_LENIENT, _LEAST_GAP = 0.8, 0.1  # The level for the error that matters less, and how far below it lies.
_OPTIONS = options_of(AnalysisSpec)
_LOWEST, _HIGHEST = _OPTIONS["class_levels"].limits or (0, 1)
_NOBODY = (None, "Nobody")
_PURPOSES = {
    BALANCED: "Every class is missed equally seldom.",
    RULE_OUT: "Few patients with “{}” are missed, so another answer can be trusted.",
    RULE_IN: "Few of the other patients are called “{}”, so that answer can be trusted.",
    None: "Your own limits.",
}
_OVERALL = "The level holds over all patients. To hold each class to a limit, choose a purpose or set one."


class ClinicalQuestion(Card):
    """Its answers are kept apart from its controls, since the classes are known only after a check."""

    changed = Signal()

    def __init__(self) -> None:
        self.condition = Choice()
        self.purpose = Radios([(BALANCED, "Balanced"), (RULE_OUT, "Rule it out"), (RULE_IN, "Rule it in")])
        self.prevalence, self.threshold = NumberBox("As in this cohort", "Prevalence"), NumberBox("None")
        self.pick = Choice([_NOBODY])
        fewest, most = _OPTIONS["pick_error"].limits or (0, 1)
        self.pick_error = Share(fewest, most, decimals=1)
        self.misses: dict[str, Share] = {}
        self._captions: dict[str, Label] = {}
        self._wanted_pick: str | None = None
        self._overall = False
        self._supported: Mapping[str, float] = {}
        self._levels: dict[str, float] = {}
        self._confidence, self._wanted_condition = AnalysisSpec.confidence, ""
        self._foreign: Set[str] = frozenset()
        self._meaning, self._grid = Label("", "muted"), QGridLayout()
        self._grid.setColumnStretch(2, 1)
        self._limits = holder(self._grid)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._share = holder(row(self.prevalence, Label("% of those tested", wrap=False)))
        self._top = Form(90, condition=self.condition, purpose=self.purpose)
        self._bottom = Form(
            90, prevalence=self._share, threshold=self.threshold, pick=self.pick, pick_error=self.pick_error
        )
        super().__init__("", self._top, self._meaning, self._limits, self._bottom)
        self.purpose.choose(BALANCED)
        for control in (self.condition, self.purpose):
            control.changed.connect(self._apply_purpose)
        for box in (self.prevalence, self.threshold, self.pick_error):
            box.changed.connect(self.changed)
        self.pick.changed.connect(self._on_pick)

    @property
    def applies(self) -> bool:
        return not {"class_levels", "threshold"} <= self._foreign

    def forget(self, foreign: Set[str]) -> None:
        """For another outcome. `foreign` are the options that its kind does not take."""
        self._foreign, self._supported, self._levels, self._wanted_condition = foreign, {}, {}, ""
        with QSignalBlocker(self):
            self.condition.set_options(())
            self.purpose.choose(BALANCED)
            self.prevalence.clear()
            self.threshold.clear()
            sides = [(side, f"Those likely to lie {side} the threshold") for side in ("above", "below")]
            self.pick.set_options([_NOBODY, *([] if "threshold" in foreign else sides)])
            self.pick.choose(None)
            self.pick_error.choose(AnalysisSpec.pick_error)
            self._on_pick()
        for part in (self._top, self._meaning, self._limits):
            part.setVisible("class_levels" not in foreign)
        self._bottom.show_row(self._share, "prevalence" not in foreign)
        self._bottom.show_row(self.threshold, "threshold" not in foreign)

    def show_classes(self, supported: Mapping[str, float], likely_condition: str) -> None:
        """`supported` has the highest level of each."""
        if supported == self._supported:
            return
        self._supported = supported
        wanted = self.condition.value or self._wanted_condition or likely_condition
        self.condition.set_options((name, name) for name in supported)
        with QSignalBlocker(self.condition):
            self.condition.choose(wanted)
        self.pick.set_options([_NOBODY, *((name, f"Those likely to be “{name}”") for name in supported)])
        self.pick.choose(self._wanted_pick)
        clear(self._grid)
        self._captions = {name: Label(wrap=False) for name in supported}
        self.misses = {name: self._add_limit(line, name) for line, name in enumerate(supported)}
        least = (
            f"{percent(round(1 - best, 3)) if best else 'no limit'} for “{name}”"
            for name, best in supported.items()
        )
        support = Label(f"This cohort supports down to {', '.join(least)}.", "muted")
        self._grid.addWidget(support, len(supported), 0, 1, 3)
        self._apply_purpose()

    def set_confidence(self, level: float) -> None:
        self._confidence = level
        self._apply_purpose()

    def set_overall(self, overall: bool) -> None:
        """Whether the guarantee, as things stand, says nothing of each class."""
        self._overall = overall
        self._explain()

    def obstacle(self) -> str:
        if (share := self.prevalence.value) is not None and not 0.001 <= share <= 99.999:
            return "The prevalence must lie between 0 and 100%."
        if self._wanted_pick and "threshold" not in self._foreign and not self.threshold.text().strip():
            return "Give the threshold for the picks."
        return self.prevalence.obstacle() or self.threshold.obstacle()

    def fields(self) -> dict[str, Any]:
        share, condition = self.prevalence.value, self.condition.value or self._wanted_condition
        stated = share is not None and condition and not self.obstacle()
        pick = None if self.obstacle() else self._wanted_pick
        return {
            "class_levels": tuple(pair for pair in self._levels.items() if pair[1] != self._confidence),
            "prevalence": ((condition, round(share / 100, 8)),) if share and stated else (),
            "threshold": self.threshold.value,
            "pick": pick,
            "pick_error": self.pick_error.chosen if pick else AnalysisSpec.pick_error,
        }

    def fill(self, spec: AnalysisSpec) -> None:
        self._levels = dict(spec.class_levels)
        if spec.class_levels:
            self.purpose.choose(None)
        for name, share in spec.prevalence[:1]:
            self._wanted_condition = name
            self.prevalence.choose(round(100 * share, 6))
        self.threshold.choose(spec.threshold)
        self.pick.choose(spec.pick)
        self._wanted_pick = spec.pick
        self.pick_error.choose(spec.pick_error)

    def _on_pick(self) -> None:
        self._wanted_pick = self.pick.value
        self._bottom.show_row(self.pick_error, self.pick.value is not None)
        self.changed.emit()

    def _add_limit(self, line: int, name: str) -> Share:
        box = Share(1 - _HIGHEST, 1 - _LOWEST, decimals=1)
        box.setAccessibleName(f"Most missed of {name}")
        box.changed.connect(partial(self._on_own_limit, name))
        for position, part in enumerate((self._captions[name], box, ElidedLabel(f"of “{name}”"))):
            self._grid.addWidget(part, line, position)
        return box

    def _on_own_limit(self, name: str) -> None:
        self._levels[name] = round(1 - self.misses[name].chosen, 3)
        self.purpose.choose(None)
        self._explain()
        self.changed.emit()

    def _apply_purpose(self) -> None:
        purpose, condition = self.purpose.value, self.condition.value
        lenient = max(_LOWEST, round(min(_LENIENT, self._confidence - _LEAST_GAP), 3))
        if purpose == BALANCED:
            self._levels = {}
        elif purpose:
            strict = {name: (name == condition) == (purpose == RULE_OUT) for name in self._supported}
            wished = {name: self._confidence if strict[name] else lenient for name in strict}
            self._levels = {
                name: max(_LOWEST, min(level, self._supported[name])) for name, level in wished.items()
            }
        for name, box in self.misses.items():
            alarm = name != condition and len(self.misses) == 2
            self._captions[name].setText("False alarms in at most" if alarm else "Miss at most")
            with QSignalBlocker(box):
                box.choose(1 - self._levels.get(name, self._confidence))
        self._explain()
        self.changed.emit()

    def _explain(self) -> None:
        usual = _PURPOSES[self.purpose.value].format(self.condition.value)
        self._meaning.setText(_OVERALL if self._overall and self.purpose.value == BALANCED else usual)
