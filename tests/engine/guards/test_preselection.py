import numpy as np
import pytest
from scipy import stats

from confomics.guards.preselection import preselection
from confomics.models.targets import ClassTarget, NumberTarget

ROWS = np.arange(60)
RANDOM = np.random.default_rng(0)
NOISE = RANDOM.normal(size=(60, 5000)).astype(np.float32)
TWO, THREE, NUMBER = ClassTarget(ROWS % 2, 2), ClassTarget(ROWS % 3, 3), NumberTarget(RANDOM.normal(size=60))
CASES, CONTROLS = NOISE[1::2], NOISE[::2]
RANKINGS = {
    "t test": (TWO, stats.ttest_ind(CASES, CONTROLS).pvalue),
    "rank test": (TWO, stats.mannwhitneyu(CASES, CONTROLS).pvalue),
    "raised in cases": (TWO, CONTROLS.mean(axis=0) - CASES.mean(axis=0)),
    "three classes": (THREE, stats.f_oneway(NOISE[::3], NOISE[1::3], NOISE[2::3]).pvalue),
    "correlation": (NUMBER, stats.pearsonr(NOISE.T, NUMBER.values, axis=1).pvalue),
}


@pytest.mark.parametrize("count", [8, 15, 100, 600])
@pytest.mark.parametrize("ranking", RANKINGS)
def test_a_list_chosen_with_the_outcome_is_noticed(ranking, count):
    target, order = RANKINGS[ranking]
    finding = preselection(NOISE[:, np.sort(np.argsort(order)[:count])], ROWS, target)
    assert (finding.code, finding.settings) == ("preselected-features", ("fixed_panel",))
    assert preselection(NOISE[:, :count], ROWS, target) is None


@pytest.mark.parametrize(("count", "added"), [(50, 8), (100, 150)])
def test_genes_that_were_added_by_hand_do_not_hide_it(count, added):
    chosen = np.union1d(np.argsort(RANKINGS["t test"][1])[:count], np.arange(added))
    assert preselection(NOISE[:, chosen], ROWS, TWO)


def test_strong_effects_of_every_size_and_a_shift_in_every_feature_are_honest():
    random = np.random.default_rng(1)
    alarms = [
        preselection(NOISE[:, :count] + target.aims @ random.normal(0, 1, (outputs, count)), ROWS, target)
        for target, outputs in ((TWO, 2), (NUMBER, 1))
        for count in (5, 10, 30, 100, 1000)
        for _ in range(10)
    ]
    assert sum(map(bool, alarms)) <= 1
    assert preselection(NOISE + TWO.aims[:, :1], ROWS, TWO) is None
