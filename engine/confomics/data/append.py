"""Matrices with more samples of the same features, one under the other."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from confomics.arrays import Bools
from confomics.data import limits
from confomics.data.dataset import Columns, Dataset, take, take_columns
from confomics.data.feature_sheets import symbols_of
from confomics.data.genes.ids import genes_of
from confomics.data.matching import Matching, match_features
from confomics.data.readers.names import made_unique
from confomics.data.readers.part import Part
from confomics.data.repeats import without_rank
from confomics.findings import Finding, Refusal, counted, listing
from confomics.progress import Progress

_MOST_FILES_DESCRIBED = 4


def name_of(parts: Sequence[Part]) -> str:
    return f"{parts[0].name} and {counted(len(parts) - 1, 'other file')}"


def findings_of(parts: Sequence[Part]) -> list[Finding]:
    """Of many files, only the warnings and what they all say."""
    if len(parts) <= _MOST_FILES_DESCRIBED:
        return list(dict.fromkeys(found for part in parts for found in part.findings))
    said = (found for part in parts for found in part.findings)
    common = set(parts[0].findings).intersection(parts[1].findings)
    return list(dict.fromkeys(found for found in said if found.severity != "info" or found in common))


def append(parts: list[Part], progress: Progress) -> Part:
    if len(parts) == 1:
        return parts[0]
    first = parts[0]
    if all(part.features == first.features for part in parts):
        whole = replace(first, values=np.concatenate([part.values for part in parts]), findings=[])
    elif all(part.absent == first.absent for part in parts):  # Never so for NaN.
        whole = _on_all_features(parts, progress)
    else:
        whole = _on_shared_features(parts, progress)

    files = made_unique([part.name for part in parts])[0]
    samples = [
        sample if part.has_ids else f"{file}: {sample}"
        for file, part in zip(files, parts, strict=True)
        for sample in part.samples
    ]
    annotations: Columns = {
        column: tuple(
            cell for part in parts for cell in part.annotations.get(column, [""] * len(part.samples))
        )
        for column in dict.fromkeys(column for part in parts for column in part.annotations)
    }
    if len(samples) > len(parts):
        origin = tuple(file for file, part in zip(files, parts, strict=True) for _ in part.samples)
        annotations.setdefault("source file", origin)
    message = f"{len(parts)} files were appended: {counted(len(samples), 'sample')} in all."
    return replace(
        whole,
        name=name_of(parts),
        samples=samples,
        annotations=annotations,
        findings=[*findings_of(parts), Finding("appended", "info", message), *whole.findings],
        has_ids=any(part.has_ids for part in parts),
        value_kind=first.value_kind if len({part.value_kind for part in parts}) == 1 else "",
    )


def _on_all_features(parts: list[Part], progress: Progress) -> Part:
    """For files that list only what they found, such as taxa or mutated genes."""
    features = list(dict.fromkeys(feature for part in parts for feature in part.features))
    shape = (sum(len(part.samples) for part in parts), len(features))
    limits.check_values(name_of(parts), shape[0] * shape[1])
    column_of = {feature: at for at, feature in enumerate(features)}
    values, start = np.full(shape, parts[0].absent, np.float32), 0
    about: dict[str, list[str]] = {}
    for part in progress.over(parts):
        columns = [column_of[feature] for feature in part.features]
        values[start : start + len(part.samples), columns] = part.values
        start += len(part.samples)
        for title, cells in part.feature_annotations.items():
            known = about.setdefault(title, [""] * len(features))
            for column, cell in zip(columns, cells, strict=True):
                known[column] = cell
    message = f"A feature that a file does not list counts as {parts[0].absent:g} there."
    return replace(
        parts[0],
        values=values,
        features=features,
        feature_annotations={title: tuple(cells) for title, cells in about.items()},
        findings=[Finding("absent-features", "info", message)],
    )


def _on_shared_features(parts: list[Part], progress: Progress) -> Part:
    """Named as in the first file, or by gene if the files come from different platforms."""
    datasets = [
        Dataset(
            part.values, tuple(part.samples), tuple(part.features), name=part.name, symbols=symbols_of(part)
        )
        for part in progress.part(0, 0.3).over(parts)
    ]
    features, symbols = datasets[0].features, datasets[0].symbols
    matchings = [
        match_features(features, symbols, dataset) for dataset in progress.part(0.3, 0.6).over(datasets)
    ]
    about_features, in_all = parts[0].feature_annotations, _in_all(parts, matchings)
    if any(matching.other_platform for matching in matchings):
        genes = genes_of([without_rank(feature) for feature in features], symbols)
        features, about_features = tuple(dict.fromkeys(filter(None, compress(genes, in_all)))), {}
        matchings = [match_features(features, features, dataset) for dataset in datasets]
        in_all = _in_all(parts, matchings)
    shared = np.flatnonzero(in_all)
    values, start = np.empty((sum(len(part.samples) for part in parts), len(shared)), np.float32), 0
    for matching in progress.part(0.6, 1).over(matchings):
        values[start : start + len(matching.dataset.samples)] = matching.values(shared)
        start += len(matching.dataset.samples)
    matched = [found for matching in matchings for found in matching.findings]
    return replace(
        parts[0],
        values=values,
        features=take(features, shared),
        feature_annotations=take_columns(about_features, shared),
        findings=[*matched[:_MOST_FILES_DESCRIBED], *_left_out(matchings, in_all)],
    )


def _in_all(parts: list[Part], matchings: list[Matching]) -> Bools:
    in_all = np.ones(len(matchings[0].features), bool)
    for part, matching in zip(parts, matchings, strict=True):
        in_all &= matching.found
        if not in_all.any():
            raise Refusal(
                "no-shared-features",
                f"“{part.name}” ({listing(part.features, 3)}) shares no feature with "
                f"“{parts[0].name}” ({listing(parts[0].features, 3)}).",
                "For studies on different platforms, add a sheet that gives each probe's gene symbol. For "
                "several omics, the files need the same sample ids. Add a sample sheet as a sheet.",
            )
    return in_all


def _left_out(matchings: list[Matching], in_all: Bools) -> list[Finding]:
    lost: set[str] = set()
    for matching in matchings:
        unused = np.ones(len(matching.dataset.features), bool)
        unused[matching.exact[in_all & (matching.exact >= 0)]] = False
        unused[[column for at, found in matching.others.items() if in_all[at] for column in found]] = False
        lost.update(take(matching.dataset.features, np.flatnonzero(unused)))
    message = f"The files share {counted(int(in_all.sum()), 'feature')}. Those not in every file are left out"
    return [Finding("features-not-shared", "warning", f"{message}: {listing(sorted(lost))}.")] if lost else []
