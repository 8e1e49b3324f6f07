"""What a file holds, in the few figures by which a reading can be checked."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from confomics.data.dataset import Columns, Dataset
from confomics.data.load import describes_features, load_dataset
from confomics.data.options import ReadOptions, Role
from confomics.data.preview import guess_roles
from confomics.data.quality import dates_for_genes, missing_by_sample
from confomics.data.readers.sheet import Sheet, read_sheet
from confomics.findings import Finding, gravest_first
from confomics.parallel import blocks
from confomics.progress import SILENT, Progress

_MOST_CLASSES_COUNTED = 12


@dataclass(frozen=True)
class Inspection:
    kind: str
    samples: int
    features: int
    first_sample: str | None
    first_feature: str | None
    missing: int
    sum: float
    annotations: tuple[str, ...]
    feature_annotations: tuple[str, ...]
    classes: dict[str, dict[str, int]]  # Of the annotations with few values.
    findings: tuple[Finding, ...]


def inspect(
    paths: Sequence[Path],
    sheets: Sequence[Path],
    options: ReadOptions,
    role: Role | None,
    progress: Progress = SILENT,
) -> Inspection:
    """One file alone may be a sheet, which `role` settles or else a guess."""
    if len(paths) == 1 and not sheets and (role or guess_roles(paths, options.matrix)[0]) == "sheet":
        return of_sheet(read_sheet(paths[0], options.matrix, (), progress))
    return of_dataset(load_dataset(paths, sheets, options, progress))


def of_dataset(dataset: Dataset) -> Inspection:
    values = dataset.values
    spans = blocks(len(values), 2**22 // values.shape[1])
    return Inspection(
        "matrix",
        len(dataset.samples),
        len(dataset.features),
        dataset.samples[0],
        dataset.features[0],
        int(missing_by_sample(dataset).sum()),
        float(sum(np.nansum(values[span], dtype=np.float64) for span in spans)),
        tuple(dataset.annotations),
        tuple(dataset.feature_annotations),
        _classes(dataset.annotations),
        gravest_first(dataset.findings),
    )


def of_sheet(sheet: Sheet) -> Inspection:
    columns, doubts = sheet.tidied()
    first = sheet.cells[sheet.id_columns[0]][0] if sheet.id_columns else None
    findings = [*sheet.findings, *doubts]
    of_features = describes_features(sheet)
    for name, cells in columns.items():
        if of_features and ("symbol" in name.lower() or "name" in name.lower()):
            findings += dates_for_genes(cells)
    return Inspection(
        kind="feature table" if of_features else "sample sheet",
        samples=0 if of_features else len(sheet),
        features=len(sheet) if of_features else 0,
        first_sample=None if of_features else first,
        first_feature=first if of_features else None,
        missing=0,
        sum=0.0,
        annotations=tuple(columns),
        feature_annotations=tuple(columns) if of_features else (),
        classes=_classes(columns),
        findings=tuple(findings),
    )


def _classes(columns: Columns) -> dict[str, dict[str, int]]:
    counts = {name: Counter(filter(None, cells)) for name, cells in columns.items()}
    return {
        name: dict(count.most_common())
        for name, count in counts.items()
        if len(count) <= _MOST_CLASSES_COUNTED
    }
