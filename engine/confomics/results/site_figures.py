"""What each site got when it was left out, at one level."""

from dataclasses import dataclass

import numpy as np

from confomics.conformal.metrics import Share, patient_share
from confomics.conformal.misses import chance_of_missing
from confomics.findings import Finding, listing, percent
from confomics.outcomes.evidence import Answers
from confomics.outcomes.kind import Outcome
from confomics.results.runs import Cohort
from confomics.results.sites import SMALLEST_SITE, SitesLeftOut
from confomics.study.spec import AnalysisSpec

_BY_CHANCE = 0.01  # That any site is called short.


@dataclass(frozen=True)
class SiteFigures:
    name: str
    patients: int
    coverage: Share
    single: float | None  # None where answers are intervals.
    usefulness: dict[str, float]  # From `Outcome.figures`.
    short: bool  # Further below the level than chance explains.


def site_figures(
    left_out: SitesLeftOut, labelled: Cohort, outcome: Outcome, spec: AnalysisSpec, level: float
) -> list[SiteFigures]:
    """Of the sites that are large enough to be named. No sample is withheld for being unusual."""
    found, patients = [], labelled.patients[left_out.rows]
    members = [np.flatnonzero(left_out.sites == site) for site in range(len(left_out.names))]
    named = [site for site, own in enumerate(members) if len(np.unique(patients[own])) >= SMALLEST_SITE]
    for site in named:
        own = members[site]
        tested, truth = left_out.tested.take(own), labelled.truth[left_out.rows[own]]
        answers = outcome.answers(
            tested.evidence, truth, np.zeros(len(own), bool), tested.batches, spec, level
        )
        coverage = patient_share(answers.covered[answers.known], patients[own][answers.known])
        if not coverage.patients:  # All were lost to follow-up.
            continue
        missed = int((1 - coverage.value) * coverage.patients + 1e-9)
        chance = chance_of_missing(
            missed, coverage.patients, int(left_out.calibrating[site]), _promised(outcome, spec, level)
        )
        found.append(
            SiteFigures(
                left_out.names[site],
                len(np.unique(patients[own])),
                coverage,
                _single(answers),
                outcome.figures(answers, truth),
                chance * len(named) <= _BY_CHANCE and not left_out.method.ranks_sites,
            )
        )
    return found


def site_findings(
    left_out: SitesLeftOut | None, labelled: Cohort, outcome: Outcome, spec: AnalysisSpec
) -> list[Finding]:
    batch = labelled.conditions.unconfounded
    if left_out is None or (batch.state == "failed" and f"“{left_out.column}”" in batch.text):
        return []  # A site that goes with the outcome has been named as the cause already.
    level, findings = spec.confidence, []
    figures = site_figures(left_out, labelled, outcome, spec, level)
    if short := [one for one in figures if one.short]:
        message = (
            f"When left out, {listing([one.name for one in short])} fell short of {percent(level)}, to "
            f"as little as {min(one.coverage.value for one in short):.0%}. The level holds for this mix of "
            f"“{left_out.column}”, and may not at a new one."
        )
        remedy = "Adopt the model on labelled samples of each new site."
        findings.append(Finding("site-falls-short", "warning", message, remedy))
    if (influence := left_out.influence).site_dominates:
        message = (
            f"The model predicts “{left_out.column}” more than the outcome: the one alone explains "
            f"{influence.site:.0%} of the variance in its output, and the other {influence.outcome:.0%}."
        )
        remedy = "Judge it by the sites left out, since the pooled figures reward it for knowing the site."
        findings.append(Finding("predicts-the-site", "warning", message, remedy))
    return findings


def _single(answers: Answers) -> float | None:
    return None if answers.regions is None else float(np.mean(answers.kind == "single"))


def _promised(outcome: Outcome, spec: AnalysisSpec, level: float) -> float:
    return outcome.promise(spec, level, [0] * len(outcome.classes)).level
