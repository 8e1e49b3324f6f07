"""How a model's features were found in another dataset."""

from dataclasses import dataclass

import numpy as np

from confomics.arrays import Bools
from confomics.data.dataset import take
from confomics.data.matching import Matching

LACKING = "not measured"


@dataclass(frozen=True)
class Matches:
    """The tuples have an entry for each feature that was not simply found under its own name."""

    by_name: int
    features: tuple[str, ...]
    symbols: tuple[str, ...]
    sources: tuple[str, ...]  # The dataset's names for it, joined.
    ways: tuple[str, ...]


def matches_of(matching: Matching, symbols: tuple[str, ...], lacking: Bools) -> Matches | None:
    """None where every feature is there by name."""
    if not len(others := np.flatnonzero(matching.renamed | lacking)):
        return None
    others = others[np.argsort(lacking[others], kind="stable")]
    found = [at for at in others.tolist() if not lacking[at]]
    absent = len(others) - len(found)
    return Matches(
        len(lacking) - len(others),
        take(tuple(matching.features), others),
        take(symbols, others) if symbols else ("",) * len(others),
        (*(", ".join(matching.sources(at)) for at in found), *[""] * absent),
        (*(matching.ways[at] for at in found), *[LACKING] * absent),
    )
