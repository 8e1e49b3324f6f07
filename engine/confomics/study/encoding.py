"""From a dataset to the matrix that a model reads: matched by name, transformed, with clinical columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from confomics.arrays import Bools, Ints, Matrix
from confomics.caching import cached
from confomics.data.dataset import Block, Dataset, take
from confomics.data.matching import Matching, Sources, match_features
from confomics.data.value_kind import noise_floor, value_kind
from confomics.findings import Refusal, listing
from confomics.models.transforms import CENTRED, transform
from confomics.options import AUTO
from confomics.progress import SILENT, Progress
from confomics.study.covariates import Covariate

_SUITED = {"counts": "log-cpm", "raw": "log", "proportions": "log"}


@dataclass(frozen=True)
class Treatment:
    """The transform of one block of consecutive features."""

    block: Block
    transform: str
    floor: float = 1.0  # The log transform is log2(1 + value / floor).

    @property
    def needs_every_feature(self) -> bool:
        """Ranks, count totals and centres are taken over the whole training list."""
        return self.transform in ("rank", "log-cpm", *CENTRED)


def blocks_of(dataset: Dataset) -> tuple[Block, ...]:
    return dataset.blocks or (Block("", len(dataset.features), dataset.value_kind),)


def spans(blocks: Sequence[Block]) -> list[slice]:
    return [slice(*ends) for ends in pairwise([0, *accumulate(block.width for block in blocks)])]


def suited_treatments(values: Matrix, blocks: Sequence[Block], wanted: str = AUTO) -> tuple[Treatment, ...]:
    def suited(block: Block, own: Matrix) -> Treatment:
        own = own[~np.isnan(own).all(axis=1)]
        if not own.size:
            return Treatment(block, "none" if wanted == AUTO or not block.width else wanted)
        name = _SUITED.get(block.value_kind or value_kind(own), "none") if wanted == AUTO else wanted
        return Treatment(block, name, noise_floor(own) if name == "log" else 1.0)

    return tuple(suited(block, values[:, span]) for block, span in zip(blocks, spans(blocks), strict=True))


@dataclass(frozen=True, eq=False)
class Encoding:
    features: tuple[str, ...]  # All of the training data's.
    symbols: tuple[str, ...]  # One for each feature, or none.
    treatments: tuple[Treatment, ...]
    covariates: tuple[Covariate, ...]
    kept: Ints  # The columns that `apply` gives, counting the features and then the covariates.
    sources: Sources = ()  # Of an adopted model, whose site names the features otherwise.

    @classmethod
    def of(
        cls, dataset: Dataset, treatments: tuple[Treatment, ...], covariates: tuple[Covariate, ...] = ()
    ) -> "Encoding":
        width = len(dataset.features) + sum(len(one.names) for one in covariates)
        return cls(dataset.features, dataset.symbols, treatments, covariates, np.arange(width))

    @cached
    def names(self) -> tuple[str, ...]:
        return take((*self.features, *(name for one in self.covariates for name in one.names)), self.kept)

    def narrowed(self, columns: Ints) -> "Encoding":
        return replace(self, kept=self.kept[columns])

    def needed(self, columns: Ints) -> Ints:
        """The training features that it takes to give these kept columns."""
        return np.concatenate([wanted for _, wanted, _ in self._by_block(self.kept[columns])])

    def match(self, dataset: Dataset) -> Matching:
        matching = match_features(self.features, self.symbols, dataset, self.sources)
        if self.features and not matching.found.any():
            raise Refusal(
                "no-shared-features",
                f"“{dataset.name}” has none of the training features, such as {listing(self.features, 3)}. "
                f"It has {listing(dataset.features, 3) or 'no features'}.",
                "Choose a file with gene ids or symbols, or add a sheet that gives the symbol of each probe.",
            )
        return matching

    def present(self, matching: Matching) -> Bools:
        """Which kept columns the dataset has."""
        return np.append(matching.found, True)[self.kept.clip(max=len(self.features))]

    def apply(self, matching: Matching, progress: Progress = SILENT) -> Matrix:
        parts = []
        for treatment, wanted, given in self._by_block(self.kept):
            values = matching.values(wanted)
            if values.shape[1]:
                values = transform(treatment.transform, values, treatment.floor, progress)
            parts.append(values if len(given) == len(wanted) else values.take(given - wanted[0], axis=1))
        if self.covariates:
            clinical = np.hstack([one.values(matching.dataset) for one in self.covariates])
            parts.append(clinical[:, self.kept[self.kept >= len(self.features)] - len(self.features)])
        return parts[0] if len(parts) == 1 else np.hstack(parts, dtype=np.float32)

    def _by_block(self, columns: Ints) -> list[tuple[Treatment, Ints, Ints]]:
        """For each block: its treatment, the features to read, and those of `columns` that it gives."""
        found = []
        for one, span in zip(self.treatments, spans([one.block for one in self.treatments]), strict=True):
            given = columns[(columns >= span.start) & (columns < span.stop)]
            whole = one.needs_every_feature and len(given)
            found.append((one, np.arange(span.start, span.stop) if whole else given, given))
        return found
