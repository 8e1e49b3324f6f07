"""The user's own model: its scores, or an estimator, which is never saved."""

from confomics.models.learners.given import ProbabilityFit
from confomics.storage.schema import FLAG, TEXT, TEXTS, WHOLE, Added, Maybe, Record
from confomics.storage.schemas.fits import FITTED
from confomics.storage.schemas.study import SPEC

FITTED.admit(Record("probabilities", ProbabilityFit, only=Maybe(WHOLE)))
SPEC.add(
    own_scores=Added(TEXTS, []),
    own_classes=Added(TEXTS, []),
    own_rescale=Added(FLAG, False),
    own_model_saw=Added(TEXT, "unsure"),
)
SPEC.without("estimator")
