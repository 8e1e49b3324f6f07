"""Drives the real window as a person would: with clicks, keys, drops and dialogs."""

import time
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLabel, QLineEdit

from confomics_desktop import jobs
from confomics_desktop.app import create_application
from confomics_desktop.renderers import turns
from confomics_desktop.window import MainWindow


def pause(seconds):
    """Unlike QTest.qWait, this lets other threads have the interpreter."""
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        pause(0.005)


def settle():
    quiet = 0
    while quiet < 3:
        wait_until(lambda: jobs.idle() and turns.idle())
        pause(0.002)
        quiet = quiet + 1 if jobs.idle() and turns.idle() else 0


def words(widget):
    return "\n".join(label.text() for label in widget.findChildren(QLabel) if label.isVisibleTo(widget))


def press(widget, text):
    """Click the one visible button with this text or accessible name."""
    (found,) = [
        button
        for button in widget.findChildren(QAbstractButton)
        if button.isVisibleTo(widget) and text in (button.text().replace("&", ""), button.accessibleName())
    ]
    assert found.isEnabled(), f"“{text}” is disabled:\n{words(widget)}"
    QTest.mouseClick(found, Qt.MouseButton.LeftButton, pos=QPoint(10, found.height() // 2))


@contextmanager
def answering(*answers):
    """Each answer is the text of a button, or a function, for the next dialog that opens."""
    left, seen, faults = list(answers), [], []

    def look():
        dialog = QApplication.activeModalWidget()
        if dialog and not any(dialog is earlier for earlier in seen):
            seen.append(dialog)
            QTimer.singleShot(0, lambda: answer(dialog))

    def answer(dialog):
        try:
            reply = left.pop(0)
            press(dialog, reply) if isinstance(reply, str) else reply(dialog)
        except Exception as fault:
            faults.append(fault)
            dialog.reject()

    timer = QTimer(interval=5)
    timer.timeout.connect(look)
    timer.start()
    try:
        yield
    finally:
        timer.stop()
    assert not faults, faults
    assert not left, "a dialog did not open"


def file_named(path):
    def choose(dialog):
        assert isinstance(dialog, QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    return choose


def open_window(size=(1366, 700)):
    """That is what a title bar and a task bar leave of a screen of 1366 x 768."""
    create_application()
    window = MainWindow()
    window.resize(*size)
    window.show()
    window.perform(lambda _: None)
    settle()
    return User(window)


class User:
    def __init__(self, window):
        self.window = window

    @property
    def page(self):
        return self.window.page

    def names(self, kind):
        return [entry.name for entry in self.window.workspace.entries(kind)]

    def stored_run(self):
        return self.window.workspace.project.run(self.window.entry.id)

    def press(self, text):
        press(self.window, text)
        settle()

    def unfold(self, fold):
        self.press(fold.toggle.text())

    def menu(self, text):
        (action,) = [
            it for it in self.window.menuBar().findChildren(QAction) if it.text().replace("&", "") == text
        ]
        assert action.isEnabled()
        action.trigger()
        settle()

    def show(self, kind, position=-1):
        self.window.go_to(self.window.workspace.entries(kind)[position].id)
        settle()

    def drop(self, *paths):
        files = QMimeData()
        files.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        how = (Qt.DropAction.CopyAction, files, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(self.window, QDragEnterEvent(QPoint(500, 300), *how))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(500, 300), *how))
        settle()

    def choose(self, control, value):
        control.choose(value)
        settle()
        assert control.value == value

    def ask(self, files, outcome, patient=None, features="all"):
        """From files to the answered question. Without `patient`, the wizard's proposal stays."""
        self.drop(*files)
        self.press("Next")
        step = self.page.question
        self.choose(step.outcome, outcome)
        if patient:
            self.choose(step.study.patient, patient)
        self.choose(step.study.features, features)
        return step

    def review(self, level=None, guarantee=None, **advanced):
        """From the question to the last step."""
        self.press("Next")
        if level:
            self.press(level)
        if guarantee:
            self.choose(self.page.confidence.guarantee, guarantee)
        self.press("Next")
        if advanced:
            self.press("Advanced")
        for name, value in advanced.items():
            self.page.review.advanced.controls[name].choose(value)
            settle()

    def run(self, action="Run analysis"):
        self.press(action)
        assert self.window.entry, words(self.window)
        return self.stored_run() if self.window.entry.kind == "analysis" else None

    def analyse(self, files, outcome, patient=None, **settings):
        self.ask(files, outcome, patient)
        self.review(**settings)
        return self.run()

    def tab(self, name):
        tabs = self.page.tabs
        tabs.setCurrentIndex([tabs.tabText(at) for at in range(tabs.count())].index(name))
        settle()
        return tabs.currentWidget()

    def screenshot(self, path):
        settle()
        self.window.grab().save(str(path))

    def export_pdf(self, path):
        self.page.export_pdf(path)
        settle()
