"""Each kind of block as pieces of a PDF page."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from confomics import Progress
from confomics.report.document import Block, Figure, Heading, KeyFigures, Notice, Paragraph, Table
from confomics_desktop.renderers.pdf_pieces import Piece, Style, text_pieces
from confomics_desktop.renderers.pdf_table import table_pieces
from confomics_desktop.renderers.plots import Drawing
from confomics_desktop.theme import LIGHT

GUTTER = 22
_TONES = {"good": "good", "info": "accent", "warning": "warning", "error": "error"}
_NOTICE_LINES = 40


def row_pieces(
    row: Sequence[Block],
    width: float,
    drawings: Mapping[Figure, Drawing],
    progress: Progress,
    introduces: bool,
) -> list[Piece]:
    """A paragraph that `introduces` what follows stays on its page."""
    block = row[0]
    if isinstance(block, Heading):
        return text_pieces(block.text, Style(15, bold=True), width, 22, keep_with_next=True)
    if isinstance(block, Paragraph):
        style = {"lead": Style(15), "note": Style(10, ink=LIGHT.muted)}.get(block.style, Style(12))
        return text_pieces(block.text, style, width, 10, introduces and block.style in ("lead", "body"))
    if isinstance(block, Notice):
        return _notice(block, width)
    if isinstance(block, KeyFigures):
        return [_key_figures(block, width)]
    if isinstance(block, Table):
        return table_pieces(block, width, progress)
    return [_figures([(each, drawings[each]) for each in row if isinstance(each, Figure)])]


def _notice(notice: Notice, width: float) -> list[Piece]:
    """A piece for each of its paragraphs, so that a long one can run on to the next page."""
    tone = _TONES[notice.tone]
    title, body = Style(14 if notice.tone == "error" else 11, True, getattr(LIGHT, tone)), Style(11)
    parts = [(title, title.wrap(notice.title, width - 26, 3))]
    texts, check = notice.text.splitlines(), Style(10)
    indents = {title: 0, body: 10 if len(texts) > 1 else 0, check: 10}
    for style, paragraphs in ((body, texts), (check, map(str, notice.checks))):
        parts += [
            (style, style.wrap(text, width - 26 - indents[style], _NOTICE_LINES)) for text in paragraphs
        ]

    def paint(
        style: Style, lines: list[str], above: float, height: float, painter: QPainter, top: float
    ) -> None:
        # The overlap closes the hairline that viewers leave between two pieces.
        painter.fillRect(QRectF(0, top, width, height + 0.5), QColor(getattr(LIGHT, f"{tone}_tint")))
        painter.fillRect(QRectF(0, top, 3, height + 0.5), title.ink)
        style.write(painter, top + above, lines, 14 + indents[style])
        if indents[style]:
            style.write(painter, top + above, ["•"], 14)

    pieces = []
    for at, (style, lines) in enumerate(parts):
        first, last = at == 0, at == len(parts) - 1
        above = 6 if first else 1 if at == 1 else 2 if style is check else 5
        height = above + len(lines) * style.line + 6 * last
        pieces.append(
            Piece(height, partial(paint, style, lines, above, height), 8 * first, first and not last)
        )
    return pieces


def _key_figures(block: KeyFigures, width: float) -> Piece:
    label, value, note = (
        Style(11, ink=LIGHT.muted),
        Style(22, bold=True, leading=1.3),
        Style(10, ink=LIGHT.muted),
    )
    step = (width + 8) / max(len(block.figures), 3)
    notes = [note.wrap(figure.note, step - 26) for figure in block.figures]
    height = 16 + label.line + value.line + max(map(len, notes)) * note.line

    def paint(painter: QPainter, top: float) -> None:
        for at, figure in enumerate(block.figures):
            painter.setPen(QColor(LIGHT.border))
            painter.drawRoundedRect(QRectF(at * step + 0.5, top, step - 9, height), 5, 5)
            x = at * step + 10
            label.write(painter, top + 8, [figure.label], x)
            value.write(painter, top + 8 + label.line, [figure.text], x)
            note.write(painter, top + 8 + label.line + value.line, notes[at], x)

    return Piece(height, paint, gap=12)


def _figures(drawn: list[tuple[Figure, Drawing]]) -> Piece:
    style = Style(10, ink=LIGHT.muted)
    width, height = drawn[0][1].frame.size
    captions = [style.wrap(figure.caption, width) if figure.caption else [] for figure, _ in drawn]

    def paint(painter: QPainter, top: float) -> None:
        for at, (_, drawing) in enumerate(drawn):
            drawing.replay(painter, at * (width + GUTTER), top)
            style.write(painter, top + height + 2, captions[at], at * (width + GUTTER))

    return Piece(height + 2 + max(map(len, captions)) * style.line, paint, gap=14)
