"""Messages that sit beside their cause. An icon shows the severity as well as a colour."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from confomics import Finding, gravest_first
from confomics_desktop.widgets.icons import IconView
from confomics_desktop.widgets.layouts import STRETCH, clear, column, row
from confomics_desktop.widgets.text import Label


class Notice(QFrame):
    """`severity` is a finding's, or "good"."""

    def __init__(self, severity: str, message: str, remedy: str = "", *beside: QWidget) -> None:
        super().__init__()
        self.setProperty("severity", severity)
        self.setAccessibleName(f"{severity}: {message} {remedy}".strip())
        texts = [Label(message), *([Label(remedy, "muted")] if remedy else [])]
        for text in texts:
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        sign = IconView(severity, "accent" if severity == "info" else severity)
        signs = [sign, STRETCH] if remedy and not beside else [sign]
        layout = row(column(*signs), column(*texts, spacing=2), *beside, spacing=10, margins=(12, 9, 12, 9))
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.setSizePolicy(self.sizePolicy().horizontalPolicy(), self.sizePolicy().Policy.Maximum)


class FindingsView(QWidget):
    """The gravest first. It takes no room while it has none."""

    def __init__(self, findings: Iterable[Finding] = (), parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.findings: tuple[Finding, ...] = ()
        self._notices = column(spacing=6)
        self.setLayout(self._notices)
        self.set_findings(findings)

    def set_findings(self, findings: Iterable[Finding]) -> None:
        ordered = gravest_first(findings)
        if ordered != self.findings:
            self.findings = ordered
            clear(self._notices)
            for finding in ordered:
                self._notices.addWidget(Notice(finding.severity, finding.message, finding.remedy))
        if not ordered or self.parentWidget():  # Showing it without a parent would open a window.
            self.setVisible(bool(ordered))

    def show_finding(self, finding: Finding) -> None:
        """Fits the `failed` argument of a job."""
        self.set_findings([finding])

    def clear(self) -> None:
        self.set_findings(())
