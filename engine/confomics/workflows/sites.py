"""Leaving each site out: what another hospital would have got from the sites that remain."""

from dataclasses import replace

import numpy as np

from confomics.arrays import Floats, Ints, places
from confomics.conformal.merit import Merit
from confomics.methods import INDUCTIVE, TRANSDUCTIVE
from confomics.methods.inductive import Inductive
from confomics.methods.method import Method, Predictor, Repeat
from confomics.methods.problem import Problem
from confomics.methods.splits import Fold, Roster
from confomics.methods.transductive import RefittingPredictor
from confomics.outcomes.evidence import Evidence, gathered
from confomics.parallel import in_parallel
from confomics.planning.automatic import settled, workload
from confomics.planning.proposal import Proposal
from confomics.progress import Progress
from confomics.results.runs import Cohort
from confomics.results.sites import SMALLEST_SITE, Influence, SitesLeftOut, Transfer
from confomics.study.sites import read_sites
from confomics.study.study import FEWEST_PATIENTS, Study

_SECONDS, _SHARE_OF_THE_RUN = 0.6, 0.4  # It may take the larger of the two.
_ALWAYS_ALONE = 6
_SMALL_COHORT = 1.5  # Times what the inductive method needs.
_MOST_IN_THE_MATRIX, _SMALLEST_IN_THE_MATRIX = 8, 10


def leave_sites_out(
    proposal: Proposal, problem: Problem, labelled: Cohort, progress: Progress
) -> SitesLeftOut | None:
    study, plan, spec = proposal.study, proposal.plan, proposal.study.spec
    rows = np.sort(study.labelled)
    names, sites = read_sites(study.dataset, spec.site_column, rows)
    sizes = np.array([len(np.unique(problem.patients[rows[sites[rows] == at]])) for at in range(len(names))])
    if spec.site_column is None or np.count_nonzero(sizes >= SMALLEST_SITE) < 2:
        return None
    placed = rows[sites[rows] >= 0]
    if plan.method.ranks_sites:  # Its own evaluation left whole sites out.
        method, tested = plan.method, Repeat(labelled.evidence, labelled.batches).take(places(rows, placed))
        held = method.calibrating(proposal.splits.roster, proposal.splits.final)
        calibrating = np.full(len(names), len(np.unique(study.sites[held])))
    else:
        method, count = _affordable(proposal, len(names))
        part_of = np.argsort(np.argsort(-sizes, kind="stable")) % count  # So that the parts are alike.
        folds = [_without(study, sites, np.flatnonzero(part_of == part)) for part in range(count)]
        if min(len(np.unique(problem.patients[fold.training])) for fold in folds) < FEWEST_PATIENTS:
            return None
        answers = in_parallel(
            lambda fold: _answered(proposal, problem, method, fold, progress.quiet()),
            folds,
            progress.part(0, 0.8),
            problem.most_fits_at_once,
        )
        evidence = gathered([(fold.test, one) for fold, (one, _) in zip(folds, answers, strict=True)], placed)
        tested = Repeat(evidence, part_of[sites[placed]])
        calibrating = np.array([patients for _, patients in answers])[part_of]
    largest = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_IN_THE_MATRIX])
    shown = largest[sizes[largest] >= _SMALLEST_IN_THE_MATRIX]
    drawn = study.drawn[sites[study.drawn] >= 0]
    return SitesLeftOut(
        spec.site_column,
        names,
        places(rows, placed),
        sites[placed],
        tested,
        method,
        calibrating,
        _transfer(problem, study, sites, shown, placed, tested.evidence.plain, progress.part(0.8, 1)),
        _influence(labelled.evidence.plain[places(rows, drawn)], study.target(drawn).aims, sites[drawn]),
    )


def _affordable(proposal: Proposal, sites: int) -> tuple[Method, int]:
    """The method to repeat, and into how many parts the sites go."""
    study, own = proposal.study, proposal.plan.method
    work, allowed = workload(study, proposal.plan.recipe), max(_SECONDS, _SHARE_OF_THE_RUN * proposal.seconds)
    work = replace(work, others=0, repeats=1)
    if own.leaves_one_out:
        refits = TRANSDUCTIVE.refit_seconds
        needed = INDUCTIVE.patients_needed(study.spec.confidence, work.folds) * max(
            1, len(work.outcome.classes)
        )
        answering = refits(replace(work, others=len(study.labelled))) - refits(work)
        own = own if answering <= allowed or work.patients < _SMALL_COHORT * needed else INDUCTIVE
    each = (INDUCTIVE if own.leaves_one_out else own).seconds(work) / (work.folds + 1)
    return own, min(sites, max(_ALWAYS_ALONE, int(allowed / each)))


def _without(study: Study, sites: Ints, part: Ints) -> Fold:
    """A patient who was also seen elsewhere leaves with the site."""
    rows, patients = study.labelled, study.samples.patients
    test = rows[np.isin(sites[rows], part)]
    return Fold(rows[~np.isin(patients[rows], patients[test])], (), test)


def _answered(
    proposal: Proposal, problem: Problem, method: Method, fold: Fold, progress: Progress
) -> tuple[Evidence, int]:
    """The whole procedure once more, and how many patients calibrated it."""
    spec, roster, rows = proposal.study.spec, proposal.splits.roster, fold.training
    if spec.group == spec.site:  # A new site belongs to no group.
        spec, problem = replace(spec, group=None), replace(problem, groups=np.zeros_like(problem.groups))
    drawn = roster.drawn[np.isin(roster.drawn, rows)]
    roster = replace(
        roster, labelled=rows, drawn=drawn, answered=rows, groups=problem.groups, per_class=False
    )
    outcome = settled(problem.outcome, spec, method, roster, problem.observed)
    roster = roster.suited_to(outcome)
    fold = replace(fold, splits=method.split(roster, rows, roster.final_random()))
    predictor = _predictor(replace(problem, outcome=outcome), method, roster, fold, progress)
    evidence = predictor.evidence(
        outcome, problem.values, fold.test, problem.groups, problem.levels, progress
    )
    return evidence, len(np.unique(problem.patients[method.calibrating(roster, fold)]))


def _predictor(problem: Problem, method: Method, roster: Roster, fold: Fold, progress: Progress) -> Predictor:
    if isinstance(method, Inductive):
        return method.predictor(problem, fold, progress)
    bag = problem.values[roster.drawn], problem.observed[roster.drawn], problem.groups[roster.drawn]
    return RefittingPredictor(problem.fit(fold.training, progress), problem.recipe, *bag, np.zeros(0), None)


def _transfer(
    problem: Problem, study: Study, sites: Ints, shown: Ints, placed: Ints, plain: Floats, progress: Progress
) -> Transfer | None:
    """`plain` has the outputs for the `placed` rows from the fits that left their site out."""
    if len(shown) < 2:
        return None
    patients = problem.patients

    def merit(rows: Ints, outputs: Floats) -> Merit:
        return problem.outcome.merit(outputs, problem.observed[rows], patients[rows], 0 * rows)

    def tried(rows: Ints, outputs: Floats) -> list[float]:
        members = (sites[rows] == site for site in shown)
        return [
            float(merit(rows[own], outputs[own]).terms.mean()) if own.any() else np.nan for own in members
        ]

    def fitted_at(site: int) -> list[float]:
        own = study.labelled[sites[study.labelled] == site]
        if len(np.unique(problem.observed[own], axis=0)) < 2:
            return [np.nan] * len(shown)
        others = placed[np.isin(sites[placed], shown) & ~np.isin(patients[placed], patients[own])]
        return tried(others, problem.fit(own, progress).score(problem.values, others).plain)

    by_site = in_parallel(fitted_at, shown.tolist(), progress, problem.most_fits_at_once)
    merits = np.array([*by_site, tried(placed, plain)])
    named = merit(placed[:FEWEST_PATIENTS], plain[:FEWEST_PATIENTS])
    return Transfer(shown, named.name, named.chance, merits)


def _influence(plain: Floats, aims: Floats, sites: Ints) -> Influence:
    """Partial R² of the cross-validated outputs, each adjusted for its degrees of freedom."""
    from scipy.special import fdtrc

    outputs, members = plain.reshape(len(sites), -1), np.unique(sites)[None] == sites[:, None]

    def left(*columns: Floats) -> tuple[float, int]:
        design = np.column_stack([np.ones(len(sites)), *columns])
        slopes, _, rank, _ = np.linalg.lstsq(design, outputs, rcond=1e-9)
        return float(np.square(outputs - design @ slopes).sum()), len(sites) - int(rank)

    (total, _), (both, free) = left(), left(aims, members)
    if free < 1 or both <= 1e-12 * total or not total:
        return Influence(0.0, 0.0, 1.0)
    (site, site_terms), (outcome, outcome_terms) = (
        (rest - both, freedom - free) for rest, freedom in (left(aims), left(members))
    )
    noise = both / free
    return Influence(
        max(0.0, site - site_terms * noise) / total,
        max(0.0, outcome - outcome_terms * noise) / total,
        float(fdtrc(site_terms, free, site / site_terms / noise)) if site_terms else 1.0,
    )
