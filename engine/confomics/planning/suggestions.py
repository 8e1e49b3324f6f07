"""What a front end can offer before the user has answered: all that a run would find by itself."""

import math
from dataclasses import dataclass, replace

import numpy as np

from confomics.data.dataset import Dataset
from confomics.guards.batches import find_site
from confomics.guards.codes import doubtful_codes
from confomics.guards.patients import patients_from
from confomics.outcomes import KINDS, foreign_options
from confomics.outcomes.evidence import offered_levels
from confomics.outcomes.texts import annotation, meanings, to_number
from confomics.planning.proposal import Proposal
from confomics.results.runs import Run
from confomics.study.spec import NO_COLUMN, AnalysisSpec
from confomics.study.study import completed, kind_for


@dataclass(frozen=True, eq=False)
class Suggestion:
    spec: AnalysisSpec  # With the kind, the columns and the codes that were found.
    doubtful: tuple[str, ...]  # Outcomes that may mean "unknown", which only the user can tell.
    numbers: dict[str, float]  # The outcomes that are numbers.
    patients: tuple[str, ...]  # As the patient column names each sample; empty without one.


def suggest(dataset: Dataset, outcome: str) -> Suggestion:
    typed = annotation(dataset, outcome, "outcome")
    doubtful = doubtful_codes(typed)
    spec, _ = completed(dataset, AnalysisSpec(outcome, literal=doubtful), typed)
    meant = [text or "" for text in meanings(dataset, spec)]
    roles = {*spec.outcome_columns, *filter(None, [spec.patient_column])}
    site = find_site(dataset, np.flatnonzero([bool(text) for text in meant]), roles)
    return Suggestion(
        replace(spec, task=kind_for(spec, meant).key, site=site or NO_COLUMN, literal=()),
        doubtful,
        {text: number for text in set(typed) if math.isfinite(number := to_number(text))},
        (spec.patient_column and patients_from(dataset, spec.patient_column)) or (),
    )


def other_kinds_options(task: str) -> frozenset[str]:
    """The options that mean nothing for this kind of outcome."""
    return foreign_options(KINDS[task])


def supported_levels(proposal: Proposal | Run) -> dict[str, float]:
    """The highest level that each class could have as its own, or 0."""
    plan, counts = proposal.plan, proposal.counts
    needs = {level: plan.method.patients_needed(level, counts.folds) for level in offered_levels(0.5)}
    return {
        name: max((level for level, needed in needs.items() if needed <= patients), default=0.0)
        for name, patients in zip(plan.classes, counts.class_patients, strict=True)
    }
