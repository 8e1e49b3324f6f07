"""How much Confomics reads, and refusing early what is past that."""

from typing import NoReturn

from confomics.findings import Refusal

MOST_VALUES = 1_000_000_000
MOST_LINES = 3_000_000
MOST_LONG_LINES = 100_000_000  # With a line for each sample and feature.
MOST_COLUMNS = 3_000_000
MOST_TEXT_CELLS = 30_000_000
MOST_WORKBOOK_CELLS = 100_000_000
MOST_UNPACKED_BYTES = 32 * 2**30
LONGEST_LINE = 64 * 2**20

_BYTES_PER_VALUE = 8  # float32, held twice while the rows are put in order.
_SURELY_FREE = 64 * 2**20
_FORECAST_ERROR = 1.25


def refuse_size(name: str, what: str, limit: int) -> NoReturn:
    raise Refusal(
        "too-large",
        f"“{name}” is too large: Confomics reads at most {limit:,} {what}.",
        "Export fewer features or samples, or check that this is the right file.",
    )


def forecast(so_far: int, share: float) -> int:
    """A cautious estimate for the whole file, from the `share` of its bytes read so far."""
    return max(so_far, int(so_far / max(share, 1e-9) / _FORECAST_ERROR))


def check_values(name: str, values: int, held: int = 0) -> None:
    """`held` of the values are in memory already."""
    if values > MOST_VALUES:
        refuse_size(name, "values", MOST_VALUES)
    check_memory(name, values * _BYTES_PER_VALUE - held * 4)


def check_memory(name: str, needed: int) -> None:
    if needed > _SURELY_FREE and needed > (free := free_memory()):
        raise Refusal(
            "out-of-memory",
            f"Reading “{name}” needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free.",
            "Close other programs, export fewer features, or use a computer with more memory.",
        )


def free_memory() -> int:
    import psutil

    return int(psutil.virtual_memory().available)
