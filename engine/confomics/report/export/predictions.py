"""predictions.csv: a row for each sample, under fixed names."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from confomics.report.document import Column, Table
from confomics.report.kinds.view import View
from confomics.report.reading import Reading


def _answers(reading: Reading, view: View) -> list[Column]:
    return [
        Column("cohort", [view.cohort.name] * view.size),
        replace(view.truth_column(), name="truth"),
        replace(view.predictions(), name="prediction"),
        Column("answer", view.answers.kind),
        *view.csv_columns(),
        Column("status", [reading.claim(view).status] * view.size),
    ]


def _chances(reading: Reading, view: View) -> list[Column]:
    ranges = [(each.event.name, each.range) for each in view.events]
    return [
        Column(f"{end}({name})", getattr(found, end) if found else np.full(view.size, np.nan), "p")
        for name, found in ranges
        for end in ("low", "high")
    ]


def _picks(reading: Reading, view: View) -> list[Column]:
    if not view.pick_event or not (picks := view.pick_event.picks):
        return []
    return [Column("picked", np.where(picks.chosen, "yes", "no")), Column("pick_p", picks.p_values, "p")]


# Each gives some columns for one cohort.
COLUMNS: list[Callable[[Reading, View], list[Column]]] = [
    _answers,
    _chances,
    _picks,
    lambda _, view: view.score_columns(),
]


def predictions_table(reading: Reading) -> Table:
    columns = reading.stacked(lambda view: [column for more in COLUMNS for column in more(reading, view)])
    return Table("Predictions", (Column("sample", reading.sample_names), *columns))
