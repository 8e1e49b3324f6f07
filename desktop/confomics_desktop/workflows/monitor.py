"""Watching a model over time: its history, the outcomes that come back, and the cause of an alarm."""

from collections.abc import Callable

from PySide6.QtWidgets import QPlainTextEdit

from confomics import (
    Entry,
    Finding,
    History,
    Progress,
    Project,
    add_outcomes,
    history_entry,
    record_cause,
    save_history,
)
from confomics_desktop.desk import Desk
from confomics_desktop.widgets.dialogs import ask_open_paths
from confomics_desktop.widgets.prompts import Prompt
from confomics_desktop.widgets.text import Label

_EMPTY = "This model has no history yet. It begins with the first samples that you predict in this project."
_AFTER_A_CAUSE = (
    "Say what was wrong and what you did about it, or that the samples were from elsewhere. The alarm then "
    "starts afresh, and later answers can be guaranteed again. If the change is there to stay, adopt the "
    "model instead. Your words go into the quality control report."
)


def show(desk: Desk) -> None:
    def go(entry: Entry | None) -> None:
        if entry:
            desk.window.go_to(entry.id)
        else:
            desk.window.banner.announce("info", _EMPTY)

    desk.with_model(lambda model: desk.read(lambda project, _: history_entry(project, model.id or 0), go))


def outcomes(desk: Desk) -> None:
    if paths := ask_open_paths(desk.window, "Choose a sheet with sample ids and their outcomes"):
        _change(desk, "Adding the outcomes", lambda history: add_outcomes(history, paths))


def cause(desk: Desk) -> None:
    box = QPlainTextEdit(tabChangesFocus=True)
    box.setAccessibleName("Cause")
    box.setFixedHeight(100)
    prompt = Prompt(desk.window, "Record the cause", [Label(_AFTER_A_CAUSE), box], "Record")
    prompt.yes_button.setEnabled(False)
    box.textChanged.connect(lambda: prompt.yes_button.setEnabled(bool(box.toPlainText().strip())))
    if prompt.ask(box):
        text, told = box.toPlainText(), Finding("cause-recorded", "info", "The cause was recorded.")
        _change(desk, "Recording the cause", lambda history: (record_cause(history, text), told))


def _change(desk: Desk, title: str, change: Callable[[History], tuple[History, Finding]]) -> None:
    entry = desk.shown
    assert entry

    def work(project: Project, progress: Progress) -> tuple[Entry, Finding]:
        history, told = change(project.load(entry.id, History, progress))
        return save_history(project, history, entry), told

    def done(changed: tuple[Entry, Finding]) -> None:
        desk.window.go_to(changed[0].id)
        desk.window.banner.announce("good" if changed[1].severity == "info" else "warning", str(changed[1]))

    desk.workspace.change(title, work, done)
