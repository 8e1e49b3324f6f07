"""How a run's features were matched."""

from confomics.results.matches import Matches
from confomics.storage.schema import TEXT, WHOLE, Added, Many, Maybe, Record
from confomics.storage.schemas.runs import ADOPTION, ANALYSIS, PREDICTION

_NAMES = Many(TEXT, "features")
MATCHES = Record(
    "Matches", Matches, by_name=WHOLE, features=_NAMES, symbols=_NAMES, sources=_NAMES, ways=_NAMES
)
for run in (ANALYSIS, PREDICTION, ADOPTION):
    run.add(matches=Added(Maybe(MATCHES)))
