"""The questions about a model that the user made elsewhere."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from confomics import AnalysisSpec, options_of, score_columns
from confomics_desktop.widgets.form import FACT_WIDTH, Form, question
from confomics_desktop.widgets.inputs import Choice, TickList
from confomics_desktop.widgets.layouts import column
from confomics_desktop.wizards.columns import distinct
from confomics_desktop.wizards.data_step import Loaded

_AS_THEY_ARE, _OWN_SCALE = (False, ()), (True, ())
_MOST_VALUES_OF_TWO_CLASSES = 4  # With codes for unknown.


class OwnModelChoices(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._labels: list[str] = []
        self.scores, self.meaning = TickList(most_rows=3), Choice(placeholder="Choose")
        self.saw = Choice(
            (options_of(AnalysisSpec)["own_model_saw"].choices or {}).items(), "Choose an answer"
        )
        form = Form(FACT_WIDTH)
        form.add("own_scores", self.scores, "Scores")
        form.add("own_rescale", self.meaning, "They are")
        self.setLayout(column(form, question("own_model_saw", self.saw)))
        self.scores.changed.connect(self._offer_meanings)
        for control in (self.scores, self.meaning, self.saw):
            control.changed.connect(self.changed)

    def offer(self, loaded: Loaded, outcome: str | None) -> None:
        names = [name for name in score_columns(loaded.item.content) if name != outcome]
        self.scores.set_options((name, name) for name in names)
        counts = loaded.tallies.get(outcome or "")
        few = counts and distinct(counts) <= _MOST_VALUES_OF_TWO_CLASSES
        self._labels = sorted(filter(None, counts)) if counts and few else []
        if len(names) == 1:
            self.scores.tick(names)
        self._offer_meanings()

    def forget(self) -> None:
        self.saw.setCurrentIndex(-1)

    def obstacle(self) -> str:
        if not self.scores.ticked:
            return "Tick the column with your model's scores."
        if not self.meaning.answered:
            return "Say what the scores are."
        return "" if self.saw.answered else "Say whether your model ever saw these patients."

    def fields(self) -> dict[str, Any]:
        rescale, classes = self.meaning.value or _AS_THEY_ARE
        return {
            "own_scores": self.scores.ticked,
            "own_classes": classes,
            "own_rescale": rescale,
            "own_model_saw": self.saw.value or "unsure",
        }

    def fill(self, spec: AnalysisSpec) -> None:
        self.scores.tick(spec.own_scores)
        self._offer_meanings((spec.own_rescale, spec.own_classes))
        self.saw.choose(spec.own_model_saw)

    def _offer_meanings(self, chosen: tuple[bool, tuple[str, ...]] | None = None) -> None:
        meanings: dict[Any, str] = {_AS_THEY_ARE: "Predictions, in the outcome's units"}
        if len(self.scores.ticked) > 1:
            meanings = {_AS_THEY_ARE: "Probabilities, each named after its class"}
        elif self._labels:
            meanings = {(False, (label,)): f"The probability of “{label}”" for label in self._labels}
        meanings[_OWN_SCALE] = "A signature or risk score, on its own scale"
        if chosen:
            meanings.setdefault(chosen, "As in the earlier analysis")
        self.meaning.set_options(meanings.items())
        self.meaning.choose(chosen)
