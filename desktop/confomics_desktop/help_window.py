"""The guide, the glossary and the log, and the About box."""

from contextlib import suppress

from PySide6.QtGui import QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QDialog, QLabel, QPlainTextEdit, QTabWidget, QTextBrowser, QWidget

from confomics import __version__
from confomics_desktop.locations import log_path
from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.icons import app_icon
from confomics_desktop.widgets.layouts import STRETCH, column, fit_to_width, holder, row
from confomics_desktop.widgets.text import Label
from confomics_resources import ROOT

_TOPICS = ("Guide", "Glossary", "Log")


class HelpWindow(QDialog):
    """It stays open beside the main window."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Confomics help")
        self.resize(700, 620)
        self.log = QPlainTextEdit(readOnly=True, placeholderText="Nothing has gone wrong.")
        self.log.setAccessibleName("Log")
        where = Label(
            f"It records where in the program a fault arose, and none of your data: {log_path()}", "muted"
        )
        self._tabs = QTabWidget()
        self._tabs.addTab(_document("Guide"), "Guide")
        self._tabs.addTab(_document("Glossary"), "Glossary")
        self._tabs.addTab(holder(column(where, self.log, margins=(0, 10, 0, 0))), "Log")
        self.setLayout(column(self._tabs, row(STRETCH, button("Close", self.close)), margins=(14, 6, 14, 12)))

    def show_topic(self, topic: str) -> None:
        with suppress(OSError):
            self.log.setPlainText(log_path().read_text(encoding="utf-8", errors="replace"))
        self._tabs.setCurrentIndex(_TOPICS.index(topic))
        self.show()
        self.activateWindow()


class AboutBox(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("About Confomics")
        logo = QLabel()
        logo.setPixmap(app_icon().pixmap(72, 72))
        words = column(
            Label(f"Confomics {__version__}", "title"),
            Label("Conformal prediction for omics data. It works offline and sends nothing anywhere."),
            Label("Confomics is a research tool, not a medical device.", "strong"),
            Label(
                "Built on Qt, PySide6 (LGPL 3), pyqtgraph, NumPy, pandas, SciPy, scikit-learn and XGBoost. "
                "Gene names are from the HUGO Gene Nomenclature Committee.",
                "muted",
            ),
            row(STRETCH, button("Close", self.close)),
            spacing=10,
        )
        layout = row(column(logo, STRETCH), words, spacing=20, margins=(24, 24, 24, 16))
        layout.setStretch(1, 1)
        self.setLayout(layout)
        fit_to_width(self, 520)


def _document(topic: str) -> QTextBrowser:
    browser = QTextBrowser()
    browser.setAccessibleName(topic)
    browser.setMarkdown((ROOT / "help" / f"{topic.lower()}.md").read_text(encoding="utf-8"))
    browser.document().setDocumentMargin(20)
    block = browser.document().begin()
    while block.isValid():  # Qt sets Markdown with no room between the lines.
        spacing = block.blockFormat()
        spacing.setLineHeight(125, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        spacing.setTopMargin(18 if spacing.headingLevel() else 4)
        QTextCursor(block).setBlockFormat(spacing)
        block = block.next()
    return browser
