"""A fitted model, as the conformal methods see it."""

from dataclasses import dataclass, replace

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.models.pipeline import Pipeline
from confomics.outcomes.scale import PLAIN, Scale
from confomics.progress import SILENT, Progress


@dataclass(frozen=True, eq=False)
class Scored:
    """One model's outputs for some samples, on its own scale."""

    predicted: Floats
    spread: Floats
    scale: Scale

    @property
    def plain(self) -> Floats:
        return self.scale.own(self.predicted)

    def take(self, rows: Ints | Bools) -> "Scored":
        return Scored(self.predicted[rows], self.spread[rows], self.scale)


@dataclass(frozen=True, eq=False)
class Scorer:
    pipeline: Pipeline
    scale: Scale = PLAIN

    def score(self, values: Matrix, rows: Ints, progress: Progress = SILENT) -> Scored:
        predicted = self.pipeline.predict(values, rows, progress)
        return Scored(predicted, self.pipeline.spread(values, rows), self.scale)

    def within(self, kept: Ints) -> "Scorer":
        return replace(self, pipeline=self.pipeline.within(kept))

    def shareable(self) -> "Scorer":
        return replace(self, pipeline=self.pipeline.shareable())


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The plain model's outputs for patients that it had not seen, beside their outcomes."""

    plain: Floats
    truth: Floats
    patients: Ints
    exact: bool  # They come from the very fit that answers new samples, not from cross-validation.
    threshold: float | None = None  # If set, `truth` says only on which side of it each outcome lies.

    def take(self, rows: Ints | Bools) -> "HeldOut":
        return replace(self, plain=self.plain[rows], truth=self.truth[rows], patients=self.patients[rows])
