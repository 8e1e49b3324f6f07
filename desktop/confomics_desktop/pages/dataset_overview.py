"""What the dataset page shows, worked out away from the GUI thread."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from confomics import (
    Dataset,
    Finding,
    Floats,
    Matrix,
    Progress,
    as_numbers,
    confounded_column,
    counted,
    likely_outcome,
    missing_by_sample,
    principal_components,
    value_kind,
)
from confomics.report.document import (
    Axis,
    Block,
    Column,
    Figure,
    KeyFigure,
    KeyFigures,
    Paragraph,
    Places,
    Table,
    box_layers,
    components_figure,
    groups_of,
    histogram,
    show,
    table_of,
    text_table,
    thinning_note,
)

_MOST_BOXES = 120
_MOST_FEATURES_IN_A_BOX = 20_000
_MOST_FEATURES_IN_COMPONENTS = 5_000
_SKEWED = ("counts", "raw", "proportions")
_KINDS = {
    "counts": "The values look like counts: whole numbers with a long tail.",
    "raw": "The values look like raw measurements that are not logged.",
    "logged": "The values look logged already.",
    "proportions": "The values look like proportions that add up within each sample.",
    "ct": "The values are Ct or ΔCt from qPCR: a higher value means less.",
    "other": "The values have no long tail: they may be scores, ratios, genotypes or scaled measurements.",
}


@dataclass(frozen=True, eq=False)
class Overview:
    top: tuple[Block, ...]
    bottom: tuple[Block, ...]
    components: Floats
    explained: tuple[float, ...]
    outcome: str  # The annotation to colour by at first; "" if there is none.


def overview(dataset: Dataset, progress: Progress) -> Overview:
    values, kind = dataset.values, dataset.value_kind or value_kind(dataset.values)
    missing = missing_by_sample(dataset) / values.shape[1]
    progress.check()
    components, explained = principal_components(_to_draw(values, kind, _MOST_FEATURES_IN_COMPONENTS))
    progress.check()
    figures = (
        KeyFigure("Samples", len(dataset.samples), "count"),
        KeyFigure("Features", len(dataset.features), "count"),
        KeyFigure("Missing values", float(missing.mean()), "share"),
        KeyFigure("Annotations", len(dataset.annotations), "count"),
    )
    bottom: list[Block] = [_distributions(dataset, kind)]
    if missing.any():
        bars = (histogram(missing, "accent"),)
        bottom.append(
            Figure(
                "Missing values in each sample", Axis("Missing", "share"), Axis("Samples"), bars, wide=True
            )
        )
    if dataset.annotations:
        bottom.append(_annotations(dataset))
    if dataset.sources:
        bottom.append(
            text_table("Files", ("Name", "SHA-256"), [(file.name, file.sha256) for file in dataset.sources])
        )
    top = (KeyFigures(figures), Paragraph(_KINDS[kind]))
    return Overview(top, tuple(bottom), components, explained, likely_outcome(dataset))


def coloured(dataset: Dataset, seen: Overview, annotation: str) -> tuple[Figure, tuple[Finding, ...]]:
    """The samples coloured by an annotation, and the batches that it is confounded with."""
    labels = _labels(dataset.annotations[annotation]) if annotation else [""] * len(dataset.samples)
    groups = groups_of(labels) if annotation else groups_of(["Samples"] * len(labels))
    caption = "Samples that are close together have similar values."
    figure = components_figure(
        "Principal components", seen.components, seen.explained, groups, dataset.samples, caption
    )
    return figure, tuple(confounded_column(dataset, annotation)) if annotation else ()


def samples_table(dataset: Dataset) -> Table:
    """Where a sheet spells ids otherwise, its spelling is one of the annotations."""
    columns = (Column(name, cells) for name, cells in dataset.annotations.items())
    return Table("Samples", (Column("Sample", dataset.samples), *columns))


def _labels(cells: Sequence[str]) -> Sequence[str]:
    """A quantity is cut into quarters."""
    numbers = as_numbers(cells)
    if numbers is None:
        return cells
    edges = np.quantile(numbers[np.isfinite(numbers)], np.linspace(0, 1, 5))
    quarters = [f"{show(low, 'number')} to {show(high, 'number')}" for low, high in pairwise(edges)]
    places = np.searchsorted(edges[1:-1], numbers)
    return [quarters[at] if np.isfinite(number) else "" for at, number in zip(places, numbers, strict=True)]


def _to_draw(values: Matrix, kind: str, most_features: int) -> Matrix:
    """Evenly spaced features, on a log scale if a few large values would fill the picture."""
    some = values[:, :: values.shape[1] // most_features + 1]
    return np.copysign(np.log2(1 + np.abs(some)), some) if kind in _SKEWED else some


def _distributions(dataset: Dataset, kind: str) -> Figure:
    step = math.ceil(len(dataset.samples) / _MOST_BOXES)
    rows = np.arange(0, len(dataset.samples), step)
    drawn = [_to_draw(dataset.values[row : row + 1], kind, _MOST_FEATURES_IN_A_BOX)[0] for row in rows]
    # Most counts and abundances are zero, which would flatten every box.
    drawn = [values[~np.isnan(values) & ((values != 0) | (kind not in _SKEWED))] for values in drawn]
    rows = rows[[len(values) > 0 for values in drawn]]
    quantiles = np.array([np.percentile(values, [5, 25, 50, 75, 95]) for values in drawn if len(values)])
    at = rows + 1.0
    thickness = 0.6 * step
    caption = "Boxes hold the middle half of a sample's values, and whiskers 90%."
    caption += " Zeros are left out." if kind in _SKEWED else ""
    return Figure(
        "Values in each sample",
        Axis("Samples, in the order of the file", "count"),
        Axis("log2(1 + value)" if kind in _SKEWED else "Value"),
        tuple(box_layers(at, quantiles.reshape(-1, 5), "accent", thickness=thickness, standing=True)),
        caption + thinning_note(len(dataset.samples), len(drawn)),
        wide=True,
        places=Places([dataset.samples[row] for row in rows], at, None, rows),
    )


def _annotations(dataset: Dataset) -> Table:
    rows = [(name, _values_in_words(cells), cells.count("")) for name, cells in dataset.annotations.items()]
    return table_of("Annotations", [("Name", "text"), ("Values", "text"), ("Missing", "count")], rows)


def _values_in_words(cells: Sequence[str]) -> str:
    if (numbers := as_numbers(cells)) is not None:
        low, high = float(np.nanmin(numbers)), float(np.nanmax(numbers))
        return f"Numbers from {show(low, 'number')} to {show(high, 'number')}"
    counts = Counter(filter(None, cells))
    if len(counts) > 6:
        return counted(len(counts), "different value")
    return ", ".join(f"{value[:40]} ({count:,})" for value, count in counts.most_common())
