"""The model that an adoption gives: the site's own reference, counts and conditions."""

from dataclasses import replace

import numpy as np

from confomics.arrays import Floats, Ints, Matrix, places
from confomics.data.identity import Sketch, make_sketch
from confomics.data.matching import Matching
from confomics.guards.preselection import preselection
from confomics.methods.calibrated import CalibratedPredictor
from confomics.methods.problem import Problem
from confomics.models.scaling import standardise
from confomics.models.targets import relevance
from confomics.outcomes.evidence import Evidence
from confomics.outcomes.scorer import Scorer
from confomics.parallel import blocks
from confomics.planning.conditions import separate_patients, unconfounded
from confomics.planning.counting import class_sizes, recount
from confomics.planning.local_labels import (
    small_local_classes,
)
from confomics.planning.own_model import seen_locally
from confomics.results.calibrators import Calibrators, keep_calibrators
from confomics.results.conditions import Condition, Conditions, failed
from confomics.results.features import FeatureUse
from confomics.results.model import Model, PatientData, model_id
from confomics.results.plan import Counts, Plan
from confomics.shift.reference import make_reference
from confomics.study.encoding import Encoding
from confomics.study.study import Study
from confomics.workflows.features import _quantiles
from confomics.workflows.local_site import AdoptSpec, LocalSite
from confomics.workflows.locking import population
from confomics.workflows.share import figures

_MOSTLY = 0.5
_VALUES_PER_BLOCK = 10_000_000


def local_model(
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
        conditions=_conditions(site, use, values),
        figures=figures(plan.outcome, study.spec, tested, problem, rows),
        groups=study.groups,
        encoding=encoding,
        predictor=predictor,
        reference=make_reference(
            values, study.drawn, encoding.names, predictor.plain.pipeline.selected, study.strata[study.drawn]
        ),
        missing_share=_missing_share(encoding.match(study.dataset), rows),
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


def _missing_share(matching: Matching, rows: Ints) -> Floats:
    gaps = np.isnan(matching.values(np.arange(len(matching.found))))
    return gaps[rows].mean(axis=0, dtype=np.float32)


def _calibrators(
    site: LocalSite, encoding: Encoding, problem: Problem, predictor: CalibratedPredictor
) -> Calibrators | None:
    study = site.study
    width = len(encoding.features) + sum(len(one.names) for one in encoding.covariates)
    values = problem.values
    if len(encoding.kept) < width:
        values = replace(encoding, kept=np.arange(width)).apply(encoding.match(study.dataset))
    target, parts = study.target(study.drawn).fenced(), blocks(width, _VALUES_PER_BLOCK // len(values))
    merit = np.concatenate(
        [relevance(standardise(values[:, part], study.drawn)[0], target) for part in parts]
    )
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


def _conditions(site: LocalSite, use: AdoptSpec, values: Matrix) -> Conditions:
    """What went wrong with the features or the batches stays with the model."""
    parent = site.seen_by_parent.model.conditions
    return replace(
        parent,
        separate_patients=separate_patients(site.study),
        blind_features=_blind_features(site, use, values),
        unconfounded=_unconfounded(parent.unconfounded, site.study, use),
    )


def _blind_features(site: LocalSite, use: AdoptSpec, values: Matrix) -> Condition:
    parent, study = site.seen_by_parent.model, site.study
    if study.spec.own_scores:
        return seen_locally(use.fixed_panel)
    if use.fixed_panel:
        return Condition("vouched", "You vouch that the local samples had no part in choosing the features.")
    # A short list that is not the model's own may have been drawn up from the local outcomes.
    measured, leading = site.measured.sum(), site.measured_columns[parent.shown].sum()
    is_short = measured < _MOSTLY * len(parent.features) and leading < _MOSTLY * measured
    if is_short and (finding := preselection(values, study.drawn, study.target(study.drawn))):
        remedy = "Give all that the site measured, or vouch that these samples had no part in the list."
        return failed(replace(finding, remedy=remedy, settings=("fixed_panel",)))
    return parent.conditions.blind_features


def _unconfounded(parent: Condition, study: Study, use: AdoptSpec) -> Condition:
    if parent.state in ("failed", "untested"):
        return parent
    if (local := unconfounded(study)).finding is None:
        return local
    if use.no_batches:
        return Condition("vouched", "You vouch that no column of the local samples is a batch.")
    return replace(local, finding=replace(local.finding, settings=("no_batches",), subjects=()))
