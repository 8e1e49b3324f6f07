"""What each of several omics does for a model."""

from dataclasses import dataclass

from confomics.results.worth import Contest

ALL_BLOCKS = "All"


@dataclass(frozen=True)
class BlockWorth:
    """Each tuple has an entry for every block."""

    patients: tuple[int, ...]  # Labelled, and measured.
    weights: tuple[float, ...]  # Shares of the squared slopes of the fit's output.
    contest: Contest | None  # Its gains are those of all blocks over all but one, in the blocks' order.


def alone(name: str) -> str:
    return f"{name} alone"
