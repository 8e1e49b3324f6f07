"""Figures for a numeric outcome."""

from dataclasses import dataclass

import numpy as np

from confomics.arrays import Floats
from confomics.findings import counted
from confomics.report.document import (
    Axis,
    Figure,
    Group,
    Layer,
    Line,
    Places,
    Ranges,
    evenly,
    number,
    point_layers,
    thinning_note,
)
from confomics.report.evaluation import Evaluation

_MOST_INTERVALS = 250


@dataclass(frozen=True)
class OutcomeAxis:
    """The outcome on the scale that was modelled. Values far outside the rest are drawn at its edge."""

    axis: Axis
    logged: bool
    offset: float
    inside: tuple[float, float]

    def place(self, values: Floats) -> Floats:
        return np.clip(_scaled(values, self.logged, self.offset), *self.inside)

    def note(self, values: Floats) -> str:
        scaled = _scaled(values, self.logged, self.offset)
        outside = int(((scaled < self.inside[0]) | (scaled > self.inside[1])).sum())
        return f" The edge of the scale holds {counted(outside, 'more extreme value')}." if outside else ""


def outcome_axis(scale: str, title: str, truth: Floats, *others: Floats) -> OutcomeAxis:
    logged, offset = scale != "plain", float(scale == "log1p")
    shown = _scaled(np.concatenate([truth, *others]), logged, offset)
    shown = shown[np.isfinite(shown) & (shown > -300 if logged else True)]
    first, third = np.quantile(shown, (0.05, 0.95)) if len(shown) else (0.0, 1.0)
    reach = 1.5 * (third - first) or abs(third) or 1.0
    low, high = (
        float(max(shown.min(initial=first), first - reach)),
        float(min(shown.max(initial=third), third + reach)),
    )
    margin = 0.04 * (high - low) or 0.5
    ticks = _log_ticks(low, high, offset) if logged else None
    axis = Axis(title + (" (log scale)" if logged else ""), limits=(low - margin, high + margin), ticks=ticks)
    return OutcomeAxis(axis, logged, offset, (low, high))


def intervals_figure(evaluation: Evaluation, form: str, title: str) -> Figure:
    cohort, answers = evaluation.cohort, evaluation.answers
    assert answers.lower is not None and answers.upper is not None
    plain = answers.prediction
    scale = outcome_axis(form, evaluation.run.spec.outcome, cohort.truth, plain, answers.lower, answers.upper)
    order = np.argsort(plain, kind="stable")
    rank = np.argsort(order).astype(float) + 1
    drawn = order[evenly(len(order), _MOST_INTERVALS)]
    height = scale.place(np.where(evaluation.known, cohort.truth, plain))
    ends = [_scaled(bounds[drawn], scale.logged, scale.offset) for bounds in (answers.lower, answers.upper)]
    layers: list[Layer] = [
        Ranges(rank[drawn], ends[0], ends[1], "single", "Interval", standing=True, faint=len(drawn) > 20)
    ]
    groups = [*_truth_groups(evaluation), Group("Prediction", ~evaluation.known, "single", "diamond")]
    layers += point_layers(rank, height, groups, drawn)
    return Figure(
        title,
        Axis("Samples, in the order of their predictions", "count", (0, len(order) + 1)),
        scale.axis,
        tuple(layers),
        "Each stroke is one sample's interval."
        + thinning_note(len(order), _MOST_INTERVALS)
        + scale.note(cohort.truth[drawn]),
        places=Places(cohort.samples, rank, height, evaluation.rows),
    )


def predictions_figure(evaluation: Evaluation, form: str) -> Figure:
    cohort = evaluation.cohort
    across = outcome_axis(form, "Predicted", cohort.truth, cohort.evidence.plain)
    up = outcome_axis(form, "True", cohort.truth, cohort.evidence.plain)
    x, y, diagonal = across.place(cohort.evidence.plain), up.place(cohort.truth), np.array(up.inside)
    return Figure(
        "True against predicted values",
        across.axis,
        up.axis,
        (Line(diagonal, diagonal, "muted", dash="dashed"), *point_layers(x, y, _truth_groups(evaluation))),
        "A perfect model would put every sample on the dashed line."
        + thinning_note(len(x))
        + up.note(cohort.truth),
        places=Places(cohort.samples, x, y, evaluation.rows),
    )


def _truth_groups(evaluation: Evaluation) -> list[Group]:
    return [
        Group("True value, inside", evaluation.known & ~evaluation.missed, "text"),
        Group("Outside", evaluation.missed, "wrong", "cross"),
    ]


def _scaled(values: Floats, logged: bool, offset: float) -> Floats:
    return np.log10(np.maximum(values.astype(float) + offset, 1e-300)) if logged else values


def _log_ticks(low: float, high: float, offset: float) -> tuple[tuple[float, str], ...]:
    span = high - low
    factors = (1,) if span > 2.2 else (1, 2, 5) if span > 0.7 else (1, 1.5, 2, 3, 4, 5, 6, 8)
    powers = range(-1 if offset else int(np.floor(low)), int(np.ceil(high)) + 1, max(1, round(span / 5)))
    values = ([0.0] if offset else []) + [factor * 10.0**power for power in powers for factor in factors]
    ticks: list[tuple[float, str]] = []
    for value in values:
        at = float(np.log10(value + offset))
        if not ticks or at - ticks[-1][0] > span / 12:
            ticks.append((at, f"{value:,.10g}" if 1e-4 <= value < 1e6 or not value else number(value)))
    return tuple(ticks)
