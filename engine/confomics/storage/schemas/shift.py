"""References, and comparisons with them."""

from dataclasses import dataclass

from confomics.shift.comparison import Comparison, MovedFeature, ScaleChange
from confomics.shift.moments import Moments
from confomics.shift.novelty import NoveltyScorer
from confomics.shift.profile import Profile
from confomics.shift.reference import Reference, Summary
from confomics.storage.schema import (
    FLAG,
    NUMBER,
    TEXT,
    WHOLE,
    Added,
    Many,
    Maybe,
    Record,
    bools,
    floats,
    ints,
    matrix,
)


@dataclass(frozen=True, eq=False)
class Comparisons:
    items: tuple[Comparison, ...]


MOMENTS = Record(
    "Moments",
    Moments,
    patients=WHOLE,
    count=ints("features"),
    mean=floats("features"),
    variance=floats("features"),
)
NOVELTY = Record(
    "Novelty",
    NoveltyScorer,
    moments=MOMENTS,
    weights=floats("features", "parts"),
    own=floats("patients", "parts"),
)
PROFILE = Record(
    "Profile",
    Profile,
    sizes=ints("groups"),
    mean=floats("groups", "features"),
    variance=floats("groups", "features"),
    noise=floats("groups", "groups"),
    novelty=floats("groups"),
)
SUMMARY = Record("Summary", Summary, novelty=NOVELTY, whole=Maybe(PROFILE), by_class=Maybe(PROFILE))
REFERENCE = Record(
    "Reference",
    Reference,
    values=Maybe(matrix("patients", "features")),
    columns=ints("features"),
    blind=bools("features"),
    selected=bools("features"),
    strata=Added(Maybe(ints("patients"))),
    summary=Added(Maybe(SUMMARY)),
)

MOVED_FEATURE = Record(
    "MovedFeature",
    MovedFeature,
    name=TEXT,
    difference=NUMBER,
    reference_quantiles=floats(5),
    new_quantiles=floats(5),
)
SCALE_CHANGE = Record(
    "ScaleChange",
    ScaleChange,
    reference_median=NUMBER,
    reference_spread=NUMBER,
    new_median=NUMBER,
    new_spread=NUMBER,
    differs=FLAG,
)
COMPARISON = Record(
    "Comparison",
    Comparison,
    reference_name=TEXT,
    new_name=TEXT,
    statistic=NUMBER,
    permuted=floats("permutations"),
    p_value=NUMBER,
    reference_patients=WHOLE,
    new_patients=WHOLE,
    features_tested=WHOLE,
    reference_components=floats("reference", 2),
    new_components=floats("new", 2),
    explained_variance=Many(NUMBER),
    moved=Many(MOVED_FEATURE),
    scale=SCALE_CHANGE,
    novelty=floats("new"),
    new_samples=Many(TEXT, "new"),
    tests=WHOLE,
    any_mix=Added(FLAG, False),
    has_reference_rows=Added(FLAG, True),
)
COMPARISONS = Record("Comparisons", Comparisons, items=Many(COMPARISON))
