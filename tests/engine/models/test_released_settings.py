"""A saved transductive model refits with its stored settings, so those of 0.1.0 must keep their meaning."""

import numpy as np
import pytest

from confomics.models.pipeline import Training
from confomics.models.recipe import Recipe
from confomics.models.targets import ClassTarget, NumberTarget
from confomics.storage.format_1 import _LEARNER_CONSTANTS

# What version 0.1.0 gave: some probabilities and then, for least squares, some residuals.
CASES = [
    ("blend", 60, 300, 0, False, [0.8788, 0.2892, 0.7266, 0.5513, 0.0679, -0.5457, -1.762]),
    ("blend", 90, 8, 0, False, [0.9879, 0.0101, 0.9698, 0.0279, 0.722, -1.5747, 2.2813]),
    ("blend", 420, 30, 0, False, [0.0386, 0.5897, 0.9292, 0.5352, 0.273, -1.8963, -1.1651]),
    ("blend", 45, 120, 15, True, [0.9627, 0.0959, 0.49, 0.1211, -3.6634, -0.9133, -0.9265]),
    ("linear", 60, 300, 0, False, [0.5471, 0.2906, 0.4785, 0.447, -0.4098, -1.3856, -2.3742]),
    ("linear", 45, 120, 15, True, [0.9268, 0.168, 0.5579, 0.1767, -3.6013, -0.6554, -1.2638]),
    ("svm", 60, 300, 0, False, [0.7854, 0.1432, 0.7627, 0.6327]),
    ("svm", 45, 120, 15, True, [0.9829, 0.0139, 0.8082, 0.0717]),
    ("forest", 45, 120, 15, False, [0.7586, 0.2656, 0.5806, 0.1509]),
    ("xgboost", 45, 120, 15, False, [0.9424, 0.0432, 0.9221, 0.0864]),
]


@pytest.mark.parametrize(("learner", "size", "width", "features", "tune", "expected"), CASES)
def test_released_settings_give_the_released_refits(learner, size, width, features, tune, expected):
    random = np.random.RandomState(0)  # Its stream is frozen across NumPy versions.
    values = random.normal(size=(size, 4)) @ random.normal(size=(4, width)) / 2
    values = (values + random.normal(size=(size, width))).astype(np.float32)
    number = values[:, :3].sum(axis=1) + random.normal(size=size)
    labels = number.argsort().argsort() * 3 // size
    recipe = Recipe(learner, _LEARNER_CONSTANTS[learner] | {"tuning_folds": 3}, features, False, tune)
    training = Training(recipe, values, np.arange(size), refits=True)
    found = training.own_probabilities([ClassTarget(labels, 3)])[0][:4, 0].tolist()
    if len(expected) > 4:
        (residuals,) = training.left_out_residuals([NumberTarget(labels * 1.0)], number[None, :, None])
        found += residuals[:3, 0].tolist()
    assert found == pytest.approx(expected, abs=3e-4)
