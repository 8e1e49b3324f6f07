"""The words of a figure. They are painted as plain text, where pyqtgraph's own labels would read markup."""

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from confomics.report.document import Band, Bars, Cells, Figure, Layer, Line, Points, Ranges, Rule, Texts
from confomics_desktop.fonts import drawing_font
from confomics_desktop.renderers.inks import SYMBOLS, colour, legible_on, shade
from confomics_desktop.renderers.plot_frame import (
    LINE_HEIGHT,
    SWATCH,
    TEXT_SIZE,
    TITLE_SIZE,
    Frame,
    shortened,
    text_width,
)
from confomics_desktop.theme import Theme

DASHES = {"solid": Qt.PenStyle.SolidLine, "dashed": Qt.PenStyle.DashLine, "dotted": Qt.PenStyle.DotLine}
BAND_OPACITY, FAINT_OPACITY = 0.18, 0.35


def paint_words(painter: QPainter, figure: Figure, frame: Frame, theme: Theme, corner: float) -> None:
    (width, height), plot = frame.size, frame.plot
    painter.setPen(QColor(theme.text))
    painter.setFont(drawing_font(TITLE_SIZE, bold=True))
    painter.drawText(QPointF(0, 15), shortened(figure.title, width - corner, TITLE_SIZE, bold=True))
    painter.setFont(drawing_font(TEXT_SIZE))
    for layer, place, text in frame.legend:
        _paint_swatch(painter, layer, place, theme)
        painter.setPen(QColor(theme.text))
        _write(painter, place.x() + SWATCH, place.y() + LINE_HEIGHT / 2, text, 0)
    painter.setPen(QColor(theme.text if figure.y.names else theme.muted))
    for at, text in frame.y_ticks:
        _write(painter, plot.left() - 7, float(frame.down(np.array(at))), text, 1)
    painter.setPen(QColor(theme.text if figure.x.names else theme.muted))
    for at, text in frame.x_ticks:
        _write(painter, float(frame.across(np.array(at))), plot.bottom() + 12, text)
    painter.setPen(QColor(theme.muted))
    title = shortened(figure.x.title, width)
    _write(painter, min(plot.center().x(), width - text_width(title) / 2), height - 9, title)
    painter.save()
    title = shortened(figure.y.title, height - plot.top())
    painter.translate(6, max(plot.center().y(), plot.top() + text_width(title) / 2))
    painter.rotate(-90)
    _write(painter, 0, 0, title)
    painter.restore()
    for layer in figure.layers:
        if isinstance(layer, Texts):
            _paint_texts(painter, layer, frame, theme)
        elif isinstance(layer, Cells) and layer.texts is not None:
            for row, column in np.argwhere(layer.texts != ""):
                painter.setPen(legible_on(shade(layer.shades[row, column], theme, bool(layer.key))))
                _write(painter, float(frame.across(column)), float(frame.down(row)), layer.texts[row, column])


def _write(painter: QPainter, x: float, y: float, text: str, anchor: float = 0.5) -> None:
    """`anchor` is the share of the text that lies left of x; y is its middle."""
    painter.drawText(QPointF(x - anchor * text_width(text), y + TEXT_SIZE * 0.36), text)


def _paint_texts(painter: QPainter, layer: Texts, frame: Frame, theme: Theme) -> None:
    painter.setPen(QColor(theme.text) if layer.over is None else legible_on(colour(layer.over, theme)))
    starts, middles = frame.across(layer.x).tolist(), frame.down(layer.y).tolist()
    taken: list[QRectF] = []
    for at, (x, y, text) in enumerate(zip(starts, middles, layer.texts, strict=True)):
        if layer.within is None:
            width = text_width(text)
            left = x + 5 if x + 5 + width <= frame.size[0] else x - 5 - width
            room = QRectF(left, y - TEXT_SIZE / 2, width, TEXT_SIZE)
            if not any(room.intersects(other) for other in taken):
                taken.append(room)
                _write(painter, left, y, text, 0)
        elif (end := float(frame.across(layer.within[at]))) - x > text_width(text) + 3:
            _write(painter, (x + end) / 2, y, text)


def _paint_swatch(painter: QPainter, layer: Layer, corner: QPointF, theme: Theme) -> None:
    x, y = corner.x(), corner.y() + LINE_HEIGHT / 2
    if isinstance(layer, Bars | Band):
        fill = colour(layer.ink, theme, BAND_OPACITY if isinstance(layer, Band) else 1)
        painter.fillRect(QRectF(x + 2, y - 5, 14, 10), fill)
    elif isinstance(layer, Line | Rule | Ranges):
        dash = "solid" if isinstance(layer, Ranges) else layer.dash
        faint = isinstance(layer, Ranges) and layer.faint
        pen = QPen(colour(layer.ink, theme, FAINT_OPACITY if faint else 1), 1.6, DASHES[dash])
        painter.setPen(pen)
        painter.drawLine(QPointF(x + 1, y), QPointF(x + 17, y))
    elif isinstance(layer, Points):
        painter.save()
        painter.translate(x + 11, y)
        drawSymbol(painter, SYMBOLS[layer.symbol], 9, QPen(Qt.PenStyle.NoPen), colour(layer.ink, theme))
        painter.restore()
    elif isinstance(layer, Cells) and layer.key:
        painter.setPen(QColor(theme.text))
        _write(painter, x, y, layer.key[0], 0)
        x += text_width(layer.key[0]) + 6
        for step in range(11):
            painter.fillRect(QRectF(x + step * 9, y - 5, 9, 10), shade(step / 5 - 1, theme, True))
        _write(painter, x + 105, y, layer.key[1], 0)
