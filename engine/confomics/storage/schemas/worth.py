"""The added value of the omics, and the learning curve."""

from confomics.results.worth import Contender, Contest, Estimate, Gain
from confomics.storage.schema import FLAG, NUMBER, TEXT, WHOLE, Added, Many, Maybe, Record
from confomics.storage.schemas.runs import ANALYSIS
from confomics.storage.schemas.study import SPEC

_ESTIMATE = Record("Estimate", Estimate, value=NUMBER, low=NUMBER, high=NUMBER)
_CONTENDER = Record("Contender", Contender, name=TEXT, patients=WHOLE, columns=WHOLE, merit=_ESTIMATE)
_GAIN = Record(
    "Gain", Gain, of=TEXT, over=TEXT, difference=_ESTIMATE, p_value=NUMBER, knows_more=Added(NUMBER, 1.0)
)
CONTEST = Record(
    "Contest",
    Contest,
    measure=TEXT,
    chance=NUMBER,
    folds=WHOLE,
    contenders=Many(_CONTENDER),
    gains=Many(_GAIN),
)

ANALYSIS.add(added_value=Added(Maybe(CONTEST)), learning_curve=Added(Maybe(CONTEST)))
SPEC.add(learning_curve=Added(FLAG, False))
