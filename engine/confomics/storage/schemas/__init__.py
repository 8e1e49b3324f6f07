"""What the files hold. These declarations are the format: docs/formats.md says how to change them."""

from confomics.storage.entry import Kind
from confomics.storage.schema import OneOf
from confomics.storage.schemas.data import DATASET
from confomics.storage.schemas.model import MODEL
from confomics.storage.schemas.runs import ADOPTION, ANALYSIS, PREDICTION
from confomics.storage.schemas.shift import COMPARISONS

CONTENTS: dict[Kind, OneOf] = {
    "dataset": OneOf(DATASET),
    "analysis": OneOf(ANALYSIS, PREDICTION, ADOPTION),
    "model": OneOf(MODEL),
    "comparisons": OneOf(COMPARISONS),
}
