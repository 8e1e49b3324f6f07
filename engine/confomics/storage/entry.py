"""What a project lists. Listing needs none of the content."""

from dataclasses import dataclass
from typing import Literal

SUFFIX = ".confomics"

Kind = Literal["dataset", "analysis", "model", "comparisons", "history"]
LINKS = ("dataset_id", "new_dataset_id", "model_id", "parent_id")


@dataclass(frozen=True)
class Entry:
    """A link holds the id of another entry, and is None once that one is deleted."""

    id: int
    kind: Kind
    name: str
    note: str
    created: str  # ISO 8601, UTC.
    run_kind: str | None  # The `Run.kind` of an analysis.
    dataset_id: int | None
    new_dataset_id: int | None
    model_id: int | None  # The model that an analysis yielded, or that a prediction used.
    parent_id: int | None  # The analysis that this one varies, or the model that this one recalibrates.
