"""The bundled font, so that the window and the PDF look the same on every computer."""

from PySide6.QtCore import QLoggingCategory
from PySide6.QtGui import QFont, QFontDatabase

from confomics_resources import ROOT

FAMILY = "Inter Plain"


def load_fonts() -> str:
    """Make the bundled family known to the running application, and give its name."""
    if not QFontDatabase.hasFamily(FAMILY):
        # Qt would log a line for every font that it passes over on its way to one with the right script.
        QLoggingCategory.setFilterRules("qt.text.font.db=false")
        for file in sorted((ROOT / "fonts").glob("*.otf")):
            QFontDatabase.addApplicationFontFromData(file.read_bytes())
    return FAMILY


def drawing_font(pixels: int, bold: bool = False) -> QFont:
    """Unhinted and sized in pixels, so that text takes the same room on screen, on paper and in an image."""
    font = QFont(FAMILY)
    font.setPixelSize(pixels)
    font.setBold(bold)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font
