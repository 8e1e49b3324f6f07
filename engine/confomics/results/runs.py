"""What a run records. None of it depends on the confidence level at which it is later read."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.data.dataset import Columns, Source
from confomics.findings import Finding
from confomics.methods.method import Repeat
from confomics.outcomes.evidence import Answers, Evidence
from confomics.outcomes.scorer import HeldOut
from confomics.results.blocks import BlockWorth
from confomics.results.conditions import Conditions
from confomics.results.features import FeatureUse, Volcano
from confomics.results.matches import Matches
from confomics.results.panel import Panel
from confomics.results.plan import Counts, Plan
from confomics.results.sites import SitesLeftOut
from confomics.results.worth import Contest
from confomics.shift.comparison import Comparison
from confomics.study.spec import AnalysisSpec

CohortName = Literal["labelled", "unlabelled", "new"]


@dataclass(frozen=True, eq=False)
class Picking:
    """One fixed model's outputs for a cohort, and for calibration patients that it never saw."""

    plain: Floats
    held_out: HeldOut


@dataclass(frozen=True, eq=False, kw_only=True)
class Cohort:
    """Out-of-sample results for one set of samples."""

    name: CohortName
    samples: tuple[str, ...]
    patients: Ints  # Samples of one patient share a number.
    annotations: Columns  # All of the sheet. Only `spec.columns` may be exported.
    truth: Floats  # As in `Truth`, like the next two.
    observed: Floats
    truth_text: tuple[str, ...]
    evidence: Evidence
    conditions: Conditions
    batches: Ints  # Samples answered together share a number: the evaluation fold, for labelled samples.
    novelty: Floats  # Conformal p-value: small means unlike the training data.
    withheld: Bools
    feature_values: Matrix  # Transformed, with a column for each of `Run.features`.
    components: Floats  # Two principal components, shared by the cohorts of a run.
    by_construction: bool = False  # The guaranteed coverage follows from the ranking, so is no evidence.
    shift: Comparison | None = None  # Against the training data; None if labelled, or too few to test.
    effective_size: float | None = None  # Of the calibration set, where it was weighted.
    picking: Picking | None = None  # For samples that the model never saw.


@dataclass(frozen=True, eq=False)
class Baseline:
    """The labelled cohort, answered with the same splits and no features at all."""

    evidence: Evidence
    p_value: float  # Small if the plain model beats it.
    verdict: str  # "useful", "weak" or "not shown".


@dataclass(frozen=True)
class ExchangeabilityTest:
    """Whether the model fits some part of the labelled cohort worse than the rest."""

    annotation: str | None  # None for row order.
    p_value: float  # Adjusted for the number of tests.


@dataclass(frozen=True)
class Provenance:
    """What it takes to repeat a run."""

    dataset_name: str
    sources: tuple[Source, ...]
    data_hashes: tuple[str, ...]
    versions: dict[str, str]
    created: str  # ISO 8601, UTC.
    model_id: str
    lineage: tuple[str, ...]  # The models that this one was made from, the latest first.


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    kind: ClassVar[str]

    spec: AnalysisSpec  # With the columns and codes that were found.
    plan: Plan
    counts: Counts
    cohorts: tuple[Cohort, ...]
    features: tuple[FeatureUse, ...]  # The most used first; at most 100.
    held_out: HeldOut | None  # The model's, from which a score gets its range of probability.
    levels: tuple[float, ...]  # At which it can be read.
    explained_variance: tuple[float, ...]  # Of the two components.
    withholding_rate: float  # The share of ordinary new samples that is withheld by chance.
    findings: tuple[Finding, ...]  # Those that hold at every level; `claims.findings_at` gives all.
    provenance: Provenance
    panel: Panel | None = None
    matches: Matches | None = None  # Where other samples did not have every feature by name.

    def cohort(self, name: CohortName) -> Cohort | None:
        return next((cohort for cohort in self.cohorts if cohort.name == name), None)

    def answers(self, cohort: Cohort, level: float, instead: Repeat | None = None) -> Answers:
        """`instead` reads a repeat, or the baseline, in place of the cohort's own evidence."""
        read = instead or cohort
        return self.plan.outcome.answers(
            read.evidence, cohort.truth, cohort.withheld, read.batches, self.spec, level
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Analysis(Run):
    """Has the cohort `labelled`, and may have the other two."""

    kind: ClassVar[str] = "analysis"

    requested: AnalysisSpec  # As the user gave it.
    baseline: Baseline
    exchangeability: tuple[ExchangeabilityTest, ...]
    repeats: tuple[Repeat, ...]  # The labelled cohort, evaluated again with other splits.
    volcano: Volcano | None
    tried: int | None  # The analyses of this outcome and dataset so far, this one included, if known.
    sites: SitesLeftOut | None = None
    blocks: BlockWorth | None = None
    added_value: Contest | None = None  # Clinical columns alone, omics alone and both.
    learning_curve: Contest | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Prediction(Run):
    """Has only the cohort `new`."""

    kind: ClassVar[str] = "prediction"


@dataclass(frozen=True, eq=False, kw_only=True)
class Adoption(Run):
    """Has the local samples as `labelled`, by leave-one-out."""

    kind: ClassVar[str] = "recalibration"

    before: Cohort  # The same samples, as the parent model answered them.
