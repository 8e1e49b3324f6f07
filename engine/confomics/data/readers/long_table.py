"""Tables with one line for each sample and feature, as Olink and the tidyverse write them."""

import numpy as np

from confomics.data import limits
from confomics.data.options import FileOptions
from confomics.data.readers import names
from confomics.data.readers.annotations import tidy
from confomics.data.readers.body import Body
from confomics.data.readers.format import Table
from confomics.data.readers.layout import Layout
from confomics.data.readers.part import Part, infinities
from confomics.findings import Finding, Refusal, counted


def _roles(layout: Layout) -> tuple[int, int, int] | None:
    """The columns of sample and feature, and the position of the value among the measured columns."""
    words = {names.key(layout.header.names[at]): at for at in reversed(layout.text)}
    sample = [
        at for ids in (names.SAMPLE_IDS, names.PATIENT_IDS) for word, at in words.items() if word in ids
    ]
    feature = [at for word, at in words.items() if word in names.FEATURE_IDS or word in ("assay", "variable")]
    if not sample or not feature or len(layout.labels) > 12:
        return None
    value = [at for at, label in enumerate(layout.labels) if names.key(label) in names.QUANTITIES]
    if len(value) != 1 and len(layout.labels) != 1:
        return None
    return sample[0], words.get("olinkid", min(feature)), value[0] if value else 0


def is_long(layout: Layout, body: Body) -> bool:
    roles = _roles(layout)
    return roles is not None and len(set(body.text[roles[0]])) <= body.count / 2


def pivot(table: Table, layout: Layout, body: Body, options: FileOptions) -> Part:
    sample_column, feature_column, value = _roles(layout) or (0, 0, 0)
    samples: dict[str, int] = {}
    features: dict[str, int] = {}
    rows = np.array([samples.setdefault(name, len(samples)) for name in body.text[sample_column]])
    columns = np.array([features.setdefault(name, len(features)) for name in body.text[feature_column]])
    limits.check_values(table.name, len(samples) * len(features))
    _, first, repeats = np.unique(rows * len(features) + columns, return_index=True, return_counts=True)
    if repeats.max() > 1:
        line = int(first[repeats.argmax()])
        raise Refusal(
            "repeated-measurement",
            f"“{table.name}” has a line for each sample and feature, and more than one for "
            f"“{body.text[sample_column][line]}” and “{body.text[feature_column][line]}”.",
            "Export it with one value for each sample and feature.",
        )
    values = np.full((len(samples), len(features)), np.nan, np.float32)
    values[rows, columns] = np.concatenate([block[:, value] for block in body.blocks])
    of_samples = {}
    for at, cells in body.text.items():
        by_sample = dict(zip(body.text[sample_column], cells, strict=True))
        same = all(
            by_sample[sample] == cell for sample, cell in zip(body.text[sample_column], cells, strict=True)
        )
        if same and at != sample_column:
            of_samples[layout.header.title(at)] = list(by_sample.values())
    annotations, doubts = tidy(of_samples, table.name, table.separator, options)
    message = (
        f"“{table.name}” has a line for each sample and feature. Its column “{layout.labels[value]}” gives "
        f"{counted(len(samples), 'sample')} × {counted(len(features), 'feature')}."
    )
    findings = [Finding("read-as", "info", message), *doubts, *infinities(table.name, body.infinite)]
    return Part(table.name, values, list(samples), list(features), annotations, findings=findings)
