"""One file's measurements, before they are put together with the other files."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from confomics.arrays import Matrix
from confomics.data.dataset import Block, Columns
from confomics.findings import Finding


@dataclass
class Part:
    """Names are as the file has them, and may repeat."""

    name: str
    values: Matrix
    samples: Sequence[str]
    features: Sequence[str]
    annotations: Columns = field(default_factory=dict)
    feature_annotations: Columns = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    has_ids: bool = True  # False if the samples are only counted.
    value_kind: str = ""  # What the reader knows the values to be, if it does.
    blocks: tuple[Block, ...] = ()
    absent: float = math.nan  # What a feature is worth that the file does not list: 0 for taxa or mutations.


def infinities(name: str, count: int) -> list[Finding]:
    message = f"In “{name}”, infinite values ({count:,}) are read as missing."
    remedy = "They often come from the logarithm of 0; if so, import the values from before that step."
    return [Finding("infinite-values", "warning", message, remedy)] if count else []
