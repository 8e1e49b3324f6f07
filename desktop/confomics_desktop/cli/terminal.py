"""What a command says while it works and when it ends."""

import argparse
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from confomics import Finding, Progress
from confomics_desktop.wording import time_left

_SECONDS_BETWEEN_LINES = 0.2


class Terminal:
    """One for each command. `progress` is shown only to a person, never to a file or a pipe."""

    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self._flags = {each.dest: each.option_strings[0] for each in parser._actions if each.option_strings}
        self._started = self._shown = time.monotonic()
        self._width, self._share = 0, 0.0
        self._lock = threading.Lock()  # Progress is reported from any thread.
        self.progress = Progress(self._show_progress if sys.stderr and sys.stderr.isatty() else None)

    def worded(self, finding: Finding) -> str:
        """With the flags of this command for the settings that the remedy means."""
        flags = [
            self._flags.get(name) or self._flags.get(name.removesuffix("s")) for name in finding.settings
        ]
        known = ", ".join(dict.fromkeys(filter(None, flags)))
        return f"{str(finding).removesuffix('.')} ({known})." if known else str(finding)

    def say(self, text: str) -> None:
        self.clear()
        print(text)

    def warn(self, finding: Finding) -> None:
        self.say(f"{'Note' if finding.severity == 'info' else 'Warning'}: {self.worded(finding)}")

    def clear(self) -> None:
        with self._lock:
            if self._width:
                print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
                self._width = 0

    @contextmanager
    def working(self) -> Iterator[None]:
        """However the work ends, its threads are told to stop and its line is wiped."""
        try:
            yield
        finally:
            self.progress.cancelled.set()
            self.clear()

    def _show_progress(self, share: float, step: str) -> None:
        with self._lock:
            now = time.monotonic()
            if share < self._share - 0.5:  # Further work, which has its own time left.
                self._started = now
            self._share = share
            if now - self._shown < _SECONDS_BETWEEN_LINES:
                return
            parts = (f"{share:4.0%}", step, time_left(now - self._started, share))
            line = "  ".join(filter(None, parts))[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
            self._shown, self._width = now, len(line)
