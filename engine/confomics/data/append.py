"""Several matrices as one: more samples by feature name, or more features by sample id."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from confomics.data import limits
from confomics.data.dataset import Block, Columns, take_columns
from confomics.data.readers.names import made_unique
from confomics.data.readers.part import Part
from confomics.findings import Finding, Refusal, counted, listing
from confomics.progress import Progress

_MOST_FILES_DESCRIBED = 4


def append(parts: list[Part], progress: Progress) -> Part:
    if len(parts) == 1:
        return parts[0]
    name = f"{parts[0].name} and {counted(len(parts) - 1, 'other file')}"
    limits.check_values(name, total := sum(part.values.size for part in parts), held=total)
    first = parts[0]
    same_samples = all(part.has_ids and sorted(part.samples) == sorted(first.samples) for part in parts[1:])
    if same_samples and first.has_ids and not set(first.features) & set(parts[1].features):
        whole = _side_by_side(name, parts)
    else:
        whole = _stacked(name, parts, progress)
    whole.value_kind = first.value_kind if len({part.value_kind for part in parts}) == 1 else ""
    few = len(parts) <= _MOST_FILES_DESCRIBED
    whole.findings[:0] = [
        found for part in parts for found in part.findings if few or found.severity != "info"
    ]
    return whole


def _stacked(name: str, parts: list[Part], progress: Progress) -> Part:
    features = made_unique(parts[0].features)[0]
    shared, everything = list(features), set(features)
    for part in progress.part(0, 0.5).over(parts[1:]):
        if part.features == parts[0].features:
            continue
        own = set(made_unique(part.features)[0])
        shared, everything = [feature for feature in shared if feature in own], everything | own
        if not shared:
            raise Refusal(
                "no-shared-features",
                f"“{part.name}” ({listing(part.features, 3)}) shares no feature with "
                f"“{parts[0].name}” ({listing(features, 3)}).",
                "Append only files that name their features alike. If one is a sample sheet, add it as that.",
            )
    values, start = np.empty((sum(len(part.samples) for part in parts), len(shared)), np.float32), 0
    in_first = _positions(features, shared)
    for part in progress.part(0.5, 1).over(parts):
        same = part.features == parts[0].features
        columns = in_first if same else _positions(made_unique(part.features)[0], shared)
        part.values.take(columns, axis=1, out=values[start : start + len(part.samples)], mode="clip")
        start += len(part.samples)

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
    message = f"{len(parts)} files were appended by feature name: {counted(len(samples), 'sample')} in all."
    findings = [Finding("appended", "info", message)]
    if lost := sorted(everything.difference(shared)):
        message = f"Features that are not in every file are left out ({len(lost):,} of {len(everything):,})"
        findings.append(Finding("features-not-shared", "warning", f"{message}: {listing(lost)}."))
    about_features = take_columns(parts[0].feature_annotations, in_first)
    repeats = [parts[0].features[at] for at in in_first]
    return Part(
        name, values, samples, repeats, annotations, about_features, findings, any(p.has_ids for p in parts)
    )


def _side_by_side(name: str, parts: list[Part]) -> Part:
    samples = made_unique(parts[0].samples)[0]
    orders = [_positions(made_unique(part.samples)[0], samples) for part in parts]
    values, start = np.empty((len(samples), sum(len(part.features) for part in parts)), np.float32), 0
    annotations: Columns = {}
    for part, order in zip(parts, orders, strict=True):
        values[np.argsort(order), start : start + len(part.features)] = part.values
        start += len(part.features)
        annotations = take_columns(part.annotations, order) | annotations
    message = f"{len(parts)} files hold different features of the same samples, and were joined by sample id."
    return replace(
        parts[0],
        name=name,
        values=values,
        features=[feature for part in parts for feature in part.features],
        annotations=annotations,
        feature_annotations={},
        blocks=tuple(Block(part.name, len(part.features), part.value_kind) for part in parts),
        findings=[Finding("appended", "info", message)],
    )


def _positions(names: Sequence[str], wanted: Sequence[str]) -> np.ndarray:
    position = {name: at for at, name in enumerate(names)}
    return np.array([position[name] for name in wanted])
