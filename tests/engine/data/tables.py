"""Small simulated tables, to be dressed in the headings of one program or another."""

import numpy as np

SAMPLES = [f"S{number}" for number in range(1, 7)]
FEATURES = [f"GX{number}" for number in range(40)]
_random = np.random.default_rng(0)
# Samples by features. Features differ far more than samples do, as in real data.
VALUES = np.round(np.exp(_random.normal(12, 2, 40) + _random.normal(0, 0.3, (6, 40))), 1)


def small_numbers(seed=0):
    return np.random.default_rng(seed).integers(1, 30, len(FEATURES))


def fractions(seed=0):
    return np.random.default_rng(seed).random(len(FEATURES)).round(4)


def each(heading, values=VALUES, samples=SAMPLES):
    """A column for each sample, whose name takes the place of {} in the heading."""
    return [(heading.format(sample), row) for sample, row in zip(samples, values, strict=True)]


def counts_of_each(heading):
    return each(heading, [small_numbers(seed) for seed in range(len(SAMPLES))])


def interleaved(*groups):
    return [column for columns in zip(*groups, strict=True) for column in columns]


def text_of(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def wide(*columns):
    """From pairs of a heading and its cells. One cell stands for a whole column of it."""
    cells = [[own] * len(FEATURES) if np.isscalar(own) else own for _, own in columns]
    return text_of([[heading for heading, _ in columns], *zip(*cells, strict=True)])


def long(headings, *lines, values=VALUES):
    """Each of `lines` is a pattern for a line about the sample {s}, the feature {f} and its value {v}."""
    rows = (
        line.format(s=sample, f=feature, v=value, half=value / 2, more=value + 1, less=value - 1).split("|")
        for sample, row in zip(SAMPLES, values, strict=True)
        for feature, value in zip(FEATURES, row, strict=True)
        for line in lines
    )
    return text_of([headings.split("|"), *rows])


def assert_is_the_table(dataset, samples=SAMPLES, features=FEATURES, values=VALUES):
    assert list(dataset.samples) == list(samples), dataset.samples
    assert list(dataset.features) == list(features), dataset.features
    np.testing.assert_allclose(dataset.values, values, rtol=1e-6, atol=1e-5)
