"""Why a sample got its score: each feature's exact contribution. It is costly, so is done on request."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from confomics.arrays import Floats, Ints, Matrix
from confomics.data.dataset import Dataset, take
from confomics.outcomes.scorer import Scorer
from confomics.parallel import blocks
from confomics.progress import SILENT, Progress
from confomics.results.model import Model
from confomics.study.encoding import Encoding
from confomics.study.spec import UseSpec
from confomics.workflows.intake import AS_IT_IS, take_in

_MOST_AT_ONCE, _VALUES_AT_ONCE = 32, 2_000_000


@dataclass(frozen=True, eq=False)
class Explanation:
    """Shapley values of the locked model's raw outputs: log-odds of each class, or the modelled number.

    The baseline and the contributions add up to those outputs. For a training sample, the model has seen it.
    """

    sample: str
    features: tuple[str, ...]
    symbols: tuple[str, ...]
    values: Floats  # The sample's, transformed.
    baseline: Floats  # For each output.
    contributions: Floats  # By feature and output.


def explain(
    model: Model,
    dataset: Dataset,
    samples: Sequence[str],
    use: UseSpec = AS_IT_IS,
    progress: Progress = SILENT,
) -> list[Explanation]:
    place = {sample: row for row, sample in enumerate(dataset.samples)}
    data = take_in(model, dataset.take_samples(np.array([place[sample] for sample in samples])), use)
    scorer, encoding = data.model.predictor.plain, data.model.encoding
    return [
        one
        for rows in progress.over(batches(model, np.arange(len(samples))))
        for one in explanations(scorer, encoding, data.values, rows, take(tuple(samples), rows))
    ]


def batches(model: Model, rows: Ints) -> list[Ints]:
    """Samples share much of the work, and a batch is small enough to be cancelled soon."""
    outputs = max(len(model.plan.classes), len(model.spec.outcome_columns))
    size = min(_MOST_AT_ONCE, _VALUES_AT_ONCE // (outputs * max(1, len(model.encoding.kept))))
    return [rows[part] for part in blocks(len(rows), size)]


def explanations(
    scorer: Scorer, encoding: Encoding, values: Matrix, rows: Ints, samples: Sequence[str]
) -> list[Explanation]:
    read, baseline, moves = scorer.pipeline.contributions(values, rows)
    names = take(encoding.names, read)
    symbols = take((*encoding.symbols, ""), encoding.kept[read].clip(max=len(encoding.symbols)))
    return [
        Explanation(sample, names, symbols, values[row, read], baseline, own)
        for sample, row, own in zip(samples, rows, moves, strict=True)
    ]
