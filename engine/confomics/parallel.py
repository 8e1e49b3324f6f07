"""Spreading independent work over the cores."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from typing import Any, TypeVar

from confomics.progress import SILENT, Progress

T = TypeVar("T")
R = TypeVar("R")

_SECONDS_BETWEEN_CHECKS = 0.1
_worker = threading.local()


@cache
def cores() -> int:
    from joblib import cpu_count

    return int(cpu_count())


class _OneBlasThread:
    """The limit is process-wide, so the first caller sets it and the last one lifts it."""

    def __init__(self) -> None:
        self._lock, self._callers = threading.Lock(), 0
        self._pools: Any = None

    def __enter__(self) -> None:
        from threadpoolctl import ThreadpoolController

        with self._lock:
            if not self._callers:
                self._pools = self._pools or ThreadpoolController()
                self._limit = self._pools.limit(limits=1, user_api="blas")
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                self._limit.restore_original_limits()


_ONE_BLAS_THREAD = _OneBlasThread()


def free_cores() -> int:
    """How many threads the caller may start: one inside `in_parallel`, whose workers fill the cores."""
    return 1 if getattr(_worker, "busy", False) else cores()


def in_parallel(
    work: Callable[[T], R], items: Sequence[T], progress: Progress = SILENT, most: int | None = None
) -> list[R]:
    """`work` for each item, in order, on at most `most` threads. It suits work that releases the GIL."""
    threads = min(free_cores(), len(items), most or len(items))
    if threads <= 1:
        return [work(item) for item in progress.over(items)]

    def task(item: T) -> R:
        _worker.busy = True
        progress.check()
        return work(item)

    def result(future: Future[R]) -> R:
        while not wait([future], _SECONDS_BETWEEN_CHECKS).done:
            progress.check()
        return future.result()

    with _ONE_BLAS_THREAD:
        pool = ThreadPoolExecutor(threads)
        try:
            return [result(future) for future in progress.over([pool.submit(task, item) for item in items])]
        finally:
            # Cancelled work stops at its next check, and nobody waits for that.
            pool.shutdown(wait=not progress.cancelled.is_set(), cancel_futures=True)


def blocks(length: int, size: int) -> list[slice]:
    size = max(1, size)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
