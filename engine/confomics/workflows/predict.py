"""Answering new samples with a locked model."""

from dataclasses import replace

import numpy as np

from confomics.arrays import Ints
from confomics.conformal.calibration import Tilt
from confomics.data.dataset import Dataset
from confomics.findings import Finding, Refusal
from confomics.methods.calibrated import CalibratedPredictor
from confomics.outcomes.evidence import Evidence, offered_levels
from confomics.progress import SILENT, Progress
from confomics.results.conditions import failed
from confomics.results.model import Model
from confomics.results.runs import Prediction
from confomics.shift.weights import FEWEST_TO_WEIGHT, density_ratios
from confomics.study.spec import AnalysisSpec, PredictSpec
from confomics.study.study import refuse_foreign_options
from confomics.workflows.cohorts import Answered, evidence_for, screened_cohort
from confomics.workflows.intake import Intake, take_in
from confomics.workflows.record import record

_USUAL = PredictSpec()
TRAINING_COHORT = Finding(
    "training-samples-again",
    "warning",
    "The means of these samples lie nearer to those of the training data than other patients' could, so the "
    "model has already seen many of them.",
    "Use new samples only.",
)


def predict(
    model: Model, dataset: Dataset, use: PredictSpec = _USUAL, progress: Progress = SILENT
) -> Prediction:
    data = take_in(model, dataset, use, progress.part(0, 0.05, "Matching features"))
    spec, outcome = replace(data.spec, weighted=use.weighted, **use.asked), model.plan.outcome
    refuse_foreign_options(AnalysisSpec(spec.outcome, **use.asked), type(outcome))
    outcome.refuse_unanswerable(spec)
    model.predictor.verify(outcome, progress)
    answered = new_cohort(data, np.arange(len(dataset.samples)), use.weighted, progress.part(0.05, 1))
    return record(Prediction, data.model, spec, [dataset], [answered], [])


def new_cohort(data: Intake, rows: Ints, weighted: bool, progress: Progress) -> Answered:
    refuse_repeats_in_a_batch(data, rows)
    answering = progress.part(0, 0.8, "Answering the new samples")
    evidence, size = (
        _weighted(data, rows, answering) if weighted else (evidence_for(data, rows, answering), None)
    )
    answered = screened_cohort("new", data, rows, evidence, progress.part(0.8, 1, "Testing for a shift"))
    if data.is_the_training_cohort(rows):
        conditions = replace(answered.cohort.conditions, separate_patients=failed(TRAINING_COHORT))
        answered = replace(answered, cohort=replace(answered.cohort, conditions=conditions))
    if not weighted:
        return answered
    # The weights are there to make up for a shift, so that one is no longer a reason to give up.
    shift = answered.cohort.conditions.same_population
    conditions = replace(answered.cohort.conditions, same_population=replace(shift, state="untested"))
    return replace(
        answered, cohort=replace(answered.cohort, effective_size=size, conditions=conditions, picking=None)
    )


def refuse_repeats_in_a_batch(data: Intake, rows: Ints) -> None:
    if data.spec.batch_control and len(np.unique(data.samples.patients[rows])) < len(rows):
        raise Refusal(
            "bad-setting",
            "This model controls the wrong single answers of a batch, which needs one sample per patient.",
            "Keep one sample of each patient.",
        )


def _weighted(data: Intake, rows: Ints, progress: Progress) -> tuple[Evidence, float]:
    model, predictor, reference = data.model, data.model.predictor, data.reference.values
    calibrating = model.patient_data.calibration_rows if model.patient_data else None
    if (
        calibrating is None
        or reference is None
        or not isinstance(predictor, CalibratedPredictor)
        or model.spec.batch_control
    ):
        raise Refusal(
            "bad-setting",
            "Weighting needs an inductive model with its patients' data, made from one sample per patient "
            "and without batch control, and samples that have all its features.",
            "Run the analysis again with those settings, or predict without weights.",
            ("weighted",),
        )
    if min(len(rows), len(reference)) < FEWEST_TO_WEIGHT:
        raise Refusal(
            "too-few-to-weight",
            f"Weights cannot be estimated from a cohort of fewer than {FEWEST_TO_WEIGHT} samples.",
            "Add samples, or predict without weights.",
        )
    old, new = density_ratios(reference, data.watched(rows), model.spec.seed, progress.part(0, 0.8))
    tilt, levels = Tilt(old[calibrating], new), offered_levels(model.spec.confidence)
    evidence = predictor.evidence(
        model.plan.outcome, data.values, rows, data.samples.groups, levels, tilt=tilt
    )
    return evidence, tilt.effective_size
