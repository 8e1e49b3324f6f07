"""A model for samples that lack some features: its own patients lose them too, and are ranked again.

That is exact, as long as the gap has nothing to do with the patient or with the training outcomes.
"""

import math
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from confomics.arrays import Bools, Floats, Matrix
from confomics.caching import cached
from confomics.conformal.calibration import Calibration
from confomics.data.dataset import take
from confomics.findings import Finding, Refusal, counted, listing
from confomics.methods.calibrated import CalibratedPredictor, calibrated
from confomics.methods.method import Predictor
from confomics.methods.problem import Problem
from confomics.methods.transductive import RefittingPredictor
from confomics.models.pipeline import Stage
from confomics.models.scaling import standardise
from confomics.models.targets import relevance
from confomics.outcomes.scorer import Scorer
from confomics.planning.counting import recount
from confomics.results.calibrators import Calibrators, Fallback
from confomics.results.conditions import Condition
from confomics.results.model import Alone, Model
from confomics.results.plan import Counts
from confomics.shift.reference import Reference
from confomics.study.masking import (
    block_spans,
    lacking_columns,
    masked,
    on_training_scale,
    renormalised_blocks,
)
from confomics.study.samples import one_per_patient
from confomics.workflows.rosters import roster_of_rows

_WIDE, _ONE_IN = 100, 10
_MOST_WEIGHT_ON_TRUST = 0.5
_TOO_WEAK, _WORTH_FEARING = 0.25, 0.15
_MOST_BLOCKS_IN_EVERY_MIX = 4
WAYS_ON = "Add them to the file, or adopt the model on labelled samples with what this site measures."


@dataclass(frozen=True, eq=False)
class Lack:
    whole: Model
    features: Bools  # Over the model's; True for those that the samples lack.

    @cached
    def columns(self) -> Bools:
        return lacking_columns(self.whole.encoding, self.features)

    @cached
    def blocks(self) -> tuple[int, ...]:
        """Those that are lacking altogether."""
        spans = enumerate(block_spans(self.whole.encoding))
        return tuple(at for at, span in spans if span.stop > span.start and self.features[span].all())

    @cached
    def scattered(self) -> Bools:
        """The lacking features of the other blocks."""
        return self.features & ~of_blocks(self.whole, self.blocks)

    @property
    def names(self) -> tuple[str, ...]:
        """Of the lacking features that the model needs."""
        return take(self.whole.features, self.whole.needed[self.features[self.whole.needed]])

    @property
    def is_small(self) -> bool:
        """A tenth of many features. A model of a few is meant to have them all."""
        model, needed = self.whole, self.whole.needed
        left = ~of_blocks(model, self.blocks)
        if self.features[needed].all():
            return False
        return not self.scattered[needed].any() or any(
            len(among) >= _WIDE and among.sum() <= math.ceil(len(among) / _ONE_IN)
            for among in (self.features[left], self.features[needed[left[needed]]])
        )

    @property
    def ranked_again(self) -> bool:
        whole = self.whole
        return isinstance(whole.predictor, RefittingPredictor) or bool(self._calibrators or self._fallback)

    def restored(self, values: Matrix) -> Matrix:
        """The samples' transformed values, for `model`."""
        return on_training_scale(values, self.whole.encoding, self.features, self._usual)

    @cached
    def model(self) -> Model:
        whole, predictor = self.whole, self.whole.predictor
        reduced: Predictor
        # A few lacking features hardly change what a score means, so its probability stays, as approximate.
        held_out = None if self.blocks else predictor.held_out and replace(predictor.held_out, exact=False)
        if isinstance(predictor, RefittingPredictor):
            rows = self._as_new(predictor.values)
            reduced = replace(
                predictor, plain=self._at_the_mean(predictor.plain), values=rows, held_out=held_out
            )
            reference = self._reference(rows, predictor.observed)
            return self._with(replace(whole, predictor=reduced, reference=reference))
        assert isinstance(predictor, CalibratedPredictor)
        if kept := self._calibrators:
            rows, patients = self._as_new(kept.values), predictor.calibration.patients[kept.positions]
            drawn = one_per_patient(np.arange(len(rows)), patients, whole.spec.seed)
            whole = replace(whole, reference=self._reference(rows[drawn], kept.observed[drawn]))
            reduced = self._calibrated(predictor, kept, rows)
        else:
            calibration = self._fallback.calibration if self._fallback else predictor.calibration
            reduced = replace(self._fits(predictor), calibration=calibration, held_out=held_out)
        if len(reduced.calibration.labels) < len(predictor.calibration.labels):
            counts = _recounted(whole, reduced.calibration)
            whole = replace(whole, counts=counts)
        return self._with(replace(whole, predictor=reduced))

    @property
    def condition(self) -> Condition:
        if self.ranked_again:
            text = (
                f"The samples lack {self._what}, so the model's own patients were ranked again without them."
            )
            return Condition("established", text)
        return Condition(
            "untested",
            f"The samples lack {self._what}, with {self._weight:.1%} of the fit's weight. This file holds no "
            "patients to rank again without them, so the level is not guaranteed.",
        )

    @property
    def finding(self) -> Finding:
        message = self.condition.text
        if names := take(self.whole.features, np.flatnonzero(self.scattered)):
            message += f" Lacking: {listing(names)}."
        remedy = "For a guarantee, adopt the model on local samples, or keep its patients' data beside it."
        return Finding("features-lacking", "info", message, "" if self.ranked_again else remedy)

    def refuse_if_unsafe(self) -> None:
        if not self.ranked_again and (self.blocks or self._weight > _MOST_WEIGHT_ON_TRUST):
            message = (
                f"The samples lack {self._what}, with {self._weight:.0%} of the fit's weight, and this file "
                "holds no patients to rank again without them."
            )
            raise Refusal("missing-features", message, WAYS_ON)
        if self._dropped_for_being_weak():
            raise Refusal(
                "selected-features",
                f"The samples lack {self._what}, just those that follow the outcome least in the training "
                "data. Without them the model would look better than it is.",
                "Give the file as it was before any feature was filtered out by the outcome.",
            )

    @property
    def _what(self) -> str:
        model, parts = self.whole, []
        if names := [model.encoding.treatments[at].block.name for at in self.blocks]:
            parts.append(f"the features of {listing(names)}")
        if lacking := int(self.scattered.sum()):
            parts.append(f"{lacking:,} of the model's {counted(len(model.features), 'feature')}")
        return ", and ".join(parts)

    @property
    def _calibrators(self) -> Calibrators | None:
        return self.whole.patient_data.calibrators if self.whole.patient_data else None

    @property
    def _fallback(self) -> Fallback | None:
        suited = (one for one in self.whole.fallbacks if one.lacking == self.blocks)
        return None if self.scattered.any() else next(suited, None)

    @cached
    def _usual(self) -> Floats:
        model, scaler = self.whole, self.whole.predictor.plain.pipeline.main.scaler
        usual = np.full(len(self.columns), np.nan)
        if renormalised_blocks(model.encoding, self.features):
            usual[scaler.columns], usual[model.reference.columns] = scaler.mean, model.reference.moments.mean
        return usual

    @cached
    def _weight(self) -> float:
        return float(weights(self.whole)[self.columns].sum())

    def _as_new(self, values: Matrix) -> Matrix:
        encoding = self.whole.encoding
        return self.restored(masked(values, encoding, self.features).take(encoding.kept, axis=1))

    def _reference(self, rows: Matrix, observed: Floats) -> Reference:
        old = self.whole.reference
        if not renormalised_blocks(self.whole.encoding, self.features):
            return old
        return replace(old, values=rows[:, old.columns], strata=self.whole.plan.outcome.strata(observed))

    def _with(self, model: Model) -> Model:
        """What else was calibrated on the whole samples no longer holds."""
        held = model.patient_data and replace(model.patient_data, alone=None, calibration_rows=None)
        return replace(model, patient_data=held)

    def _at_the_mean(self, scorer: Scorer) -> Scorer:
        """A gap is otherwise filled as a faint value, where those go missing."""

        def filled(stage: Stage) -> Stage:
            old = stage.scaler
            return replace(
                stage, scaler=replace(old, fill=np.where(self.columns[old.columns], old.mean, old.fill))
            )

        pipeline = scorer.pipeline
        difficulty = pipeline.difficulty and filled(pipeline.difficulty)
        return replace(scorer, pipeline=replace(pipeline, main=filled(pipeline.main), difficulty=difficulty))

    def _fits(self, predictor: CalibratedPredictor) -> CalibratedPredictor:
        folds = tuple(map(self._at_the_mean, predictor.fold_models))
        return replace(predictor, plain=self._at_the_mean(predictor.plain), fold_models=folds)

    def _calibrated(
        self, predictor: CalibratedPredictor, kept: Calibrators, rows: Matrix
    ) -> CalibratedPredictor:
        plan, old, fits = self.whole.plan, predictor.calibration.take(kept.positions), self._fits(predictor)
        truth = plan.outcome.truth_of(kept.observed)
        problem = Problem(rows, truth, kept.observed, old.patients, old.groups, plan.outcome, plan.recipe, ())
        held = [np.flatnonzero(old.folds == fold) for fold in range(len(fits.fold_models) or 1)]
        return calibrated(problem, fits.plain, held, fits.fold_models)

    def _dropped_for_being_weak(self) -> bool:
        """A blind choice of features follows the outcome at least as well as noise does."""
        model, predictor, columns = self.whole, self.whole.predictor, np.flatnonzero(self.scattered)
        if isinstance(predictor, RefittingPredictor):
            target = model.plan.outcome.target(predictor.observed).fenced()
            standard, _ = standardise(predictor.values[:, columns], np.arange(len(predictor.values)))
            merit = relevance(standard, target)
        elif kept := self._calibrators:
            target, merit = model.plan.outcome.target(kept.observed), kept.relevance[columns]
        else:
            return False
        merit, patients = merit[merit > 0], model.counts.patients
        # Each such feature worked against the patients who calibrate. This is their gain, in deviations.
        if len(merit) / math.sqrt(len(model.needed) * patients) < _WORTH_FEARING or len(merit) < _ONE_IN:
            return False
        return bool(merit.mean() < _TOO_WEAK * max(1, target.aims.shape[1] - 1) / patients)


def _recounted(model: Model, calibration: Calibration) -> Counts:
    roster = roster_of_rows(model.spec, calibration.patients, calibration.groups, calibration.labels)
    return recount(model.counts, model.plan.outcome, model.groups, roster, roster.labelled)


def weights(model: Model) -> Floats:
    """Each column's share in how far the fit's output moves, for a change of one deviation."""
    stage, shares = model.predictor.plain.pipeline.main, np.zeros(len(model.encoding.kept))
    probes = np.outer([-1, 1], np.ones(len(stage.scaler.columns), np.float32))
    moves = np.ones(probes.shape[1])
    if model.plan.recipe.estimator is None:
        moves = np.abs(stage.fitted.shareable().contributions(probes)[1]).sum(axis=(0, 2))
    shares[stage.scaler.columns] = moves / (moves.sum() or 1)
    return shares


def of_blocks(model: Model, blocks: tuple[int, ...]) -> Bools:
    """A mask over the model's features."""
    widths = [one.block.width for one in model.encoding.treatments]
    return np.repeat(np.isin(np.arange(len(widths)), blocks), widths)


def block_calibrations(model: Model, alone: Alone) -> list[tuple[tuple[int, ...], Calibration]]:
    """For each set of blocks that a patient may lack; of many blocks, for one alone and for all but one."""
    blocks = [at for at, one in enumerate(model.encoding.treatments) if one.block.width]
    held = model.patient_data and replace(
        model.patient_data, calibrators=alone.calibrators or model.patient_data.calibrators
    )
    if len(blocks) < 2 or not (held and held.calibrators and alone.counts.calibrating_patients):
        return []
    model = replace(model, plan=alone.plan, counts=alone.counts, predictor=alone.predictor, patient_data=held)
    sizes = range(1, len(blocks)) if len(blocks) <= _MOST_BLOCKS_IN_EVERY_MIX else (1, len(blocks) - 1)
    found = []
    for lacking in (each for size in sizes for each in combinations(blocks, size)):
        reduced = Lack(model, of_blocks(model, lacking)).model.predictor
        assert isinstance(reduced, CalibratedPredictor)
        found.append((lacking, reduced.calibration))
    return found
