"""What a model gains when a site adopts it."""

from confomics.shift.unmeasured import PaddedFit
from confomics.storage.schema import TEXTS, Added, Many, Record, bools
from confomics.storage.schemas.fits import FITTED
from confomics.storage.schemas.model import ENCODING

FITTED.admit(Record("padded", PaddedFit, parent=FITTED, measured=bools("features")))
ENCODING.add(sources=Added(Many(TEXTS), []))
