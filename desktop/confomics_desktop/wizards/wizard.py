"""The frame that every wizard shares: numbered steps, Back and Next."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QFrame, QPushButton, QStackedWidget, QToolButton, QWidget

from confomics import Finding, Progress
from confomics_desktop import jobs
from confomics_desktop.renderers.turns import in_turn
from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.findings import FindingsView
from confomics_desktop.widgets.layouts import column, row, tab_stops
from confomics_desktop.widgets.text import ElidedLabel

T = TypeVar("T")


class Step(QWidget):
    changed = Signal()
    title = ""
    wanted = True

    def obstacle(self) -> str:
        """What is still needed before going on, or nothing."""
        return ""

    def enter(self) -> None:
        pass

    def leave(self) -> None:
        """Called on going forward."""

    def take_files(self, paths: Sequence[Path]) -> bool:
        return False


class Latest(QObject, Generic[T]):
    """Side work of which only the last request counts. While that is under way there is no value."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.value: T | None = None
        self.failure: Finding | None = None
        self._job: jobs.Job | None = None
        self._next: Callable[[Progress], T] | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None

    def request(self, work: Callable[[Progress], T] | None) -> None:
        self.value = self.failure = None
        self._next = work
        if self._job:
            self._job.cancel()  # The next waits for its end, so that quick changes do not pile up threads.
        else:
            self._start_next()

    def _start_next(self) -> None:
        work, self._next, self._job = self._next, None, None
        if work:
            self._job = jobs.start(work, self, partial(self._end, "value"), partial(self._end, "failure"))
            self._job.ended.connect(self._start_next)

    def _end(self, field: str, result: Any) -> None:
        setattr(self, field, result)
        self.changed.emit()


class Wizard(QWidget):
    submitted = Signal(object)  # A Request.
    left = Signal(object)  # Without running: the id of the entry to show instead, if any.

    def __init__(self, title: str, steps: Sequence[Step], action: str) -> None:
        super().__init__()
        self.title, self.steps, self._action = title, steps, action
        self.problem = FindingsView()
        self.problem.setContentsMargins(24, 8, 24, 0)
        self._stack = QStackedWidget()
        self._chips = {step: button("", partial(self.go_to, step), "step") for step in steps}
        self._position = self._furthest = 0
        self.hint = ElidedLabel("", "muted")
        self.hint.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.close_button = button("Close", self._close)
        self.back_button = button("Back", self._go_back)
        self.back_button.setShortcut(QKeySequence("Alt+Left"))
        self.next_button = button("Next", self._go_on, "primary")
        self.next_button.setMinimumWidth(120)
        heading = ElidedLabel(title, "title")
        bar = QFrame()
        bar.setObjectName("bar")
        controls = row(
            self.close_button, self.hint, 4, self.back_button, self.next_button, margins=(24, 8, 24, 8)
        )
        controls.setStretch(1, 1)
        bar.setLayout(controls)
        for step, chip in self._chips.items():
            chip.setCheckable(True)
            self.destroyed.connect(step.deleteLater)
            step.changed.connect(self.update_controls)
        top = row(heading, *self._chips.values(), spacing=2, margins=(24, 12, 24, 0))
        top.setStretch(0, 1)
        self.setLayout(column(top, self.problem, self._stack, bar, spacing=0))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        in_turn(self, self._show_step)
        self.update_controls()

    @property
    def step(self) -> Step:
        return self.steps[self._position]

    def submit(self) -> None:
        raise NotImplementedError

    def left_behind(self) -> int | None:
        """The entry to show if the wizard is closed."""
        return None

    def take_files(self, paths: Sequence[Path]) -> bool:
        return self.step.take_files(paths)

    def go_to(self, target: Step) -> None:
        for step in self.steps[self._position : self.steps.index(target)]:
            if step.wanted:
                step.leave()
        self._position = self.steps.index(target)
        self._furthest = max(self._furthest, self._position)
        self.problem.clear()
        self._show_step()
        self.setFocus()

    def update_controls(self) -> None:
        wanted = [step for step in self.steps if step.wanted]
        for step, chip in self._chips.items():
            chip.setVisible(step.wanted)
        clear_so_far = True
        for number, step in enumerate(wanted, 1):
            chip = self._chips[step]
            chip.setText(f"{number}  {step.title}")
            chip.setChecked(step is self.step)
            behind = self.steps.index(step) <= self._position
            chip.setEnabled(behind or (clear_so_far and self.steps.index(step) <= self._furthest))
            clear_so_far = clear_so_far and not step.obstacle()
        due = wanted if self.step is wanted[-1] else [self.step]
        obstacle = next(filter(None, (step.obstacle() for step in due)), "")
        self.hint.setText(obstacle)
        self.back_button.setEnabled(self.step is not wanted[0])
        self.next_button.setEnabled(not obstacle)
        self.next_button.setText(self._action if self.step is wanted[-1] else "Next")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            focused = self.focusWidget()
            (focused if isinstance(focused, QPushButton | QToolButton) else self.next_button).click()
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Qt would go in the order in which the controls were made, and reach the step's own last."""
        ends = (self.next_button, self.back_button, self.close_button, *self._chips.values())
        stops, focused = [stop for part in (self.step, *ends) for stop in tab_stops(part)], self.focusWidget()
        if not stops:
            return super().focusNextPrevChild(forward)
        if focused in stops:
            following = stops[(stops.index(focused) + (1 if forward else -1)) % len(stops)]
        elif focused and not (focused.isVisible() and focused.isEnabled()):
            following = self  # No key was pressed, and Enter must still mean Next.
        else:
            following = stops[0 if forward else -1]
        following.setFocus(Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason)
        return True

    def _show_step(self) -> None:
        """A step joins the window only now, because styling them all at once would stall it."""
        if self._stack.indexOf(self.step) < 0:
            self._stack.addWidget(self.step)
        self.step.enter()
        self._stack.setCurrentWidget(self.step)
        self.update_controls()

    def _go_on(self) -> None:
        later = [step for step in self.steps[self._position + 1 :] if step.wanted]
        if later:
            self.go_to(later[0])
        else:
            self.step.leave()
            self.problem.clear()
            self.submit()

    def _go_back(self) -> None:
        self.go_to([step for step in self.steps[: self._position] if step.wanted][-1])

    def _close(self) -> None:
        self.left.emit(self.left_behind())
