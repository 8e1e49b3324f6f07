"""What happens at every confidence level: the help in choosing one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from confomics.arrays import Floats
from confomics.conformal.metrics import Share
from confomics.report.document import Axis, Band, Figure, Layer, Line, marker
from confomics.report.evaluation import Evaluation
from confomics.report.remembering import remembered
from confomics.results.runs import Cohort

LEVEL_AXIS = Axis("Confidence level", "share", (0.49, 1.01))

E = TypeVar("E", bound=Evaluation)


@dataclass(frozen=True)
class AtLevel:
    coverage: Share
    figures: dict[str, float]  # By the label of a measure, or by the kind of answer.


@dataclass(frozen=True, eq=False)
class Sweep:
    """A cohort at each level that it can be read at, with that one level for every class."""

    at: dict[float, AtLevel]

    @property
    def levels(self) -> Floats:
        return np.array(list(self.at))

    def __getitem__(self, name: str) -> Floats:
        return np.array([each.figures[name] for each in self.at.values()], float)

    def coverage(self) -> tuple[Floats, Floats, Floats]:
        """With the ends of its interval."""
        shares = [each.coverage for each in self.at.values()]
        value, low, high = np.array([(share.value, share.low, share.high) for share in shares]).T
        return value, low, high


def sweep(evaluation: E, figures: Callable[[E], dict[str, float]]) -> Sweep:
    kept = _kept(evaluation.cohort)
    if not kept:
        run = replace(evaluation.run, spec=replace(evaluation.run.spec, class_levels=()))
        read = (type(evaluation)(run, evaluation.cohort, level) for level in run.levels)
        kept.append(Sweep({each.level: AtLevel(each.coverage, figures(each)) for each in read}))
    return kept[0]


@remembered
def _kept(cohort: Cohort) -> list[Sweep]:
    return []


def promised_coverage_figure(evaluation: Evaluation, swept: Sweep) -> Figure:
    levels, (value, low, high) = swept.levels, swept.coverage()
    now = marker(evaluation.level, swept.at[evaluation.level].coverage.value)
    asked = Line(levels, levels, "muted", "Level asked for", "dashed")
    if evaluation.cohort.by_construction:
        title, caption = (
            "Coverage at each level, by construction",
            "It reaches the dashed line whatever the model, so it is not a test.",
        )
        layers: tuple[Layer, ...] = (asked, Line(levels, value, "accent", "By construction"), now)
    else:
        title = "Observed against promised coverage"
        caption = "Where the method holds, the curve stays on or above the dashed line, within its band."
        layers = (
            Band(levels, low, high, "accent", "95% CI"),
            asked,
            Line(levels, value, "accent", "Observed"),
            now,
        )
    return Figure(title, LEVEL_AXIS, Axis("Coverage", "share"), layers, caption)
