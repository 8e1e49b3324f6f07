"""A locked model: all that is needed to answer for a new sample."""

import hashlib
from dataclasses import dataclass

from confomics import __version__
from confomics.arrays import Floats, Ints
from confomics.data.dataset import take
from confomics.data.identity import Sketch
from confomics.findings import Finding
from confomics.methods.calibrated import CalibratedPredictor
from confomics.methods.method import Predictor
from confomics.results.calibrators import Calibrators, Fallback
from confomics.results.conditions import Conditions
from confomics.results.features import FeatureUse
from confomics.results.panel import Panel
from confomics.results.plan import Counts, Plan
from confomics.shift.reference import Reference
from confomics.study.encoding import Encoding
from confomics.study.jury import Jury
from confomics.study.spec import AnalysisSpec


@dataclass(frozen=True)
class Figures:
    """How useful a model's answers were for patients that it was not fitted to."""

    patients: int
    level: float
    values: dict[str, float]  # From `Outcome.figures`.


@dataclass(frozen=True, eq=False)
class Alone:
    """What a model becomes without its patients' data: it has its own split, guarantee and figures."""

    plan: Plan
    counts: Counts
    predictor: CalibratedPredictor
    figures: Figures | None  # None where nobody calibrates it, so that it must be adopted first.
    calibrators: Calibrators | None = None  # Where they are not the whole model's, and it has several blocks.


@dataclass(frozen=True, eq=False)
class PatientData:
    """The parts of a model that hold patients' rows, besides its predictor and its reference."""

    seen: Sketch  # Every sample that fitted or calibrated it, or a parent.
    calibration_rows: Ints | None  # The reference rows that calibrate, where weighting is possible.
    jury: Jury | None
    alone: Alone | None  # None if it is still to be worked out.
    calibrators: Calibrators | None = None  # Of a fixed fit.


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    """Column numbers all refer to the matrix that `encoding` gives."""

    id: str
    lineage: tuple[str, ...]  # The models that it was made from, the latest first.
    population: str  # Whom it was made on.
    spec: AnalysisSpec
    plan: Plan
    counts: Counts
    conditions: Conditions
    figures: Figures | None
    groups: tuple[str, ...]
    encoding: Encoding
    predictor: Predictor
    reference: Reference
    missing_share: Floats  # Of each training feature, in the training data.
    shown: Ints
    feature_use: tuple[FeatureUse, ...]
    findings: tuple[Finding, ...]  # About the model itself, so repeated whenever it predicts.
    patient_data: PatientData | None  # None only after `workflows.share.shareable`.
    panel: Panel | None = None
    fallbacks: tuple[Fallback, ...] = ()  # They stand in for the calibrators, once those are gone.

    @property
    def features(self) -> tuple[str, ...]:
        return self.encoding.features

    @property
    def needed(self) -> Ints:
        """Positions in `features`."""
        return self.encoding.needed(self.predictor.columns)

    @property
    def needed_features(self) -> tuple[str, ...]:
        return take(self.features, self.needed)

    @property
    def columns(self) -> tuple[str, ...]:
        """The annotations that it reads."""
        spec = self.spec
        return tuple(filter(None, (*spec.outcome_columns, spec.patient_column, spec.group, *spec.covariates)))


def model_id(*origins: object) -> str:
    """The same for the same data, settings, plan and version."""
    return hashlib.sha256(repr((__version__, *origins)).encode()).hexdigest()[:12]
