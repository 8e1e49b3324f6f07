"""Ordered classes: the score's worked case, regions without gaps, and fresh samples."""

import numpy as np
import pytest

from confomics import AnalysisSpec, Refusal, check
from confomics.outcomes.ordered import Ordered
from confomics.report import Reading, predictions_table
from confomics.workflows.analyse import analyse
from tests.engine.workflows.test_conformance import conforms
from tests.simulated import dataset

ORDER = ("low", "middle", "high", "extreme")


def graded(random, size):
    values = random.normal(size=(size, 30))
    grade = np.digitize(values[:, :3].sum(axis=1) + 0.6 * random.normal(size=size), [-1.2, 0, 1.2])
    return dataset(values, y=np.array(ORDER)[grade])


def test_the_ranked_probability_score():
    scores = Ordered(ORDER).label_scores(np.array([[0.4, 0.1, 0.3, 0.2]]))
    assert scores[0] == pytest.approx([0.2167, 0.15, 0.15, 0.35], abs=1e-4)


def test_a_gap_is_filled():
    p_values = np.array([[0.5, 0.01, 0.5, 0.01], [0.01] * 4])
    regions = Ordered(ORDER).regions(p_values, np.zeros(2, bool), np.zeros(2, int), AnalysisSpec("y"), 0.9)
    assert regions.tolist() == [[True, True, True, False], [False] * 4]


@pytest.mark.parametrize(("method", "fresh"), [("transductive", 12), ("inductive", 100), ("cross", 100)])
def test_fresh_samples_of_each_class_reach_the_level(method, fresh):
    def draw(random):
        return graded(random, 80), graded(random, fresh)

    assert conforms(draw, 20, pools=["y"], method=method, order=ORDER)


def test_answers_read_as_ranges():
    run = analyse(graded(np.random.default_rng(0), 120), AnalysisSpec("y", order=ORDER, confidence=0.9)).run
    table = predictions_table(Reading(run))
    readings = dict(zip(table.column("region").values, table.column("reading").values, strict=True))
    assert readings["high | extreme"] == "high or higher"
    assert readings["low | middle"] == "middle or lower"
    assert readings["middle | high"] == "middle to high"


@pytest.mark.parametrize("order", [ORDER[:3], (*ORDER, "low"), (*ORDER[:3], "extrem")])
def test_the_order_names_each_class_once(order):
    (finding,) = check(graded(np.random.default_rng(0), 40), AnalysisSpec("y", order=order)).findings
    assert finding.settings == ("order",)


def test_an_order_is_no_setting_for_a_number():
    with pytest.raises(Refusal, match="does not apply"):
        analyse(graded(np.random.default_rng(0), 40), AnalysisSpec("y", order=ORDER, task="number"))
