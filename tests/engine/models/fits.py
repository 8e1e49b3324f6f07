"""Short ways to simulate data and to fit them."""

from functools import lru_cache

import numpy as np

from confomics.models.fitted import SumFit
from confomics.models.inputs import Inputs
from confomics.models.learners import LEARNERS
from confomics.models.learners.curves import CurveFit, heights
from confomics.models.pipeline import Training
from confomics.models.recipe import Recipe
from confomics.models.scaling import standardise
from confomics.progress import SILENT

_FEWER_TREES = {"forest": {"trees": 25}, "xgboost": {"rounds": 30}}


def correlated(samples, features, seed=0):
    random = np.random.default_rng(seed)
    values = random.normal(size=(samples, 4)) @ random.normal(size=(4, features)) / 2
    return (values + random.normal(size=(samples, features))).astype(np.float32), random


def recipe(learner, settings=None, **options):
    return Recipe(
        learner, LEARNERS[learner].defaults | _FEWER_TREES.get(learner, {}) | (settings or {}), **options
    )


def fit(recipe, values, target):
    """On the first rows of `values`, as many as `target` has."""
    return Training(recipe, values, np.arange(len(target.values))).fit(target)


def inputs(values, recipe):
    standard, scaler = standardise(values, np.arange(len(values)))
    return Inputs(standard, scaler.deviation, None, recipe, SILENT, scaler.mean)


def coalitions(fitted, sample, present):
    """The outputs where each feature that is not `present` has its mean value and its mean rank."""
    if isinstance(fitted, SumFit):
        return sum(coalitions(part, sample, present) for part in fitted.parts)
    return fitted.outputs(np.where(present > 0.5, sample, _usual(fitted, len(sample))))


@lru_cache(maxsize=4)
def _usual(fitted, width):
    usual = np.zeros(width)
    if isinstance(fitted, CurveFit):
        grid = np.linspace(-3, 3, 20_001)
        ranks = heights(np.tile(grid[:, None], len(fitted.columns)), fitted.knots)
        usual[fitted.columns] = [np.interp(*one, grid) for one in zip(fitted.usual, ranks.T, strict=True)]
    return usual
