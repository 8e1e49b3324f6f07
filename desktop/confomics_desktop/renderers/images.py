"""A figure as an image: for the screen, the clipboard, or a PNG or SVG file."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QRectF, QSize
from PySide6.QtGui import QColor, QImage, QPainter

from confomics import replacing
from confomics.report.document import Figure
from confomics_desktop.fonts import FAMILY
from confomics_desktop.renderers.plot_frame import natural_height
from confomics_desktop.renderers.plots import Drawing, draw
from confomics_desktop.theme import LIGHT

PRINT_DENSITY = 3.125  # 300 dots per inch.
_MARGIN = 12
_COMMON_FONTS = b'font-family="Inter, Arial, Helvetica, sans-serif"'


def rasterised(drawing: Drawing, density: float, paper: str, margin: int = 0) -> QImage:
    width, height = (round((side + 2 * margin) * density) for side in drawing.frame.size)
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.fill(QColor(paper))
    with QPainter(image) as painter:
        painter.scale(density, density)
        drawing.replay(painter, margin, margin)
    return image


def for_print(figure: Figure) -> Drawing:
    """On the GUI thread. It is always on white, and of the same size whatever the window's."""
    width = 720 if figure.wide else 480
    height = natural_height(figure, width) + (0 if figure.y.names else 110)
    return draw(figure, LIGHT, width, height)


def print_image(drawing: Drawing) -> QImage:
    image = rasterised(drawing, PRINT_DENSITY, LIGHT.surface, _MARGIN)
    dots_per_metre = round(96 * PRINT_DENSITY / 0.0254)
    image.setDotsPerMeterX(dots_per_metre)
    image.setDotsPerMeterY(dots_per_metre)
    return image


def write_image(drawing: Drawing, path: Path) -> None:
    """SVG if the name says so, and otherwise PNG."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    if path.suffix.lower() == ".svg":
        _write_svg(drawing, buffer)
        # Its text stays editable, so it needs a font that the reader has.
        contents = bytes(buffer.data().data()).replace(f'font-family="{FAMILY}"'.encode(), _COMMON_FONTS)
    else:
        print_image(drawing).save(buffer, "PNG")  # type: ignore[call-overload]
        contents = bytes(buffer.data().data())
    with replacing(path) as draft:
        draft.write_bytes(contents)


def _write_svg(drawing: Drawing, buffer: QBuffer) -> None:
    from PySide6.QtSvg import QSvgGenerator

    width, height = (round(side) + 2 * _MARGIN for side in drawing.frame.size)
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # The default version has no clipping.
    svg.setOutputDevice(buffer)
    svg.setResolution(96)
    svg.setSize(QSize(width, height))
    svg.setViewBox(QRectF(0, 0, width, height))
    with QPainter(svg) as painter:
        painter.fillRect(svg.viewBoxF(), QColor(LIGHT.surface))
        drawing.replay(painter, _MARGIN, _MARGIN)
