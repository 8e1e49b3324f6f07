"""Sentences and labels must agree with the figures beside them."""

from confomics.report.evaluation import _within_a_line
from confomics.report.sections.blocks import _verdict
from confomics.results.blocks import ALL_BLOCKS, alone
from confomics.results.worth import Contender, Contest, Estimate, Gain


def test_a_block_that_only_knows_more_is_not_said_to_improve_the_model():
    names = ["rna", "protein"]
    models = tuple(Contender(name, 90, 9, Estimate(0.9, 0.8, 1)) for name in (*map(alone, names), ALL_BLOCKS))
    gains = tuple(Gain(ALL_BLOCKS, alone(name), Estimate(0, -0.02, 0.02), 1, 0.001) for name in names)
    verdict = _verdict(Contest("AUC", 0.5, 10, models, gains), names)
    assert verdict.startswith("No block is shown to improve") and "each know something" in verdict


def test_a_long_region_keeps_a_part_of_every_label():
    assert _within_a_line(("breast", "central_nervous_system", "large_intestine", "lung")) == (
        "breast | centra… | large_… | lung"
    )
    alike = ("adenocarcinoma of the colon", "adenocarcinoma of the lung")
    assert _within_a_line(alike) == " | ".join(alike)
