"""The main job: from a dataset and a spec to a run and its locked model."""

from dataclasses import dataclass, replace

import numpy as np

from confomics.arrays import places
from confomics.data.dataset import Dataset
from confomics.findings import Finding, counted
from confomics.guards.patients import patients_from
from confomics.methods.method import Fit
from confomics.outcomes.evidence import gathered
from confomics.planning.proposal import Proposal, propose
from confomics.progress import SILENT, Progress
from confomics.results.conditions import failed
from confomics.results.model import Model
from confomics.results.runs import Analysis
from confomics.results.site_figures import site_findings
from confomics.study.samples import patient_names
from confomics.study.spec import AnalysisSpec, UseSpec
from confomics.study.study import Study
from confomics.workflows.cohorts import Answered, evidence_for, labelled_cohort, screened_cohort
from confomics.workflows.diagnostics import (
    baseline,
    baseline_findings,
    check_exchangeability,
    exchangeability_findings,
)
from confomics.workflows.features import feature_findings, volcano
from confomics.workflows.fitting import fit_proposal
from confomics.workflows.intake import Intake, take_in
from confomics.workflows.locking import lock
from confomics.workflows.panel import cut_to_panel
from confomics.workflows.predict import new_cohort
from confomics.workflows.record import record
from confomics.workflows.sites import leave_sites_out
from confomics.workflows.worth import added_value, learning_curve


@dataclass(frozen=True, eq=False)
class Analysed:
    run: Analysis
    model: Model


def analyse(
    dataset: Dataset,
    spec: AnalysisSpec,
    progress: Progress = SILENT,
    new: Dataset | None = None,
    tried: int | None = None,
) -> Analysed:
    """`tried` counts the analyses of this outcome and dataset, this one included."""
    progress.part(0, 0, "Preparing the data").report(0)
    proposal = propose(dataset, spec, new, progress.quiet())
    study, size = proposal.study, len(proposal.study.labelled)
    others = len(study.unlabelled) + len(study.held_out) + (len(new.samples) if new else 0)
    fitting, sizing, checking, leaving_out, adding, shrinking, answering = progress.steps(
        ("Fitting and evaluating", size),
        ("Comparing panels of each size", 3 * size * bool(spec.panel)),
        ("Comparing with no features", 0.12 * size),
        ("Leaving each site out", 0.4 * size * bool(study.spec.site_column)),
        ("Comparing with the clinical columns", 0.6 * size * bool(spec.covariates)),
        ("Drawing the learning curve", size * spec.learning_curve),
        ("Answering the other samples", others * (3 if proposal.plan.method.leaves_one_out else 0.1)),
    )
    whole = fit_proposal(proposal, fitting)
    plan, encoding, problem, fit, found = (
        proposal.plan,
        proposal.encoding,
        whole.problem,
        whole.fit,
        whole.found,
    )
    # Whatever fits again has to select again, and so works on the whole and not on the panel's own.
    own, columns, panel = (
        cut_to_panel(whole, sizing) if spec.panel else (whole, np.arange(len(encoding.names)), None)
    )
    compared = baseline(proposal, problem, fit, checking)
    model = replace(
        lock(own, [*baseline_findings(compared), *proposal.model_findings], checking), panel=panel
    )
    added = added_value(proposal, problem, fit, adding)
    curve = learning_curve(proposal, problem, fit, shrinking)

    kept, values = model.encoding.kept, own.problem.values
    values = values if len(kept) == values.shape[1] else values.take(kept, 1)
    data = Intake(model, study.spec, model.encoding.match(study.dataset), study.samples, values)
    rows = np.sort(study.labelled)
    first, *repeats = (one.take(places(proposal.splits.roster.answered, rows)) for one in fit.repeats)
    labelled = labelled_cohort(data, rows, study.drawn, first)
    sites = leave_sites_out(proposal, problem, labelled.cohort, leaving_out)
    share = len(study.unlabelled) / max(1, others)
    parts = [
        labelled,
        *_unlabelled(proposal, data, fit, answering.part(0, share)),
        *_second_cohort(study, data, new, answering.part(share, 1)),
    ]
    tests = check_exchangeability(labelled.cohort, study.spec, plan.outcome)
    findings = [
        *site_findings(sites, labelled.cohort, plan.outcome, study.spec),
        *exchangeability_findings(tests),
        *proposal.findings,
        *feature_findings(found, encoding.names, problem, rows),
    ]
    run = record(
        Analysis,
        model,
        study.spec,
        [dataset, *([new] if new else [])],
        parts,
        findings,
        requested=spec,
        baseline=compared,
        exchangeability=tests,
        repeats=tuple(repeats),
        volcano=volcano(found, encoding, columns[kept[model.shown]], problem, rows),
        tried=tried,
        sites=sites,
        added_value=added,
        learning_curve=curve,
    )
    return Analysed(run, model)


def _unlabelled(proposal: Proposal, data: Intake, fit: Fit, progress: Progress) -> list[Answered]:
    """A sample whose patient has labelled samples too was answered in the evaluation, without them."""
    rows, answered = np.sort(proposal.study.unlabelled), proposal.splits.roster.answered
    if not len(rows):
        return []
    parts = [(answered, fit.repeats[0].evidence)]
    if len(strangers := np.setdiff1d(rows, answered)):
        parts.append((strangers, evidence_for(data, strangers, progress.part(0, 0.8))))
    return [screened_cohort("unlabelled", data, rows, gathered(parts, rows), progress.part(0.8, 1))]


def _second_cohort(study: Study, own: Intake, new: Dataset | None, progress: Progress) -> list[Answered]:
    spec = study.spec
    if new is None:
        return (
            [new_cohort(own, np.sort(study.held_out), spec.weighted, progress)] if len(study.held_out) else []
        )
    data = take_in(own.model, new, UseSpec(matched=spec.matched))
    answered = new_cohort(data, np.arange(len(new.samples)), spec.weighted, progress)
    if not (column := spec.patient_column) or patients_from(data.dataset, column) is None:
        return [answered]
    names = patient_names(study.dataset, column)
    if not (shared := {names[row] for row in study.labelled} & set(patient_names(data.dataset, column))):
        return [answered]
    message = f"{counted(len(shared), 'id')} in “{column}” occur in both cohorts, which flatters the model."
    finding = Finding(
        "patients-in-both", "warning", message, "Remove those patients from one of the cohorts."
    )
    conditions = replace(answered.cohort.conditions, separate_patients=failed(finding))
    return [replace(answered, cohort=replace(answered.cohort, conditions=conditions))]
