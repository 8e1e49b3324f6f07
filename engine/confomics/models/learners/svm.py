"""A linear support vector machine."""

import numpy as np

from confomics.arrays import Floats
from confomics.models.fitted import IMPOSSIBLE, LinearFit
from confomics.models.inputs import Inputs
from confomics.models.learners.learner import Learned, Learner, tuning
from confomics.models.learners.linear import Linear
from confomics.models.least_squares import Narrowed
from confomics.models.targets import ClassTarget, NumberTarget, Target


class Svm(Learner):
    key = "svm"
    label = "Linear support vector machine"
    description = "a linear support vector machine"
    citation = "Fan et al. (2008), LIBLINEAR, Journal of Machine Learning Research 9, 1871–1874"
    library = ("scikit-learn", "sklearn")
    refits_quickly = True
    # A loose fit: the in-sample margins of a tight one are alike under every label, so exclude none.
    defaults = {"cost_times_features": 0.25, "log_odds_per_margin": 2.0, "tube": 0.1} | tuning(0.1, 10.0)

    def __init__(self, inputs: Inputs, strength: float = 1.0) -> None:
        super().__init__(inputs, strength)
        self._narrowed = Narrowed(inputs.standard)
        width = np.count_nonzero(inputs.deviations)
        # The primal solver draws no random numbers, so it is safe on several threads.
        self._solver = {
            "C": self.recipe.settings["cost_times_features"] / (width * strength),
            "dual": False,
            "intercept_scaling": width**0.5,
            "random_state": 0,
        }

    @classmethod
    def _solving_seconds(cls, patients: int, kept: int, outputs: int, selected: bool) -> float:
        narrowing = Linear._solving_seconds(patients, kept, outputs, selected)
        return narrowing + 1e-3 + 3e-8 * patients * min(patients, kept)

    def fit(self, target: Target) -> Learned:
        return Learned(self._narrowed.widen(self._fit(target)))

    def own_outputs(self, target: Target) -> Floats:
        return self._fit(target).outputs(self._narrowed.design)

    def _fit(self, target: Target) -> LinearFit:
        if isinstance(target, ClassTarget):
            return self._separate(target)
        assert isinstance(target, NumberTarget)
        return self._regress(target)

    def _regress(self, target: NumberTarget) -> LinearFit:
        from sklearn.svm import LinearSVR

        values, centre, scale = target.standardised()
        tube = self.recipe.settings["tube"]
        machine = LinearSVR(epsilon=tube, loss="squared_epsilon_insensitive", **self._solver)
        machine.fit(self._narrowed.design, values)
        return LinearFit(machine.coef_[:, None] * scale, machine.intercept_ * scale + centre)

    def _separate(self, target: ClassTarget) -> LinearFit:
        from sklearn.svm import LinearSVC

        design, seen = self._narrowed.design, np.unique(target.values)
        weights, intercept = np.zeros((design.shape[1], target.classes)), np.full(target.classes, IMPOSSIBLE)
        intercept[seen] = 0
        if len(seen) > 1:
            machine = LinearSVC(**self._solver).fit(design, target.values)
            sides = self.recipe.settings["log_odds_per_margin"] * (np.array([-1, 1]) if len(seen) == 2 else 1)
            weights[:, seen], intercept[seen] = machine.coef_.T * sides, machine.intercept_ * sides
        return LinearFit(weights, intercept)
