"""Why a sample got its score: each feature's exact contribution. It is costly, so is done on request."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from confomics.arrays import Floats, Matrix
from confomics.data.dataset import Dataset, take
from confomics.outcomes.scorer import Scorer
from confomics.progress import SILENT, Progress
from confomics.results.model import Model
from confomics.study.encoding import Encoding
from confomics.study.spec import UseSpec
from confomics.workflows.intake import AS_IT_IS, take_in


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
        explanation(scorer, encoding, data.values, row, samples[row])
        for row in progress.over(range(len(samples)))
    ]


def explanation(scorer: Scorer, encoding: Encoding, values: Matrix, row: int, sample: str) -> Explanation:
    read, baseline, moves = scorer.pipeline.contributions(values, np.array([row]))
    symbols = tuple(
        encoding.symbols[at] if at < len(encoding.symbols) else "" for at in encoding.kept[read].tolist()
    )
    return Explanation(sample, take(encoding.names, read), symbols, values[row, read], baseline, moves[0])
