"""Drawing a Figure with pyqtgraph. The one recording is replayed on screen, on paper and into images."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
import shiboken6
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPicture

from confomics import Floats
from confomics.report.document import Band, Bars, Cells, Figure, Layer, Line, Points, Ranges, Rule
from confomics_desktop.renderers.inks import SYMBOLS, colour, shade
from confomics_desktop.renderers.plot_frame import Frame, frame_of
from confomics_desktop.renderers.plot_words import BAND_OPACITY, DASHES, FAINT_OPACITY, paint_words
from confomics_desktop.theme import Theme

_THICKEST_BAR = 22
_SHADES = 12


@dataclass(frozen=True)
class Drawing:
    frame: Frame
    picture: QPicture

    def replay(self, painter: QPainter, x: float = 0, y: float = 0) -> None:
        """Safe on any thread, one at a time."""
        painter.save()
        painter.translate(x, y)
        device = painter.device()  # A picture scales itself to the device's resolution; undo that.
        painter.scale(
            self.picture.logicalDpiX() / device.logicalDpiX(),
            self.picture.logicalDpiY() / device.logicalDpiY(),
        )
        painter.drawPicture(0, 0, self.picture)
        painter.restore()


def draw(figure: Figure, theme: Theme, width: float, height: float, corner: float = 0) -> Drawing:
    """On the GUI thread. The title leaves a width of `corner` free at its right."""
    frame = frame_of(figure, width, height)
    view = pg.GraphicsView(background=None)  # Never shown: the items ask it for the size of a pixel.
    box = pg.ViewBox(enableMouse=False, enableMenu=False, invertY=True, defaultPadding=0)
    view.addItem(box)
    box.setGeometry(frame.plot)
    box.setRange(frame.plot)
    picture = QPicture()
    painter = QPainter(picture)
    try:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        marks = _Marks(frame, theme)
        for depth, item in enumerate(item for layer in figure.layers for item in marks.items(layer)):
            item.setZValue(depth)
            item.setExportMode(True, {"antialias": True})  # Symbols as shapes, not as cached images.
            box.addItem(item, ignoreBounds=True)
        box.updateMatrix()
        _paint_grid(painter, figure, frame, theme)
        view.scene().render(painter, frame.plot, frame.plot)
        paint_words(painter, figure, frame, theme, corner)
    finally:
        painter.end()
        # Now, since the garbage collector might otherwise delete them on another thread.
        box.unregister()
        shiboken6.delete(view)
    return Drawing(frame, picture)


def _paint_grid(painter: QPainter, figure: Figure, frame: Frame, theme: Theme) -> None:
    if any(isinstance(layer, Cells) for layer in figure.layers):
        return
    plot = frame.plot
    painter.setPen(QPen(QColor(theme.border), 0.7))
    for at, _ in () if figure.x.names else frame.x_ticks:
        x = float(frame.across(np.array(at)))
        painter.drawLine(QPointF(x, plot.top()), QPointF(x, plot.bottom()))
    for at, _ in () if figure.y.names else frame.y_ticks:
        y = float(frame.down(np.array(at)))
        painter.drawLine(QPointF(plot.left(), y), QPointF(plot.right(), y))
    painter.setPen(QPen(QColor(theme.outline), 1))
    painter.drawPolyline([plot.topLeft(), plot.bottomLeft(), plot.bottomRight()])


@dataclass(frozen=True)
class _Marks:
    """The pyqtgraph items for a figure's layers.

    They are placed in pixels. In the data's own units, strokes would need an SVG feature that Word and
    Illustrator lack, and very small or large values would lose their digits in a PDF.
    """

    frame: Frame
    theme: Theme

    def items(self, layer: Layer) -> Iterator[Any]:
        across, down, plot = self.frame.across, self.frame.down, self.frame.plot
        if isinstance(layer, Line):
            pen = _pen(colour(layer.ink, self.theme), 1.2 if layer.ink == "muted" else 2, layer.dash)
            y = np.where(np.isfinite(layer.y), down(layer.y), np.nan)
            yield _curve(across(layer.x), y, pen, "finite")
        elif isinstance(layer, Rule):
            pen = _pen(colour(layer.ink, self.theme), 1.3, layer.dash)
            at = np.full(2, layer.at)
            if layer.lying:
                yield _curve(np.array([plot.left(), plot.right()]), down(at), pen, "all")
            else:
                yield _curve(across(at), np.array([plot.top(), plot.bottom()]), pen, "all")
        elif isinstance(layer, Band):
            x, y = across(np.r_[layer.x, layer.x[::-1]]), down(np.r_[layer.low, layer.high[::-1]])
            fill = colour(layer.ink, self.theme, BAND_OPACITY)
            yield pg.PlotCurveItem(x, y, pen=None, brush=fill, fillLevel="enclosed")
        elif isinstance(layer, Points):
            yield self._points(layer)
        elif isinstance(layer, Ranges) and len(layer.at):
            at, along = np.repeat(layer.at, 2), np.column_stack([layer.start, layer.end]).ravel()
            x, y = (at, along) if layer.standing else (along, at)
            ink = colour(layer.ink, self.theme, FAINT_OPACITY if layer.faint else 1)
            yield _curve(across(x), down(y), _pen(ink, 1.5), "pairs")
        elif isinstance(layer, Bars) and len(layer.at):
            yield self._bars(layer)
        elif isinstance(layer, Cells):
            yield from self._cells(layer)

    def _points(self, layer: Points) -> Any:
        fill = colour(layer.ink, self.theme, 0.8 if len(layer.x) > 30 else 1)
        size = layer.size * (1 if layer.symbol in ("circle", "square") else 1.25)
        x, y = self.frame.across(layer.x), self.frame.down(layer.y)
        return pg.ScatterPlotItem(
            x, y, symbol=SYMBOLS[layer.symbol], size=size, pen=None, brush=fill, useCache=False
        )

    def _bars(self, layer: Bars) -> Any:
        frame, pen, fill = self.frame, QPen(Qt.PenStyle.NoPen), colour(layer.ink, self.theme)
        if layer.standing:
            left, right = (frame.across(layer.at + side * layer.thickness) for side in (-0.5, 0.5))
            y0, y1 = frame.down(layer.start), frame.down(layer.end)
            return pg.BarGraphItem(x0=left, x1=right, y0=y0, y1=y1, pen=pen, brush=fill)
        row = frame.plot.height() / abs(frame.y_limits[1] - frame.y_limits[0])
        x0, x1, height = (
            frame.across(layer.start),
            frame.across(layer.end),
            min(layer.thickness * row, _THICKEST_BAR),
        )
        return pg.BarGraphItem(x0=x0, x1=x1, y=frame.down(layer.at), height=height, pen=pen, brush=fill)

    def _cells(self, layer: Cells) -> Iterator[Any]:
        across, down = self.frame.across, self.frame.down
        steps = np.ceil(np.clip(np.abs(layer.shades), 0, 1) * _SHADES) * np.sign(layer.shades)
        for step in np.unique(steps[np.isfinite(steps)]).tolist():
            y, x = np.nonzero(steps == step)
            fill = shade(step / _SHADES, self.theme, bool(layer.key))
            # An outline of the same colour closes the hairlines that viewers leave between shapes.
            pen = _pen(fill, 0.4) if layer.texts is None else _pen(QColor(self.theme.border), 0.7)
            yield pg.BarGraphItem(
                x0=across(x - 0.5),
                x1=across(x + 0.5),
                y0=down(y - 0.5),
                y1=down(y + 0.5),
                pen=pen,
                brush=fill,
            )


def _pen(ink: QColor, width: float, dash: str = "solid") -> QPen:
    return QPen(ink, width, DASHES[dash], Qt.PenCapStyle.FlatCap)


def _curve(x: Floats, y: Floats, pen: QPen, connect: str) -> Any:
    curve = pg.PlotCurveItem(x, y, pen=pen, connect=connect)
    curve.setSegmentedLineMode("off")
    return curve
