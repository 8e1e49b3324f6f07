"""Asking how a PDF should look, and where it should go."""

from pathlib import Path
from typing import get_args

from PySide6.QtCore import QLocale, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from confomics import Refusal
from confomics.report.document import Report
from confomics_desktop.locations import settings
from confomics_desktop.renderers.pdf import APPENDIX, Paper, PdfOptions, read_logo
from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.dialogs import ask_open_paths, ask_save_path
from confomics_desktop.widgets.findings import FindingsView
from confomics_desktop.widgets.inputs import Ticks
from confomics_desktop.widgets.layouts import STRETCH, column, row
from confomics_desktop.widgets.text import ElidedLabel, Label


def ask_pdf(parent: QWidget, report: Report) -> tuple[Path, PdfOptions] | None:
    dialog = PdfDialog(parent, report)
    options = dialog.options() if dialog.exec() else None
    dialog.deleteLater()
    path = options and ask_pdf_path(parent, options.title or report.title)
    return (path, options) if path and options else None


def ask_pdf_path(parent: QWidget, name: str) -> Path | None:
    return ask_save_path(parent, "Export PDF", f"{name.replace('“', '').replace('”', '')}.pdf", "PDF (*.pdf)")


def remembered_options() -> PdfOptions:
    """The author, logo and paper of the last export."""
    saved = settings()
    american = QLocale().measurementSystem() == QLocale.MeasurementSystem.ImperialUSSystem
    letter = saved.value("pdf/paper", "Letter" if american else "A4") == "Letter"
    logo = Path(str(saved.value("pdf/logo", "")))
    return PdfOptions(
        "", str(saved.value("pdf/author", "")), logo if logo.is_file() else None, "Letter" if letter else "A4"
    )


class PdfDialog(QDialog):
    def __init__(self, parent: QWidget, report: Report) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export PDF")
        last = remembered_options()
        self.title, self.author = QLineEdit(report.title), QLineEdit(last.author)
        self.title.setCursorPosition(0)
        self.author.setPlaceholderText("Your name or laboratory")
        self.paper = QComboBox()
        self.paper.addItems(get_args(Paper))
        self.paper.setCurrentText(last.paper)
        self.findings = FindingsView()
        self._logo: Path | None = None
        self._logo_name = ElidedLabel()
        self._remove_logo = button("Remove", lambda: self.set_logo(None), "quiet")
        choose = button("Choose…", self._choose_logo)
        choose.setAccessibleName("Choose a logo")
        logo = row(self._logo_name, self._remove_logo, choose)
        logo.setStretch(0, 1)
        self.sections = _section_list(report)
        form = QFormLayout()
        form.setVerticalSpacing(10)
        form.addRow("&Title", self.title)
        form.addRow("&Author", self.author)
        form.addRow("Logo", logo)
        form.addRow("&Paper", self.paper)
        if len(report.sections) > 1:
            form.addRow("&Sections", self.sections)
            form.addRow(
                "",
                Label("The first section holds the warnings, so it is always included.", "muted", wrap=False),
            )
        export = button("Export…", self.accept, "primary")
        buttons = row(STRETCH, button("Cancel", self.reject), export)
        self.setLayout(column(form, self.findings, STRETCH, buttons, spacing=12, margins=(20, 18, 20, 16)))
        export.setDefault(True)
        self.setMinimumWidth(520)
        self.set_logo(last.logo)

    def options(self) -> PdfOptions:
        items = [self.sections.item(at) for at in range(self.sections.count())]
        left_out = (
            item.data(Qt.ItemDataRole.UserRole)
            for item in items
            if item.checkState() == Qt.CheckState.Unchecked
        )
        paper = get_args(Paper)[self.paper.currentIndex()]
        return PdfOptions(
            self.title.text().strip(), self.author.text().strip(), self._logo, paper, frozenset(left_out)
        )

    def accept(self) -> None:
        options, saved = self.options(), settings()
        for key, value in {
            "author": options.author,
            "logo": options.logo or "",
            "paper": options.paper,
        }.items():
            saved.setValue(f"pdf/{key}", str(value))
        super().accept()

    def set_logo(self, path: Path | None) -> None:
        self.findings.clear()
        try:
            if path:
                read_logo(path)
            self._logo = path
        except Refusal as refusal:
            self.findings.show_finding(refusal.finding)
        self._logo_name.setText(self._logo.name if self._logo else "None")
        self._remove_logo.setVisible(self._logo is not None)

    def _choose_logo(self) -> None:
        for path in ask_open_paths(self, "Choose a logo", "Images (*.png *.jpg *.jpeg *.svg)", several=False):
            self.set_logo(path)


def _section_list(report: Report) -> QListWidget:
    sections = Ticks()
    titles = {section.key: section.title for section in report.sections}
    if any(section.details for section in report.sections):
        titles[APPENDIX] = "Appendix, with the long tables"
    for at, (key, title) in enumerate(titles.items()):
        item = QListWidgetItem(title, sections)
        item.setData(Qt.ItemDataRole.UserRole, key)
        item.setCheckState(Qt.CheckState.Checked)
        if at == 0:
            item.setFlags(Qt.ItemFlag.ItemIsEnabled)
    sections.setSpacing(2)
    sections.setFixedHeight(min(sections.count(), 10) * (sections.sizeHintForRow(0) + 4) + 8)
    return sections
