"""Fitted learners, and the pipelines around them."""

import numpy as np

from confomics.models.fitted import LinearFit
from confomics.models.learners.blend_fit import BlendFit
from confomics.models.learners.boosting import BoostedFit
from confomics.models.learners.forest_fit import ForestFit
from confomics.models.pipeline import Pipeline, Stage
from confomics.models.recipe import Recipe
from confomics.models.scaling import Scaler
from confomics.shift.refinement import RefinedFit
from confomics.storage.schema import (
    FLAG,
    NUMBER,
    TEXT,
    WHOLE,
    Array,
    ByName,
    Maybe,
    OneOf,
    Record,
    floats,
    ints,
)

LINEAR = Record("linear", LinearFit, weights=floats("features", "outputs"), intercept=floats("outputs"))
BLEND = Record(
    "blend",
    BlendFit,
    linear=LINEAR,
    background=ints("features"),
    landmarks=floats("landmarks", "features"),
    landmark_weights=floats("landmarks", "outputs"),
)
FOREST = Record(
    "forest",
    ForestFit,
    roots=ints("trees"),
    feature=ints("nodes"),
    threshold=floats("nodes"),
    children=ints("nodes", 2),
    value=floats("nodes", "outputs"),
    classifies=FLAG,
)
BOOSTED = Record("xgboost", BoostedFit, model=Array(np.uint8, "bytes"), centre=NUMBER, scale=NUMBER)
FITTED = OneOf(LINEAR, BLEND, FOREST, BOOSTED)
FITTED.admit(Record("refined", RefinedFit, parent=FITTED, correction=LINEAR))

SCALER = Record(
    "Scaler",
    Scaler,
    columns=ints("features"),
    fill=floats("features"),
    mean=floats("features"),
    deviation=floats("features"),
)
STAGE = Record("Stage", Stage, scaler=SCALER, fitted=FITTED)
PIPELINE = Record(
    "Pipeline",
    Pipeline,
    classes=WHOLE,
    main=STAGE,
    selected=Maybe(ints("selected")),
    difficulty=Maybe(STAGE),
    usual_error=NUMBER,
)
RECIPE = Record(
    "Recipe",
    Recipe,
    learner=TEXT,
    settings=ByName(NUMBER),
    features=WHOLE,
    fill_low=Maybe(FLAG),
    tune=FLAG,
    difficulty=FLAG,
    seed=WHOLE,
)
