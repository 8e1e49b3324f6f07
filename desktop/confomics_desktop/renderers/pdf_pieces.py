"""The pieces that a PDF page is filled with, and their division into pages. Lengths are in 1/96 inch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QTextLayout, QTextOption

from confomics_desktop.fonts import drawing_font
from confomics_desktop.theme import LIGHT


@dataclass(frozen=True, slots=True)
class Piece:
    """A strip of the page that is never divided."""

    height: float
    paint: Callable[[QPainter, float], None]  # Given the painter and its top.
    gap: float = 0  # Above it, unless it starts a page.
    keep_with_next: bool = False
    header: "Piece | None" = None  # Repeated above it if it starts a page.
    after_first_page: bool = False
    new_page: bool = False
    section: str = ""  # The title of the section that it opens.


Page = list[tuple[float, Piece]]


class Style:
    def __init__(self, pixels: int, bold: bool = False, ink: str = LIGHT.text, leading: float = 1.42) -> None:
        self.font, self.ink = drawing_font(pixels, bold), QColor(ink)
        self.metrics = QFontMetricsF(self.font)
        self.line = round(pixels * leading)
        self.baseline = self.line / 2 + pixels * 0.36

    def apply(self, painter: QPainter) -> None:
        painter.setFont(self.font)
        painter.setPen(self.ink)

    def wrap(self, text: str, width: float, most: int | None = None) -> list[str]:
        """A word that is longer than the line is broken, so nothing is clipped."""
        text = " ".join(text.split())
        if self.metrics.horizontalAdvance(text) <= width:
            return [text]
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setUseDesignMetrics(True)
        layout = QTextLayout(text, self.font)
        layout.setTextOption(option)
        layout.beginLayout()
        units, lines = text.encode("utf-16-le"), []  # Qt counts in these.
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            start = 2 * line.textStart()
            lines.append(units[start : start + 2 * line.textLength()].decode("utf-16-le").rstrip())
        layout.endLayout()
        return (
            lines if most is None or len(lines) <= most else [*lines[: most - 1], lines[most - 1][:-2] + "…"]
        )

    def write(self, painter: QPainter, top: float, lines: Sequence[str], x: float = 0) -> None:
        self.apply(painter)
        for at, line in enumerate(lines):
            painter.drawText(QPointF(x, top + at * self.line + self.baseline), line)


def text_pieces(
    text: str, style: Style, width: float, gap: float, keep_with_next: bool = False
) -> list[Piece]:
    """A piece for each line. No line is left alone at the top or the foot of a page."""
    lines = style.wrap(text, width)
    last = len(lines) - 1
    return [
        Piece(
            style.line,
            partial(style.write, lines=[line]),
            gap if at == 0 else 0,
            keep_with_next or (at in (0, last - 1) and at != last),
        )
        for at, line in enumerate(lines)
    ]


def paginate(pieces: Sequence[Piece], height: float, first_height: float) -> list[Page]:
    pages: list[Page] = [[]]
    y, room, chain = 0.0, first_height, []
    for at, piece in enumerate(pieces):
        chain.append(piece)
        if piece.keep_with_next and at + 1 < len(pieces):
            continue
        needed = sum(each.gap + each.height for each in chain)
        for link, each in enumerate(chain):
            # A chain that no page can hold is broken where it must be.
            wanted = needed if link == 0 and needed <= height else each.gap + each.height
            turn = each.new_page or (each.after_first_page and len(pages) == 1)
            if pages[-1] and (turn or y + wanted > room):
                pages.append([(0.0, each.header)] if each.header else [])
                y, room = each.header.height if each.header else 0.0, height
            y += each.gap if pages[-1] else 0
            pages[-1].append((y, each))
            y += each.height
        chain = []
    return pages


def opening(pieces: list[Piece], section: str, after_first_page: bool, new_page: bool) -> list[Piece]:
    first = replace(pieces[0], section=section, after_first_page=after_first_page, new_page=new_page)
    return [first, *pieces[1:]]
