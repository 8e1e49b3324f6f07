"""The further parts of a blend, and the blocks of omics that a fit knows."""

from confomics.models.fitted import SumFit
from confomics.models.learners.curves import CurveFit
from confomics.storage.schema import WHOLE, Added, Many, Maybe, Record, floats, ints
from confomics.storage.schemas.fits import FITTED, RECIPE, SCALER

FITTED.admit(Record("sum", SumFit, parts=Many(FITTED)))
FITTED.admit(
    Record(
        "curves",
        CurveFit,
        columns=ints("curves"),
        knots=floats("knots", "curves"),
        scales=floats("curves"),
        inner=FITTED,
        usual=Added(Maybe(floats("curves"))),
    )
)
SCALER.add(block=Added(Maybe(ints("features"))))
RECIPE.without("estimator").add(blocks=Added(Many(WHOLE), []))
