"""Which of several omics each sample has, as a column of the sheet.

Patients who lack a block are harder to predict, and may differ in other ways. Ranked among those with the
same blocks, they have the guarantee whatever the reason for the gap.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from confomics.arrays import Bools, Matrix
from confomics.data.dataset import Block, Dataset
from confomics.data.matching import Matching
from confomics.study.encoding import Encoding, spans
from confomics.study.spec import AnalysisSpec

OMICS = "omics measured"


def lacking_blocks(values: Matrix, blocks: Sequence[Block]) -> Bools:
    """By sample and block."""
    return np.column_stack([_is_empty(values[:, span]) for span in spans(blocks)])


def _is_empty(values: Matrix) -> Bools:
    return np.isnan(np.fmax.reduce(values, axis=1)) if values.shape[1] else np.zeros(len(values), bool)


def pattern_name(lacking: Sequence[bool] | Bools, blocks: Sequence[Block]) -> str:
    names = [f"“{block.name}”" for block, lacks in zip(blocks, lacking, strict=True) if lacks]
    return f"without {', '.join(names)}" if names else "all"


def with_patterns(
    dataset: Dataset, lacking: Bools, blocks: Sequence[Block], pools: Sequence[str] = ()
) -> Dataset:
    """A pattern that is not among the `pools` joins the nearest of those that have all its blocks."""
    missed = np.array([[f"“{block.name}”" in pool for block in blocks] for pool in pools], bool)

    def named(own: Bools) -> str:
        if not pools:
            return pattern_name(own, blocks)
        return pools[np.lexsort(((own & ~missed).sum(axis=1), (missed & ~own).sum(axis=1)))[0]]

    patterns, of_sample = np.unique(lacking, axis=0, return_inverse=True)
    names = list(map(named, patterns))
    return replace(dataset, annotations=dataset.annotations | {OMICS: tuple(names[at] for at in of_sample)})


def with_omics(matching: Matching, encoding: Encoding, spec: AnalysisSpec, groups: Sequence[str]) -> Matching:
    """For a model's new samples."""
    if OMICS not in spec.columns:
        return matching
    blocks = [one.block for one in encoding.treatments]
    read = (
        encoding.kept[(encoding.kept >= span.start) & (encoding.kept < span.stop)] for span in spans(blocks)
    )
    lacking = np.column_stack([_is_empty(matching.values(columns)) for columns in read])
    pools = groups if spec.group == OMICS else ()
    return replace(matching, dataset=with_patterns(matching.dataset, lacking, blocks, pools))


def in_own_pool(lacking: Bools, encoding: Encoding, spec: AnalysisSpec, groups: Sequence[str]) -> Bools:
    """Which samples are ranked among patients with just the same blocks."""
    blocks, pools = [one.block for one in encoding.treatments], groups if spec.group == OMICS else ()
    return np.array([pattern_name(own, blocks) in pools for own in lacking.tolist()], bool)


def without_omics(spec: AnalysisSpec) -> AnalysisSpec:
    """As the user asked it: other patients have other gaps."""
    subgroups = tuple(name for name in spec.subgroups if name != OMICS)
    return replace(spec, group=None if spec.group == OMICS else spec.group, subgroups=subgroups)
