"""Names for the kinds of array that the engine passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]  # Samples in rows; NaN is a missing value.
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Array = NDArray[Any]


def places(among: Ints, rows: Ints) -> Ints:
    """Where each of `rows` stands in `among`."""
    order = np.argsort(among)
    return order[np.searchsorted(among[order], rows)]
