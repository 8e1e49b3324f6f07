"""Kinds of outcome, and the evidence that each gives."""

from confomics.outcomes.classes import Classes, ClassEvidence
from confomics.outcomes.number import Number, NumberEvidence
from confomics.outcomes.scale import Scale
from confomics.outcomes.scorer import HeldOut, Scorer
from confomics.storage.schema import (
    FLAG,
    NUMBER,
    TEXTS,
    WHOLE,
    Choice,
    Many,
    Maybe,
    OneOf,
    Record,
    Schema,
    floats,
    ints,
)
from confomics.storage.schemas.fits import PIPELINE

_FORM = Choice("plain", "log", "log1p")
EVERY_OUTCOME: dict[str, Schema] = {"classes": TEXTS, "guarantee": Choice("overall", "per-class")}
EVERY_CLASSES: dict[str, Schema] = EVERY_OUTCOME | {
    "score": Choice("hinge", "margin", "aps", "margin-odds"),
    "ranked_apart": Many(WHOLE),
    "own_levels": FLAG,
}
OUTCOME = OneOf(
    Record("classes", Classes, **EVERY_CLASSES),
    Record(
        "number",
        Number,
        **EVERY_OUTCOME,
        scale=_FORM,
        wanted_scale=Choice("auto", *_FORM.texts),
        fenced=FLAG,
        lowest=NUMBER,
        highest=NUMBER,
    ),
)
EVIDENCE = OneOf(
    Record(
        "p-values", ClassEvidence, plain=floats("samples", "classes"), p_values=floats("samples", "classes")
    ),
    Record(
        "intervals",
        NumberEvidence,
        plain=floats("samples"),
        lower=floats("samples", "levels"),
        upper=floats("samples", "levels"),
        levels=Many(NUMBER, "levels"),
    ),
)

SCORER = Record("Scorer", Scorer, pipeline=PIPELINE, scale=Record("Scale", Scale, form=_FORM))
HELD_OUT = Record(
    "HeldOut",
    HeldOut,
    plain=floats("samples", ...),
    truth=floats("samples", ...),
    patients=ints("samples"),
    exact=FLAG,
    threshold=Maybe(NUMBER),
)
