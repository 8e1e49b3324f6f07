"""Progress and cancellation, for work that may run on another thread."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from threading import Event
from typing import TypeVar

T = TypeVar("T")


class Cancelled(Exception):
    """Raised inside the work, at its next report after a cancel."""


@dataclass(frozen=True)
class Progress:
    """`listener` hears the share done (0 to 1) and the name of the step, on any thread."""

    listener: Callable[[float, str], None] | None = None
    cancelled: Event = field(default_factory=Event)
    start: float = 0.0
    end: float = 1.0
    step: str = ""

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def report(self, share: float) -> None:
        self.check()
        if self.listener:
            self.listener(self._overall(share), self.step)

    def part(self, start: float, end: float, step: str = "") -> "Progress":
        """The progress of a step that takes up `start` to `end` of this one."""
        return replace(self, start=self._overall(start), end=self._overall(end), step=step or self.step)

    def steps(self, *weighted: tuple[str, float]) -> list["Progress"]:
        """Consecutive parts, each with its name and its weight."""
        ends = [0.0, *accumulate(weight for _, weight in weighted)]
        return [
            self.part(start / ends[-1], end / ends[-1], step)
            for (step, _), (start, end) in zip(weighted, pairwise(ends), strict=True)
        ]

    def quiet(self) -> "Progress":
        """Still cancellable, for inner work whose caller does the reporting."""
        return replace(self, listener=None)

    def over(self, items: Sequence[T]) -> Iterator[T]:
        for done, item in enumerate(items):
            self.report(done / len(items))
            yield item

    def _overall(self, share: float) -> float:
        return self.start + share * (self.end - self.start)


SILENT = Progress()
