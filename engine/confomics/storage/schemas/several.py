"""Several numeric outcomes."""

from confomics.outcomes.several import Several, SeveralEvidence
from confomics.storage.schema import (
    FLAG,
    NUMBER,
    TEXT,
    TEXTS,
    WHOLE,
    Added,
    Choice,
    Many,
    Maybe,
    Record,
    floats,
    matrix,
)
from confomics.storage.schemas.outcomes import EVIDENCE, OUTCOME
from confomics.storage.schemas.study import SPEC

SPEC.add(
    further_outcomes=Added(TEXTS, []),
    through=Added(Maybe(TEXT)),
    best=Added(Choice("none", "low", "high"), "none"),
    relative=Added(FLAG, False),
)
OUTCOME.admit(
    Record(
        "several",
        Several,
        **OUTCOME.records["number"].fields,
        names=Many(TEXT, "outcomes"),
        apart=Many(WHOLE),
        measured_share=NUMBER,
        level=NUMBER,
        sign=WHOLE,
        centres=Many(NUMBER, "outcomes"),
        deviations=Many(NUMBER, "outcomes"),
    )
)
EVIDENCE.admit(
    Record(
        "joint intervals",
        SeveralEvidence,
        plain=floats("samples", "outcomes"),
        spreads=matrix("samples", "outcomes"),
        radii=floats("samples", "levels"),
        alone=matrix("samples", "outcomes"),
        best_p=floats("samples", "outcomes"),
        levels=Many(NUMBER, "levels"),
    )
)
