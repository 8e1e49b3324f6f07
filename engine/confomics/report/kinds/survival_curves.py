"""Kaplan-Meier curves: by answer for a report, and of the whole cohort for choosing a horizon."""

from dataclasses import dataclass

import numpy as np

from confomics.arrays import Floats
from confomics.conformal.censored import KaplanMeier
from confomics.data.dataset import Dataset
from confomics.data.edit import as_annotations
from confomics.outcomes.follow_up import round_times
from confomics.outcomes.question import Question
from confomics.outcomes.survival import Survival
from confomics.report.document import (
    Axis,
    Dash,
    Figure,
    Format,
    Ink,
    Layer,
    Line,
    Places,
    Rule,
    Table,
    share_axis,
    step_curve,
    table_of,
)
from confomics.report.groups import Parts

_LOOKS: tuple[tuple[Ink, Dash], ...] = ((5, "solid"), (0, "dashed"), ("uncertain", "dotted"))


def curves_figure(outcome: Survival, observed: Floats, parts: Parts) -> Figure:
    lines = [
        _line(observed[members], ink, f"{name} ({members.sum():,})", dash)
        for (name, members), (ink, dash) in zip(parts, _LOOKS, strict=True)
        if members.any()
    ]
    caption = "Kaplan-Meier curves. No patient's own outcome had a say in their answer."
    layers: tuple[Layer, ...] = (Rule(outcome.horizon, "muted", "Horizon", "dotted"), *lines)
    return Figure(
        "Free of the event, by answer", _time_axis(outcome), share_axis("Event-free"), layers, caption
    )


def at_risk_table(outcome: Survival, observed: Floats, parts: Parts) -> Table:
    times = outcome.horizon * np.array([0, 0.5, 1, 2, 3])
    times = times[times <= np.nanmax(observed[:, 0])]
    curves = [(name, _curve(observed[members])) for name, members in parts if members.any()]
    header: list[tuple[str, Format]] = [("Answer", "text"), *((f"At {time:g}", "count") for time in times)]
    return table_of(
        f"Numbers at risk{outcome.unit and f', by time in {outcome.unit}'}",
        [*header, (f"Event by {outcome.when}", "share")],
        [(name, *one.followed_at(times), 1 - float(one.after(outcome.horizon))) for name, one in curves],
    )


@dataclass(frozen=True, eq=False)
class FollowUp:
    """A cohort as a question would read it."""

    event_values: tuple[str, ...]
    horizon: float
    figure: Figure  # The names of its places are horizons.
    sentence: str


def describe_follow_up(dataset: Dataset, question: Question) -> FollowUp:
    dataset = as_annotations(dataset, question.outcome_columns)
    outcome, _ = Survival.learn(dataset, question, np.arange(len(dataset.samples)))
    truth = outcome.read(dataset, question)
    observed = truth.observed[truth.labelled & truth.eligible]
    times, events = observed.T
    leaving = np.sort(times[events == 0])
    lost = step_curve(
        np.append(0, leaving), np.arange(len(leaving) + 1) / len(times), "muted", "Lost", "dashed"
    )
    layers = (
        Rule(outcome.horizon, "text", "Horizon", "dotted"),
        _line(observed, "accent", "Event-free"),
        lost,
    )
    rounds = round_times(outcome.unit)
    rounds = rounds[(rounds > times.max() / 100) & (rounds < times.max())]
    places = Places([f"{time:g}" for time in rounds], rounds, None, selectable=False)
    figure = Figure(
        "Click the curve to choose a horizon",
        _time_axis(outcome),
        share_axis("Patients"),
        layers,
        places=places,
    )
    return FollowUp(outcome.coding.events, outcome.horizon, figure, outcome.tally(observed))


def _curve(observed: Floats) -> KaplanMeier:
    return KaplanMeier.of(observed[:, 0], observed[:, 1] > 0)


def _line(observed: Floats, ink: Ink, label: str, dash: Dash = "solid") -> Line:
    curve = _curve(observed)
    return step_curve(np.append(0, curve.times), np.append(1, curve.surviving), ink, label, dash)


def _time_axis(outcome: Survival) -> Axis:
    return Axis(outcome.unit.capitalize() or "Time")
