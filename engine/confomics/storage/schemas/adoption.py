"""What is kept where a model meets another site."""

from confomics.shift.unmeasured import PaddedFit
from confomics.storage.schema import TEXT, TEXTS, Added, Many, Record, bools
from confomics.storage.schemas.fits import FITTED
from confomics.storage.schemas.model import ENCODING
from confomics.storage.schemas.shift import COMPARISON, MOVED_FEATURE

FITTED.admit(Record("padded", PaddedFit, parent=FITTED, measured=bools("features")))
ENCODING.add(sources=Added(Many(TEXTS), []))
COMPARISON.add(leading=Added(TEXT, ""))
MOVED_FEATURE.add(symbol=Added(TEXT, ""))
