"""Checking a question against a dataset, for the wizard and the engine alike."""

from dataclasses import dataclass

import numpy as np

from confomics.data.dataset import Dataset
from confomics.findings import Finding, Refusal, counted, gravest_first, listing
from confomics.methods.splits import Splits
from confomics.planning.automatic import splits_for, workload
from confomics.planning.conditions import study_conditions
from confomics.planning.counting import count
from confomics.planning.omics import planned
from confomics.planning.own_model import own_model_plan
from confomics.planning.panel import refuse_what_no_panel_can
from confomics.progress import SILENT, Progress
from confomics.results.conditions import Conditions
from confomics.results.plan import Counts, Plan
from confomics.results.support import describe_support, small_classes, too_few_samples
from confomics.study.covariates import make_covariate
from confomics.study.encoding import Encoding
from confomics.study.spec import AnalysisSpec
from confomics.study.study import Study


@dataclass(frozen=True, eq=False)
class Proposal:
    """All that is known before anything is fitted."""

    study: Study
    plan: Plan
    splits: Splits
    counts: Counts
    encoding: Encoding
    conditions: Conditions
    seconds: float  # A rough guess, for a two-core laptop.

    @property
    def support(self) -> str:
        return describe_support(self.study.spec, self.plan, self.counts)

    @property
    def model_findings(self) -> list[Finding]:
        """Those that will still matter when the model predicts."""
        return small_classes(self.study.spec, self.plan, self.counts)

    @property
    def findings(self) -> list[Finding]:
        return [
            *self.conditions.findings,
            *self.study.findings,
            *self.model_findings,
            *_about_the_cohort(self),
        ]


@dataclass(frozen=True)
class Check:
    proposal: Proposal | None  # None if refused; the finding says why.
    findings: tuple[Finding, ...]


def check(dataset: Dataset, spec: AnalysisSpec, new: Dataset | None = None) -> Check:
    try:
        proposal = propose(dataset, spec, new)
    except Refusal as refusal:
        return Check(None, (refusal.finding,))
    too_few = too_few_samples(proposal.plan, proposal.counts, spec.highest_level)
    return Check(proposal, gravest_first(filter(None, (too_few, *proposal.findings))))


def propose(
    dataset: Dataset, spec: AnalysisSpec, new: Dataset | None = None, progress: Progress = SILENT
) -> Proposal:
    refuse_what_no_panel_can(spec)
    new_samples = len(new.samples) if new else 0
    study, plan = (own_model_plan if spec.own_scores else planned)(dataset, spec, new_samples)
    progress.check()
    if new is not None and len(study.held_out):
        raise Refusal("bad-setting", "Held-out samples serve as the new cohort.", "Give one or the other.")
    if spec.weighted and new is None and not len(study.held_out):
        raise Refusal("bad-setting", "Weights are estimated from a new cohort.", "Add one, or turn them off.")
    splits = splits_for(study, plan)
    used = np.concatenate([study.labelled, study.unlabelled, study.held_out])
    covariates = tuple(make_covariate(study.dataset, name, study.labelled, used) for name in spec.covariates)
    encoding = Encoding.of(study.dataset, plan.treatments, covariates)
    if new is not None and not spec.own_scores:
        encoding.match(new)
    seconds = 0.5 + plan.method.seconds(workload(study, plan.recipe, new_samples))
    progress.check()
    conditions = study_conditions(study, encoding, [*map(int, plan.recipe.series("required"))])
    return Proposal(study, plan, splits, count(study, plan, splits), encoding, conditions, seconds)


def _about_the_cohort(proposal: Proposal) -> list[Finding]:
    spec, plan, counts, findings = proposal.study.spec, proposal.plan, proposal.counts, []
    lonely = [name for name, size in zip(plan.classes, counts.class_patients, strict=True) if size < 3]
    if lonely and not proposal.model_findings:  # Those would name it too.
        message = f"Fewer than three patients have the class {listing(lonely)}, so some fits never see it."
        findings.append(Finding("rare-class", "warning", message, *plan.outcome.for_a_rare_class))
    if left_out := sum(counts.left_out.values()):
        message = f"{counted(left_out, 'sample')} were left out. The results hold for patients like the rest."
        findings.append(Finding("samples-left-out", "info", message))
    if counts.patients < counts.samples:
        message = (
            f"{counted(counts.samples, 'labelled sample')} come from {counted(counts.patients, 'patient')}. "
            f"Every split goes by patient, and calibration counts {plan.method.repeated_samples}."
        )
        findings.append(Finding("repeated-patients", "info", message))
    if spec.features and spec.features > counts.features:
        message = f"{spec.features:,} features were asked for, but there are only {counts.features:,}."
        findings.append(Finding("fewer-features", "info", message + " All are used."))
    return findings
