from dataclasses import replace

import numpy as np
import pytest

from confomics.guards.patients import find_patients, patients_from
from tests.simulated import annotated, dataset


def visits(who, own=0.5, features=400, seed=0):
    """Samples that share part of their profile with the other samples of `who`."""
    random = np.random.default_rng(seed)
    people = random.normal(size=(who.max() + 1, features))
    return own * people[who] + random.normal(size=(len(who), features))


PAIRS = np.repeat(np.arange(30), 2)
SURNAMES = [first + second for first in ("Al", "Bo", "Ca", "Du", "Ek") for second in "bdgkmn"]


@pytest.mark.parametrize("heading", ["case_id", "USUBJID", "PID", "mouse", "Spender", "V7"])
@pytest.mark.parametrize("name", [str, "A-{:03d}".format, SURNAMES.__getitem__])
def test_patients_are_found_whatever_their_heading(heading, name):
    who = np.random.default_rng(1).permutation(np.repeat(np.arange(30), 3))
    data = dataset(visits(who), **{"age": 40 + who // 2, "sex": who % 2, heading: map(name, who)})
    found = find_patients(data, ())
    assert (found.column, found.names) == (heading, data.annotations[heading])
    assert getattr(find_patients(data, (heading,)), "column", None) != heading


def test_a_few_repeats_among_single_samples_are_enough():
    who = np.r_[np.arange(80), 3, 20, 41, 77]
    assert find_patients(dataset(visits(who), key=who), ()).column == "key"


def test_pairs_are_found_beneath_a_much_larger_effect_of_tissue():
    tissue = np.outer(np.arange(60) % 2, np.random.default_rng(2).normal(0, 3, 400))
    assert find_patients(dataset(visits(PAIRS) + tissue, key=PAIRS), ()).column == "key"


def test_a_heading_that_names_patients_needs_no_likeness():
    who = np.repeat(np.arange(5), 8)
    assert find_patients(dataset(visits(who, own=0), patientid=who), ()).column == "patientid"
    assert find_patients(dataset(visits(PAIRS, own=0), key=PAIRS), ()) is None
    assert find_patients(dataset(visits(PAIRS % 2), case=PAIRS % 2, patient_group=PAIRS % 4), ()) is None


def test_the_patient_is_preferred_to_the_biopsy():
    biopsy = np.repeat(np.arange(40), 2)
    values = visits(biopsy // 2) + visits(biopsy, seed=1)
    assert find_patients(dataset(values, a=biopsy, b=biopsy // 2), ()).column == "b"


@pytest.mark.parametrize(
    "spelling",
    [
        "P{0:02d}_{2}",
        "P{0}{2}",
        "{2}{0}",
        "visit{1}-{0}",
        "TCGA.AB.{0:04d}.0{1}A",
        "GSM{3}_pt{0}_{2}",
        "M{0}_day{1}_{3}",
    ],
)
def test_patients_are_found_in_sample_ids_and_again_in_a_later_dataset(spelling):
    ids = tuple(spelling.format(who, row % 2, "ab"[row % 2], 500 + row) for row, who in enumerate(PAIRS))
    data = replace(dataset(visits(PAIRS)), samples=ids)
    found = find_patients(data, ())
    assert len(set(found.names)) == len(set(zip(found.names, PAIRS, strict=True))) == 30
    assert patients_from(data.take_samples(np.array([5, 8])), found.column) == (
        found.names[5],
        found.names[8],
    )
    assert patients_from(data, "absent") is None


def test_a_patient_number_that_was_read_as_a_feature_is_found():
    data = dataset(np.c_[PAIRS + 100, visits(PAIRS)])
    found = find_patients(data, ())
    assert found.column == "gene0" and patients_from(data, "gene0") == found.names


def test_repeats_that_nothing_names_are_found_from_the_measurements():
    who = np.random.default_rng(1).permutation(np.r_[PAIRS, np.arange(20, 45)])
    data = dataset(visits(who, own=1))
    found = find_patients(data, ())
    names = [name or sample for name, sample in zip(found.names, data.samples, strict=True)]
    assert len(set(names)) == len(set(zip(names, who, strict=True))) == 45
    assert patients_from(data, found.column) == found.names
    assert patients_from(data.take_samples(np.arange(2)), found.column) == ("", "")


def test_odd_matrices_have_no_patients():
    for values in (np.zeros((20, 40)), np.full((20, 40), np.nan), np.eye(2, 40), np.zeros((20, 0))):
        assert find_patients(dataset(values, key=np.arange(len(values)) // 2), ()) is None


def test_an_age_a_date_a_plate_and_a_site_are_no_patients():
    random = np.random.default_rng(3)
    age, run = random.integers(30, 70, 120), np.repeat(np.arange(20), 6)
    ageing = dataset(np.outer(age / 10, random.normal(size=400)) + random.normal(size=(120, 400)))
    assert find_patients(annotated(ageing, V1=age), ()) is None
    columns = {
        "V1": [f"2021-03-{day + 1:02d}" for day in run],
        "V2": [f"Plate {day}" for day in run],
        "slide": 2000 + run,
        "hospital": [f"H{day}" for day in run],
        "V3": [f"H{day // 5}" for day in run],
    }
    assert find_patients(dataset(visits(run, own=1), **columns), ()) is None


def test_chance_seldom_makes_patients():
    random = np.random.default_rng(4)
    for _ in range(20):
        columns = {f"V{at}": random.integers(0, 10 * at, 60) for at in range(1, 11)}
        assert find_patients(dataset(random.normal(size=(60, 50)), **columns), ()) is None


def test_samples_of_unknown_patients_are_not_one_patient():
    names = ["unknown"] * 10 + [f"P{who}" for who in PAIRS[10:]]
    assert find_patients(dataset(visits(PAIRS), patient=names), ()).names[:11] == ("",) * 10 + ("P5",)


@pytest.mark.parametrize("heading", ["study_id", "Lab No", "hospital number"])
def test_a_number_that_a_study_or_a_hospital_gave_each_patient_is_found(heading):
    assert find_patients(dataset(visits(PAIRS), **{heading: PAIRS + 100}), ()).column == heading


def test_a_few_mice_with_an_outcome_each_are_found_but_sites_and_subtypes_are_not():
    def found(who, outcomes):
        return find_patients(
            dataset(visits(who), V1=[f"K{one}" for one in who]), (), tuple(map(str, outcomes))
        )

    mice, subtypes = np.repeat(np.arange(8), 10), np.repeat(np.arange(8), [30, 25, 5, 4, 4, 4, 4, 4])
    assert found(mice, mice % 2).column == "V1"
    assert not found(mice, np.arange(80) % 2) and not found(mice, mice) and not found(subtypes, subtypes % 2)
