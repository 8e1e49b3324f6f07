"""What went wrong and where in the code. Exception messages can quote patient data, so none is logged."""

import time
import traceback
from contextlib import suppress
from pathlib import Path

from confomics import Finding, Refusal, __version__
from confomics_desktop.locations import log_path

_MOST_BYTES = 1_000_000


def _write(record: str) -> None:
    path = log_path()
    with suppress(OSError):  # The disk may be the very thing that failed.
        path.parent.mkdir(parents=True, exist_ok=True)
        full = path.exists() and path.stat().st_size > _MOST_BYTES
        with path.open("w" if full else "a", encoding="utf-8") as file:
            print(time.strftime("%Y-%m-%d %H:%M:%S"), __version__, record, file=file)


def explain(error: BaseException) -> Finding:
    """What to tell the user about any exception. Those that are no refusal of their input are logged."""
    if isinstance(error, Refusal):
        return error.finding
    places = "".join(
        f"\n  {'/'.join(Path(frame.f_code.co_filename).parts[-2:])}:{line} in {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    )
    _write(type(error).__name__ + places)
    if isinstance(error, MemoryError):
        return Finding(
            "out-of-memory",
            "error",
            "This computer ran out of memory. Everything finished earlier is safe.",
            "Close other programs, or use fewer samples or features, and try again.",
        )
    return Finding(
        "unexpected",
        "error",
        "Confomics met a fault of its own and stopped this step. Everything finished earlier is safe.",
        "Try again, or with other settings. Help > Show log has a record to report, with none of your data.",
    )
