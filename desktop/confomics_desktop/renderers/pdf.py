"""A report as a PDF. Its figures are drawn on the GUI thread; all the rest can be done on any thread."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QImageReader, QPageSize, QPainter, QPdfWriter

from confomics import SILENT, Progress, Refusal, __version__, replacing
from confomics.report.document import DISCLAIMER, Block, Figure, Heading, Paragraph, Report, Section, in_rows
from confomics_desktop.fonts import load_fonts
from confomics_desktop.renderers.pdf_blocks import GUTTER, row_pieces
from confomics_desktop.renderers.pdf_pieces import Page, Piece, Style, opening, paginate, text_pieces
from confomics_desktop.renderers.plot_frame import natural_height
from confomics_desktop.renderers.plots import Drawing, draw
from confomics_desktop.theme import LIGHT

_SIDE, _TOP, _FOOT = 56, 50, 62
_LOGO_WIDTH, _LOGO_HEIGHT = 150, 56
_CONTENTS_HEIGHT = 20

APPENDIX = "appendix"

Paper = Literal["A4", "Letter"]


@dataclass(frozen=True)
class PdfOptions:
    title: str = ""  # Empty for the report's own.
    author: str = ""
    logo: Path | None = None
    paper: Paper = "A4"
    left_out: frozenset[str] = frozenset()  # Keys of sections. The first is always kept: it has the warnings.

    @property
    def page_size(self) -> QPageSize:
        return QPageSize(getattr(QPageSize.PageSizeId, self.paper))

    @property
    def room(self) -> tuple[float, float]:
        size = self.page_size.sizePixels(96)
        return size.width() - 2 * _SIDE, size.height() - _TOP - _FOOT

    def sections(self, report: Report) -> list[Section]:
        """The main part, and then the details of its sections."""
        kept = [each for at, each in enumerate(report.sections) if not at or each.key not in self.left_out]
        detailed = [each for each in kept if each.details and APPENDIX not in self.left_out]
        appendix = tuple(block for each in detailed for block in (Heading(each.title), *each.details))
        return [each for each in (*kept, Section(APPENDIX, "Appendix", appendix)) if each.blocks]


def draw_figures(report: Report, options: PdfOptions) -> Iterator[tuple[Figure, Drawing]]:
    """On the GUI thread, one at a time."""
    load_fonts()
    full, tallest = options.room
    for row in (row for section in options.sections(report) for row in in_rows(section.blocks)):
        figures = [block for block in row if isinstance(block, Figure)]
        width = (full - GUTTER) / 2 if len(figures) == 2 else full
        for figure in figures:
            alone = 70 * (len(figures) == 1 and figure.places is not None and figure.places.y is not None)
            height = min(max(natural_height(each, width) for each in figures) + alone, tallest - 130)
            yield figure, draw(figure, LIGHT, width, height)


def write_pdf(
    report: Report,
    path: Path,
    options: PdfOptions | None = None,
    drawings: Mapping[Figure, Drawing] | None = None,
    progress: Progress = SILENT,
) -> None:
    """Off the GUI thread, pass the `drawings` from `draw_figures`."""
    options = options or PdfOptions()
    drawings = dict(draw_figures(report, options)) if drawings is None else drawings
    height = options.room[1]
    pieces = _pieces(report, options, drawings, progress)
    if report.single_page:
        pages = paginate(pieces, float("inf"), float("inf"))
    else:
        pages = paginate(pieces, height, height - _CONTENTS_HEIGHT)
    buffer = QBuffer()  # Qt would not report a full disk.
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(96)
    writer.setPageSize(options.page_size)
    writer.setPageMargins(QMarginsF())
    writer.setTitle(options.title or report.title)
    writer.setAuthor(options.author)
    writer.setCreator(f"Confomics {__version__}")
    with QPainter(writer) as painter:
        painter.translate(_SIDE, _TOP)
        for number, page in enumerate(progress.over(pages)):
            if number:
                writer.newPage()
            painter.save()
            shrink = min(1, height / (page[-1][0] + page[-1][1].height))
            painter.scale(shrink, shrink)
            for top, piece in page:
                piece.paint(painter, top)
            painter.restore()
            _paint_foot(painter, options.title or report.title, options, pages, number)
    progress.check()
    with replacing(path) as draft:
        draft.write_bytes(buffer.data().data())


def read_logo(path: Path) -> QImage:
    reader = QImageReader(str(path))
    reader.setAutoTransform(True)
    image = reader.read()
    if image.isNull():
        raise Refusal(
            "bad-logo", f"“{path.name}” could not be read as an image.", "Choose a PNG or JPEG file."
        )
    keep, smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    return image.scaled(4 * _LOGO_WIDTH, 4 * _LOGO_HEIGHT, keep, smooth)


def _pieces(
    report: Report, options: PdfOptions, drawings: Mapping[Figure, Drawing], progress: Progress
) -> list[Piece]:
    width = options.room[0]
    pieces = [_masthead(report, options)]
    for at, section in enumerate(options.sections(report)):
        if at:
            title = text_pieces(section.title, Style(19, True, LIGHT.accent), width, 30, keep_with_next=True)
            after_summary = at == 1 and report.sections[0].key == "summary"
            pieces += opening(title, section.title, after_summary, new_page=section.key == APPENDIX)
        rows = in_rows(section.blocks)
        for row, following in zip_longest(rows, rows[1:]):
            introduces = following is not None and _introduces(row[0], following[0])
            pieces += row_pieces(row, width, drawings, progress, introduces)
    return pieces


def _introduces(block: Block, following: Block) -> bool:
    if isinstance(following, Paragraph):
        return isinstance(block, Paragraph) and block.style == "lead"
    return not isinstance(following, Heading)


def _masthead(report: Report, options: PdfOptions) -> Piece:
    width = options.room[0]
    logo = read_logo(options.logo) if options.logo else QImage()
    room = width - (logo.width() / 4 + 16 if options.logo else 0)
    large, small = Style(23, bold=True, leading=1.25), Style(11, ink=LIGHT.muted)
    title = large.wrap(options.title or report.title, room, 3)
    # Under the user's own title, the report's says what was predicted.
    about = (report.title * (options.title not in ("", report.title)), report.subtitle, options.author)
    lines = [line for text in about if text for line in small.wrap(text, room, 2)]
    height = max(len(title) * large.line + 2 + len(lines) * small.line, logo.height() / 4) + 12

    def paint(painter: QPainter, top: float) -> None:
        large.write(painter, top, title)
        small.write(painter, top + len(title) * large.line + 2, lines)
        if options.logo:
            painter.drawImage(
                QRectF(width - logo.width() / 4, top, logo.width() / 4, logo.height() / 4), logo
            )
        painter.fillRect(QRectF(0, top + height - 4, width, 1.5), QColor(LIGHT.accent))

    return Piece(height, paint)


def _paint_foot(painter: QPainter, title: str, options: PdfOptions, pages: list[Page], number: int) -> None:
    width, height = options.room
    style = Style(9, ink=LIGHT.muted)
    count = f"Page {number + 1:,} of {len(pages):,}"
    painter.fillRect(QRectF(0, height + 16, width, 0.6), QColor(LIGHT.border))
    style.write(painter, height + 21, style.wrap(title if number else DISCLAIMER, width - 110, 1))
    style.write(painter, height + 21, [count], width - style.metrics.horizontalAdvance(count))
    if number == 0:
        starts = [
            f"{piece.section} {at + 1:,}"
            for at, page in enumerate(pages)
            for _, piece in page
            if piece.section
        ]
        if starts:
            style.write(painter, height - 2, style.wrap("Contents: " + " · ".join(starts), width, 1))
