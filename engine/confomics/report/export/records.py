"""The small records that recur in summary.json. Their keys are fixed, whatever the types in memory are."""

from collections.abc import Iterable
from typing import Any

from confomics.conformal.diagnostic import Estimate
from confomics.conformal.metrics import Share

Record = dict[str, Any]


def picked_fields(source: object, *names: str) -> Record:
    return {name: getattr(source, name) for name in names}


def share_record(share: Share) -> Record:
    return picked_fields(share, "value", "low", "high", "hits", "samples", "patients", "by_construction")


def shares_record(named: Iterable[tuple[str, Share]]) -> Record:
    return {name: share_record(share) for name, share in named}


def estimate_record(estimate: Estimate) -> Record:
    return picked_fields(estimate, "value", "low", "high")
