"""Shares with their intervals, as a table and as a figure."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from confomics.conformal.metrics import Share
from confomics.findings import percent
from confomics.report.document import (
    Axis,
    Column,
    Figure,
    ForestRow,
    Mark,
    Rule,
    Table,
    forest_plot,
    sentences,
    share,
    table_from,
)
from confomics.report.evaluation import Evaluation

Named = Sequence[tuple[str, Share]]

_MOST_DRAWN = 16
BY_CONSTRUCTION = "By construction"
CONSTRUCTION_NOTE = (
    "By construction: these samples were ranked against each other, so this coverage would appear even "
    "with a useless model. It is no evidence that the model holds on new patients, and has no interval."
)
_ONCE = "Each patient counts once in the coverage and its interval, however many samples they gave."
_USUAL, _SHORT = Mark("With 95% CI"), Mark("Below its level", "wrong", "triangle")
_FIXED = Mark(BY_CONSTRUCTION, "muted", "diamond")


def interval_words(figure: Share) -> str:
    if figure.by_construction:
        return "by construction, not a test"
    return f"95% CI {share(figure.low)} to {share(figure.high)}"


def covered_by_withholding(evaluation: Evaluation) -> int:
    """Samples that count as covered only because nothing was ruled out for them."""
    return int((evaluation.of_kind("withheld") & evaluation.known & ~evaluation.missed).sum())


def overall_and_classes(evaluation: Evaluation) -> Named:
    return [("Overall", evaluation.coverage), *evaluation.by_class]


def coverage_table(
    title: str,
    heading: str,
    named: Named,
    level: float | None,
    note: str = "",
    own_levels: Mapping[str, float] | None = None,
) -> Table:
    """With a `level`, a row says so if its whole interval lies below that, or below its own."""
    figures = [figure for _, figure in named]
    repeated = any(figure.patients != figure.samples for figure in figures)
    levels = [(own_levels or {}).get(name, level or 0) for name, _ in named]
    remarks = list(map(_remark, figures, levels))
    intervals = not all(figure.by_construction for figure in figures)
    columns = [
        Column(heading, [name for name, _ in named]),
        Column("Level", levels, "share") if own_levels else None,
        Column("Patients", [figure.patients for figure in figures], "count") if repeated else None,
        Column("Samples", [figure.samples for figure in figures], "count"),
        Column("Covered", [figure.hits for figure in figures], "count"),
        Column("Coverage", [figure.value for figure in figures], "share"),
        Column("95% CI from", [figure.low for figure in figures], "share") if intervals else None,
        Column("to", [figure.high for figure in figures], "share") if intervals else None,
        Column("Remark", remarks) if any(remarks) else None,
    ]
    notes = [note, _ONCE if repeated else "", CONSTRUCTION_NOTE if BY_CONSTRUCTION in remarks else ""]
    return table_from(title, columns, notes)


def _remark(figure: Share, level: float) -> str:
    if figure.by_construction:
        return BY_CONSTRUCTION
    return f"Below {percent(level)}" if figure.high < level else ""


def coverage_figure(
    title: str,
    named: Named,
    level: float | None,
    caption: str = "",
    own_levels: Mapping[str, float] | None = None,
) -> Figure:
    """A row whose whole interval lies below its level stands out. One with the level 0 is not judged."""
    if len(named) > _MOST_DRAWN:
        caption = sentences(f"Of {len(named):,} rows, the first and the {_MOST_DRAWN - 1} lowest.", caption)
        named = [named[0], *sorted(named[1:], key=lambda row: row[1].value)[: _MOST_DRAWN - 1]]
    rows = []
    for name, figure in named:
        own = (own_levels or {}).get(name, level or 0)
        mark = _FIXED if figure.by_construction else _SHORT if figure.high < own else _USUAL
        row = ForestRow(name, figure.value, figure.low, figure.high, mark)
        rows.append(replace(row, name=f"{name} (level {percent(own)})") if own and own != level else row)
    lowest = float(np.nanmin([level or 1, *(end for row in rows for end in (row.low, row.value))]))
    start = max(0.0, math.floor((lowest - 0.02) * 10) / 10)
    margin = 0.025 * (1 - start)
    reference = Rule(level, "muted", f"Level {percent(level)}") if level else None
    return forest_plot(
        title, rows, Axis("Coverage", "share", (start - margin, 1 + margin)), reference, caption
    )
