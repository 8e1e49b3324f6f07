"""The progress of the running job, with the time left."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from confomics_desktop import jobs
from confomics_desktop.widgets.buttons import button
from confomics_desktop.widgets.layouts import column, row
from confomics_desktop.widgets.progress_bar import ProgressBar
from confomics_desktop.widgets.text import ElidedLabel
from confomics_desktop.wording import time_left


class JobStatus(QWidget):
    """Follows the runs, and the changes to the project while no run is going."""

    def __init__(self, runs: jobs.Queue, writes: jobs.Queue) -> None:
        super().__init__()
        self._runs, self._writes = runs, writes
        self._job: jobs.Job | None = None
        self._started, self._share, self._step = 0.0, 0.0, ""
        self._title, self._bar = ElidedLabel(), ProgressBar()
        self._doing, self._queued, self._time_left = (ElidedLabel("", "muted") for _ in range(3))
        self.cancel_button = button("Cancel", self.cancel, "quiet")
        ending = row(self._time_left, self.cancel_button, spacing=0)
        ending.setStretch(0, 1)
        parts = (self._title, self._doing, self._bar, ending, self._queued)
        self.setLayout(column(*parts, spacing=4, margins=(6, 0, 0, 4)))
        self._clock = QTimer(self, interval=1000)
        self._clock.timeout.connect(self._show)
        for queue in (runs, writes):
            queue.changed.connect(self._follow)
        self._show()

    def cancel(self) -> None:
        if self._runs.jobs:
            self._runs.cancel(self._runs.jobs[0])

    def _follow(self) -> None:
        job = next(iter(self._runs.jobs + self._writes.jobs), None)
        if job is not self._job:
            if self._job:
                self._job.progressed.disconnect(self._progressed)
                self._clock.stop()
            self._job, self._started, self._share, self._step = job, time.monotonic(), 0.0, ""
            if job:
                job.progressed.connect(self._progressed)
                self._clock.start()
        self._show()

    def _progressed(self, share: float, step: str) -> None:
        self._share, self._step = share, step
        self._show()

    def _show(self) -> None:
        job, waiting = self._job, len(self._runs.jobs) - 1
        elapsed = time.monotonic() - self._started
        self.setVisible(bool(job))
        self._title.setText(job.title if job else "")
        self._doing.setText(self._step)
        self._queued.setText(f"{waiting} more in the queue")
        self._queued.setVisible(waiting > 0)
        self._time_left.setText(time_left(elapsed, self._share))
        self._bar.set_share(self._share)
        self.cancel_button.setVisible(bool(self._runs.jobs))
