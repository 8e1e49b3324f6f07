from dataclasses import replace

import numpy as np
import pytest

from confomics.guards.leaks import leaked_features
from confomics.models.targets import ClassTarget, NumberTarget
from tests.simulated import dataset

ROWS = np.arange(80)
ILL = ROWS % 2
RANDOM = np.random.default_rng(0)
GENES, NOISE = RANDOM.normal(8, 1, (80, 300)), RANDOM.normal(size=80)


def leaks(name, column, place, target=None, genes=GENES):
    data = dataset(np.insert(genes, place, column, axis=1))
    data = replace(data, features=(*data.features[:place], name, *data.features[place + 1 :]))
    return leaked_features(data, ROWS, target or ClassTarget(ILL, 2)).tolist()


@pytest.mark.parametrize("place", [0, 150, 300])
@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("risk_score", 7 + 2.5 * ILL + NOISE),
        ("RISKSCORE", ILL + NOISE / 4),
        ("days_to_last_followup", np.round(np.exp(7 - 2 * ILL + NOISE / 2))),
        ("days_to_death", np.where(ILL, 400 + 100 * NOISE, np.nan)),
        ("Labornummer", 20400 + ROWS + 500 * ILL),
        ("gene9999", 20400 + ROWS + 500 * ILL),
        ("Befund", ILL),
    ],
)
def test_a_column_unlike_the_others_that_gives_the_outcome_is_found(name, column, place):
    assert leaks(name, column, place) == [place]
    assert leaks(name, np.random.default_rng(1).permutation(column), place) == []


@pytest.mark.parametrize("place", [0, 150, 300])
@pytest.mark.parametrize("name", ["XIST", "Xist", "gene9999", "ID1", "ENSG00000229807"])
def test_a_real_marker_stays(name, place):
    assert leaks(name, 2 + 10 * ILL + NOISE / 2, place) == []


def test_numbers_rare_classes_blocks_and_counts():
    assert leaks("predicted", NOISE + GENES[:, 0] / 3, 100, NumberTarget(np.exp(NOISE))) == [100]
    rare = (ROWS % 13 == 0).astype(int)
    assert leaks("risk", rare + NOISE / 9, 100, ClassTarget(rare, 2)) == [100]
    assert leaks("lab no", ROWS, 0, ClassTarget(np.abs(ROWS - 40) // 20 % 2, 2)) == [0]
    counts = np.round(np.exp(GENES * np.linspace(0.1, 1, 300)))
    assert leaks("nomogram", 50 * ILL + 9 * NOISE + 40, 100, genes=counts) == [100]


def test_a_matrix_of_scores_keeps_its_best_one():
    data = dataset(np.c_[GENES[:, :20], 8 + 4 * ILL + NOISE])
    data = replace(data, features=tuple(f"pathway{at}_score" for at in range(21)))
    assert not len(leaked_features(data, ROWS, ClassTarget(ILL, 2)))


def test_among_counts_a_class_code_and_a_running_number_are_found_but_a_mutation_stays():
    counts = np.random.default_rng(1).poisson(np.exp(GENES - np.linspace(0, 11, 300)))
    assert leaks("ZZ", ILL + 1, 100, genes=counts) == [100]
    assert leaks("X", ILL * 40 + ROWS // 2, 100, genes=counts) == [100]
    assert leaks("IDH1_mut", ILL, 100, genes=counts) == []


def test_what_is_known_only_afterwards_needs_no_strong_link_but_an_age_does():
    assert leaks("days_to_last_followup", 900 + 200 * (NOISE - 1.3 * ILL), 300) == [300]
    assert leaks("age", 60 + 8 * (NOISE - 1.3 * ILL), 300) == []


def test_a_pathway_is_no_response_column():
    data = dataset(np.c_[GENES[:, :40], 8 + 4 * ILL + NOISE])
    names = (*(f"HALLMARK_PATHWAY_{at}" for at in range(40)), "HALLMARK_ESTROGEN_RESPONSE_EARLY")
    assert not len(leaked_features(replace(data, features=names), ROWS, ClassTarget(ILL, 2)))


def test_a_copy_of_the_outcome_is_found_under_any_name_and_in_any_units():
    assert leaks("gene9999", 8 + NOISE, 100, NumberTarget(np.exp(NOISE))) == [100]
    assert leaks("gene9999", 8 + NOISE + GENES[:, 0] / 5, 100, NumberTarget(NOISE)) == []
    assert leaks("gene9999", 7.1 + 1.9 * ILL, 100) == [100]
