"""The columns that could hold the scores of the user's own model, for the window to offer."""

import math

from confomics.data.dataset import Dataset
from confomics.outcomes.texts import to_number

_EDGE_FEATURES = 100  # A score inside a wide matrix is among its first or last columns.


def score_columns(dataset: Dataset) -> list[str]:
    """Those that hold mostly numbers, and more than two of them."""

    def numeric(texts: set[str]) -> bool:
        return sum(not math.isnan(to_number(text)) for text in texts) > max(2, len(texts) / 2)

    in_sheet = [name for name, texts in dataset.annotations.items() if numeric(set(texts))]
    features = dataset.features
    return list(dict.fromkeys([*in_sheet, *features[:_EDGE_FEATURES], *features[-_EDGE_FEATURES:]]))
