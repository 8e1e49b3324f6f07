"""What was decided for a model, and how its patients were counted."""

from dataclasses import dataclass

from confomics.methods.method import Method
from confomics.models.learners import learner_of
from confomics.models.learners.learner import Learner
from confomics.models.recipe import Recipe
from confomics.outcomes.kind import Outcome
from confomics.study.encoding import Treatment


@dataclass(frozen=True)
class Plan:
    """The spec with every `auto` decided, from sizes and the kind of values alone."""

    outcome: Outcome
    method: Method
    recipe: Recipe
    treatments: tuple[Treatment, ...]
    reason: str  # Why, in a sentence or two.
    adopted: bool = False  # Local patients calibrate a fit from elsewhere.

    @property
    def classes(self) -> tuple[str, ...]:
        return self.outcome.classes

    @property
    def learner(self) -> type[Learner]:
        return learner_of(self.recipe)

    @property
    def settings(self) -> dict[str, str | int]:
        """What each option that can be `auto` came to, by its name."""
        return {
            "task": self.outcome.key,
            "method": self.method.key,
            "learner": self.recipe.learner,
            "features": self.recipe.features,
            "transform": ", ".join(dict.fromkeys(one.transform for one in self.treatments)),
            **self.outcome.settings,
        }


@dataclass(frozen=True)
class Pool:
    """Patients among whom a sample is ranked: everyone, or a class or group."""

    name: str  # "" for everyone.
    patients: int
    calibrating: int  # In the final model.
    calibrating_in_evaluation: int  # The fewest that any labelled sample was ranked among.


@dataclass(frozen=True)
class Counts:
    samples: int  # Labelled, and used.
    patients: int
    features: int
    left_out: dict[str, int]  # Samples that took no part, by the reason.
    fitting_patients: int
    calibrating_patients: int
    folds: int  # Of the evaluation; 0 for leave-one-out.
    class_patients: tuple[int, ...]
    class_calibrating: tuple[int, ...]
    pools: tuple[Pool, ...]
    constant_features: int = 0
    set_aside: tuple[str, ...] = ()  # Features that gave the outcome away.
