"""What the wizard asks of the controls for one kind of outcome."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from confomics import AnalysisSpec, Dataset, Suggestion

LABEL_WIDTH = 120


@dataclass(frozen=True, eq=False)
class Outcome:
    """The column that was chosen."""

    name: str
    dataset: Dataset  # The samples of the subset, with the outcome among their annotations.
    counts: Counter[str]
    suggestion: Suggestion


class KindControls(QWidget):
    """They stand below the choice of the outcome. Another outcome or another kind gets new ones."""

    changed = Signal()

    def show_outcome(self, outcome: Outcome) -> None:
        """Called again when the subset changes: keep the answers that still apply."""
        raise NotImplementedError

    def other_columns(self) -> list[str]:
        """Those that are part of the outcome too, and so cannot predict it."""
        return []

    def obstacle(self) -> str:
        """What is still needed before going on, or nothing."""
        return ""

    def fields(self) -> dict[str, Any]:
        """Of the spec. Asked only while there is no obstacle."""
        raise NotImplementedError

    def fill(self, spec: AnalysisSpec) -> None:
        """From an earlier analysis, or from the engine's suggestion."""
        raise NotImplementedError
