"""Adopting a model at a new site: the fit stays as it is, and local samples calibrate it."""

from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import places
from confomics.data.dataset import Dataset, take
from confomics.data.identity import make_sketch
from confomics.findings import Refusal, counted, listing, percent
from confomics.methods import INDUCTIVE
from confomics.methods.calibrated import calibrated
from confomics.methods.method import Repeat
from confomics.options import option
from confomics.outcomes.kind import Room
from confomics.outcomes.texts import annotation
from confomics.planning.conditions import separate_patients, unconfounded
from confomics.planning.counting import class_sizes, recount
from confomics.progress import SILENT, Progress
from confomics.results.conditions import Condition, Conditions
from confomics.results.model import Model, PatientData, model_id
from confomics.results.plan import Counts, Plan
from confomics.results.runs import Adoption
from confomics.results.support import small_classes
from confomics.shift.reference import Reference
from confomics.study.samples import find_groups, in_id_order, read_samples
from confomics.study.spec import UseSpec
from confomics.study.study import FEWEST_PATIENTS, Study
from confomics.workflows.analyse import make_problem
from confomics.workflows.cohorts import evidence_for, labelled_cohort, screened_cohort
from confomics.workflows.intake import Intake, take_in
from confomics.workflows.locking import population
from confomics.workflows.predict import new_cohort, refuse_repeats_in_a_batch
from confomics.workflows.record import record
from confomics.workflows.share import figures


@dataclass(frozen=True)
class AdoptSpec(UseSpec):
    fixed_panel: bool = option(
        False,
        "These samples had no part in choosing the features",
        "You vouch that the model's features were chosen without the outcomes of these local samples.",
    )


@dataclass(frozen=True, eq=False)
class Adopted:
    run: Adoption
    model: Model


_USUAL = AdoptSpec()


def adopt(model: Model, dataset: Dataset, use: AdoptSpec = _USUAL, progress: Progress = SILENT) -> Adopted:
    data = take_in(model, dataset, use, progress.part(0, 0.05, "Matching features"))
    study = _local_study(data, use)
    plan = _local_plan(model.plan, study)
    problem, rows = make_problem(study, plan, data.values), np.sort(study.labelled)
    predictor = calibrated(problem, model.predictor.plain.shareable(), [study.labelled])
    evidence = predictor.leave_one_out(problem, rows, progress.part(0.05, 0.2, "Recalibrating"))
    counts, old = _local_counts(model, study, plan), data.reference
    outdated = small_classes(model.spec, model.plan, model.counts)
    held = model.patient_data
    adopted = replace(
        model,
        id=model_id(model.id, dataset.content_hash, use, plan),
        lineage=(model.id, *model.lineage),
        population=population(study),
        spec=study.spec,
        plan=plan,
        counts=counts,
        conditions=_conditions(model.conditions, study, use),
        figures=figures(plan.outcome, study.spec, evidence, problem, rows),
        groups=study.groups,
        predictor=predictor,
        reference=Reference.of_rows(
            data.watched(study.drawn), old.columns, old.blind, old.selected, study.strata[study.drawn]
        ),
        findings=(
            *(one for one in model.findings if one not in outdated),
            *small_classes(study.spec, plan, counts),
        ),
        patient_data=PatientData(
            held.seen.with_samples(data.values, rows)
            if held
            else make_sketch(data.values, rows, model.shown),
            places(study.drawn, study.labelled) if len(study.drawn) == len(rows) else None,
            None,
            None,
        ),
    )
    model.predictor.verify(model.plan.outcome, progress)
    before = new_cohort(data, rows, False, progress.part(0.2, 0.9)).cohort
    local = Intake(adopted, study.spec, data.matching, study.samples, data.values, data.findings)
    parts = [labelled_cohort(local, rows, study.drawn, Repeat(evidence, problem.patients[rows]))]
    if len(unknown := np.sort(study.unlabelled)):
        step = progress.part(0.9, 1, "Answering the unlabelled samples")
        parts.append(
            screened_cohort("unlabelled", local, unknown, evidence_for(local, unknown, step.quiet()), step)
        )
    return Adopted(record(Adoption, adopted, study.spec, [dataset], parts, [], before=before), adopted)


def local_support(model: Model) -> str:
    """How many labelled local patients are needed, in words."""
    level = model.spec.confidence
    needed = counted(INDUCTIVE.patients_needed(level, folds=0), "labelled local patient")
    per_class = ", or as many in each class to guarantee every class" if model.plan.classes else ""
    return f"{percent(level)} needs {needed}{per_class}."


def _local_study(data: Intake, use: AdoptSpec) -> Study:
    model, dataset, spec = data.model, data.dataset, data.spec
    for column in spec.outcome_columns:
        annotation(dataset, column, "outcome")
    if model.spec.patient_column and not spec.patient_column and use.patient is None:
        raise Refusal(
            "missing-column",
            f"The model counts patients by “{model.spec.patient_column}”, which the local samples lack.",
            "Name their patient column, or “none” if each sample is a different patient.",
            ("patient",),
        )
    truth = data.samples.truth
    groups = find_groups(dataset, spec, truth.eligible)
    labelled, unlabelled = (
        in_id_order(dataset, truth.eligible & part) for part in (truth.labelled, ~truth.labelled)
    )
    samples = read_samples(dataset, spec, model.plan.outcome, groups)
    if (patients := len(np.unique(samples.patients[labelled]))) < FEWEST_PATIENTS:
        message = f"Only {counted(patients, 'local patient')} have a known outcome."
        raise Refusal("too-few-samples", message, local_support(model))
    if len(again := data.seen_before(labelled)):
        message = f"The model has already seen the samples {listing(take(dataset.samples, again))}."
        raise Refusal("training-samples-again", message, "Recalibrate on new samples only.")
    refuse_repeats_in_a_batch(data, labelled)
    outcome, excluded = (
        model.plan.outcome.at_new_site(truth, labelled),
        int(np.count_nonzero(~truth.eligible)),
    )
    left_out = {"Outcome excluded, or outside the range": excluded} if excluded else {}
    return Study(dataset, spec, outcome, groups, samples, labelled, unlabelled, labelled[:0], left_out)


def _local_plan(parent: Plan, study: Study) -> Plan:
    spec, rows = study.spec, study.labelled
    needed = INDUCTIVE.patients_needed(spec.confidence, folds=0)
    room = Room(
        study.samples.truth.observed[rows], study.samples.patients[rows], needed, True, spec.group is not None
    )
    reason = "The parent's fit is frozen, and local patients calibrate it."
    return replace(
        parent, outcome=study.outcome.settled(spec, room), method=INDUCTIVE, reason=reason, adopted=True
    )


def _local_counts(model: Model, study: Study, plan: Plan) -> Counts:
    roster = study.roster(per_class=False)
    return replace(
        recount(model.counts, plan.outcome, study.groups, roster, study.labelled),
        samples=len(study.labelled),
        patients=len(study.drawn),
        left_out=study.left_out,
        folds=0,
        class_patients=class_sizes(plan.outcome, roster, study.labelled),
    )


def _conditions(parent: Conditions, study: Study, use: AdoptSpec) -> Conditions:
    """What went wrong with the features or the batches stays with the model."""
    vouched = Condition("vouched", "You vouch that the local samples had no part in choosing the features.")
    return replace(
        parent,
        separate_patients=separate_patients(study),
        blind_features=vouched if use.fixed_panel else parent.blind_features,
        unconfounded=parent.unconfounded if parent.unconfounded.state == "failed" else unconfounded(study),
    )
