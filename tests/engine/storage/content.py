"""Simulated content for projects, and an exact comparison of it."""

import dataclasses

import numpy as np
import pytest

from confomics.findings import Refusal
from tests import simulated


def cohort(samples=40, features=30, seed=0):
    data = simulated.cohort(np.random.default_rng(seed), samples, features, prefix=f"S{seed}-")
    return dataclasses.replace(data, annotations={"response": data.annotations["y"]})


def plain(value):
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, np.ndarray):
        return [value.dtype.str, value]
    if isinstance(value, tuple | list) and value and not isinstance(value[0], str):
        return [plain(item) for item in value]
    return value


def assert_same(actual, expected):
    np.testing.assert_equal(plain(actual), plain(expected))


def refusal_code(action, *arguments):
    with pytest.raises(Refusal) as caught:
        action(*arguments)
    return caught.value.finding.code
