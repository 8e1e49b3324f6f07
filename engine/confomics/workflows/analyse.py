"""The main job: from a dataset and a spec to a run and its locked model."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from confomics.arrays import Matrix, places
from confomics.data.dataset import Dataset
from confomics.findings import Finding, counted
from confomics.guards.again import named_in_both
from confomics.guards.patients import patients_from
from confomics.methods.method import Fit
from confomics.outcomes.evidence import gathered
from confomics.planning.proposal import Proposal, propose
from confomics.progress import SILENT, Progress
from confomics.results.conditions import Condition, failed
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
from confomics.workflows.extras import EXTRAS
from confomics.workflows.features import feature_findings, volcano
from confomics.workflows.fitting import fit_proposal
from confomics.workflows.intake import Intake, take_in
from confomics.workflows.locking import lock
from confomics.workflows.panel import cut_to_panel
from confomics.workflows.predict import new_cohort
from confomics.workflows.record import record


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
    extras = {name: extra for name, extra in EXTRAS.items() if extra.cost(study)}
    fitting, sizing, checking, *further, answering = progress.steps(
        ("Fitting and evaluating", size),
        ("Comparing panels of each size", 3 * size * bool(spec.panel)),
        ("Comparing with no features", 0.12 * size),
        *((extra.doing, extra.cost(study) * size) for extra in extras.values()),
        ("Answering the other samples", others * (3 if proposal.plan.method.leaves_one_out else 0.1)),
    )
    # Whatever fits again has to select again, and so works on the whole and not on a panel's own part.
    whole = fit_proposal(proposal, fitting)
    problem, fit, names = whole.problem, whole.fit, proposal.encoding.names
    own, columns, panel = cut_to_panel(whole, sizing) if spec.panel else (whole, np.arange(len(names)), None)
    compared = baseline(proposal, problem, fit, checking)
    locked = lock(own, [*baseline_findings(compared), *proposal.model_findings], checking)
    model, rows = replace(locked, panel=panel), np.sort(study.labelled)

    data = _own_samples(study, model, own.problem.values)
    first, *repeats = (one.take(places(proposal.splits.roster.answered, rows)) for one in fit.repeats)
    labelled = labelled_cohort(data, rows, study.drawn, first)
    answered: dict[str, Any] = {
        name: extra.answer(whole, model, labelled.cohort, step)
        for (name, extra), step in zip(extras.items(), further, strict=True)
    }
    share = len(study.unlabelled) / max(1, others)
    parts = [
        labelled,
        *_unlabelled(proposal, data, fit, answering.part(0, share)),
        *_second_cohort(study, data, new, answering.part(share, 1)),
    ]
    tests = check_exchangeability(labelled.cohort, study.spec, problem.outcome)
    findings = [
        *site_findings(answered.get("sites"), labelled.cohort, problem.outcome, study.spec),
        *exchangeability_findings(tests),
        *proposal.findings,
        *feature_findings(whole.found, names, problem, rows),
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
        volcano=volcano(
            whole.found, proposal.encoding, columns[model.encoding.kept[model.shown]], problem, rows
        ),
        tried=tried,
        **answered,
    )
    return Analysed(run, model)


def _own_samples(study: Study, model: Model, values: Matrix) -> Intake:
    kept = model.encoding.kept
    values = values if len(kept) == values.shape[1] else values.take(kept, 1)
    return Intake(model, study.spec, model.encoding.match(study.dataset), study.samples, values)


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
        return [_held_out(study, own, progress)] if len(study.held_out) else []
    data = take_in(own.model, new, UseSpec(matched=spec.matched))
    answered = new_cohort(data, np.arange(len(new.samples)), spec.weighted, progress)
    column, shared = _in_both(study, own, data)
    if not shared:
        return [answered]
    message = f"{counted(len(shared), 'id')} in “{column}” occur in both cohorts, which flatters the model."
    finding = Finding(
        "patients-in-both", "warning", message, "Remove those patients from one of the cohorts."
    )
    conditions = replace(answered.cohort.conditions, separate_patients=failed(finding))
    return [replace(answered, cohort=replace(answered.cohort, conditions=conditions))]


def _held_out(study: Study, own: Intake, progress: Progress) -> Answered:
    spec = study.spec
    answered = new_cohort(own, np.sort(study.held_out), spec.weighted, progress)
    if spec.holdout or spec.weighted:
        return answered
    drawn = Condition("established", "These patients were drawn at random, so any difference is chance.")
    conditions = replace(
        answered.cohort.conditions, same_meaning=own.model.conditions.same_meaning, same_population=drawn
    )
    return replace(answered, cohort=replace(answered.cohort, conditions=conditions))


def _in_both(study: Study, own: Intake, data: Intake) -> tuple[str, set[str]]:
    """With one sample of each patient in each cohort, neither alone shows a patient column."""
    if (column := study.spec.patient_column) and patients_from(data.dataset, column) is not None:
        names = patient_names(study.dataset, column)
        return column, {names[row] for row in study.labelled} & set(patient_names(data.dataset, column))
    if not data.samples.truth.labelled.any():
        return "", set()
    return named_in_both(study.dataset, data.dataset, np.vstack([own.values, data.values]))
