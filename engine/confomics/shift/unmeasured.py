"""A fit for a site that measures only some of its features. The others stay at their training mean."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from confomics.arrays import Bools, Floats
from confomics.models.fitted import Fitted
from confomics.models.pipeline import Pipeline, Stage


@dataclass(frozen=True, eq=False)
class PaddedFit(Fitted):
    parent: Fitted
    measured: Bools  # Over the parent's inputs.
    kind: Literal["padded"] = "padded"

    def outputs(self, standard: Floats) -> Floats:
        return self.parent.outputs(self._padded(standard))

    def contributions(self, standard: Floats) -> tuple[Floats, Floats]:
        baseline, shares = self.parent.contributions(self._padded(standard))
        # Boosted trees give a share even to a feature at its mean. It is spread, so that all still add up.
        unmeasured = shares[:, ~self.measured].sum(axis=1, keepdims=True)
        return baseline, shares[:, self.measured] + unmeasured / max(1, standard.shape[1])

    @property
    def holds_patients(self) -> bool:
        return self.parent.holds_patients

    def shareable(self) -> Fitted:
        return replace(self, parent=self.parent.shareable())

    def _padded(self, standard: Floats) -> Floats:
        padded = np.zeros((len(standard), len(self.measured)), standard.dtype)
        padded[:, self.measured] = standard
        return padded


def on_measured(pipeline: Pipeline, measured: Bools) -> Pipeline:
    """The same pipeline, for a matrix that has only the `measured` columns."""

    def narrowed(stage: Stage) -> Stage:
        read = measured[stage.scaler.columns]
        if read.all():
            return stage
        return Stage(stage.scaler.keep(np.flatnonzero(read)), PaddedFit(stage.fitted, read))

    selected = pipeline.selected
    return replace(
        pipeline,
        main=narrowed(pipeline.main),
        difficulty=pipeline.difficulty and narrowed(pipeline.difficulty),
        selected=None if selected is None else selected[measured[selected]],
    ).within(np.flatnonzero(measured))
