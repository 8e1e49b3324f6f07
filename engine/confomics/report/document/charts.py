"""The common kinds of layer, from plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np

from confomics.arrays import Array, Bools, Floats, Ints
from confomics.report.document.figures import (
    Axis,
    Bars,
    Dash,
    Figure,
    Ink,
    Layer,
    Line,
    Places,
    Points,
    Ranges,
    Symbol,
    Texts,
)

MOST_POINTS = 2000
MOST_GROUPS = 12
DASHES: tuple[Dash, ...] = get_args(Dash)
SYMBOLS: tuple[Symbol, ...] = get_args(Symbol)


@dataclass(frozen=True, eq=False)
class Group:
    """Samples that are drawn alike."""

    label: str
    members: Bools
    ink: Ink
    symbol: Symbol = "circle"


def groups_of(labels: Sequence[str] | Array, blank: str = "No value") -> list[Group]:
    """A group for each label, the commonest first. Labels past MOST_GROUPS share one."""
    names, codes, sizes = np.unique(np.asarray(labels, dtype=str), return_inverse=True, return_counts=True)
    named = [code for code in np.argsort(-sizes, kind="stable").tolist() if names[code]]
    kept = named if len(named) <= MOST_GROUPS else named[: MOST_GROUPS - 1]
    groups = [
        Group(str(names[code]), codes == code, at, SYMBOLS[at % len(SYMBOLS)]) for at, code in enumerate(kept)
    ]
    rest = [
        Group(f"{len(named) - len(kept):,} others", np.isin(codes, named[len(kept) :]), "withheld"),
        Group(blank, names[codes] == "", "muted", "cross"),
    ]
    return groups + [group for group in rest if group.members.any()]


def evenly(length: int, most: int) -> Ints:
    """All positions, or `most` of them at even steps."""
    return np.linspace(0, length - 1, min(length, most)).round().astype(int)


def thinning_note(length: int, most: int = MOST_POINTS) -> str:
    return f" {most:,} of the {length:,} samples are drawn, at even steps." if length > most else ""


def point_layers(x: Floats, y: Floats, groups: Sequence[Group], drawn: Ints | None = None) -> list[Points]:
    drawn = evenly(len(x), MOST_POINTS) if drawn is None else drawn
    size = 8 if len(drawn) <= 100 else 6.5 if len(drawn) <= 400 else 5
    shown = [(group, drawn[group.members[drawn]]) for group in groups]
    return [
        Points(x[rows], y[rows], group.ink, group.label, group.symbol, size)
        for group, rows in shown
        if len(rows)
    ]


def components_figure(
    title: str,
    components: Floats,
    explained: Sequence[float],
    groups: Sequence[Group],
    samples: Sequence[str] | Array,
    caption: str = "",
    rows: Ints | None = None,
) -> Figure:
    """Samples on their first two principal components. `samples` names the first rows, or all."""
    x, y = np.pad(components, ((0, 0), (0, max(0, 2 - components.shape[1])))).T[:2]
    shares = [f" ({share:.0%})" for share in explained] + ["", ""]
    return Figure(
        title,
        Axis(f"Component 1{shares[0]}"),
        Axis(f"Component 2{shares[1]}"),
        tuple(point_layers(x, y, groups)),
        (caption + thinning_note(len(x))).strip(),
        places=Places(samples, x[: len(samples)], y[: len(samples)], rows),
    )


def box_layers(
    at: Floats, quantiles: Floats, ink: Ink, label: str = "", thickness: float = 0.6, standing: bool = False
) -> list[Layer]:
    """Box plots from a row of five quantiles each: whisker, quartile, median, quartile, whisker."""
    low, first, median, third, high = quantiles.T
    return [
        Ranges(at, low, high, ink, standing=standing),
        Bars(at, first, third, ink, label, thickness, standing),
        Ranges(median, at - thickness / 2, at + thickness / 2, "text", standing=not standing),
    ]


def stacked_bars(
    amounts: Floats, parts: Sequence[tuple[str, Ink]], counts: Ints | None = None
) -> list[Layer]:
    """A bar for each row of `amounts`, with a part for each column and its count written in it."""
    ends = np.cumsum(amounts, axis=1)
    at = np.arange(len(amounts), dtype=float)
    layers: list[Layer] = []
    for column, (label, ink) in enumerate(parts):
        rows = np.flatnonzero(amounts[:, column])
        if len(rows):
            end = ends[rows, column]
            start = end - amounts[rows, column]
            texts = [f"{count:,.0f}" for count in (amounts if counts is None else counts)[rows, column]]
            layers += [Bars(at[rows], start, end, ink, label), Texts(start, at[rows], texts, end, ink)]
    return layers


def curve(x: Floats, y: Floats, ink: Ink, label: str = "", dash: Dash = "solid") -> Line:
    drawn = evenly(len(x), MOST_POINTS)
    return Line(np.asarray(x, float)[drawn], np.asarray(y, float)[drawn], ink, label, dash)


def step_curve(x: Floats, y: Floats, ink: Ink, label: str = "", dash: Dash = "solid") -> Line:
    """Each y holds from its x to the next."""
    line = curve(x, y, ink)
    return Line(line.x.repeat(2)[1:], line.y.repeat(2)[:-1], ink, label, dash)


def diagonal(label: str = "", low: float = 0, high: float = 1) -> Line:
    return Line(np.array([low, high], float), np.array([low, high], float), "muted", label, "dashed")


def marker(x: float, y: float, label: str = "", ink: Ink = "text", symbol: Symbol = "circle") -> Points:
    """One point on a curve; none if it is not finite."""
    finite = np.isfinite([x + y])
    return Points(np.array([x], float)[finite], np.array([y], float)[finite], ink, label, symbol, 9)


def histogram(values: Floats, ink: Ink, label: str = "", bins: int | Floats = 24) -> Bars:
    counts, edges = np.histogram(values[np.isfinite(values)].astype(float), bins)
    middles, width = (edges[:-1] + edges[1:]) / 2, float(edges[1] - edges[0])
    return Bars(middles, np.zeros(len(counts)), counts.astype(float), ink, label, width * 0.92, standing=True)
