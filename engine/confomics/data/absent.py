"""Files that list only what was found, such as taxa or mutated genes, beside a model that knows more."""

import re
from collections.abc import Sequence

import numpy as np

from confomics.data import limits
from confomics.data.block_names import by_block, names_block
from confomics.data.readers import names
from confomics.data.readers.part import Part
from confomics.findings import Finding, counted

_TAXON = "taxon"
_MOSTLY = 0.8


def add_absent(parts: Sequence[Part], known: Sequence[str]) -> None:
    """A model's taxon that a new profile does not list was not found in it, and is 0."""
    listing_only = [part for part in parts if part.absent == 0]
    if not listing_only or not known:
        return
    measured = set().union(*(part.features for part in parts if part.absent != 0))
    blocks = {
        name: own
        for name, own in by_block(known).items()
        if not name or len(measured.intersection(own)) < _MOSTLY * len(own)
    }
    if "" in blocks:  # Features without a block's name may be of several omics.
        blocks[""] = [feature for feature in blocks[""] if feature not in measured]
    forms = {feature: _form(feature) for own in blocks.values() for feature in own}
    for part in listing_only:
        own_forms = set(map(_form, names.spread(part.features)))
        fitting = {name: [it for it in own if forms[it] in own_forms] for name, own in blocks.items()}
        wanted = _own_block(part, {name: own for name, own in fitting.items() if own}, own_forms == {_TAXON})
        listed = set(part.features)
        _pad(part, [feature for feature in wanted if feature not in listed])


def _form(feature: str) -> str:
    if re.match("[a-z]__", feature):
        return _TAXON
    return "id" if names.is_accession(feature) else "words" if " " in feature else "symbol"


def _own_block(part: Part, blocks: dict[str, list[str]], unmistakable: bool) -> list[str]:
    """Nothing where it is in doubt: a missing feature is refused, but a false zero would be used."""
    listed = set(part.features)
    named = [own for name, own in blocks.items() if name and names_block(part.name, name)]
    fitting = named or list(blocks.values())
    sure = len(fitting) == 1 and (named or unmistakable or not listed.isdisjoint(fitting[0]))
    return fitting[0] if sure else []


def _pad(part: Part, absent: list[str]) -> None:
    if not absent:
        return
    limits.check_values(part.name, len(part.samples) * (len(part.features) + len(absent)))
    part.values = np.pad(part.values, ((0, 0), (0, len(absent))))
    part.features = [*part.features, *absent]
    part.feature_annotations = {
        title: (*cells, *[""] * len(absent)) for title, cells in part.feature_annotations.items()
    }
    message = f"“{part.name}” does not list {counted(len(absent), 'feature')} of the model: they count as 0."
    part.findings.append(Finding("absent-features", "info", message))
