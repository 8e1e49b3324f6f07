"""Checks of a labelled cohort: is the model better than none, does it fit all parts, and is it covered?"""

from dataclasses import replace

import numpy as np

from confomics.arrays import Floats, Ints, places
from confomics.conformal.misses import chance_of_missing
from confomics.findings import Finding, listing, percent
from confomics.methods.method import Fit
from confomics.methods.problem import Problem
from confomics.models.transforms import mid_ranks
from confomics.outcomes.kind import Outcome
from confomics.planning.proposal import Proposal
from confomics.progress import Progress
from confomics.results.conditions import Conditions, failed
from confomics.results.model import Model
from confomics.results.runs import Baseline, Cohort, ExchangeabilityTest
from confomics.study.samples import one_per_patient
from confomics.study.spec import AnalysisSpec

UNEVEN_FIT = 0.01
_TOO_MANY_MISSES = 0.002
_ORDER_BLOCKS = 4
_MOST_BATCHES = 20
_SMALLEST_BATCH = 5
_VERDICTS = {
    "not shown": (
        "It is not shown that the model is better than using no features at all.",
        "Check the outcome and the sample ids. A real signal may need more patients to show.",
    ),
    "weak": (
        "The features follow the outcome more than chance would, but too weakly to use: the answers are "
        "hardly better than with no features at all.",
        "Try other measurements, or add clinical columns.",
    ),
}


def baseline(proposal: Proposal, problem: Problem, fit: Fit, progress: Progress) -> Baseline:
    splits, rows = proposal.splits, np.sort(proposal.study.labelled)
    once, own = replace(splits, evaluations=splits.evaluations[:1]), places(splits.roster.answered, rows)
    without = (
        proposal.plan.method.fit(problem.without_features(), once, progress).repeats[0].evidence.take(own)
    )
    plain = fit.repeats[0].evidence.plain[own]
    return Baseline(
        without, *problem.outcome.signal(plain, without.plain, problem.observed[rows], problem.patients[rows])
    )


def baseline_findings(compared: Baseline) -> list[Finding]:
    words = _VERDICTS.get(compared.verdict)
    return [Finding("no-better-than-baseline", "warning", *words)] if words else []


def after_the_outcomes(cohort: Cohort, model: Model) -> Conditions:
    """A new cohort's conditions. Its own outcomes can refute a guarantee that no test of features would."""
    spec, outcome, counts = model.spec, model.plan.outcome, model.counts
    if cohort.conditions.status == "void" or np.isnan(cohort.truth).all():
        return cohort.conditions
    answers = outcome.answers(
        cohort.evidence, cohort.truth, cohort.withheld, cohort.batches, spec, spec.confidence
    )
    rows = one_per_patient(np.flatnonzero(answers.known), cohort.patients, spec.seed)
    level = outcome.promise(spec, spec.confidence, counts.class_calibrating).level
    missed = int(np.count_nonzero(~answers.covered[rows]))
    calibrating = min(pool.calibrating for pool in counts.pools)
    if chance_of_missing(missed, len(rows), calibrating, level) > _TOO_MANY_MISSES:
        return cohort.conditions
    message = (
        f"The answer missed the known outcome of {missed:,} of {len(rows):,} new patients, which is more "
        f"than chance allows at {percent(level)}."
    )
    remedy = "Check that the outcome is coded as in training, then adopt the model on these samples."
    return replace(
        cohort.conditions, same_population=failed(Finding("coverage-refuted", "warning", message, remedy))
    )


def check_exchangeability(
    cohort: Cohort, spec: AnalysisSpec, outcome: Outcome
) -> tuple[ExchangeabilityTest, ...]:
    """Kruskal-Wallis tests of the plain model's misfit, by quarter of the file, site and subgroup."""
    rows = np.sort(one_per_patient(np.arange(len(cohort.samples)), cohort.patients, spec.seed))
    misfit, strata = (
        outcome.misfit(cohort.evidence.plain[rows], cohort.observed[rows]),
        outcome.strata(cohort.observed[rows]),
    )
    # Ranks within each class, since files are often sorted by class and some classes are harder.
    ranks = np.zeros(len(rows))
    for stratum in np.unique(strata):
        ranks[strata == stratum] = mid_ranks(misfit[strata == stratum]) - 0.5
    batches: dict[str | None, Ints] = {None: np.arange(len(rows)) * _ORDER_BLOCKS // len(rows)}
    for name in (spec.site_column, *spec.subgroups, *spec.covariates):
        if name and name != spec.group and 1 < len(set(texts := cohort.annotations[name])) <= _MOST_BATCHES:
            batches[name] = np.unique(np.array(texts)[rows], return_inverse=True)[1]
    tested = {name: p for name, batch in batches.items() if (p := _kruskal_wallis(ranks, batch)) is not None}
    return tuple(ExchangeabilityTest(name, min(1.0, p * len(tested))) for name, p in tested.items())


def _kruskal_wallis(ranks: Floats, batch: Ints) -> float | None:
    """On ranks taken within strata, which SciPy's test cannot do."""
    sizes = np.bincount(batch)
    if np.count_nonzero(sizes >= _SMALLEST_BATCH) < 2 or not ranks.any():
        return None
    from scipy.special import chdtrc

    statistic = (np.bincount(batch, ranks) ** 2 / np.maximum(sizes, 1)).sum() / ranks.var(ddof=1)
    return float(chdtrc(np.count_nonzero(sizes) - 1, statistic))


def exchangeability_findings(tests: tuple[ExchangeabilityTest, ...]) -> list[Finding]:
    """Notes, since honest cohorts are uneven too, and the level still holds for their mix."""
    findings, uneven = [], [test.annotation for test in tests if test.p_value <= UNEVEN_FIT]
    if None in uneven:
        message = (
            "The model fits some stretches of the file worse than others, so the samples may not be "
            "exchangeable. If the rows are in order of time, later samples may be covered less often."
        )
        remedy = "Look for a batch or a change of protocol, and test the model on the latest samples."
        findings.append(Finding("row-order-matters", "info", message, remedy))
    if columns := [name for name in uneven if name is not None]:
        message = (
            f"The model fits some values of {listing(columns)} worse than others. "
            "Coverage is an average over this mix of patients, and can be lower within one of them."
        )
        remedy = "To guarantee each value, run the analysis again with that column as the group."
        findings.append(Finding("batch-matters", "info", message, remedy, ("group",)))
    return findings
