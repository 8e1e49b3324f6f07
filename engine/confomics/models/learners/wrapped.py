"""A user's own scikit-learn estimator, behind the same scaling and selection as the other learners."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from confomics.arrays import Floats, Ints
from confomics.findings import Refusal
from confomics.models.fitted import IMPOSSIBLE, Fitted
from confomics.models.learners.learner import Learned, Learner, tuning
from confomics.models.learners.linear import Featureless
from confomics.models.targets import ClassTarget, Target

_LEAST_PROBABILITY = 1e-12


@dataclass(frozen=True, eq=False)
class WrappedFit(Fitted):
    """It lives in memory only: saving it would take a pickle."""

    estimator: Any
    classes: int  # 0 for a number.

    def outputs(self, standard: Floats) -> Floats:
        if not len(standard):
            return np.zeros((0, self.classes or 1))
        if not self.classes:
            return np.reshape(self.estimator.predict(standard), (-1, 1)).astype(np.float64)
        seen: Ints = self.estimator.classes_
        log_odds = np.full((len(standard), self.classes), IMPOSSIBLE)
        if hasattr(self.estimator, "predict_proba"):
            log_odds[:, seen] = np.log(self.estimator.predict_proba(standard) + _LEAST_PROBABILITY)
        else:
            margins = self.estimator.decision_function(standard)
            log_odds[:, seen] = np.outer(margins, [-1, 1]) if margins.ndim == 1 else margins
        return log_odds

    def contributions(self, standard: Floats) -> tuple[Floats, Floats]:
        raise Refusal(
            "own-estimator",
            "Exact contributions are not known for an estimator of your own.",
            "Use one of the built-in learners, or explain the estimator with shap.",
        )

    @property
    def holds_patients(self) -> bool:
        return True  # It may: nearest neighbours and kernel machines do.

    def shareable(self) -> Fitted:
        raise Refusal(
            "own-estimator",
            "A model that wraps an estimator of your own cannot be saved or handed on.",
            "Use one of the built-in learners.",
        )


class Wrapped(Learner):
    key = "estimator"
    label = "Your own estimator"
    description = "an estimator supplied by the analyst"
    library = ("scikit-learn", "sklearn")
    usual_features = 0
    defaults = tuning()

    @classmethod
    def _solving_seconds(cls, patients: int, kept: int, outputs: int, selected: bool) -> float:
        return 0.1  # Unknown; as slow as a forest.

    def fit(self, target: Target) -> Learned:
        from sklearn.base import clone

        estimator = clone(self.recipe.estimator)
        classes = target.classes if isinstance(target, ClassTarget) else 0
        if classes and not (hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")):
            raise Refusal(
                "own-estimator",
                f"{type(estimator).__name__} gives no score for each class.",
                "Use a classifier that has predict_proba or decision_function.",
            )
        if classes and np.ptp(target.values) == 0:
            return Featureless(self.inputs).fit(target)
        # A refit has to give the same answer twice.
        unseeded = [
            name
            for name, value in estimator.get_params().items()
            if name.endswith("random_state") and value is None
        ]
        estimator.set_params(**dict.fromkeys(unseeded, self.recipe.seed % 2**32))
        # An estimator may change its input in place, and the next refit needs it.
        estimator.fit(self.inputs.standard.copy(), target.values.copy())
        return Learned(WrappedFit(estimator, classes))

    def tuned(self, target: Target) -> Learner:
        """Its settings are unknown here. A user who wants them tuned hands over a grid search."""
        return self
