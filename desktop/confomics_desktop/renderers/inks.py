"""The colours and symbols that a figure's meanings take in a theme."""

from PySide6.QtGui import QColor

from confomics.report.document import Ink
from confomics_desktop.theme import Theme

SYMBOLS = {"circle": "o", "triangle": "t1", "square": "s", "diamond": "d", "cross": "x", "star": "star"}
_SERIES_PLACE = {"single": 0, "uncertain": 1, "none": 3, "withheld": 8}
_THEME_FIELD = {"wrong": "error"}


def colour(ink: Ink, theme: Theme, opacity: float = 1.0) -> QColor:
    place = ink if isinstance(ink, int) else _SERIES_PLACE.get(ink)
    if place is None:
        made = QColor(getattr(theme, _THEME_FIELD.get(str(ink), str(ink))))
    else:
        made = QColor(theme.series[place % len(theme.series)])
    made.setAlphaF(opacity)
    return made


def shade(value: float, theme: Theme, two_sided: bool) -> QColor:
    """Blue for more or, on a scale with two sides, blue for low and vermilion for high."""
    paper, full = QColor(theme.surface), colour(5 if two_sided and value > 0 else 0, theme)
    weight = min(abs(value), 1.0)
    parts = (QColor.redF, QColor.greenF, QColor.blueF)
    red, green, blue = (part(paper) + weight * (part(full) - part(paper)) for part in parts)
    return QColor.fromRgbF(red, green, blue)


def legible_on(fill: QColor) -> QColor:
    brightness = 0.299 * fill.redF() + 0.587 * fill.greenF() + 0.114 * fill.blueF()
    return QColor("#10151c" if brightness > 0.52 else "#ffffff")
