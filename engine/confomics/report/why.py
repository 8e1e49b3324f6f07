"""Why a sample got its score: as a waterfall, and for all samples as a table."""

from dataclasses import astuple, dataclass

import numpy as np

from confomics.progress import SILENT, Progress
from confomics.report.document import Axis, Block, Table, sentences, show, table_of, waterfall
from confomics.report.kinds.view import View
from confomics.report.reading import Reading
from confomics.results.runs import Run
from confomics.workflows.explain_run import Explainer, Why

_DRAWN, _LISTED = 10, 20
_OTHERS = " other features"


@dataclass(frozen=True)
class _Step:
    feature: str
    symbol: str
    value: float
    contribution: float

    @property
    def label(self) -> str:
        """Short, since its value has to fit beside it."""
        name = self.symbol or self.feature
        if not np.isnan(self.value):
            return f"{name} = {show(self.value, 'number')}"
        return name if name.endswith(_OTHERS) else f"{name}, missing"


def can_explain(run: Run) -> bool:
    """A user's own model has no exact contributions."""
    return run.plan.recipe.estimator is None and not run.spec.own_scores


def explain_sample(reading: Reading, explainer: Explainer, row: int, progress: Progress = SILENT) -> Why:
    view, at = reading.locate(row)
    return next(explainer.explain(view.cohort, np.array([at]), progress))


def why_blocks(view: View, at: int, why: Why | None) -> list[Block]:
    if why is None:
        return []
    start, steps = _steps(view, at, why, _DRAWN)
    _, title, directions = view.explained(at, len(why.explanation.baseline))
    named = [(step.label, step.contribution) for step in steps]
    caption = sentences(
        "Exact contributions to the plain model's score, starting from an average patient. Values are as "
        "the model sees them.",
        "The answer ranks the sample within each class, so need not follow the sign of this score."
        if len(why.explanation.baseline) > 1
        and view.run.plan.classes
        and start + sum(size for _, size in named) < 0
        else "",
        "This fit has seen the patient's outcome, unlike the one that gave the answer." if why.seen else "",
    )
    return (
        [waterfall("Why it got this score", named, start, Axis(title), directions, caption)] if steps else []
    )


def contributions_table(reading: Reading, explainer: Explainer, progress: Progress = SILENT) -> Table:
    """The rows of a sample add up to its score."""
    rows: list[tuple[float | str, ...]] = []
    for view, step in zip(
        reading.views, progress.steps(*(("Explaining", view.size) for view in reading.views)), strict=True
    ):
        for at, why in enumerate(explainer.explain(view.cohort, np.arange(view.size), step)):
            start, steps = _steps(view, at, why, _LISTED)
            same = (
                view.cohort.samples[at],
                view.cohort.name,
                view.explained(at, len(why.explanation.baseline))[1],
            )
            rows += [
                (*same, *astuple(one)) for one in (_Step("An average patient", "", np.nan, start), *steps)
            ]
    texts = ("sample", "cohort", "score", "feature", "symbol")
    return table_of(
        "Contributions",
        [*((name, "text") for name in texts), ("value", "number"), ("contribution", "number")],
        rows,
    )


def _steps(view: View, at: int, why: Why, most: int) -> tuple[float, list[_Step]]:
    """An average patient's score, then the largest contributions and the sum of the rest."""
    found = why.explanation
    weights = view.explained(at, len(found.baseline))[0]
    moves = found.contributions @ weights
    order = np.argsort(-np.abs(moves), kind="stable")[: np.count_nonzero(moves)]
    largest, rest = np.split(order, [most + (len(order) == most + 1)])
    steps = [
        _Step(found.features[one], found.symbols[one], float(found.values[one]), float(moves[one]))
        for one in largest.tolist()
    ]
    others = [_Step(f"{len(rest):,}{_OTHERS}", "", np.nan, float(moves[rest].sum()))] if len(rest) else []
    return float(found.baseline @ weights), [*steps, *others]
