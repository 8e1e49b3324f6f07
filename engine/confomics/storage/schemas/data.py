"""Datasets."""

from confomics.data.dataset import Block, Dataset, Source
from confomics.findings import Finding
from confomics.storage.schema import TEXT, TEXTS, WHOLE, Added, ByName, Choice, Many, Record, matrix

FINDING = Record(
    "Finding",
    Finding,
    code=TEXT,
    severity=Choice("error", "warning", "info"),
    message=TEXT,
    remedy=TEXT,
    settings=Added(TEXTS, []),
    subjects=Added(TEXTS, []),
)
SOURCE = Record("Source", Source, name=TEXT, sha256=TEXT)
BLOCK = Record("Block", Block, name=TEXT, width=WHOLE, value_kind=TEXT)
DATASET = Record(
    "Dataset",
    Dataset,
    values=matrix("samples", "features"),
    samples=Many(TEXT, "samples"),
    features=Many(TEXT, "features"),
    annotations=ByName(Many(TEXT, "samples")),
    feature_annotations=ByName(Many(TEXT, "features")),
    name=TEXT,
    sources=Many(SOURCE),
    findings=Many(FINDING),
    symbols=TEXTS,
    value_kind=Added(TEXT, ""),
    blocks=Added(Many(BLOCK), []),
)
