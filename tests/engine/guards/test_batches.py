from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest

from confomics.guards.batches import confounded, confounded_column, find_site
from confomics.models.targets import ClassTarget, NumberTarget
from tests.simulated import dataset

ROWS = np.arange(60)
ILL = (ROWS >= 24).astype(int)
NOISE = np.random.default_rng(0).normal(size=(60, 80))


def flagged(data, target=None, **more):
    return [finding.code for finding in confounded(data, ROWS, target or ClassTarget(ILL, 2), ("y",), **more)]


def dates(form):
    return [(date(2019, 11, 1) + timedelta(int(5 * row))).strftime(form) for row in ROWS]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("plate", ILL),
        ("SeqRun", ROWS // 6),
        ("Sentrix_ID", 200123450000 + ROWS // 2 * 7919 % 1000),
        ("source file", np.where(ILL, "cases.csv", "controls.csv")),
        ("Hospital", np.where(ILL, "Leeds", "York")),
        ("V3", [f"Batch_{ill}" for ill in ILL]),
        ("batch", np.where(ROWS % 10 == 0, 1 - ILL, ILL)),
        ("injection order", ROWS),
        ("scan_date", 43800 + ROWS),
        *(("when", dates(form)) for form in ("%Y-%m-%d", "%d.%m.%Y", "%m/%d/%y", "%d-%b-%y", "%b %d, %Y")),
    ],
)
def test_a_batch_that_goes_with_the_outcome_is_found_and_a_shuffled_one_is_not(heading, cells):
    assert flagged(dataset(NOISE, **{heading: cells})) == ["confounded"]
    assert not flagged(dataset(NOISE, **{heading: np.random.default_rng(1).permutation(cells)}))


def test_numbers_one_class_of_several_and_small_cohorts():
    plates = dataset(NOISE, plate=ROWS // 15)
    assert flagged(plates, NumberTarget(np.exp(ROWS // 15 + NOISE[:, 0] / 2)))
    assert flagged(plates, ClassTarget(np.where(ROWS < 15, 4, ROWS % 4), 5))
    assert confounded(plates, ROWS[8:22], ClassTarget(ROWS[8:22] // 15, 2), ())


def test_batches_in_ids_among_features_and_under_a_name_that_the_user_gave():
    for form in ("plate{0}_{1}", "2021030{0}_QE_{1}", "S{1}_L00{0}", "S{1}-P{0}_A01"):
        named = replace(dataset(NOISE), samples=tuple(form.format(row // 12, row) for row in ROWS))
        assert flagged(named) and not flagged(named, ClassTarget(ROWS % 2, 2))
    data = dataset(np.c_[NOISE, ILL])
    assert flagged(replace(data, features=(*data.features[:-1], "plate")))
    assert flagged(dataset(NOISE, origin=ILL), site="origin")


def test_what_restates_the_outcome_or_follows_from_it_is_no_batch():
    named = np.where(ILL, "AD", "MCI")
    columns = {"y": named, "cohort": named, "study": np.where(ILL, "sepsis", "healthy"), "study_group": ILL}
    columns |= {"class_code": ILL, "stage": ILL * 3, "tumour site": ILL, "platelets": ROWS, "lab_score": ILL}
    assert not flagged(dataset(NOISE, date_of_death=dates("%Y-%m-%d"), **columns))


def test_a_patients_repeats_on_one_slide_are_no_confounding():
    patients = ROWS // 3
    assert not flagged(dataset(NOISE, slide=patients), ClassTarget(patients % 2, 2, patients))


def test_chance_seldom_gives_confounding():
    random, data = np.random.default_rng(2), dataset(NOISE, plate=ROWS // 15, slide=ROWS // 2)
    assert sum(bool(flagged(data, ClassTarget(random.permutation(ILL), 2))) for _ in range(200)) <= 3


def test_a_site_is_preferred_to_a_plate_and_needs_groups_worth_leaving_out():
    data = dataset(NOISE, plate=ROWS % 2, centre=ROWS % 3, slide=ROWS // 2, biopsy_site=ROWS % 4, sex=ILL)
    assert find_site(data, ROWS, ()) == "centre"
    assert find_site(data, ROWS[::3], ()) == find_site(data, ROWS, ("centre",)) == "plate"
    assert find_site(data, ROWS, ("centre", "plate")) is None


def test_a_column_of_the_sheet_is_checked_before_it_is_the_outcome():
    data = dataset(
        NOISE, y=np.where(ROWS % 9, ILL, "unknown"), dose=ILL + NOISE[:, 0] / 4, sex=ROWS % 2, plate=ILL
    )
    assert [name for name in data.annotations if confounded_column(data, name)] == ["y", "dose"]
    assert confounded_column(data, "y")[0].subjects == ("plate",)
