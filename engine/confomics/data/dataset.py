"""Measurements, with the names of their samples and features."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from confomics.arrays import Ints, Matrix
from confomics.data.identity import identical_rows
from confomics.findings import Finding

Columns = dict[str, tuple[str, ...]]  # Text as typed, trimmed; "" is a missing value.


@dataclass(frozen=True)
class Source:
    """An input file, by its name without the folder."""

    name: str
    sha256: str


@dataclass(frozen=True)
class Block:
    """A run of consecutive features from one omics file. A sample that the file lacks is all NaN there."""

    name: str
    width: int
    value_kind: str = ""


@dataclass(frozen=True, eq=False)
class Dataset:
    """`values` is C-ordered and holds no infinity. Sample ids are unique, and so are feature names."""

    values: Matrix
    samples: tuple[str, ...]
    features: tuple[str, ...]
    annotations: Columns = field(default_factory=dict)
    feature_annotations: Columns = field(default_factory=dict)
    name: str = ""
    sources: tuple[Source, ...] = ()
    findings: tuple[Finding, ...] = ()
    symbols: tuple[str, ...] = ()  # A gene symbol to show beside each feature, where one is known.
    value_kind: str = ""  # What the reader knows the values to be, if it does.
    blocks: tuple[Block, ...] = ()  # Empty unless there are several.

    def __post_init__(self) -> None:
        if self.values.shape != (len(self.samples), len(self.features)) or self.values.dtype != np.float32:
            raise ValueError("values must be float32, with a row per sample and a column per feature")
        if self.blocks and sum(block.width for block in self.blocks) != len(self.features):
            raise ValueError("the blocks must cover the features")

    @cached_property
    def content_hash(self) -> str:
        digest = hashlib.sha256(json.dumps([self.samples, self.features, self.annotations]).encode())
        digest.update(np.ascontiguousarray(self.values).data)
        return digest.hexdigest()

    @cached_property
    def copies(self) -> list[list[int]]:
        """Each set of rows that hold the very same sample."""
        return identical_rows(self.values)

    def take_samples(self, rows: Ints) -> "Dataset":
        return replace(
            self,
            values=self.values[rows],
            samples=take(self.samples, rows),
            annotations=take_columns(self.annotations, rows),
        )

    def take_features(self, columns: Ints) -> "Dataset":
        blocks = take_blocks(self.blocks, columns)
        return replace(
            self,
            value_kind=blocks[0].value_kind if len(blocks) == 1 else self.value_kind,
            blocks=blocks if len(blocks) > 1 else (),
            values=self.values.take(columns, axis=1),
            features=take(self.features, columns),
            feature_annotations=take_columns(self.feature_annotations, columns),
            symbols=take(self.symbols, columns) if self.symbols else (),
        )


def take(texts: Sequence[str], positions: Ints) -> tuple[str, ...]:
    return tuple(texts[position] for position in positions.tolist())


def take_columns(columns: Columns, positions: Ints) -> Columns:
    return {name: take(texts, positions) for name, texts in columns.items()}


def take_blocks(blocks: tuple[Block, ...], positions: Ints) -> tuple[Block, ...]:
    """Positions that go back and forth between blocks give several runs of one name."""
    if not blocks:
        return ()
    owners = np.repeat(np.arange(len(blocks)), [block.width for block in blocks])[positions]
    return tuple(replace(blocks[owner], width=len(list(run))) for owner, run in groupby(owners.tolist()))
