"""What happens at every confidence level: the help in choosing one."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from confomics.analysis.evaluation import Evaluation
from confomics.analysis.results import Run
from confomics.arrays import Floats
from confomics.findings import percent
from confomics.report.document import (
    Axis,
    Band,
    Dash,
    Figure,
    Format,
    Layer,
    Line,
    Points,
    Rule,
    Table,
    table_of,
)
from confomics.report.reading import ANSWERS, CLASS_ANSWERS, Reading, remembered

_TABLED = (0.7, 0.8, 0.85, 0.9, 0.95, 0.99)
_DASHES: dict[str, Dash] = {"single": "solid", "uncertain": "dashed", "none": "dotted", "withheld": "dotted"}
LEVEL_AXIS = Axis("Confidence level", "share", (0.49, 1.01))
SHARE_LIMITS = (-0.03, 1.03)


@dataclass(frozen=True, eq=False)
class Curves:
    """A value for each offered level. Counts are of samples."""

    levels: Floats
    coverage: Floats
    low: Floats
    high: Floats
    missed: Floats
    referred: Floats
    wrong_single: Floats
    width: Floats
    kinds: Floats  # A row for each of CLASS_ANSWERS.


def curves_of(evaluation: Evaluation) -> Curves:
    run, cohort = evaluation.run, evaluation.cohort
    known = _curves(run)
    if cohort.name not in known:
        rows = np.array([_at_level(Evaluation(run, cohort, level)) for level in run.levels]).T
        known[cohort.name] = Curves(*rows[:8], kinds=rows[8:])  # type: ignore[misc]
    return known[cohort.name]


@remembered
def _curves(run: Run) -> dict[str, Curves]:
    return {}


def _at_level(each: Evaluation) -> list[Any]:
    coverage, classes = each.coverage, each.answers.regions is not None
    figures = [
        each.level,
        coverage.value,
        coverage.low,
        coverage.high,
        each.missed.sum(),
        each.referred.sum(),
    ]
    if classes:
        return [*figures, each.wrong_single.sum(), np.nan, *map(each.count, CLASS_ANSWERS)]
    return [*figures, np.nan, each.median_width]


def calibration_figure(evaluation: Evaluation) -> Figure:
    curves, fixed = curves_of(evaluation), evaluation.cohort.by_construction
    layers = _against_diagonal(
        curves.levels, curves.coverage, curves.low, curves.high, evaluation, "Level asked for"
    )
    return Figure(
        "Observed against promised coverage" if not fixed else "Coverage at each level, by construction",
        LEVEL_AXIS,
        Axis("Coverage", "share"),
        (*layers, _now(evaluation.level, evaluation.coverage.value)),
        "This follows the dashed line by construction, whatever the model, so it is not a test."
        if fixed
        else "Where the method holds, the curve stays on or above the dashed line, within its band.",
    )


def tolerated_error_figure(evaluation: Evaluation) -> Figure:
    curves = curves_of(evaluation)
    observed = 1 - curves.coverage, 1 - curves.high, 1 - curves.low
    return Figure(
        "Observed against tolerated error",
        Axis("Tolerated error (100% minus the level)", "share", (-0.01, 0.51)),
        Axis("Samples missed", "share"),
        (
            *_against_diagonal(1 - curves.levels, *observed, evaluation, "Tolerated"),
            _now(1 - evaluation.level, 1 - evaluation.coverage.value),
        ),
        "Above the dashed line, the regions miss the truth more often than the level allows.",
    )


def answers_figure(evaluation: Evaluation) -> Figure:
    curves = curves_of(evaluation)
    now = Rule(evaluation.level, "muted", dash="dotted")
    if evaluation.answers.regions is None:
        return Figure(
            "Width at each level",
            LEVEL_AXIS,
            width_axis([evaluation]),
            (
                now,
                Line(curves.levels, curves.width, "accent"),
                _now(evaluation.level, evaluation.median_width),
            ),
            "More confidence costs wider intervals, and in the end unbounded ones.",
        )
    lines = [
        Line(curves.levels, counts / evaluation.size, ANSWERS[kind][1], ANSWERS[kind][0], _DASHES[kind])
        for kind, counts in zip(CLASS_ANSWERS, curves.kinds, strict=True)
        if counts.any()
    ]
    return Figure(
        "Answers at each level",
        LEVEL_AXIS,
        Axis("Samples", "share", SHARE_LIMITS),
        (now, *lines),
        "A higher level leaves more samples uncertain, and a lower one more with no label that fits.",
    )


def width_axis(evaluations: list[Evaluation]) -> Axis:
    """A skewed outcome's widths soar at the top levels, and would flatten the rest of the curve."""
    usual = np.concatenate(
        [curves_of(each).width[curves_of(each).levels <= max(0.95, each.level)] for each in evaluations]
    )
    return Axis("Median width", limits=(0, 1.6 * float(usual[np.isfinite(usual)].max(initial=0))))


def trade_off_figure(evaluation: Evaluation) -> Figure:
    curves = curves_of(evaluation)
    wrong = curves.wrong_single / evaluation.known.sum()
    return Figure(
        "Errors against referrals",
        LEVEL_AXIS,
        Axis("Samples", "share"),
        (
            Rule(evaluation.level, "muted", dash="dotted"),
            Line(curves.levels, curves.referred / evaluation.size, "uncertain", "Need an expert", "dashed"),
            Line(curves.levels, wrong, "wrong", "Wrong single answer"),
        ),
        f"The dotted line marks {percent(evaluation.level)}. An expert is needed when no label fits, "
        "mostly at low levels, or when several do.",
    )


def levels_table(reading: Reading, evaluation: Evaluation) -> Table:
    curves, chosen = curves_of(evaluation), reading.run.spec.confidence
    levels = sorted({*_TABLED, chosen, reading.level})
    at = [reading.run.levels.index(level) for level in levels]
    columns: list[tuple[str, Format, Floats]] = [("Coverage", "share", curves.coverage)]
    if reading.has_classes:
        columns += [
            ("Single answers", "count", curves.kinds[0]),
            ("Wrong single", "count", curves.wrong_single),
            ("Need an expert", "count", curves.referred),
            ("Share referred", "share", curves.referred / evaluation.size),
        ]
    else:
        columns += [("Missed", "count", curves.missed), ("Median width", "number", curves.width)]
    names = [percent(level) + " (chosen before the run)" * (level == chosen) for level in levels]
    return table_of(
        "The usual levels compared",
        [("Level", "text"), *(column[:2] for column in columns)],
        [
            (name, *(float(values[row]) for *_, values in columns))
            for name, row in zip(names, at, strict=True)
        ],
        [
            "Choose a level for what an error and a referral would cost. One that is picked because it looks "
            "best in this table will look less good on new patients.",
            "The coverage is by construction, not a test." * evaluation.cohort.by_construction,
        ],
        marked=[levels.index(reading.level)],
    )


def _against_diagonal(
    x: Floats, y: Floats, low: Floats, high: Floats, evaluation: Evaluation, diagonal: str
) -> list[Layer]:
    fixed = evaluation.cohort.by_construction
    lines = [
        Line(x, x, "muted", diagonal, "dashed"),
        Line(x, y, "accent", "By construction" if fixed else "Observed"),
    ]
    return [*lines] if fixed else [Band(x, low, high, "accent", "95% CI"), *lines]


def _now(x: float, y: float) -> Points:
    finite = np.isfinite([y])
    return Points(np.array([x])[finite], np.array([y])[finite], "text", size=8)
