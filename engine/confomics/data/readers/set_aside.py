"""Leaving out samples or features, and saying so."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from confomics.data.dataset import take, take_columns
from confomics.data.readers.part import Part
from confomics.data.readers.vendor import Aside, matching
from confomics.findings import Finding, Refusal, listing


def left_out(file: str, what: str, names: Sequence[str]) -> Finding:
    shown = listing([name if len(name) < 26 else f"{name[:22]}…" for name in dict.fromkeys(names)], 3)
    return Finding("set-aside", "info", f"In “{file}”, {what} are set aside ({len(names):,}): {shown}.")


def apply_rules(part: Part, rules: Sequence[Aside], spared: Collection[str]) -> None:
    for axis, names, columns, drop in (
        ("samples", part.samples, part.annotations, drop_samples),
        ("features", part.features, part.feature_annotations, drop_features),
    ):
        reasons: dict[int, str] = {}
        for rule in (rule for rule in rules if rule.axis == axis):
            titles, pattern, counts = list(columns), re.compile(rule.cell, re.IGNORECASE), Counter(names)
            for cells in (
                [columns[titles[at]] for at in matching(rule.column, titles)] if rule.column else [names]
            ):
                for at, (name, cell) in enumerate(zip(names, cells, strict=True)):
                    if pattern.match(cell) and name not in spared and counts[name] > rule.only_if_repeated:
                        reasons.setdefault(at, rule.what)
        found = defaultdict(list)
        for at, what in sorted(reasons.items()):
            found[what].append(names[at])
        findings = [left_out(part.name, what, some) for what, some in found.items()]
        if len(reasons) == len(names):
            raise Refusal(
                "no-measurements",
                " ".join([*(finding.message for finding in findings), f"No {axis} are left."]),
                "Choose the file with the measurements.",
            )
        drop(part, reasons)
        part.findings += findings


def drop_samples(part: Part, places: Collection[int]) -> None:
    if places:
        kept = np.delete(np.arange(len(part.samples)), list(places))
        part.values, part.samples = part.values[kept], take(part.samples, kept)
        part.annotations = take_columns(part.annotations, kept)


def drop_features(part: Part, places: Collection[int]) -> None:
    if places:
        kept = np.delete(np.arange(len(part.features)), list(places))
        part.values, part.features = part.values.take(kept, axis=1), take(part.features, kept)
        part.feature_annotations = take_columns(part.feature_annotations, kept)
