"""Locked models."""

from dataclasses import dataclass

from confomics.conformal.calibration import Calibration
from confomics.data.identity import Sketch
from confomics.methods.calibrated import CalibratedPredictor
from confomics.methods.transductive import RefittingPredictor
from confomics.results.model import Alone, Figures, Model, PatientData
from confomics.storage.schema import (
    NUMBER,
    TEXT,
    TEXTS,
    WHOLE,
    Added,
    ByName,
    Many,
    Maybe,
    OneOf,
    Record,
    floats,
    ints,
    matrix,
)
from confomics.storage.schemas.data import FINDING
from confomics.storage.schemas.fits import RECIPE
from confomics.storage.schemas.outcomes import HELD_OUT, SCORER
from confomics.storage.schemas.shift import REFERENCE
from confomics.storage.schemas.study import CONDITIONS, COUNTS, FEATURE_USE, PAIRS, PLAN, SPEC, TREATMENT
from confomics.study.covariates import Covariate
from confomics.study.encoding import Encoding
from confomics.study.jury import Jury


@dataclass(frozen=True, eq=False)
class WholeModel:
    """What the file of patients' data holds."""

    belongs_to: str  # The id of the model in the file beside it.
    model: Model


COVARIATE = Record(
    "Covariate",
    Covariate,
    column=TEXT,
    levels=TEXTS,
    aliases=Added(PAIRS, []),
    blank_share=Added(Maybe(NUMBER)),
)
ENCODING = Record(
    "Encoding",
    Encoding,
    features=TEXTS,
    symbols=TEXTS,
    treatments=Many(TREATMENT),
    covariates=Many(COVARIATE),
    kept=ints("kept"),
)

CALIBRATION = Record(
    "Calibration",
    Calibration,
    scores=floats("samples", ...),
    labels=ints("samples"),
    groups=ints("samples"),
    patients=ints("samples"),
    folds=ints("samples"),
)
CALIBRATED = Record(
    "calibrated",
    CalibratedPredictor,
    plain=SCORER,
    fold_models=Many(SCORER),
    calibration=CALIBRATION,
    held_out=Maybe(HELD_OUT),
    whole=Added(Maybe(SCORER)),
)
REFITTING = Record(
    "refitting",
    RefittingPredictor,
    plain=SCORER,
    recipe=RECIPE,
    values=matrix("patients", "features"),
    observed=floats("patients", "columns"),
    groups=ints("patients"),
    check_scores=floats("patients"),
    held_out=Maybe(HELD_OUT),
)

PREDICTOR = OneOf(CALIBRATED, REFITTING)

FIGURES = Record("Figures", Figures, patients=WHOLE, level=NUMBER, values=ByName(NUMBER))
ALONE = Record("Alone", Alone, plan=PLAN, counts=COUNTS, predictor=CALIBRATED, figures=Maybe(FIGURES))
SKETCH = Record("Sketch", Sketch, columns=ints("features"), values=matrix("samples", "features"))
JURY = Record("Jury", Jury, values=matrix("samples", "features"), patients=WHOLE, wanted=TEXT)
PATIENT_DATA = Record(
    "PatientData",
    PatientData,
    seen=SKETCH,
    calibration_rows=Maybe(ints("rows")),
    jury=Added(Maybe(JURY)),
    alone=Added(Maybe(ALONE)),
)

MODEL = Record(
    "Model",
    Model,
    id=TEXT,
    lineage=TEXTS,
    population=TEXT,
    spec=SPEC,
    plan=PLAN,
    counts=COUNTS,
    conditions=CONDITIONS,
    figures=Maybe(FIGURES),
    groups=TEXTS,
    encoding=ENCODING,
    predictor=PREDICTOR,
    reference=REFERENCE,
    missing_share=floats("features"),
    shown=ints("shown"),
    feature_use=Many(FEATURE_USE, "shown"),
    findings=Many(FINDING),
    patient_data=Maybe(PATIENT_DATA),
)
WHOLE_MODEL = Record("WholeModel", WholeModel, belongs_to=TEXT, model=MODEL)
