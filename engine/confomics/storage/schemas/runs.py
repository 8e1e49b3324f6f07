"""Analyses, predictions and adoptions."""

from confomics.methods.method import Repeat
from confomics.results.features import Volcano
from confomics.results.runs import (
    Adoption,
    Analysis,
    Baseline,
    Cohort,
    ExchangeabilityTest,
    Picking,
    Prediction,
    Provenance,
)
from confomics.storage.schema import (
    FLAG,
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
    Schema,
    bools,
    floats,
    ints,
    matrix,
)
from confomics.storage.schemas.data import FINDING, SOURCE
from confomics.storage.schemas.outcomes import EVIDENCE, HELD_OUT
from confomics.storage.schemas.shift import COMPARISON
from confomics.storage.schemas.study import CONDITIONS, COUNTS, FEATURE_USE, PLAN, SPEC

PICKING = Record("Picking", Picking, plain=floats("samples", ...), held_out=HELD_OUT)
COHORT = Record(
    "Cohort",
    Cohort,
    name=Choice("labelled", "unlabelled", "new"),
    samples=Many(TEXT, "samples"),
    patients=ints("samples"),
    annotations=ByName(Many(TEXT, "samples")),
    truth=floats("samples", ...),
    observed=floats("samples", "columns"),
    truth_text=Many(TEXT, "samples"),
    evidence=EVIDENCE,
    conditions=CONDITIONS,
    batches=ints("samples"),
    novelty=floats("samples"),
    withheld=bools("samples"),
    feature_values=matrix("samples", "features"),
    components=floats("samples", 2),
    by_construction=FLAG,
    shift=Maybe(COMPARISON),
    effective_size=Maybe(NUMBER),
    picking=Added(Maybe(PICKING)),
)
PROVENANCE = Record(
    "Provenance",
    Provenance,
    dataset_name=TEXT,
    sources=Many(SOURCE),
    data_hashes=TEXTS,
    versions=ByName(TEXT),
    created=TEXT,
    model_id=TEXT,
    lineage=TEXTS,
)
EVERY_RUN: dict[str, Schema] = {
    "spec": SPEC,
    "plan": PLAN,
    "counts": COUNTS,
    "cohorts": Many(COHORT),
    "features": Many(FEATURE_USE),
    "held_out": Added(Maybe(HELD_OUT)),
    "levels": Many(NUMBER),
    "explained_variance": Many(NUMBER),
    "withholding_rate": NUMBER,
    "findings": Many(FINDING),
    "provenance": PROVENANCE,
}

BASELINE = Record(
    "Baseline", Baseline, evidence=EVIDENCE, p_value=NUMBER, verdict=Choice("useful", "weak", "not shown")
)
EXCHANGEABILITY = Record("Exchangeability", ExchangeabilityTest, annotation=Maybe(TEXT), p_value=NUMBER)
REPEAT = Record("Repeat", Repeat, evidence=EVIDENCE, batches=ints("samples"))
VOLCANO = Record(
    "Volcano",
    Volcano,
    names=Many(TEXT, "features"),
    symbols=TEXTS,
    effects=floats("features"),
    false_discovery=floats("features"),
    tested=WHOLE,
    discoveries=WHOLE,
)
ANALYSIS = Record(
    "Analysis",
    Analysis,
    **EVERY_RUN,
    requested=SPEC,
    baseline=BASELINE,
    exchangeability=Many(EXCHANGEABILITY),
    repeats=Many(REPEAT),
    volcano=Added(Maybe(VOLCANO)),
    tried=Added(Maybe(WHOLE)),
)
PREDICTION = Record("Prediction", Prediction, **EVERY_RUN)
ADOPTION = Record("Adoption", Adoption, **EVERY_RUN, before=COHORT)
