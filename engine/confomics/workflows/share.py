"""A model that is safe to hand on: weights and aggregates, with a guarantee and figures of its own."""

from dataclasses import replace

import numpy as np

from confomics.arrays import Ints
from confomics.conformal.calibration import Calibration
from confomics.conformal.ranks import patients_needed
from confomics.methods import INDUCTIVE
from confomics.methods.calibrated import CalibratedPredictor, calibrated
from confomics.methods.problem import Problem
from confomics.methods.splits import LARGEST_CALIBRATION_SHARE, Splits
from confomics.methods.transductive import RefittingPredictor
from confomics.outcomes.evidence import Evidence, gathered
from confomics.outcomes.kind import Outcome, renumbered
from confomics.outcomes.scorer import Scorer
from confomics.planning.automatic import settled
from confomics.planning.counting import recount
from confomics.progress import SILENT, Progress
from confomics.results.calibrators import Fallback, keep_calibrators
from confomics.results.features import FeatureUse
from confomics.results.model import Alone, Figures, Model, model_id
from confomics.results.support import small_classes
from confomics.study.spec import AnalysisSpec
from confomics.workflows.lacking import block_calibrations
from confomics.workflows.rosters import roster_of_rows

_FEWEST_TO_SUMMARISE = 10


def shareable(model: Model, progress: Progress = SILENT) -> Model:
    """It holds no patient's measurements or outcome. That does not make it anonymous."""
    if model.patient_data is None:
        return model
    alone = model.patient_data.alone or stand_alone(model, None, progress)
    if alone.predictor is not model.predictor and _holds_patients(model):
        # It answers otherwise than the whole model, so it is another one.
        outdated = small_classes(model.spec, model.plan, model.counts)
        findings = [one for one in model.findings if one not in outdated]
        remedy = "Adopt it on local labelled samples, with enough of each class."
        findings += [
            replace(one, remedy=remedy) for one in small_classes(model.spec, alone.plan, alone.counts)
        ]
        model = replace(model, id=model_id(model.id, "alone"), findings=tuple(findings))
    predictor = alone.predictor
    held_out = predictor.held_out and alone.plan.outcome.shareable(predictor.held_out, model.spec)
    calibration = alone.plan.outcome.unlinked(_unordered(predictor.calibration))
    sizes = model.counts.class_patients or (model.counts.patients,)
    return replace(
        model,
        plan=alone.plan,
        counts=alone.counts,
        figures=alone.figures,
        predictor=replace(predictor, calibration=calibration, held_out=held_out),
        reference=model.reference.shareable(),
        feature_use=tuple(_without_small_classes(use, sizes) for use in model.feature_use),
        patient_data=None,
        fallbacks=tuple(
            Fallback(lacking, alone.plan.outcome.unlinked(_unordered(scores)))
            for lacking, scores in block_calibrations(model, alone)
        ),
    )


def stand_alone(model: Model, made_from: tuple[Problem, Splits] | None, progress: Progress) -> Alone:
    """`made_from` lets a fit with landmarks be calibrated again without them."""
    predictor = model.predictor
    if isinstance(predictor, RefittingPredictor):
        return _split(model, predictor, progress)
    assert isinstance(predictor, CalibratedPredictor)
    if not _holds_patients(model):
        return Alone(model.plan, model.counts, predictor, model.figures)
    if made_from is None:
        return _uncalibrated(model, predictor.plain)
    problem, splits = made_from
    held = [split.calibrate for split in splits.final.splits]
    clean = calibrated(
        problem, predictor.plain.shareable(), held, [one.shareable() for one in predictor.fold_models]
    )
    return Alone(model.plan, model.counts, clean, _own_figures(problem, model.spec, clean, held))


def figures(
    outcome: Outcome, spec: AnalysisSpec, evidence: Evidence, problem: Problem, rows: Ints
) -> Figures:
    nobody, truth = np.zeros(len(rows), bool), problem.truth[rows]
    answers = outcome.answers(evidence, truth, nobody, nobody.astype(np.int64), spec, spec.confidence)
    return Figures(len(np.unique(problem.patients[rows])), spec.confidence, outcome.figures(answers, truth))


def _holds_patients(model: Model) -> bool:
    predictor = model.predictor
    return not isinstance(predictor, CalibratedPredictor) or any(
        one.pipeline.holds_patients for one in predictor.scorers
    )


def _split(model: Model, refitting: RefittingPredictor, progress: Progress) -> Alone:
    """An inductive model from the same patients."""
    spec, rows = model.spec, np.arange(len(refitting.values))
    if patients_needed(spec.confidence) > LARGEST_CALIBRATION_SHARE * len(rows):
        return _uncalibrated(model, refitting.plain)
    observed, groups = refitting.observed, refitting.groups
    roster = roster_of_rows(spec, rows, groups, model.plan.outcome.strata(observed))
    outcome = settled(model.plan.outcome, spec, INDUCTIVE, roster, observed)
    roster = replace(roster, snug=True).suited_to(outcome)
    split = roster.hold_back(rows, roster.final_random())
    problem = Problem(
        refitting.values,
        outcome.truth_of(observed),
        observed,
        rows,
        groups,
        outcome,
        refitting.recipe,
        (spec.confidence,),
    )
    predictor = calibrated(problem, problem.fit(split.fit, progress).shareable(), [split.calibrate])
    reason = (
        "Without its patients' data the model cannot refit, so some of them fit it and the others calibrate."
    )
    return Alone(
        replace(model.plan, outcome=outcome, method=INDUCTIVE, reason=reason),
        replace(
            recount(model.counts, outcome, model.groups, roster, split.calibrate),
            fitting_patients=len(split.fit),
            folds=spec.folds,
        ),
        replace(predictor, whole=refitting.plain.shareable()),
        _own_figures(problem, spec, predictor, [split.calibrate]),
        keep_calibrators(predictor, problem, split.calibrate, np.zeros(refitting.values.shape[1]))
        if len(model.encoding.treatments) > 1
        else None,
    )


def _uncalibrated(model: Model, plain: Scorer) -> Alone:
    nobody = np.zeros(0, np.int64)
    counts = replace(
        model.counts,
        calibrating_patients=0,
        class_calibrating=tuple(0 for _ in model.plan.classes),
        pools=tuple(replace(pool, calibrating=0, calibrating_in_evaluation=0) for pool in model.counts.pools),
    )
    plan = replace(
        model.plan, method=INDUCTIVE, reason="The fit has to be adopted before it rules anything out."
    )
    calibration = Calibration(np.zeros(0), nobody, nobody, nobody, nobody)
    return Alone(plan, counts, CalibratedPredictor(plain.shareable(), (), calibration, None), None)


def _own_figures(
    problem: Problem, spec: AnalysisSpec, predictor: CalibratedPredictor, held: list[Ints]
) -> Figures:
    """Of the calibration patients, each scored by the fit that never saw them and ranked among them all."""
    pooled, parts = replace(predictor.calibration, folds=np.zeros_like(predictor.calibration.folds)), []
    for scorer, rows in zip(predictor.fold_models or [predictor.plain], held, strict=True):
        one = CalibratedPredictor(scorer, (), pooled, None)
        parts.append(
            (rows, one.evidence(problem.outcome, problem.values, rows, problem.groups, (spec.confidence,)))
        )
    rows = np.concatenate(held)
    return figures(problem.outcome, spec, gathered(parts, rows), problem, rows)


def _unordered(calibration: Calibration) -> Calibration:
    """In order of score, since the order of the rows follows the samples' ids."""
    ordered = calibration.take(np.lexsort((*np.atleast_2d(calibration.scores.T)[::-1], calibration.labels)))
    return replace(ordered, patients=renumbered(ordered.patients))


def _without_small_classes(use: FeatureUse, sizes: tuple[int, ...]) -> FeatureUse:
    pairs = zip(use.quantiles, sizes, strict=False)
    return replace(
        use,
        quantiles=tuple(one if size >= _FEWEST_TO_SUMMARISE else (np.nan,) * len(one) for one, size in pairs),
    )
