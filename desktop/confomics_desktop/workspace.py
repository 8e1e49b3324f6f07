"""The open project. Changes to it take turns on a worker thread."""

from __future__ import annotations

import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Signal

from confomics import SUFFIX, Entry, Finding, Kind, Progress, Refusal
from confomics_desktop import jobs, recent
from confomics_desktop.locations import untitled_folder

if TYPE_CHECKING:
    from confomics import Project

T = TypeVar("T")


class Workspace(QObject):
    """The first thing to be saved makes an untitled project, so that nobody has to name a file first."""

    changed = Signal()
    replaced = Signal()  # By another project, or by none.
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.project: Project | None = None
        self.writes = jobs.Queue(self)

    @property
    def untitled(self) -> bool:
        return self.project is None or recent.is_untitled(self.project.path)

    @property
    def title(self) -> str:
        return "Untitled project" if self.project is None or self.untitled else self.project.path.stem

    def entries(self, kind: Kind | None = None) -> tuple[Entry, ...]:
        return self.project.entries(kind) if self.project else ()

    def entry(self, entry_id: object) -> Entry | None:
        return next((entry for entry in self.entries() if entry.id == entry_id), None)

    def change(
        self,
        title: str,
        work: Callable[[Project, Progress], T],
        done: Callable[[T], object] = lambda _: None,
        failed: Callable[[Finding], None] | None = None,
    ) -> None:
        def in_project(progress: Progress) -> T:
            self.project = self.project or _create_untitled()
            return work(self.project, progress)

        self._submit(title, in_project, done, failed)

    def open(self, path: Path | None) -> None:
        """The present project stays open if the other one cannot be read. None starts afresh."""

        def work(_: Progress) -> None:
            from confomics import Project

            opened = Project.open(path) if path else None
            self.close()
            self.project = opened

        self._submit("Opening the project", work, lambda _: self.replaced.emit())

    def save_as(self, path: Path, done: Callable[[], object]) -> None:
        def work(progress: Progress) -> None:
            from confomics import Project

            self.project = self.project or Project.create(path)
            earlier = self.project.path
            self.project.save_as(path, progress)
            if recent.is_untitled(earlier) and self.project.path != earlier:
                earlier.unlink()

        self._submit("Saving the project", work, lambda _: done())

    def discard(self, path: Path) -> None:
        """Delete an untitled project, unless another window has it open."""

        def work(_: Progress) -> None:
            from confomics import Project

            try:
                Project.open(path).close()
            except Refusal as refusal:
                if refusal.finding.code == "already-open":
                    raise
            path.unlink(missing_ok=True)

        self._submit("Deleting the project", work, lambda _: None)

    def close(self) -> None:
        if project := self.project:
            empty = self.untitled and not project.entries()
            self.project = None
            project.close()
            if empty:
                project.path.unlink(missing_ok=True)

    def _submit(
        self,
        title: str,
        work: Callable[[Progress], Any],
        done: Callable[[Any], object],
        failed: Callable[[Finding], None] | None = None,
    ) -> None:
        def finish(then: Callable[[Any], object], result: object) -> None:
            if self.project:
                latest = self.entries("analysis") or self.entries()
                recent.remember(self.project.path, latest[-1].name if latest and self.untitled else "")
            then(result)
            self.changed.emit()

        tell = failed or self.failed.emit
        self.writes.submit(title, work, lambda result: finish(done, result), lambda why: finish(tell, why))


def _create_untitled() -> Project:
    from confomics import Project

    folder = untitled_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(
            "cannot-write",
            f"The untitled project could not be saved in {folder}: {error.strerror}.",
            "Choose File > Save project as, and pick another folder.",
        ) from error
    stamp = time.strftime("Untitled %Y-%m-%d %H.%M")
    paths = (folder / f"{stamp}{f' ({number})' if number > 1 else ''}{SUFFIX}" for number in count(1))
    return Project.create(next(path for path in paths if not path.exists()))
