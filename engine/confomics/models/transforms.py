"""Changes of scale. Each works on one sample alone and learns nothing from the others."""

import numpy as np

from confomics.arrays import Floats, Matrix
from confomics.findings import Refusal
from confomics.parallel import blocks, in_parallel
from confomics.progress import SILENT, Progress

_VALUES_PER_BLOCK = 500_000

TRANSFORMS = {
    "none": "None",
    "log": "Log",
    "log-cpm": "Log counts per million",
    "rank": "Ranks within each sample",
}
# A panel's own: each is another transform, less the sample's mean over the panel.
CENTRED = {"centred": "none", "log-centred": "log"}


def transform(name: str, values: Matrix, floor: float, progress: Progress = SILENT) -> Matrix:
    """`floor` is where the log turns linear, so that zeros and negative values have a place."""
    if name == "none":
        return values
    if name in CENTRED:
        values = transform(CENTRED[name], values, floor, progress)
        counts = np.count_nonzero(~np.isnan(values), axis=1).clip(1)
        return values - (np.nansum(values, axis=1, dtype=np.float64) / counts).astype(values.dtype)[:, None]
    result = np.empty_like(values)

    def fill(rows: slice) -> None:
        block = values[rows]
        if name == "log":
            result[rows] = np.copysign(np.log2(1 + np.abs(block).astype(np.float64) / floor), block)
        elif name == "log-cpm":
            result[rows] = _log_cpm(block)
        else:
            result[rows] = [mid_ranks(row) for row in block]

    in_parallel(fill, blocks(len(values), _VALUES_PER_BLOCK // values.shape[1]), progress)
    return result


def _log_cpm(counts: Matrix) -> Floats:
    if (counts < 0).any():
        raise Refusal(
            "negative-counts",
            "The log-CPM transform needs counts, and these data hold negative values.",
            "Load the raw counts, or choose another transform.",
        )
    totals = np.nansum(counts, axis=1, keepdims=True, dtype=np.float64)
    return np.log2(1 + counts * (1e6 / np.where(totals > 0, totals, 1)))


def mid_ranks(sample: Floats) -> Floats:
    """From 0 to 1 among the sample's own values; ties share their mean rank."""
    present = ~np.isnan(sample)
    _, position, ties = np.unique(sample[present], return_inverse=True, return_counts=True)
    ranks = np.full(len(sample), np.nan)
    ranks[present] = (np.cumsum(ties) - ties / 2)[position] / max(1, len(position))
    return ranks
