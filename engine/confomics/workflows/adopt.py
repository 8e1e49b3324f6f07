"""Adopting a model at a new site: some local patients align its fit, and the others calibrate it."""

from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Ints, Matrix, places
from confomics.data.dataset import Dataset
from confomics.findings import Finding
from confomics.methods import INDUCTIVE
from confomics.methods.calibrated import CalibratedPredictor, calibrated
from confomics.methods.method import Repeat
from confomics.methods.problem import Problem
from confomics.outcomes.evidence import Evidence, gathered
from confomics.outcomes.kind import Room
from confomics.planning.local_labels import (
    calibrators_needed,
    label_goals,
    local_support,
)
from confomics.progress import SILENT, Progress
from confomics.results.model import Model
from confomics.results.plan import Plan
from confomics.results.runs import Adoption, Cohort
from confomics.shift.unmeasured import on_measured
from confomics.study.encoding import Encoding
from confomics.study.local_encoding import local_encoding
from confomics.workflows.cohorts import labelled_cohort, screened_cohort
from confomics.workflows.fitting import make_problem
from confomics.workflows.intake import Intake
from confomics.workflows.local_fit import LocalFitter, local_treatments
from confomics.workflows.local_model import local_model
from confomics.workflows.local_site import AdoptSpec, LocalSite, local_site, parent_fit
from confomics.workflows.predict import new_cohort
from confomics.workflows.record import record

__all__ = ["AdoptSpec", "Adopted", "adopt", "check_adoption", "label_goals", "local_support"]

_USUAL = AdoptSpec()
_FOLDS = 5
_MOST_ONE_BY_ONE, _PARTS_OF_MANY = 400, 20  # Leaving each patient out takes time with the square.


@dataclass(frozen=True, eq=False)
class Adopted:
    run: Adoption
    model: Model


def adopt(model: Model, dataset: Dataset, use: AdoptSpec = _USUAL, progress: Progress = SILENT) -> Adopted:
    progress.part(0, 0.05, "Matching features").report(0)
    site = local_site(model, dataset, use, progress)
    rows, unknown = np.sort(site.study.labelled), np.sort(site.study.unlabelled)
    model.predictor.verify(model.plan.outcome, progress)
    before = new_cohort(site.seen_by_parent, rows, False, progress.part(0.05, 0.45)).cohort
    before = replace(before, shift=before.shift and replace(before.shift, new_name="Local samples"))
    # The values as the parent reads them are done with, and the site's own take as much room.
    site = replace(site, seen_by_parent=replace(site.seen_by_parent, values=np.empty((0, 0), np.float32)))

    progress.part(0.45, 0.9, "Aligning").report(0)
    study, encoding = site.study, _encoding(site)
    matching = encoding.match(study.dataset)
    fitter = _fitter(site, encoding, encoding.apply(matching, progress.quiet()), use)
    progress.check()
    plan = _plan(site, encoding, fitter)
    problem = make_problem(study, plan, fitter.values)
    progress.check()
    predictor = calibrated(problem, fitter.fit(site.split.aligning), [site.split.calibrating])
    progress.check()
    evidence = _out_of_sample(site, fitter, problem, predictor, progress.part(0.5, 0.85, "Aligning"))

    tested = gathered(evidence, rows)
    adopted = local_model(site, use, encoding, plan, problem, predictor, tested)
    progress.check()
    local = Intake(adopted, study.spec, matching, study.samples, fitter.values, site.seen_by_parent.findings)
    parts = [labelled_cohort(local, rows, study.drawn, Repeat(tested, problem.patients[rows]))]
    if len(unknown):
        step = progress.part(0.9, 1, "Answering the unlabelled samples")
        parts.append(screened_cohort("unlabelled", local, unknown, gathered(evidence, unknown), step))
    findings = [*site.findings, *_not_aligned(site, use, before)]
    run = record(Adoption, adopted, study.spec, [dataset], parts, findings, before=before)
    return Adopted(replace(run, matches=site.matches), adopted)


def check_adoption(model: Model, dataset: Dataset, use: AdoptSpec) -> tuple[Finding, ...]:
    """What an adoption would do with these samples, or a refusal. Nothing is fitted."""
    site = local_site(model, dataset, use)
    spared = len(site.split.aligning) or use.frozen or model.spec.own_scores
    plan = Finding("adoption-plan", "info", site.plan_words, "" if spared else local_support(model))
    calibrating = len(np.unique(site.study.samples.patients[site.split.calibrating]))
    if (lacking := calibrators_needed(model.spec.highest_level) - calibrating) > 0:
        message = f"{site.plan_words} That is {lacking:,} too few, so the model may rule nothing out."
        plan = Finding("too-few-samples", "warning", message, local_support(model))
    return plan, *site.seen_by_parent.findings, *site.findings


def _encoding(site: LocalSite) -> Encoding:
    parent, columns = site.seen_by_parent, site.measured_columns
    encoding = local_encoding(parent.model.encoding, parent.matching, site.measured)
    if not len(site.split.aligning):
        return encoding
    trained = parent.model.reference.keep(columns[parent.model.reference.columns])
    trained = replace(trained, columns=places(np.flatnonzero(columns), trained.columns))
    return local_treatments(encoding, encoding.match(site.study.dataset), site.split.aligning, trained)


def _fitter(site: LocalSite, encoding: Encoding, values: Matrix, use: AdoptSpec) -> LocalFitter:
    model = site.seen_by_parent.model
    fit = parent_fit(model)
    here, there = (
        any(one.block.value_kind == "ct" for one in side.treatments) for side in (encoding, model.encoding)
    )
    return LocalFitter(
        parent=replace(fit, pipeline=on_measured(fit.pipeline, site.measured_columns)),
        study=site.study,
        values=values,
        clinical=encoding.kept >= len(encoding.features),
        training_sizes=np.array(model.counts.class_patients, np.int64),
        direction=use.direction,
        one_side_is_ct=here != there,
    )


def _plan(site: LocalSite, encoding: Encoding, fitter: LocalFitter) -> Plan:
    study, rows, aligning = site.study, site.split.calibrating, site.split.aligning
    spec, samples = study.spec, study.samples
    needed = calibrators_needed(spec.confidence)
    room = Room(samples.truth.observed[rows], samples.patients[rows], needed, True, spec.group is not None)
    reasons = [site.plan_words]
    if len(fitter.refining(aligning)):
        reasons.append("The outcomes of those who align also correct the fit.")
    if fitter.falls(aligning):
        reasons.append("The local values run the other way, as Ct values do, so they were reversed.")
    return replace(
        site.seen_by_parent.model.plan,
        outcome=study.outcome.settled(spec, room).on_scale_of(fitter.parent),
        method=INDUCTIVE,
        treatments=encoding.treatments,
        reason=" ".join(reasons),
        adopted=True,
    )


def _out_of_sample(
    site: LocalSite, fitter: LocalFitter, problem: Problem, final: CalibratedPredictor, progress: Progress
) -> list[tuple[Ints, Evidence]]:
    """An answer for every local row. Those who align get theirs from an alignment without them."""
    aligning, calibrating = site.split.aligning, site.split.calibrating

    def answered(predictor: CalibratedPredictor, rows: Ints) -> tuple[Ints, Evidence]:
        return rows, predictor.evidence(problem.outcome, problem.values, rows, problem.groups, problem.levels)

    if len(np.unique(problem.patients[calibrating])) <= _MOST_ONE_BY_ONE:
        parts = [(calibrating, final.leave_one_out(problem, calibrating, progress.part(0, 0.5)))]
    else:
        part = np.unique(problem.patients[calibrating], return_inverse=True)[1] % _PARTS_OF_MANY
        parts = [
            answered(
                replace(final, calibration=final.calibration.take(part != one)), calibrating[part == one]
            )
            for one in progress.part(0, 0.5).over(range(_PARTS_OF_MANY))
        ]
    if len(others := np.setdiff1d(site.study.unlabelled, aligning)):
        parts.append(answered(final, others))
    folds = np.unique(problem.patients[aligning], return_inverse=True)[1] % _FOLDS
    for fold in progress.part(0.5, 1).over(np.unique(folds).tolist()):
        without = calibrated(problem, fitter.fit(aligning[folds != fold]), [calibrating])
        parts.append(answered(without, aligning[folds == fold]))
    return parts


def _not_aligned(site: LocalSite, use: AdoptSpec, before: Cohort) -> list[Finding]:
    if site.study.spec.own_scores or len(site.split.aligning) or not (before.shift and before.shift.detected):
        return []
    message = (
        "The local samples differ from the training data, and the features were not aligned to them. The "
        "guarantee holds, but many patients may be left undecided."
    )
    if use.frozen:
        return [Finding("not-aligned", "warning", message, "Let the fit be aligned.", ("frozen",))]
    return [Finding("not-aligned", "warning", message, local_support(site.seen_by_parent.model))]
