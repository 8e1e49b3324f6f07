"""The common kinds of figure, from plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from confomics.arrays import Floats
from confomics.report.document.charts import Group, box_layers, evenly, point_layers
from confomics.report.document.figures import (
    Axis,
    Bars,
    Cells,
    Figure,
    Ink,
    Layer,
    Places,
    Points,
    Ranges,
    Rule,
    Symbol,
    Texts,
)
from confomics.report.document.formats import number

SHARE_LIMITS = (-0.03, 1.03)
_BOX_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_MOST_DOTS = 150  # Beside each box.


def share_axis(title: str) -> Axis:
    return Axis(title, "share", SHARE_LIMITS)


@dataclass(frozen=True)
class Mark:
    """How a row of a forest plot is drawn, and what the legend calls it."""

    label: str = ""
    ink: Ink = "accent"
    symbol: Symbol = "circle"


@dataclass(frozen=True)
class ForestRow:
    """It has no whisker where the bounds are NaN."""

    name: str
    value: float
    low: float = np.nan
    high: float = np.nan
    mark: Mark = Mark()


def forest_plot(
    title: str, rows: Sequence[ForestRow], axis: Axis, reference: Rule | None = None, caption: str = ""
) -> Figure:
    at = np.arange(len(rows), dtype=float)
    value, low, high = np.array([(row.value, row.low, row.high) for row in rows], float).reshape(-1, 3).T
    layers: list[Layer] = [reference] if reference else []
    for mark in dict.fromkeys(row.mark for row in rows):
        mine = np.array([row.mark == mark for row in rows], bool) & np.isfinite(value)
        bounded = mine & ~np.isnan(low)
        layers.append(Ranges(at[bounded], low[bounded], high[bounded], mark.ink))
        layers.append(Points(value[mine], at[mine], mark.ink, mark.label, mark.symbol, 8))
    names = Axis(names=tuple(row.name for row in rows))
    return Figure(title, axis, names, tuple(layers), caption, row_height=20)


def waterfall(
    title: str,
    steps: Sequence[tuple[str, float]],
    start: float,
    axis: Axis,
    directions: tuple[str, str] = ("Raises it", "Lowers it"),
    caption: str = "",
) -> Figure:
    """Named steps that lead from `start`, at the top, to their sum with it, at the bottom."""
    sizes = np.array([size for _, size in steps], float)
    ends, at = start + np.cumsum(sizes), np.arange(len(steps), dtype=float)
    starts, up = ends - sizes, sizes >= 0
    bars = (
        Bars(at[up], starts[up], ends[up], 5, directions[0]),
        Bars(at[~up], starts[~up], ends[~up], 0, directions[1]),
    )
    texts = [f"+{number(size, 2)}" if size > 0 else number(size, 2) for size in sizes.tolist()]
    layers: tuple[Layer, ...] = (
        *(layer for layer in bars if len(layer.at)),
        Rule(start, "muted", "Start", "dotted"),
        Rule(float(ends[-1]), "text", "Result"),
        Ranges(ends[:-1], at[:-1] + 0.35, at[1:] - 0.35, "muted", standing=True),
        Texts(np.maximum(starts, ends), at, texts),
    )
    low, high = min(start, ends.min()), max(start, ends.max())
    span = (high - low) or 1
    across = Axis(axis.title, axis.format, (low - 0.04 * span, high + 0.3 * span))
    names = Axis(names=tuple(name for name, _ in steps))
    return Figure(title, across, names, layers, caption, wide=True, row_height=17)


def matrix_plot(
    title: str, across: Axis, down: Axis, shades: Floats, texts: Sequence[Sequence[str]], caption: str = ""
) -> Figure:
    """Both axes have names. Shades run from 0 to 1."""
    cells = Cells(shades, np.array(texts))
    height = 22 if len(down.names) > 3 else 36
    return Figure(title, across, down, (cells,), caption, wide=len(across.names) > 8, row_height=height)


def scatter_plot(
    title: str,
    across: Axis,
    up: Axis,
    places: Places,
    groups: Sequence[Group],
    caption: str = "",
    behind: Sequence[Layer] = (),
) -> Figure:
    """Hovering names a point. A click selects its sample, or shows its name in the figure beside it."""
    assert places.y is not None
    layers = (*behind, *point_layers(places.x, places.y, groups))
    return Figure(title, across, up, layers, caption, places=places)


@dataclass(frozen=True, eq=False)
class Box:
    name: str
    ink: Ink
    quantiles: Sequence[float]  # Whisker, quartile, median, quartile, whisker.
    values: Floats | None = None  # Drawn as dots beside it.

    @staticmethod
    def of(name: str, ink: Ink, values: Floats) -> "Box":
        values = values[np.isfinite(values)]
        quantiles = np.quantile(values, _BOX_QUANTILES).tolist() if len(values) else [np.nan] * 5
        return Box(name, ink, quantiles, values)


def box_plot(title: str, boxes: Sequence[Box], axis: Axis, caption: str = "") -> Figure:
    layers: list[Layer] = []
    for at, box in enumerate(boxes):
        aside = 0.0 if box.values is None else 0.17
        if np.isfinite(box.quantiles).all():
            middle, quantiles = np.array([at - aside]), np.array([box.quantiles], float)
            layers += box_layers(middle, quantiles, box.ink, thickness=0.3, standing=True)
        if box.values is not None and len(box.values):
            dots = box.values[evenly(len(box.values), _MOST_DOTS)].astype(float)
            spread = np.arange(len(dots)) * 0.618 % 1 - 0.5  # Even, and the same each time.
            layers.append(Points(at + aside + 0.24 * spread, dots, box.ink, size=4))
    return Figure(title, Axis(names=tuple(box.name for box in boxes)), axis, tuple(layers), caption)
