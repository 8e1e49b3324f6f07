"""The probabilities or predictions of the user's own model, taken as they are. Nothing is learned."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from confomics.arrays import Floats
from confomics.models.fitted import Fitted, LinearFit
from confomics.models.learners.learner import Learned, Learner
from confomics.models.targets import ClassTarget, Target

_LEAST_PROBABILITY = 1e-30


@dataclass(frozen=True, eq=False)
class ProbabilityFit(Fitted):
    """Reads a probability for each class in order, or that of the `only` one of two."""

    only: int | None

    def outputs(self, standard: Floats) -> Floats:
        given = standard.astype(np.float64)
        if self.only is not None:
            given = np.roll(np.hstack([given, 1 - given]), self.only, axis=1)
        return np.log(given.clip(_LEAST_PROBABILITY))

    def contributions(self, standard: Floats) -> tuple[Floats, Floats]:
        outputs = self.outputs(standard)
        even = np.full(outputs.shape[1], -np.log(outputs.shape[1]))
        sources = np.eye(len(even)) if self.only is None else np.ones((1, 2))
        return even, (outputs - even)[:, None, :] * sources


class Given(Learner):
    key = "given"
    label = "Your own model"
    description = "the outputs of a model supplied by the analyst, taken as they are"
    defaults: ClassVar[dict[str, float]] = {}
    usual_features = 0
    takes_empty_columns = True

    @classmethod
    def _solving_seconds(cls, patients: int, kept: int, outputs: int, selected: bool) -> float:
        return 0

    def fit(self, target: Target) -> Learned:
        if isinstance(target, ClassTarget):
            only = self.recipe.whole("only") if "only" in self.recipe.settings else None
            return Learned(ProbabilityFit(only), unit=1.0)
        # A power of two changes no digit, and keeps large values inside the scaler's limits.
        unit = float(2 ** np.ceil(np.log2(self.inputs.deviations[0])))
        return Learned(LinearFit(np.full((1, 1), unit), np.zeros(1)), unit=unit)
