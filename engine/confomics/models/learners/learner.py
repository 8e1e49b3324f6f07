"""What every learner offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.models.fitted import Fitted
from confomics.models.inputs import Inputs
from confomics.models.recipe import Recipe, numbered
from confomics.models.targets import ClassTarget, NumberTarget, Target

# Rough times on a two-core laptop. They come from sizes alone, so every computer chooses alike.
SECONDS_PER_VALUE_READ = 1.5e-10
SECONDS_PER_PRODUCT = 3e-11
_SECONDS_PER_VALUE_PREPARED = 4e-9

# As `Learner.reguided`. None asks for a refit from nothing.
Updated = Callable[[Sequence[Target], Floats], Floats | None]


@dataclass(frozen=True, eq=False)
class Learned:
    fitted: Fitted
    reads: Ints | None = None  # The columns that `fitted` takes, if not all.
    favoured: Ints | None = None  # The columns that the learner itself selected, best first.
    unit: float | None = None  # If set, `fitted` takes its columns in this unit, and not standardised.


def tuning(*strengths: float) -> dict[str, float]:
    """Settings for the multiples of the usual regularisation that tuning tries besides 1."""
    return {"tuning_folds": 3, **numbered("tuning", *strengths)}


class Joining(Protocol):
    """Known rows, which new samples join one at a time. It gives what refits from nothing would, sooner."""

    def at_once(self, classes: int) -> int: ...

    def takes(self, samples: Matrix) -> Bools: ...

    def probabilities(self, samples: Matrix, places: Ints, members: Floats) -> Floats:
        """By sample, labelling, row and class. `members` has class indicators for each labelling.

        The sample is the last row here, and `places` says where it belongs in the order of the known rows.
        """

    def with_one_more(self, sample: Matrix) -> Updated:
        """With the sample as the last row."""


class Learner(ABC):
    """Bound to one matrix, so that work which needs no outcome is done once for all labellings."""

    key: ClassVar[str]
    label: ClassVar[str]
    description: ClassVar[str]  # A phrase for the methods paragraph.
    defaults: ClassVar[dict[str, float]]
    citation: ClassVar[str] = ""
    usual_features: ClassVar[int] = 100  # 0 for all.
    library: ClassVar[tuple[str, str] | None] = None  # Its name for people, and its module.
    linear_in_outcome: ClassVar[bool] = False  # Exact transductive intervals are possible.
    refits_quickly: ClassVar[bool] = False  # The transductive method may be chosen unasked.
    takes_empty_columns: ClassVar[bool] = False  # Dropping them would take a copy of the matrix.
    targets: ClassVar[tuple[type, ...]] = (ClassTarget, NumberTarget)

    def __init__(self, inputs: Inputs, strength: float = 1.0) -> None:
        self.inputs = inputs
        self.recipe = inputs.recipe
        self.strength = strength

    @classmethod
    def fits(cls, target: Target) -> bool:
        return isinstance(target, cls.targets)

    @classmethod
    def preparing_seconds(cls, patients: int, width: int) -> float:
        """For what needs no outcome."""
        return 5e-4 + patients * width * _SECONDS_PER_VALUE_PREPARED

    @classmethod
    def fitting_seconds(cls, patients: int, width: int, features: int, outputs: int) -> float:
        """For selecting `features` (0 for no selection) and one refit."""
        selecting = patients * width * SECONDS_PER_VALUE_READ * (outputs + features)
        return selecting + cls._solving_seconds(patients, features or width, outputs, bool(features))

    @classmethod
    @abstractmethod
    def _solving_seconds(cls, patients: int, kept: int, outputs: int, selected: bool) -> float: ...

    @abstractmethod
    def fit(self, target: Target) -> Learned: ...

    def own_outputs(self, target: Target) -> Floats:
        """Outputs for the learner's own rows that do not merely repeat their labels."""
        return self.cross_validated(target)

    def relabelled(self, targets: Sequence[Target]) -> Floats:
        """`own_outputs` under each target."""
        return np.array([self.own_outputs(one) for one in targets])

    @classmethod
    def joining(cls, recipe: Recipe, values: Matrix, rows: Ints, classes: bool) -> Joining | None:
        return None

    def left_out_residuals(self, guide: Target, aims: Floats) -> Floats:
        """Leave-one-out residuals for each column of `aims`, with every choice made from `guide`."""
        raise TypeError(f"{self.label} is not linear in the outcome.")

    def reguided(self, guides: Sequence[Target], aims: Floats) -> Floats:
        """`left_out_residuals` for each guide with its own aims."""
        return np.array([self.left_out_residuals(*pair) for pair in zip(guides, aims, strict=True)])

    def cross_validated(self, target: Target) -> Floats:
        standard = self.inputs.standard
        outputs = np.zeros(target.aims.shape)
        for held in target.folds(self.recipe.whole("tuning_folds")):
            inner = type(self)(self.inputs.take(~held), self.strength)
            learned = inner.fit(target.take(~held))
            columns = slice(None) if learned.reads is None else learned.reads
            outputs[held] = learned.fitted.outputs(standard[held][:, columns])
        return outputs

    def tuned(self, target: Target) -> "Learner":
        """Ties go to the usual strength."""
        rivals = [self, *(type(self)(self.inputs, strength) for strength in self.recipe.series("tuning"))]
        return min(rivals, key=lambda rival: target.loss(rival.cross_validated(target)))
