"""Shares with their intervals, as a table and as a figure."""

import math
from collections.abc import Sequence

import numpy as np

from confomics.analysis.evaluation import Evaluation
from confomics.conformal.metrics import Share
from confomics.findings import percent
from confomics.report.document import (
    Axis,
    Figure,
    Format,
    Layer,
    Points,
    Ranges,
    Rule,
    Table,
    share,
    table_of,
)

Named = Sequence[tuple[str, Share]]

_MOST_DRAWN = 16
BY_CONSTRUCTION = "By construction"
CONSTRUCTION_NOTE = (
    "By construction: these samples were ranked against each other, so this coverage would appear even "
    "with a useless model. It is no evidence that the model holds on new patients, and has no interval."
)


def interval_words(figure: Share) -> str:
    if figure.by_construction:
        return "by construction, not a test"
    return f"95% CI {share(figure.low)} to {share(figure.high)}"


def covered_by_withholding(evaluation: Evaluation) -> int:
    """Samples that count as covered only because nothing was ruled out for them."""
    return int((evaluation.of_kind("withheld") & evaluation.known & ~evaluation.missed).sum())


def falls_short(figure: Share, level: float) -> bool:
    return figure.high < level


def overall_and_classes(evaluation: Evaluation) -> Named:
    return [("Overall", evaluation.coverage), *evaluation.by_class]


def coverage_table(title: str, heading: str, named: Named, level: float | None, note: str = "") -> Table:
    """With a `level`, a row says so if its whole interval lies below it."""
    figures = [figure for _, figure in named]
    repeated = any(figure.patients != figure.samples for figure in figures)
    remarks = [
        BY_CONSTRUCTION
        if figure.by_construction
        else f"Below {percent(level)}"
        if level and falls_short(figure, level)
        else ""
        for figure in figures
    ]
    intervals = not all(figure.by_construction for figure in figures)
    columns: list[tuple[str, Format, bool, Sequence[float | str]]] = [
        (heading, "text", True, [name for name, _ in named]),
        ("Patients", "count", repeated, [figure.patients for figure in figures]),
        ("Samples", "count", True, [figure.samples for figure in figures]),
        ("Covered", "count", True, [figure.hits for figure in figures]),
        ("Coverage", "share", True, [figure.value for figure in figures]),
        ("95% CI from", "share", intervals, [figure.low for figure in figures]),
        ("to", "share", intervals, [figure.high for figure in figures]),
        ("Remark", "text", any(remarks), remarks),
    ]
    shown = [column for column in columns if column[2]]
    notes = [
        note,
        "Each patient counts once in the coverage and its interval, however many samples they gave."
        * repeated,
        CONSTRUCTION_NOTE * (BY_CONSTRUCTION in remarks),
    ]
    return table_of(
        title,
        [column[:2] for column in shown],
        list(zip(*(column[3] for column in shown), strict=True)),
        notes,
    )


def coverage_figure(
    title: str, named: Named, level: float | None, caption: str = "", judged: bool = True
) -> Figure:
    """Where the rows are `judged`, one whose whole interval lies below the level stands out."""
    if len(named) > _MOST_DRAWN:
        caption = f"Of {len(named):,} rows, the first and the {_MOST_DRAWN - 1} lowest. {caption}".strip()
        named = [named[0], *sorted(named[1:], key=lambda row: row[1].value)[: _MOST_DRAWN - 1]]
    at = np.arange(len(named), dtype=float)
    value, low, high = np.array([(figure.value, figure.low, figure.high) for _, figure in named]).T
    fixed = np.array([figure.by_construction for _, figure in named])
    short = high < (level if level and judged else 0)
    usual = ~fixed & ~short
    layers: list[Layer] = [Rule(level, "muted", f"Level {percent(level)}")] if level else []
    for members, points in (
        (usual, Points(value[usual], at[usual], "accent", "With 95% CI", size=8)),
        (short, Points(value[short], at[short], "wrong", "Below it", "triangle", 8)),
        (fixed, Points(value[fixed], at[fixed], "muted", BY_CONSTRUCTION, "diamond", 8)),
    ):
        if members.any():
            bounded = members & ~fixed
            layers += [Ranges(at[bounded], low[bounded], high[bounded], points.ink), points]
    lowest = min(float(np.nanmin([*low, *value])), level or 1)
    start = max(0.0, math.floor((lowest - 0.02) * 10) / 10)
    margin = 0.025 * (1 - start)
    across = Axis("Coverage", "share", (start - margin, 1 + margin))
    return Figure(
        title, across, Axis(names=tuple(name for name, _ in named)), tuple(layers), caption, row_height=20
    )
