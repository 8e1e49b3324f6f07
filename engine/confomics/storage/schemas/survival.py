"""A time to an event, and ordered classes."""

from confomics.outcomes.follow_up import Coding
from confomics.outcomes.ordered import Ordered
from confomics.outcomes.survival import Survival, SurvivalEvidence
from confomics.storage.schema import FLAG, NUMBER, TEXT, TEXTS, Added, Many, Maybe, Record, floats
from confomics.storage.schemas.outcomes import EVERY_CLASSES, EVIDENCE, OUTCOME
from confomics.storage.schemas.study import SPEC

SPEC.add(
    event=Added(Maybe(TEXT)),
    event_value=Added(TEXTS, []),
    horizon=Added(Maybe(NUMBER)),
    start=Added(Maybe(TEXT)),
    last_seen=Added(Maybe(TEXT)),
    censoring_weights=Added(FLAG, False),
    order=Added(TEXTS, []),
)
OUTCOME.admit(Record("ordered", Ordered, **EVERY_CLASSES))
OUTCOME.admit(
    Record(
        "survival",
        Survival,
        **EVERY_CLASSES,
        coding=Record("Coding", Coding, events=TEXTS, censored=TEXTS),
        horizon=NUMBER,
        unit=TEXT,
        usual_risk=NUMBER,
        censoring_weights=FLAG,
    )
)
EVIDENCE.admit(
    Record(
        "time to event",
        SurvivalEvidence,
        plain=floats("samples"),
        p_values=floats("samples", "classes"),
        lower=floats("samples", "levels"),
        levels=Many(NUMBER, "levels"),
    )
)
