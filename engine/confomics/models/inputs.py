"""What a learner is given."""

from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.caching import cached
from confomics.models.recipe import Recipe
from confomics.progress import Progress


@dataclass(frozen=True, eq=False)
class Inputs:
    standard: Matrix
    deviations: Floats  # Before standardising; zero marks a column that holds nothing.
    block: Ints | None  # Which of several omics each column belongs to.
    recipe: Recipe
    progress: Progress
    means: Floats  # Before standardising.

    @cached
    def usable(self) -> Ints:
        return np.flatnonzero(self.deviations > 0)

    def keep(self, columns: Ints) -> "Inputs":
        block = None if self.block is None else self.block[columns]
        standard = self.standard.take(columns, axis=1)
        return Inputs(
            standard, self.deviations[columns], block, self.recipe, self.progress, self.means[columns]
        )

    def take(self, rows: Bools) -> "Inputs":
        return replace(self, standard=self.standard[rows])
