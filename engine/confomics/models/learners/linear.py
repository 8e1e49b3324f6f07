"""Ridge regression. For classes it fits one indicator each, followed by a discriminant link.

For a time to event it is a Cox model with the same penalty.
"""

import numpy as np

from confomics.arrays import Floats
from confomics.caching import cached
from confomics.models.cox import cox
from confomics.models.fitted import LinearFit
from confomics.models.inputs import Inputs
from confomics.models.learners.learner import SECONDS_PER_PRODUCT, Learned, Learner, tuning
from confomics.models.least_squares import Narrowed, Ridge
from confomics.models.targets import SurvivalTarget, Target


class Linear(Learner):
    key = "linear"
    label = "Regularised linear (ridge)"
    description = "ridge regression"
    defaults = {"penalty_per_feature": 1.0} | tuning(0.1, 0.01, 10.0)
    linear_in_outcome = True
    refits_quickly = True
    targets = (Target,)

    def __init__(self, inputs: Inputs, strength: float = 1.0) -> None:
        super().__init__(inputs, strength)
        self._narrowed = Narrowed(inputs.standard)
        penalty = strength * self.recipe.settings["penalty_per_feature"] * len(inputs.deviations)
        self._penalty = penalty * np.eye(self._narrowed.design.shape[1])

    @cached
    def _smoother(self) -> Ridge:
        return Ridge(self._narrowed.design, self._penalty)

    @classmethod
    def _solving_seconds(cls, patients: int, kept: int, outputs: int, selected: bool) -> float:
        return 5e-4 + (patients * kept * min(patients, kept) * SECONDS_PER_PRODUCT if selected else 0)

    def fit(self, target: Target) -> Learned:
        if isinstance(target, SurvivalTarget):
            return Learned(self._narrowed.widen(cox(self._narrowed.design, self._penalty, target)))
        last = target.link(self._smoother.left_out(target.aims))
        return Learned(self._narrowed.widen(self._smoother.fit(target.aims)).followed_by(last))

    def own_outputs(self, target: Target) -> Floats:
        return target.linked(self._smoother.left_out(target.aims))

    def left_out_residuals(self, guide: Target, aims: Floats) -> Floats:
        return aims - self._smoother.left_out(aims)


class Featureless(Learner):
    """The class shares, or the mean: the baseline, and what is left when no feature varies."""

    @classmethod
    def _solving_seconds(cls, patients: int, kept: int, outputs: int, selected: bool) -> float:
        return 0

    def fit(self, target: Target) -> Learned:
        intercept = target.without_features()
        return Learned(LinearFit(np.zeros((0, len(intercept))), intercept), reads=np.arange(0))

    def own_outputs(self, target: Target) -> Floats:
        return self.fit(target).fitted.outputs(self.inputs.standard[:, :0])

    def left_out_residuals(self, guide: Target, aims: Floats) -> Floats:
        return (aims - aims.mean(axis=0)) * len(aims) / (len(aims) - 1)

    def tuned(self, target: Target) -> Learner:
        return self
