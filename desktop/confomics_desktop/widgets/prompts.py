"""Small dialogs that ask for a decision, a text or a choice."""

from typing import Any

from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit, QWidget

from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.inputs import Options, TickList
from confomics_desktop.widgets.layouts import STRETCH, Part, column, fit_to_width, row
from confomics_desktop.widgets.text import Label


class Prompt(QDialog):
    def __init__(
        self, parent: QWidget, question: str, parts: list[Part], yes: str, no: str = "Cancel"
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Confomics")
        self.yes_button, self.no_button = button(yes, self.accept, "primary"), button(no, self.reject)
        choices = row(STRETCH, self.no_button, self.yes_button)
        self.setLayout(
            column(Label(question, "heading"), *parts, 6, choices, spacing=10, margins=(20, 18, 20, 16))
        )
        self.yes_button.setDefault(True)
        fit_to_width(self, 520)

    def ask(self, focus: QWidget | None = None) -> bool:
        (focus or self.yes_button).setFocus()
        accepted = bool(self.exec())
        self.deleteLater()
        return accepted


def confirm(
    parent: QWidget, question: str, detail: str, yes: str, no: str = "Cancel", *options: QWidget
) -> bool:
    """For what cannot be undone: Enter and Escape both give the harmless answer."""
    prompt = Prompt(parent, question, [Label(detail), *options], yes, no)
    prompt.no_button.setDefault(True)
    prompt.yes_button.setProperty("harmful", True)
    prompt.yes_button.style().polish(prompt.yes_button)
    return prompt.ask(prompt.no_button)


def ask_name(parent: QWidget, name: str) -> str | None:
    box = QLineEdit(name)
    box.setAccessibleName("Name")
    box.selectAll()
    return (box.text().strip() or None) if Prompt(parent, "Rename", [box], "Rename").ask(box) else None


def ask_note(parent: QWidget, note: str) -> str | None:
    box = QPlainTextEdit(note, tabChangesFocus=True)
    box.setAccessibleName("Note")
    box.setFixedHeight(140)
    aside = Label("It stays in the project, and is in no report or exported model.", "muted")
    return box.toPlainText().strip() if Prompt(parent, "Note", [box, aside], "Save").ask(box) else None


def ask_several(parent: QWidget, question: str, options: Options, ticked: list) -> tuple[Any, ...]:
    """Two or more of the options, or none."""
    ticks = TickList(most_rows=12)
    ticks.setAccessibleName(question)
    ticks.set_options(options)
    prompt = Prompt(parent, question, [Label("Tick two or more.", "muted"), ticks], "Show")
    ticks.changed.connect(lambda: prompt.yes_button.setEnabled(len(ticks.ticked) >= 2))
    ticks.tick(ticked)
    return ticks.ticked if prompt.ask(ticks) else ()
