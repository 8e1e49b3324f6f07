"""A figure on screen. Hovering names a sample, a click selects it, and a menu saves or copies the figure."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QSizePolicy, QToolTip, QWidget

from confomics import Finding, Ints
from confomics.report.document import Figure
from confomics_desktop import jobs, theme
from confomics_desktop.fonts import load_fonts
from confomics_desktop.renderers.images import for_print, print_image, rasterised, write_image
from confomics_desktop.renderers.plot_frame import Frame, natural_height
from confomics_desktop.renderers.plots import draw
from confomics_desktop.renderers.turns import in_turn
from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.dialogs import ask_save_path
from confomics_desktop.widgets.text import tooltip

_REACH = 9  # Pixels within which the pointer is on a sample.
_MOST_MARKED = 300


class FigureView(QWidget):
    picked = Signal(int)  # The sample's row.
    named = Signal(str)  # The name of a clicked place that is no sample.
    failed = Signal(Finding)

    def __init__(self, figure: Figure | None = None, extra_height: int = 50) -> None:
        """`extra_height` is what a plot of two numbers gets on screen beyond its height in print."""
        super().__init__()
        load_fonts()
        self.figure: Figure | None = None
        self.frame: Frame | None = None  # Of what is on screen; None until it is drawn.
        self.selection: Ints = np.empty(0, int)
        self._extra_height = extra_height
        self._image = QImage()
        self._stale = True
        self.menu = QMenu(self)
        self.menu.addAction("Save as PNG…", partial(self._save, ".png"))
        self.menu.addAction("Save as SVG…", partial(self._save, ".svg"))
        self.menu.addAction("Copy image", self._copy)
        self._save_button = button("Save…", self._open_menu, "quiet")
        self._save_button.setParent(self)
        self._save_button.setStyleSheet("padding: 1px 6px; min-height: 0; min-width: 0")
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        theme.changed.connect(self._invalidate)
        if figure:
            self.set_figure(figure)

    def set_figure(self, figure: Figure) -> None:
        if figure is not self.figure:
            self.figure, self.frame = figure, None
            self.setAccessibleName(f"Figure: {figure.title}")
            self.setAccessibleDescription(figure.caption)
            self._save_button.setAccessibleName(f"Save or copy the figure: {figure.title}")
            self._invalidate()

    def select(self, rows: Ints) -> None:
        self.selection = rows
        if self.figure and self.figure.places:
            self.update()

    def sample_at(self, point: QPointF) -> int | None:
        """Its position among the figure's places."""
        places, frame = self.figure and self.figure.places, self.frame
        if (
            not places
            or not frame
            or not len(places.x)
            or not frame.plot.adjusted(-4, -4, 4, 4).contains(point)
        ):
            return None
        rise = 0 if places.y is None else frame.down(places.y) - point.y()
        distances = np.nan_to_num(np.hypot(frame.across(places.x) - point.x(), rise), nan=np.inf)
        nearest = int(distances.argmin())
        return nearest if distances[nearest] <= _REACH or places.y is None else None

    def sizeHint(self) -> QSize:
        return QSize(400, self.minimumHeight())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._save_button.adjustSize()
        self._save_button.move(self.width() - self._save_button.width(), 0)
        self._invalidate()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._stale or self._image.devicePixelRatio() != self.devicePixelRatioF():
            in_turn(self, self._redraw)
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._image)
            self._mark_selection(painter)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = self.sample_at(event.position())
        name = (
            str(self.figure.places.names[at]) if at is not None and self.figure and self.figure.places else ""
        )
        QToolTip.showText(event.globalPosition().toPoint(), tooltip(name), self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = self.sample_at(event.position())
        places = self.figure and self.figure.places
        if at is None or not places or event.button() != Qt.MouseButton.LeftButton:
            return
        if places.selectable:
            self.picked.emit(int(self._rows()[at]))
        else:
            self.named.emit(str(places.names[at]))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu.popup(event.globalPos())

    def _rows(self) -> Ints:
        assert self.figure and self.figure.places
        places = self.figure.places
        return np.arange(len(places.x) * places.selectable) if places.rows is None else places.rows

    def _invalidate(self) -> None:
        self._stale = True
        if self.figure:
            extra = 0 if self.figure.y.names else self._extra_height
            self.setMinimumHeight(natural_height(self.figure, max(self.width(), 280)) + extra)
        self.update()

    def _redraw(self) -> None:
        if self.figure:
            density, colours = self.devicePixelRatioF(), theme.current()
            room = self._save_button.width()
            drawing = draw(self.figure, colours, self.width(), self.height(), room)
            self._image = rasterised(drawing, density, colours.surface)
            self._image.setDevicePixelRatio(density)
            self.frame, self._stale = drawing.frame, False
            self.update()

    def _mark_selection(self, painter: QPainter) -> None:
        places, frame = self.figure and self.figure.places, self.frame
        if not places or not frame or not len(self.selection):
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        dash = Qt.PenStyle.DashLine if places.y is None else Qt.PenStyle.SolidLine  # Unlike a class border.
        painter.setPen(QPen(QColor(theme.current().text), 2, dash))
        for at in np.flatnonzero(np.isin(self._rows(), self.selection[:_MOST_MARKED])).tolist():
            x = float(frame.across(places.x[at]))
            if places.y is None:
                painter.drawLine(QPointF(x, frame.plot.top()), QPointF(x, frame.plot.bottom()))
            else:
                painter.drawEllipse(QPointF(x, float(frame.down(places.y[at]))), 7, 7)

    def _open_menu(self) -> None:
        self.menu.popup(self._save_button.mapToGlobal(QPoint(0, self._save_button.height())))

    def _save(self, suffix: str) -> None:
        if not self.figure:
            return
        kinds = f"{suffix[1:].upper()} image (*{suffix})"
        if path := ask_save_path(self, "Save figure", (self.figure.title or "Figure") + suffix, kinds):
            drawing = for_print(self.figure)
            jobs.start(lambda _: write_image(drawing, path), self, lambda _: None, self.failed.emit)

    def _copy(self) -> None:
        if self.figure:
            drawing = for_print(self.figure)
            jobs.start(
                lambda _: print_image(drawing), self, QApplication.clipboard().setImage, self.failed.emit
            )
