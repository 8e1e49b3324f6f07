"""Imputation, scaling, selection, tuning and a learner: always fitted together, on the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Floats, Ints, Matrix
from confomics.caching import cached
from confomics.models.fitted import Fitted, LinearFit, softmax
from confomics.models.inputs import Inputs
from confomics.models.learners import learner_of
from confomics.models.learners.learner import Learner
from confomics.models.learners.linear import Featureless
from confomics.models.mrmr import Mrmr
from confomics.models.recipe import Recipe
from confomics.models.scaling import Scaler, standardise
from confomics.models.several import SeveralTarget
from confomics.models.targets import ClassTarget, NumberTarget, Target, relevance
from confomics.parallel import blocks
from confomics.progress import SILENT, Progress

_VALUES_PER_BLOCK = 1_000_000
_VALUES_PER_ROW = 150  # That a refit works on, once its features are selected.


@dataclass(frozen=True, eq=False)
class Stage:
    scaler: Scaler
    fitted: Fitted

    def within(self, kept: Ints) -> "Stage":
        return Stage(replace(self.scaler, columns=np.searchsorted(kept, self.scaler.columns)), self.fitted)

    def shareable(self) -> "Stage":
        return Stage(self.scaler, self.fitted.shareable())

    def outputs(self, values: Matrix, rows: Ints, progress: Progress = SILENT) -> Floats:
        parts = blocks(len(rows), _VALUES_PER_BLOCK // max(400, len(self.scaler.columns))) or [slice(0)]
        standard = (self.scaler.apply(values, rows[part]) for part in progress.quiet().over(parts))
        return np.vstack([self.fitted.outputs(part) for part in standard])


@dataclass(frozen=True, eq=False)
class Pipeline:
    classes: int  # 0 where there is one raw output.
    main: Stage
    selected: Ints | None  # Best first; None where nothing was selected.
    difficulty: Stage | None = None
    usual_error: float = 1.0

    @property
    def columns(self) -> Ints:
        """The features that it reads."""
        return np.union1d(self.main.scaler.columns, (self.difficulty or self.main).scaler.columns)

    def within(self, kept: Ints) -> "Pipeline":
        """The same pipeline, for a matrix that has only the `kept` columns."""
        return replace(
            self,
            main=self.main.within(kept),
            difficulty=self.difficulty and self.difficulty.within(kept),
            selected=None if self.selected is None else np.searchsorted(kept, self.selected),
        )

    @property
    def holds_patients(self) -> bool:
        return any(stage.fitted.holds_patients for stage in (self.main, self.difficulty) if stage)

    def shareable(self) -> "Pipeline":
        """The nearest fit made of weights and aggregates only. It has to be calibrated afresh."""
        return replace(
            self, main=self.main.shareable(), difficulty=self.difficulty and self.difficulty.shareable()
        )

    def contributions(self, values: Matrix, rows: Ints) -> tuple[Ints, Floats, Floats]:
        """The columns read, a baseline for each raw output, and Shapley values by row, column and output."""
        scaler = self.main.scaler
        return scaler.columns, *self.main.fitted.contributions(scaler.apply(values, rows))

    def predict(self, values: Matrix, rows: Ints, progress: Progress = SILENT) -> Floats:
        """Class probabilities, or a number or several for each row."""
        outputs = self.main.outputs(values, rows, progress)
        return softmax(outputs) if self.classes else _numbers(outputs)

    def spread(self, values: Matrix, rows: Ints) -> Floats:
        if self.difficulty is None:
            return np.ones(len(rows))
        # The constant keeps a sample that is wrongly thought easy from getting a sliver of an interval.
        return _numbers(self.difficulty.outputs(values, rows)).clip(0) + self.usual_error / 3


def _numbers(outputs: Floats) -> Floats:
    return outputs[:, 0] if outputs.shape[1] == 1 else outputs


class Training:
    """Some rows, ready to be fitted under any outcome. What needs no outcome is done once, here."""

    def __init__(
        self, recipe: Recipe, values: Matrix, rows: Ints, progress: Progress = SILENT, refits: bool = False
    ) -> None:
        self._recipe, self._learner_type = recipe, learner_of(recipe)
        standard, self._scaler = standardise(values, rows, recipe.fill_low, progress, recipe.blocks)
        self._inputs = Inputs(
            standard, self._scaler.deviation, self._scaler.block, recipe, progress, self._scaler.mean
        )
        self._usable = self._scaler.deviation > 0
        self._selects = 0 < recipe.features < self._usable.sum()
        self._mrmr = Mrmr(standard, self._usable, remember=refits)

    @property
    def recipe(self) -> Recipe:
        return self._recipe

    def left_out_residuals(self, guides: Sequence[Target], aims: Floats) -> Floats:
        """By guide, row and aim. Linear in `aims`, since selection and tuning look only at the guide."""
        if self._selects or self._recipe.tune:
            pairs = zip(guides, aims, strict=True)
            return np.concatenate([self._choose(one)[0].reguided([one], own[None]) for one, own in pairs])
        return self._on_all_features[0].reguided(guides, aims)

    def own_probabilities(self, targets: Sequence[Target]) -> Floats:
        """Class probabilities of the rows themselves under each target, with selection and tuning redone."""
        if self._selects or self._recipe.tune:
            return softmax(np.array([self._choose(one)[0].own_outputs(one) for one in targets]))
        return softmax(self._on_all_features[0].relabelled(targets))

    def labellings_at_once(self, classes: int) -> int:
        """As many as leave the work on them in the processor's cache."""
        size, width = self._inputs.standard.shape
        return max(1, _VALUES_PER_BLOCK // max(size * _VALUES_PER_ROW, classes * width))

    def fit(self, target: Target) -> Pipeline:
        target = target.fenced()
        learner, columns = self._choose(target)
        main, favoured = self._stage(learner, columns, target)
        classes = target.classes if isinstance(target, ClassTarget) else 0
        pipeline = Pipeline(classes, main, columns if self._selects else favoured)
        if isinstance(target, SeveralTarget):  # Each outcome's usual error, the same for every sample.
            usual = target.usual_errors(learner.own_outputs(target))
            steady = Stage(self._scaler.keep(columns[:0]), LinearFit(np.zeros((0, len(usual))), usual))
            return replace(pipeline, difficulty=steady, usual_error=0.0)
        if not self._recipe.difficulty:
            return pipeline
        errors = np.abs(learner.cross_validated(target)[:, 0] - target.values)
        # Errors can depend on features that the mean does not, so they get a selection of their own.
        hardness = NumberTarget(errors, target.patients)
        difficulty, _ = self._stage(*self._choose(hardness), hardness)
        return replace(pipeline, difficulty=difficulty, usual_error=float(errors.mean()) or 1.0)

    def _stage(self, learner: Learner, columns: Ints, target: Target) -> tuple[Stage, Ints | None]:
        learned = learner.fit(target)
        scaler = self._scaler.keep(columns if learned.reads is None else columns[learned.reads])
        if learned.unit:
            scaler = replace(scaler, mean=0 * scaler.mean, deviation=np.full_like(scaler.mean, learned.unit))
        return Stage(scaler, learned.fitted), None if learned.favoured is None else columns[learned.favoured]

    def _choose(self, target: Target) -> tuple[Learner, Ints]:
        if self._selects:
            merit = relevance(self._inputs.standard, target)
            columns = self._mrmr.select(merit, self._recipe.features, self._inputs.progress)
            learner = self._learner(columns)
        else:
            learner, columns = self._on_all_features
        return learner.tuned(target) if self._recipe.tune else learner, columns

    @cached
    def _on_all_features(self) -> tuple[Learner, Ints]:
        if self._usable.any() and (self._learner_type.takes_empty_columns or self._usable.all()):
            return self._learner_type(self._inputs), self._scaler.columns
        columns = np.flatnonzero(self._usable)
        return self._learner(columns), columns

    def _learner(self, columns: Ints) -> Learner:
        return (self._learner_type if len(columns) else Featureless)(self._inputs.keep(columns))
