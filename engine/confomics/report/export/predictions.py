"""predictions.csv: a row for each sample, under fixed names."""

from collections.abc import Callable
from dataclasses import replace

from confomics.report.chances import chance_columns
from confomics.report.document import Column, Table
from confomics.report.kinds.view import View
from confomics.report.picks import pick_columns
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


# Each gives some columns for one cohort.
COLUMNS: list[Callable[[Reading, View], list[Column]]] = [
    _answers,
    lambda _, view: chance_columns(view),
    lambda _, view: pick_columns(view),
    lambda _, view: view.score_columns(),
]


def predictions_table(reading: Reading) -> Table:
    def columns(view: View) -> list[Column]:
        own = [column for more in COLUMNS for column in more(reading, view)]
        return view.csv_rows([Column("sample", reading.sample_names[view.rows]), *own])

    return Table("Predictions", tuple(reading.stacked(columns)))
