"""The room around a plot: title, legend, axis titles and ticks, measured so that no label is clipped."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF

from confomics import Floats
from confomics.report.document import (
    Axis,
    Band,
    Bars,
    Cells,
    Figure,
    Layer,
    Line,
    Points,
    Ranges,
    Rule,
    Texts,
    number,
)
from confomics_desktop.fonts import drawing_font

TEXT_SIZE, TITLE_SIZE = 11, 13
TITLE_HEIGHT, LINE_HEIGHT, SWATCH = 24, 17, 22
_PLOT_HEIGHT = 170

Ticks = list[tuple[float, str]]
Limits = tuple[float, float]


@dataclass(frozen=True)
class Frame:
    size: tuple[float, float]
    plot: QRectF
    x_limits: Limits
    y_limits: Limits  # At the bottom, then at the top.
    x_ticks: Ticks
    y_ticks: Ticks
    legend: list[tuple[Layer, QPointF, str]]

    def across(self, x: Floats) -> Floats:
        left, right = self.x_limits
        return self.plot.left() + _share(x, left, right) * self.plot.width()

    def down(self, y: Floats) -> Floats:
        bottom, top = self.y_limits
        return self.plot.top() + _share(y, top, bottom) * self.plot.height()


def _share(values: Floats, start: float, end: float) -> Floats:
    """Of the way from start to end. An unbounded value stops well outside the plot."""
    return np.clip((np.asarray(values, float) - start) / (end - start), -10, 11)


def text_width(text: str) -> float:
    return QFontMetricsF(drawing_font(TEXT_SIZE)).horizontalAdvance(text)


def shortened(text: str, width: float, size: int = TEXT_SIZE, bold: bool = False) -> str:
    metrics = QFontMetricsF(drawing_font(size, bold))
    return metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideMiddle, width)


def natural_height(figure: Figure, width: float) -> int:
    rows = len(figure.y.names)
    plot = max(rows * figure.row_height, 40) if rows else _PLOT_HEIGHT
    return math.ceil(_top(figure, _legend(figure, width)) + plot + _bottom(figure))


def frame_of(figure: Figure, width: float, height: float) -> Frame:
    legend = _legend(figure, width)
    top = _top(figure, legend)
    plot_height = max(height - top - _bottom(figure), 10)
    xs, ys = _extents(figure)
    x_limits, y_limits = _limits(figure.x, xs), _limits(figure.y, ys)
    y_ticks = _ticks(figure.y, y_limits, plot_height / 26, min(width * 0.4, 210))
    left = max((text_width(text) for _, text in y_ticks), default=0) + 10 + LINE_HEIGHT * bool(figure.y.title)
    plot = QRectF(round(left), top, max(width - round(left) - 16, 10), plot_height)
    names = len(figure.x.names)
    x_ticks = _ticks(figure.x, x_limits, plot.width() / 42, plot.width() / max(names, 1) - 2)
    if figure.x.ticks:
        x_ticks = _kept_apart(x_ticks, x_limits, plot.width())
    return Frame(
        (width, height),
        plot,
        x_limits,
        y_limits[::-1] if figure.y.names else y_limits,
        x_ticks,
        y_ticks,
        legend,
    )


def _top(figure: Figure, legend: list[tuple[Layer, QPointF, str]]) -> float:
    return (legend[-1][1].y() + LINE_HEIGHT if legend else TITLE_HEIGHT * bool(figure.title)) + 9


def _bottom(figure: Figure) -> float:
    return 4 + LINE_HEIGHT * (bool(figure.x.title) + (figure.x.ticks != ()))


def _legend(figure: Figure, width: float) -> list[tuple[Layer, QPointF, str]]:
    entries = []
    x, y = 0.0, TITLE_HEIGHT * bool(figure.title)
    for layer in figure.layers:
        keyed = isinstance(layer, Cells) and layer.key
        if layer.label or keyed:
            text = shortened(layer.label, max(width / 2 - SWATCH - 12, 190))
            room = SWATCH + text_width(text) + 12
            if x and x + room - 12 > width:
                x, y = 0.0, y + LINE_HEIGHT
            entries.append((layer, QPointF(x, y), text))
            x += room
    return entries


def _extents(figure: Figure) -> tuple[Floats, Floats]:
    values: dict[str, list[Floats]] = defaultdict(lambda: [np.empty(0)])
    for layer in figure.layers:
        if isinstance(layer, Line | Points):
            values["x"].append(layer.x)
            values["y"].append(layer.y)
        elif isinstance(layer, Band):
            values["x"].append(layer.x)
            values["y"] += [layer.low, layer.high]
        elif isinstance(layer, Bars | Ranges):
            at, along = "xy" if layer.standing else "yx"
            half = layer.thickness / 2 if isinstance(layer, Bars) else 0
            values[at] += [layer.at - half, layer.at + half]
            values[along] += [layer.start, layer.end]
        elif isinstance(layer, Rule):
            values["y" if layer.lying else "x"].append(np.array([layer.at]))
        elif isinstance(layer, Texts) and layer.within is None:
            values["x"].append(layer.x * 1.12)  # Room for the words past the end of a bar.
    if figure.places and figure.places.y is not None:
        values["x"].append(figure.places.x)
        values["y"].append(figure.places.y)
    return np.concatenate(values["x"]), np.concatenate(values["y"])


def _limits(axis: Axis, values: Floats) -> Limits:
    if axis.names:
        return -0.5, len(axis.names) - 0.5
    if axis.limits and axis.limits[0] < axis.limits[1]:
        return axis.limits
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    margin = (high - low) * 0.05 or abs(high) * 0.05 or 1
    return low if low == 0 and axis.format in ("count", "share") else low - margin, high + margin


def _ticks(axis: Axis, limits: Limits, most: float, widest: float) -> Ticks:
    low, high = limits
    if axis.names:
        return [(at, shortened(name, widest)) for at, name in enumerate(axis.names)]
    if axis.ticks is not None:
        return [(at, text) for at, text in axis.ticks if low <= at <= high]
    rough = (high - low) / max(min(most, 10), 2.5)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = max(next(unit * size for size in (1, 2, 5, 10) if unit * size >= rough), axis.format == "count")
    steps = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [(count * step, _tick_text(count * step, step, axis)) for count in steps]


def _kept_apart(ticks: Ticks, limits: Limits, width: float) -> Ticks:
    """Each label is shortened to the room that its neighbours leave, or left out."""
    places = np.array([at - limits[0] for at, _ in ticks]) / (limits[1] - limits[0]) * width
    gaps = np.diff([-places[0] - 40, *places, 2 * width + 32 - places[-1]]) if ticks else np.zeros(1)
    rooms = (np.minimum(gaps[:-1], gaps[1:]) - 3).tolist()
    return [
        (at, text if text_width(text) <= room else shortened(text, room) * (room > 24))
        for (at, text), room in zip(ticks, rooms, strict=True)
    ]


def _tick_text(value: float, step: float, axis: Axis) -> str:
    if axis.format == "share":
        return f"{value * 100:.6g}%"
    if not 1e-4 <= step < 1e6:
        return number(value)
    return f"{value:,.{max(0, -math.floor(math.log10(step) + 1e-9))}f}".replace("-", "−")
