"""Features that share one name get names, and values, that do not depend on their order in the file."""

import re
from collections import defaultdict

import numpy as np

from confomics.data.block_names import without_block
from confomics.data.readers import names
from confomics.data.readers.part import Part
from confomics.findings import Finding, listing

_RANK = re.compile(r" \((?:\d+\w\w )?highest of \d+\)$")


def without_rank(name: str) -> str:
    return _RANK.sub("", name) if name.endswith(")") else name


def as_typed(part: Part) -> list[str]:
    """The features' names without the marks that tell repeats and blocks apart."""
    typed = list(map(without_block, part.features) if part.blocks else part.features)
    if ")" not in "".join(typed):
        return typed
    typed = list(map(without_rank, typed))
    for at, name in enumerate(typed):
        if name.endswith(")"):
            stem, _, mark = name[:-1].rpartition(" (")
            if stem and any(cells[at] == mark for cells in _id_columns(part)):
                typed[at] = stem
    return typed


def _id_columns(part: Part) -> list[tuple[str, ...]]:
    return [cells for title, cells in part.feature_annotations.items() if names.is_id_heading(title)]


def settle_repeats(part: Part) -> None:
    """Another id in the file tells repeats apart. Without one, each sample's values are put in order."""
    typed = part.features
    repeated = set(names.made_unique(typed)[1])
    if not repeated:
        return
    groups: dict[str, list[int]] = defaultdict(list)
    for at, name in enumerate(typed):
        if name in repeated:
            groups[name].append(at)
    id_columns = _id_columns(part)
    features, ranked = list(typed), {}
    for name, group in groups.items():
        other_ids = ([cells[at] for at in group] for cells in id_columns)
        marks = next((ids for ids in other_ids if len(set(ids) - {""}) == len(group)), None)
        if marks is None:
            marks = [_rank(place, len(group)) for place in range(1, len(group) + 1)]
            part.values[:, group] = -np.sort(-part.values[:, group], axis=1)  # Missing values go last.
            ranked[name] = group
        for at, mark in zip(group, marks, strict=True):
            features[at] = f"{name} ({mark})"
    part.features = names.made_unique(features)[0]
    part.feature_annotations = {
        title: _where_agreed(cells, list(ranked.values()))
        for title, cells in part.feature_annotations.items()
    }
    if told_apart := [name for name in groups if name not in ranked]:
        message = f"Features that share a name are told apart by another id: {listing(told_apart)}."
        part.findings.append(Finding("features-told-apart", "info", message))
    if ranked:
        message = (
            f"Some features share a name: {listing(list(ranked))}. Their order may differ in another file, "
            "so they are kept as each sample's highest value under that name, its second highest, and so on."
        )
        remedy = "To keep them as they are, give each a name of its own, such as its probe id."
        part.findings.append(Finding("features-ranked", "info", message, remedy))


def _rank(place: int, size: int) -> str:
    ending = "th" if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"highest of {size}" if place == 1 else f"{place}{ending} highest of {size}"


def _where_agreed(cells: tuple[str, ...], groups: list[list[int]]) -> tuple[str, ...]:
    """A rank is no longer one row of the file, so it keeps only what is true of all the rows."""
    doubtful = {at for group in groups if len({cells[at] for at in group}) > 1 for at in group}
    return tuple("" if at in doubtful else cell for at, cell in enumerate(cells)) if doubtful else cells
