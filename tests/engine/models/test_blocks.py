import numpy as np
import pytest

from confomics.models.scaling import standardise
from confomics.models.targets import NumberTarget
from tests.engine.models.fits import fit, recipe

BLOCKS, NEW = (60, 3000), np.arange(150, 450)


def two_omics():
    """A faint signal in every feature of the narrow block, and none in the wide one."""
    random = np.random.default_rng(0)
    values = random.normal(size=(450, sum(BLOCKS))).astype(np.float32)
    return values, values[:, :60].sum(axis=1) / 60**0.5 + random.normal(size=450) / 2


def error(values, outcome, blocks):
    model = fit(recipe("blend", blocks=blocks), values, NumberTarget(outcome[:150]))
    return np.mean(np.square(model.predict(values, NEW) - outcome[NEW]))


def test_the_widest_block_does_not_win():
    values, outcome = two_omics()
    alone = error(values[:, :60], outcome, ())
    assert error(values, outcome, BLOCKS) < 1.3 * alone < error(values, outcome, ()) / 1.5


def test_rows_that_lack_a_block_do_not_harm_the_fit():
    values, outcome = two_omics()
    complete = error(values, outcome, BLOCKS)
    values[::3, 60:] = np.nan
    assert error(values, outcome, BLOCKS) < 1.1 * complete


def test_a_block_that_was_not_measured_is_not_taken_to_be_low():
    random = np.random.default_rng(0)
    values = (random.normal(7, 2, 200) + random.normal(size=(60, 200))).astype(np.float32)
    values[:, 100:][values[:, 100:] < 5] = np.nan
    values[:10, 100:], values[20, 0] = np.nan, np.nan
    standard, scaler = standardise(values, np.arange(60), None, widths=(100, 100))
    usable = np.flatnonzero(scaler.deviation > 0)
    np.testing.assert_allclose(
        scaler.keep(usable).apply(values, np.arange(60)), standard[:, usable], atol=1e-3
    )
    assert np.abs(standard[:10, 100:]).max() < 1e-3
    assert standard[10:, 100:][np.isnan(values[10:, 100:])].mean() < -0.3
    assert standard[20, 0] == pytest.approx(0, abs=1e-5)


def test_contributions_and_the_shareable_form_cover_every_block():
    values, outcome = two_omics()
    model = fit(recipe("blend", blocks=(60,), features=0), values[:, :400], NumberTarget(outcome[:150]))
    _, baseline, found = model.contributions(values, NEW[:2])
    np.testing.assert_allclose(
        baseline[0] + found.sum(axis=(1, 2)), model.predict(values, NEW[:2]), atol=1e-6
    )
    assert np.corrcoef(model.shareable().predict(values, NEW), model.predict(values, NEW))[0, 1] > 0.98
