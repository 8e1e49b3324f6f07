"""Work on other threads. A job ends in exactly one of done, failed and cancelled, on the GUI thread."""

import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal, Slot

from confomics import Cancelled, Finding, Progress
from confomics_desktop.log import explain

T = TypeVar("T")

_SECONDS_BETWEEN_REPORTS = 0.05


class _Mailbox(QObject):
    """Runs what any thread posts to it on the GUI thread."""

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @Slot(object)
    def _deliver(self, call: Callable[[], None]) -> None:
        call()


_mailbox = _Mailbox()
_running: set["Job"] = set()


class Job(QObject):
    progressed = Signal(float, str)
    ended = Signal()  # Its thread has stopped, which after a cancel may take a moment.

    def __init__(
        self,
        work: Callable[[Progress], T],
        owner: QObject,
        done: Callable[[T], None],
        failed: Callable[[Finding], None],
        title: str = "",
    ) -> None:
        super().__init__()
        self.title = title
        self._cancelled = threading.Event()
        self._last_report = (0.0, "")
        self._thread = threading.Thread(target=self._run, args=(work, done, failed), name="job", daemon=True)
        self._owner_watch = owner.destroyed.connect(self.cancel)

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    @Slot()
    def cancel(self) -> None:
        """Takes effect at once: nothing is delivered, although the thread runs on to its next check."""
        self._cancelled.set()

    def start(self) -> None:
        _running.add(self)
        self._thread.start()

    def _run(self, work: Callable[[Progress], Any], done: Callable, failed: Callable) -> None:
        outcome: Callable[[], None] | None
        try:
            outcome = partial(done, work(Progress(self._report, self._cancelled)))
        except Cancelled:
            outcome = None
        except Exception as error:
            outcome = partial(failed, explain(error))
        _mailbox.posted.emit(partial(self._end, outcome))

    def _report(self, share: float, step: str) -> None:
        when, last_step = self._last_report
        if step != last_step or time.monotonic() - when > _SECONDS_BETWEEN_REPORTS:
            self._last_report = (time.monotonic(), step)
            _mailbox.posted.emit(partial(self._announce, share, step))

    def _announce(self, share: float, step: str) -> None:
        if not self.cancelled:
            self.progressed.emit(share, step)

    def _end(self, outcome: Callable[[], None] | None) -> None:
        self._thread.join()
        try:
            if outcome and not self.cancelled:
                QObject.disconnect(self._owner_watch)
                outcome()
        finally:
            _running.discard(self)
            self.ended.emit()


def start(
    work: Callable[[Progress], T],
    owner: QObject,
    done: Callable[[T], None],
    failed: Callable[[Finding], None],
) -> Job:
    """Start side work at once. Nothing is delivered after a cancel, or once `owner` is gone."""
    job = Job(work, owner, done, failed)
    job.start()
    return job


def idle() -> bool:
    return not _running


def cancel_all() -> None:
    for job in _running:
        job.cancel()


class Queue(QObject):
    """Jobs that take turns, because each would fill the cores and the memory."""

    changed = Signal()
    progressed = Signal(float, str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._active: Job | None = None
        self._waiting: deque[Job] = deque()

    @property
    def jobs(self) -> list[Job]:
        """Those still to deliver, the running one first."""
        return [job for job in (self._active, *self._waiting) if job and not job.cancelled]

    def submit(
        self,
        title: str,
        work: Callable[[Progress], T],
        done: Callable[[T], None],
        failed: Callable[[Finding], None],
    ) -> Job:
        job = Job(work, self, done, failed, title)
        job.progressed.connect(self.progressed)
        job.ended.connect(self._on_ended)
        self._waiting.append(job)
        self._advance()
        return job

    def cancel(self, job: Job) -> None:
        job.cancel()
        if job in self._waiting:
            self._waiting.remove(job)
        self.changed.emit()

    def _on_ended(self) -> None:
        self._active = None
        self._advance()

    def _advance(self) -> None:
        if self._active is None and self._waiting:
            self._active = self._waiting.popleft()
            self._active.start()
        self.changed.emit()
