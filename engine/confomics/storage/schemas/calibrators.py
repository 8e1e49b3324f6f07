"""What lets a fixed fit answer samples that lack some features."""

from confomics.results.calibrators import Calibrators, Fallback
from confomics.storage.schema import WHOLE, Added, Many, Maybe, Record, floats, ints, matrix
from confomics.storage.schemas.model import ALONE, CALIBRATION, MODEL, PATIENT_DATA

CALIBRATORS = Record(
    "Calibrators",
    Calibrators,
    positions=ints("samples"),
    values=matrix("samples", "features"),
    observed=floats("samples", "columns"),
    relevance=floats("features"),
)
PATIENT_DATA.add(calibrators=Added(Maybe(CALIBRATORS)))
ALONE.add(calibrators=Added(Maybe(CALIBRATORS)))
MODEL.add(
    fallbacks=Added(Many(Record("Fallback", Fallback, lacking=Many(WHOLE), calibration=CALIBRATION)), [])
)
