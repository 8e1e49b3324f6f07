"""A panel."""

from confomics.results.panel import CHOSEN, REFERENCE, REQUIRED, Formula, Member, Panel, SizeCurve, StandIn
from confomics.storage.schema import (
    NUMBER,
    TEXT,
    TEXTS,
    WHOLE,
    Added,
    ByName,
    Choice,
    Many,
    Maybe,
    Record,
    floats,
)
from confomics.storage.schemas.model import MODEL
from confomics.storage.schemas.runs import ADOPTION, ANALYSIS, PREDICTION
from confomics.storage.schemas.study import SPEC

_MEMBER = Record(
    "Member",
    Member,
    name=TEXT,
    symbol=TEXT,
    role=Choice(CHOSEN, REFERENCE, REQUIRED),
    stability=NUMBER,
    stand_ins=Many(Record("StandIn", StandIn, name=TEXT, symbol=TEXT, correlation=NUMBER)),
)
_CURVE = Record(
    "SizeCurve",
    SizeCurve,
    sizes=Many(WHOLE, "sizes"),
    figures=Many(ByName(NUMBER), "sizes"),
    full_model=ByName(NUMBER),
    recommended=WHOLE,
)
_FORMULA = Record(
    "Formula",
    Formula,
    terms=Many(TEXT, "terms"),
    readings=Many(TEXT, "terms"),
    weights=floats("terms", "scores"),
    intercepts=floats("scores"),
    cuts=Many(NUMBER),
)
_PANEL = Maybe(Record("Panel", Panel, members=Many(_MEMBER), curve=_CURVE, formula=Maybe(_FORMULA)))

for holder in (MODEL, ANALYSIS, PREDICTION, ADOPTION):
    holder.add(panel=Added(_PANEL))
SPEC.add(
    panel=Added(Maybe(TEXT)),
    required=Added(TEXTS, []),
    barred=Added(TEXTS, []),
    reference_genes=Added(Maybe(WHOLE)),
)
