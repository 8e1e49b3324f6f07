"""From a fit to a locked model, cut to the features that it reads, watches or shows."""

from dataclasses import replace

import numpy as np

from confomics.arrays import Ints, places
from confomics.data.identity import make_sketch
from confomics.findings import Finding, counted, listing
from confomics.options import AUTO
from confomics.planning.proposal import Proposal
from confomics.progress import Progress
from confomics.results.calibrators import keep_calibrators
from confomics.results.model import Model, PatientData, model_id
from confomics.shift.reference import make_reference
from confomics.study.jury import Jury
from confomics.study.study import Study
from confomics.workflows.features import most_used
from confomics.workflows.fitting import Fitted
from confomics.workflows.share import figures, stand_alone

_MOST_VALUES_NAMED = 5
_FEWEST_BEHIND_A_NAME = 5


def lock(fitted: Fitted, findings: list[Finding], progress: Progress) -> Model:
    proposal, problem, fit, found = fitted.proposal, fitted.problem, fitted.fit, fitted.found
    study, plan, encoding, predictor = proposal.study, proposal.plan, proposal.encoding, fit.predictor
    shown, feature_use = most_used(problem, study.labelled, fit, found, encoding)
    selected = predictor.plain.pipeline.selected
    reference = make_reference(
        problem.values, study.drawn, encoding.names, selected, study.strata[study.drawn]
    )
    seen = make_sketch(problem.values, study.labelled, shown)
    tested = fit.repeats[0].evidence.take(np.arange(len(study.labelled)))
    calibrating = plan.method.calibrating(proposal.splits.roster, proposal.splits.final)
    calibrators = keep_calibrators(predictor, problem, calibrating, found.relevance)
    patient_data = PatientData(seen, _calibration_rows(proposal), jury_of(proposal), None, calibrators)
    model = Model(
        id=model_id(study.dataset.content_hash, study.spec, plan),
        lineage=(),
        population=population(study),
        # Which samples trained it is the run's business, and a selection may name them.
        spec=replace(study.spec, subset=None, holdout=None, weighted=False, matched=()),
        plan=plan,
        counts=replace(proposal.counts, constant_features=int(np.count_nonzero(~found.varies))),
        conditions=proposal.conditions,
        figures=figures(plan.outcome, study.spec, tested, problem, study.labelled),
        groups=study.groups,
        encoding=encoding,
        predictor=predictor,
        reference=reference,
        missing_share=found.missing_share[: len(study.dataset.features)].astype(np.float32),
        shown=shown,
        feature_use=feature_use,
        findings=tuple(findings),
        patient_data=patient_data,
    )
    can_be_saved = plan.recipe.estimator is None
    alone = stand_alone(model, (problem, proposal.splits), progress) if can_be_saved else None
    kept = np.unique(np.concatenate([predictor.columns, reference.columns, seen.columns, shown]))
    return replace(
        model,
        encoding=encoding.narrowed(kept),
        predictor=predictor.within(kept),
        reference=replace(reference, columns=np.searchsorted(kept, reference.columns)),
        shown=np.searchsorted(kept, shown),
        patient_data=replace(
            patient_data,
            seen=replace(seen, columns=np.searchsorted(kept, seen.columns)),
            alone=alone and replace(alone, predictor=alone.predictor.within(kept)),
        ),
    )


def population(study: Study) -> str:
    words, spec = f"{counted(len(study.drawn), 'patient')} of “{study.dataset.name}”", study.spec
    for selection, verb in ((spec.subset, "is"), (spec.holdout, "is not")):
        if selection is None:
            continue
        # A selection by id, or by a value that few samples have, would name patients.
        texts = study.dataset.annotations[selection.column]
        broad = len(selection.values) <= _MOST_VALUES_NAMED and selection.column != spec.patient
        if broad and min(map(texts.count, selection.values)) >= _FEWEST_BEHIND_A_NAME:
            words += f", where “{selection.column}” {verb} {listing(selection.values)}"
        else:
            words += f", chosen by “{selection.column}”"
    return words


def _calibration_rows(proposal: Proposal) -> Ints | None:
    study, method = proposal.study, proposal.plan.method
    if method.everyone_calibrates or len(study.drawn) < len(study.labelled):
        return None
    return places(study.drawn, method.calibrating(proposal.splits.roster, proposal.splits.final))


def jury_of(proposal: Proposal) -> Jury | None:
    study, wanted = proposal.study, proposal.study.spec.transform
    if (
        not proposal.plan.method.everyone_calibrates
        or wanted not in (AUTO, "log")
        or not study.dataset.features
    ):
        return None
    return Jury(study.dataset.values[proposal.splits.roster.jurors], len(study.drawn), wanted)
