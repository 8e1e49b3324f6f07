"""Adopting a model at a new site: some local patients align its fit, and the others calibrate it."""

from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import Ints, Matrix, places
from confomics.data.dataset import Dataset
from confomics.data.identity import Sketch, make_sketch
from confomics.findings import Finding
from confomics.methods import INDUCTIVE
from confomics.methods.calibrated import CalibratedPredictor, calibrated
from confomics.methods.method import Repeat
from confomics.methods.problem import Problem
from confomics.models.scaling import standardise
from confomics.models.targets import relevance
from confomics.outcomes.evidence import Evidence, gathered
from confomics.outcomes.kind import Room
from confomics.outcomes.scorer import Scorer
from confomics.planning.conditions import separate_patients, unconfounded
from confomics.planning.counting import class_sizes, recount
from confomics.planning.local_labels import (
    calibrators_needed,
    label_goals,
    local_support,
    small_local_classes,
)
from confomics.planning.own_model import seen_locally
from confomics.progress import SILENT, Progress
from confomics.results.calibrators import Calibrators, keep_calibrators
from confomics.results.conditions import Condition, Conditions
from confomics.results.features import FeatureUse
from confomics.results.model import Model, PatientData, model_id
from confomics.results.plan import Counts, Plan
from confomics.results.runs import Adoption, Cohort
from confomics.shift.reference import make_reference
from confomics.shift.unmeasured import on_measured
from confomics.study.encoding import Encoding
from confomics.study.local_encoding import local_encoding
from confomics.study.study import Study
from confomics.workflows.cohorts import labelled_cohort, screened_cohort
from confomics.workflows.features import _quantiles
from confomics.workflows.fitting import make_problem
from confomics.workflows.intake import Intake
from confomics.workflows.local_fit import LocalFitter, local_treatments
from confomics.workflows.local_site import AdoptSpec, LocalSite, local_site, parent_fit
from confomics.workflows.locking import population
from confomics.workflows.predict import new_cohort
from confomics.workflows.record import record
from confomics.workflows.share import figures

__all__ = ["AdoptSpec", "Adopted", "adopt", "check_adoption", "label_goals", "local_support"]

_USUAL = AdoptSpec()
_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Adopted:
    run: Adoption
    model: Model


def adopt(model: Model, dataset: Dataset, use: AdoptSpec = _USUAL, progress: Progress = SILENT) -> Adopted:
    progress.part(0, 0.05, "Matching features").report(0)
    site = local_site(model, dataset, use)
    study, encoding = site.study, _encoding(site)
    matching = encoding.match(study.dataset)
    fitter = _fitter(site, encoding, encoding.apply(matching, progress.quiet()), use)
    plan = _plan(site, encoding, fitter)
    problem = make_problem(study, plan, fitter.values)
    predictor = calibrated(problem, fitter.fit(site.split.aligning), [site.split.calibrating])
    evidence = _out_of_sample(site, fitter, problem, predictor, progress.part(0.05, 0.4, "Aligning"))

    rows, unknown = np.sort(study.labelled), np.sort(study.unlabelled)
    tested = gathered(evidence, rows)
    adopted = _model(site, use, encoding, plan, problem, predictor, tested)
    model.predictor.verify(model.plan.outcome, progress)
    before = new_cohort(site.seen_by_parent, rows, False, progress.part(0.4, 0.9)).cohort
    before = replace(before, shift=before.shift and replace(before.shift, new_name="Local samples"))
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

    parts = [(calibrating, final.leave_one_out(problem, calibrating, progress.part(0, 0.5)))]
    if len(others := np.setdiff1d(site.study.unlabelled, aligning)):
        parts.append(answered(final, others))
    folds = np.unique(problem.patients[aligning], return_inverse=True)[1] % _FOLDS
    for fold in progress.part(0.5, 1).over(np.unique(folds).tolist()):
        without = calibrated(problem, fitter.fit(aligning[folds != fold]), [calibrating])
        parts.append(answered(without, aligning[folds == fold]))
    return parts


def _model(
    site: LocalSite,
    use: AdoptSpec,
    encoding: Encoding,
    plan: Plan,
    problem: Problem,
    predictor: CalibratedPredictor,
    tested: Evidence,
) -> Model:
    parent, study, values = site.seen_by_parent.model, site.study, problem.values
    rows, counts = np.sort(study.labelled), _counts(site, plan)
    shown, feature_use = _shown(site, values, predictor)
    local = encoding.match(study.dataset).values(np.arange(len(encoding.features)))[rows]
    seen = _seen(site, encoding, values, shown)
    calibrating = places(study.drawn, site.split.calibrating) if len(study.drawn) == len(rows) else None
    return replace(
        parent,
        id=model_id(parent.id, study.dataset.content_hash, use, plan),
        lineage=(parent.id, *parent.lineage),
        population=population(study),
        spec=study.spec,
        plan=plan,
        counts=counts,
        conditions=_conditions(parent.conditions, study, use),
        figures=figures(plan.outcome, study.spec, tested, problem, rows),
        groups=study.groups,
        encoding=encoding,
        predictor=predictor,
        reference=make_reference(
            values, study.drawn, encoding.names, predictor.plain.pipeline.selected, study.strata[study.drawn]
        ),
        missing_share=np.isnan(local).mean(axis=0, dtype=np.float32),
        shown=shown,
        feature_use=feature_use,
        findings=(
            *(one for one in parent.findings if one.code != "small-classes"),
            *small_local_classes(study.spec, plan, counts),
        ),
        patient_data=PatientData(
            seen, calibrating, None, None, _calibrators(site, encoding, problem, predictor)
        ),
        fallbacks=(),
    )


def _calibrators(
    site: LocalSite, encoding: Encoding, problem: Problem, predictor: CalibratedPredictor
) -> Calibrators | None:
    study = site.study
    width = len(encoding.features) + sum(len(one.names) for one in encoding.covariates)
    values = problem.values
    if len(encoding.kept) < width:
        values = replace(encoding, kept=np.arange(width)).apply(encoding.match(study.dataset))
    merit = relevance(standardise(values, study.drawn)[0], study.target(study.drawn).fenced())
    return keep_calibrators(predictor, replace(problem, values=values), site.split.calibrating, merit)


def _counts(site: LocalSite, plan: Plan) -> Counts:
    study, parent = site.study, site.seen_by_parent.model.counts
    roster = study.roster(per_class=False)
    return replace(
        recount(parent, plan.outcome, study.groups, roster, site.split.calibrating),
        samples=len(study.labelled),
        patients=len(study.drawn),
        features=int(site.measured.sum()) + len(study.spec.covariates),
        left_out=study.left_out,
        folds=0,
        class_patients=class_sizes(plan.outcome, roster, study.labelled),
    )


def _shown(
    site: LocalSite, values: Matrix, predictor: CalibratedPredictor
) -> tuple[Ints, tuple[FeatureUse, ...]]:
    """The parent's leading features that the site measures, with the local patients' usual values."""
    parent, study, measured = site.seen_by_parent.model, site.study, site.measured_columns
    shown = places(np.flatnonzero(measured), parent.shown[measured[parent.shown]])
    uses = (use for use, column in zip(parent.feature_use, parent.shown, strict=True) if measured[column])
    local, strata = values[np.ix_(study.labelled, shown)], study.strata[study.labelled]
    quantiles = np.array([_quantiles(local[strata == one]) for one in range(len(study.outcome.classes) or 1)])
    turned = _is_reversed(predictor.plain) != _is_reversed(parent.predictor.plain)
    clinical = {name for one in parent.encoding.covariates for name in one.names}
    return shown, tuple(
        replace(
            use,
            quantiles=tuple(map(tuple, quantiles[:, :, place].tolist())),
            effect=-use.effect if use.effect and turned and use.name not in clinical else use.effect,
        )
        for place, use in enumerate(uses)
    )


def _is_reversed(fit: Scorer) -> bool:
    return bool((fit.pipeline.main.scaler.deviation < 0).any())


def _seen(site: LocalSite, encoding: Encoding, values: Matrix, shown: Ints) -> Sketch:
    """The parent's samples can be known again only if the values are still read in the same way."""
    parent, rows = site.seen_by_parent.model, np.union1d(site.study.labelled, site.split.aligning)
    if parent.patient_data and site.measured.all() and encoding.treatments == parent.encoding.treatments:
        return parent.patient_data.seen.with_samples(values, rows)
    return make_sketch(values, rows, shown)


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


def _conditions(parent: Conditions, study: Study, use: AdoptSpec) -> Conditions:
    """What went wrong with the features or the batches stays with the model."""
    vouched = Condition("vouched", "You vouch that the local samples had no part in choosing the features.")
    blind = vouched if use.fixed_panel else parent.blind_features
    return replace(
        parent,
        separate_patients=separate_patients(study),
        blind_features=seen_locally(use.fixed_panel) if study.spec.own_scores else blind,
        unconfounded=_unconfounded(parent.unconfounded, study, use),
    )


def _unconfounded(parent: Condition, study: Study, use: AdoptSpec) -> Condition:
    if parent.state in ("failed", "untested"):
        return parent
    if (local := unconfounded(study)).finding is None:
        return local
    if use.no_batches:
        return Condition("vouched", "You vouch that no column of the local samples is a batch.")
    return replace(local, finding=replace(local.finding, settings=("no_batches",), subjects=()))
