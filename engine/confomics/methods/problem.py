"""The arrays that the conformal methods work on."""

from dataclasses import dataclass, replace

from confomics.arrays import Floats, Ints, Matrix
from confomics.models.pipeline import Training
from confomics.models.recipe import Recipe
from confomics.outcomes.kind import Outcome
from confomics.outcomes.scorer import Scorer
from confomics.progress import Progress

_VALUES_THAT_FILL_MEMORY = 120_000_000


@dataclass(frozen=True, eq=False)
class Problem:
    """Each array has an entry for every row; the methods are told which rows to use."""

    values: Matrix
    truth: Floats
    observed: Floats
    patients: Ints
    groups: Ints
    outcome: Outcome
    recipe: Recipe
    levels: tuple[float, ...]
    units: Ints | None = None  # What calibration ranks and weighs equally, if not the patients.

    @property
    def most_fits_at_once(self) -> int:
        """Each fit holds a standardised copy of its rows."""
        return max(1, _VALUES_THAT_FILL_MEMORY // max(1, self.values.size))

    def fit(self, rows: Ints, progress: Progress) -> Scorer:
        training = Training(self.recipe, self.values, rows, progress.quiet())
        return self.outcome.fit(training, self.observed[rows], self.patients[rows])

    def without_features(self) -> "Problem":
        recipe = replace(self.recipe, tune=False, difficulty=False)
        return replace(self, values=self.values[:, :0], recipe=recipe)
