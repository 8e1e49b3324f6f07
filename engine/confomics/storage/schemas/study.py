"""What was asked, what was decided, and where the guarantee stands. Runs and models share these."""

from confomics.methods import METHODS
from confomics.methods.fixed import FIXED
from confomics.results.conditions import Condition, Conditions
from confomics.results.features import FeatureUse
from confomics.results.plan import Counts, Plan, Pool
from confomics.storage.schema import (
    FLAG,
    NUMBER,
    TEXT,
    TEXTS,
    WHOLE,
    Added,
    ByName,
    Choice,
    Keyed,
    Many,
    Maybe,
    Record,
    Row,
)
from confomics.storage.schemas.data import BLOCK, FINDING
from confomics.storage.schemas.fits import RECIPE
from confomics.storage.schemas.outcomes import OUTCOME
from confomics.study.encoding import Treatment
from confomics.study.spec import AnalysisSpec, Selection

PAIRS = Many(Row(TEXT, TEXT))
_NUMBERS_BY_CLASS = Many(Row(TEXT, NUMBER))
SELECTION = Record("Selection", Selection, column=TEXT, values=TEXTS)
SPEC = Record(
    "Spec",
    AnalysisSpec,
    outcome=TEXT,
    task=TEXT,
    unlabelled=TEXTS,
    excluded=TEXTS,
    merged=PAIRS,
    keep_case=FLAG,
    lowest=Maybe(NUMBER),
    highest=Maybe(NUMBER),
    subset=Maybe(SELECTION),
    holdout=Maybe(SELECTION),
    patient=Maybe(TEXT),
    preselected=FLAG,
    covariates=TEXTS,
    confidence=NUMBER,
    method=TEXT,
    learner=TEXT,
    features=Maybe(WHOLE),
    guarantee=TEXT,
    group=Maybe(TEXT),
    transform=TEXT,
    outcome_scale=TEXT,
    score=TEXT,
    tune=FLAG,
    normalised=FLAG,
    batch_control=FLAG,
    weighted=FLAG,
    calibration_share=NUMBER,
    folds=WHOLE,
    repeats=WHOLE,
    seed=WHOLE,
    literal=Added(TEXTS, []),
    class_levels=Added(_NUMBERS_BY_CLASS, []),
    prevalence=Added(_NUMBERS_BY_CLASS, []),
    threshold=Added(Maybe(NUMBER)),
    pick=Added(Maybe(TEXT)),
    pick_error=Added(NUMBER, 0.1),
    site=Added(Maybe(TEXT), "none"),
    fixed_panel=Added(FLAG, False),
    not_batches=Added(TEXTS, []),
    real_features=Added(TEXTS, []),
    holdout_share=Added(NUMBER, 0.0),
    subgroups=Added(TEXTS, []),
    matched=Added(PAIRS, []),
)

TREATMENT = Record(
    "Treatment",
    Treatment,
    block=BLOCK,
    transform=Choice("none", "log", "log-cpm", "rank", "centred", "log-centred"),
    floor=NUMBER,
)
PLAN = Record(
    "Plan",
    Plan,
    outcome=OUTCOME,
    method=Keyed({**METHODS, FIXED.key: FIXED}),
    recipe=RECIPE,
    treatments=Many(TREATMENT),
    reason=TEXT,
    adopted=FLAG,
)
POOL = Record("Pool", Pool, name=TEXT, patients=WHOLE, calibrating=WHOLE, calibrating_in_evaluation=WHOLE)
COUNTS = Record(
    "Counts",
    Counts,
    samples=WHOLE,
    patients=WHOLE,
    features=WHOLE,
    left_out=ByName(WHOLE),
    fitting_patients=WHOLE,
    calibrating_patients=WHOLE,
    folds=WHOLE,
    class_patients=Many(WHOLE),
    class_calibrating=Many(WHOLE),
    pools=Many(POOL),
    constant_features=Added(WHOLE, 0),
    set_aside=Added(TEXTS, []),
)

CONDITION = Record(
    "Condition",
    Condition,
    state=Choice("established", "vouched", "untested", "failed"),
    text=TEXT,
    finding=Maybe(FINDING),
)
CONDITIONS = Record(
    "Conditions",
    Conditions,
    separate_patients=CONDITION,
    blind_features=CONDITION,
    no_leak=CONDITION,
    unconfounded=CONDITION,
    same_meaning=CONDITION,
    same_population=CONDITION,
)
FEATURE_USE = Record(
    "FeatureUse",
    FeatureUse,
    name=TEXT,
    symbol=TEXT,
    selected_share=Maybe(NUMBER),
    in_model=FLAG,
    quantiles=Many(Many(NUMBER, 5)),
    contribution=Added(Maybe(NUMBER)),
    effect=Added(Maybe(NUMBER)),
    false_discovery=Added(Maybe(NUMBER)),
)
