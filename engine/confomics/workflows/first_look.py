"""What can be said of other samples before a model answers them, and enters them in its history."""

import numpy as np

from confomics.data.dataset import Dataset
from confomics.findings import Finding
from confomics.progress import SILENT, Progress
from confomics.results.model import Model
from confomics.study.spec import UseSpec
from confomics.workflows.intake import take_in

_LOOKED_AT, _FEWEST_STRANGE = 40, 4
_STRANGE = Finding(
    "mostly-strange",
    "warning",
    "Most of these samples are unlike the training data, and will get no answer.",
    "Check the file and its units. If they come from another site or platform, adopt the model there first.",
)


def check_prediction(
    model: Model, dataset: Dataset, use: UseSpec, progress: Progress = SILENT
) -> tuple[Finding, ...]:
    data = take_in(model, dataset, use)
    rows = np.arange(len(dataset.samples))[:: len(dataset.samples) // _LOOKED_AT + 1]
    strange = np.sum(data.novelty(rows, progress) <= data.reference.withholding_rate)
    return (*data.findings, *([_STRANGE] if strange >= max(_FEWEST_STRANGE, len(rows) / 2) else []))
