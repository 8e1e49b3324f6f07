"""Fitting and evaluating what was proposed."""

from dataclasses import dataclass

from confomics.arrays import Matrix
from confomics.methods.method import Fit
from confomics.methods.problem import Problem
from confomics.outcomes.evidence import offered_levels
from confomics.planning.proposal import Proposal
from confomics.progress import Progress
from confomics.results.plan import Plan
from confomics.study.study import Study
from confomics.workflows.features import Survey, survey


@dataclass(frozen=True, eq=False)
class Fitted:
    proposal: Proposal
    problem: Problem
    fit: Fit
    found: Survey


def fit_proposal(proposal: Proposal, progress: Progress) -> Fitted:
    study, plan, encoding = proposal.study, proposal.plan, proposal.encoding
    encoding_step, surveying, fitting = progress.steps(
        ("Preparing the data", 2), ("Preparing the data", 4), ("Fitting and evaluating", 100)
    )
    problem = make_problem(study, plan, encoding.apply(encoding.match(study.dataset), encoding_step))
    found = survey(problem, proposal.splits.roster, surveying)
    return Fitted(proposal, problem, plan.method.fit(problem, proposal.splits, fitting), found)


def make_problem(study: Study, plan: Plan, values: Matrix) -> Problem:
    samples, levels = study.samples, offered_levels(study.spec.confidence)
    truth = samples.truth
    return Problem(
        values,
        truth.values,
        truth.observed,
        samples.patients,
        samples.groups,
        plan.outcome,
        plan.recipe,
        levels,
        study.sites if plan.method.ranks_sites else None,
    )
