import numpy as np
import pytest

from confomics.guards.codes import doubtful_codes, synonyms, unknown_codes
from confomics.guards.follow_up import find_event_column
from tests.simulated import dataset

AGES, DAYS = list(map(str, range(30, 86))), list(map(str, range(5, 3000, 37)))


@pytest.mark.parametrize(
    ("plain", "odd", "unknown", "doubtful"),
    [
        (["Yes", "No"], ["Unknown", "not reported", "[Not Available]", "?"], 4, 0),
        (AGES, ["999", "998", "-9", "-1", "-1"], 4, 0),
        (AGES, ["999.0"], 1, 0),
        (["Yes", "No"], ["999", "-9", "9"], 2, 1),
        (["low", "high"], ["6", "7"], 0, 0),
        (["0", "1"], ["9"], 1, 0),
        (["-1.2", "0.4", "2.2"], ["-99"], 1, 0),
        (["0", "1"], ["-1"], 0, 1),
        (["1", "2", "3", "4"], ["9"], 0, 1),
        (AGES, ["99"] * 5, 0, 1),
        (DAYS, ["999"] * 6, 0, 1),
        (["CR", "PR", "PD"], ["NE"], 0, 1),
        (AGES, ["88", "99"], 0, 0),
        (DAYS, ["999"], 0, 0),
        (["1"], ["-1"], 0, 0),
        (["T2D"], ["ND"], 0, 0),
        (["+", "++"], ["-"], 0, 0),
        (["mild", "severe"], ["none", "other"], 0, 0),
        (list(map(str, range(-12, 9))), ["9"], 0, 0),
        (["0", "1"], ["7", "8", "9"], 0, 0),
    ],
)
def test_codes_for_unknown(plain, odd, unknown, doubtful):
    sure, asked = unknown_codes(plain + odd), doubtful_codes(plain + odd)
    assert (len(sure), len(asked)) == (unknown, doubtful) and {*sure, *asked} <= set(odd)


@pytest.mark.parametrize(
    ("texts", "merged"),
    [
        ("Yes Yes Y No N N", {"Y": "Yes", "No": "N"}),
        ("female F male", {"F": "female"}),
        (
            "non-responder non-responder NR nonresponder R",
            dict.fromkeys(["NR", "nonresponder"], "non-responder"),
        ),
        ("Tumor Tumour Normal", {"Tumor": "Tumour"}),
        ("CD4+ CD4- ER-/PR+ ER+/PR+ AA Aa 1-2 12", {}),
        ("N No Normal", {}),
    ],
)
def test_synonyms(texts, merged):
    assert synonyms(texts.split()) == merged


def sheet(time, **events):
    columns = {name: values.split() * 10 for name, values in events.items()}
    return dataset(np.zeros((20, 1)), **{time: np.arange(20) * 3.5}, **columns)


@pytest.mark.parametrize(
    ("time", "event", "values"),
    [
        ("time", "status", "1 2"),
        ("OS.time", "OS", "0 1"),
        ("OS_MONTHS", "OS_STATUS", "0:LIVING 1:DECEASED"),
        ("days_to_last_followup", "vital_status", "Alive Dead"),
        ("futime", "fustat", "0 1"),
        ("Follow-up (months)", "died", "yes no"),
        ("time_to_relapse", "relapse", "0 1"),
        ("PFS", "pfs_event", "TRUE FALSE"),
        ("survival_months", "censorship", "0 1"),
        ("days_to_rejection", "rejection", "0 1"),
    ],
)
def test_a_follow_up_time_finds_its_own_event(time, event, values):
    others = {"smoking_status": "0 1", "sex": "1 2", "dmfs_event": "0 1", "outcome": "case control"}
    assert find_event_column(sheet(time, **others, **{event: values}), time) == event


@pytest.mark.parametrize("number", ["age_years", "gestational weeks", "doubling_time", "IC50", "pfs_months"])
def test_another_number_has_no_event(number):
    assert find_event_column(sheet(number, os_event="0 1", smoker="yes no"), number) is None
