"""How one cohort differs from another: the blocks of a shift report."""

from collections.abc import Sequence

import numpy as np

from confomics.arrays import Ints
from confomics.findings import counted
from confomics.report.document import (
    Axis,
    Block,
    Figure,
    Group,
    KeyFigure,
    KeyFigures,
    Line,
    Notice,
    Paragraph,
    Places,
    Report,
    Rule,
    Section,
    Table,
    box_layers,
    components_figure,
    histogram,
    number,
    p_phrase,
    point_layers,
    table_of,
    thinning_note,
)
from confomics.report.sections.features import feature_label
from confomics.shift.comparison import SIGNIFICANCE, Comparison

NOT_PROOF = "That is not proof that they are alike: a small cohort or a subtle shift can escape the test."
_DRAWN_FEATURES, _LISTED_SAMPLES = 8, 15


def describe_comparisons(comparisons: Sequence[Comparison]) -> Report:
    sections = [
        Section(
            f"comparison-{at}",
            _pair(each),
            (*comparison_blocks(each), *comparison_details(each), _unusual_table(each), _verdict(each)),
        )
        for at, each in enumerate(comparisons)
    ]
    if len(comparisons) > 1:
        sections.insert(0, Section("overview", "Overview", _overview(comparisons)))
    subtitle = _pair(comparisons[0]) if len(comparisons) == 1 else counted(len(comparisons), "comparison")
    return Report("Shift report", subtitle, tuple(sections))


def comparison_blocks(comparison: Comparison, rows: Ints | None = None) -> list[Block]:
    """`rows` places the new samples in a table of samples, where there is one."""
    pair = f"“{comparison.new_name}” and “{comparison.reference_name}”"
    test = p_phrase(comparison.p_value)
    if comparison.detected:
        sentence = f"{pair} differ more than chance allows ({test})."
        if comparison.leading:
            sentence += f" The shift is in what the model leans on, above all in {comparison.leading}."
    else:
        sentence = f"No difference was found between {pair} ({test}). {NOT_PROOF}"
    tested = f"against {comparison.reference_patients:,}, on {counted(comparison.features_tested, 'feature')}"
    unusual = int((comparison.novelty <= SIGNIFICANCE).sum())
    chance = f"of {len(comparison.novelty):,}; by chance, about {SIGNIFICANCE * len(comparison.novelty):,.0f}"
    how, distance = counted(len(comparison.permuted), "permutation"), "Distance (MMD²)"
    if comparison.from_averages:
        how = "whatever the mix of classes" if comparison.any_mix else "from the training averages"
        distance = "Distance (standard errors)"
    figures = (
        KeyFigure(
            "Shift test p-value",
            comparison.p_value,
            "p",
            how if comparison.tests == 1 else f"adjusted for {comparison.tests} tests",
        ),
        KeyFigure(distance, comparison.statistic, "number", "about 0 without a shift"),
        KeyFigure("Patients tested", comparison.new_patients, "count", tested),
        KeyFigure("Unusual samples", unusual, "count", chance),
    )
    return [
        Paragraph(sentence, "lead"),
        KeyFigures(figures),
        Paragraph(_scale_sentence(comparison)),
        _components_figure(comparison, rows)
        if comparison.has_reference_rows
        else _novelty_figure(comparison, rows),
        *([_moved_figure(comparison)] if comparison.moved else []),
    ]


def comparison_details(comparison: Comparison, rows: Ints | None = None) -> list[Block]:
    return [
        *([] if comparison.from_averages else [_permutation_figure(comparison)]),
        *([_novelty_figure(comparison, rows)] if comparison.has_reference_rows else []),
        *([_moved_table(comparison)] if comparison.moved else []),
    ]


def _pair(comparison: Comparison) -> str:
    return f"{comparison.new_name} against {comparison.reference_name}"


def _scale_sentence(comparison: Comparison) -> str:
    scale = comparison.scale
    start = (
        "The values are on another scale, as after a change of units, platform or normalisation"
        if scale.differs
        else "No change of scale or units was found"
    )
    return (
        f"{start}: their median is {number(scale.new_median)} against {number(scale.reference_median)}, and "
        f"their interquartile range {number(scale.new_spread)} against {number(scale.reference_spread)}."
    )


def _permutation_figure(comparison: Comparison) -> Figure:
    # Bins span the observed value too, so that the bars stay wide enough to see when it is far away.
    both = np.append(comparison.permuted, comparison.statistic).astype(float)
    bins = np.histogram_bin_edges(both, 36)
    return Figure(
        "The distance against chance",
        Axis("MMD²"),
        Axis("Permutations", "count"),
        (
            histogram(comparison.permuted, "withheld", "Patients shuffled", bins),
            Rule(comparison.statistic, "wrong" if comparison.detected else "accent", "Observed", "solid"),
        ),
        "The bars are the distances that arise when patients are shuffled between the two cohorts.",
    )


def _components_figure(comparison: Comparison, rows: Ints | None) -> Figure:
    components = np.vstack([comparison.new_components, comparison.reference_components])
    new = np.arange(len(components)) < len(comparison.new_components)
    groups = [Group(comparison.reference_name, ~new, 0), Group(comparison.new_name, new, 5, "triangle")]
    caption = "Principal components of both cohorts together. Alike cohorts mingle."
    return components_figure(
        "Both cohorts",
        components,
        comparison.explained_variance,
        groups,
        comparison.new_samples,
        caption,
        rows,
    )


def _moved_figure(comparison: Comparison) -> Figure:
    moved = comparison.moved[:_DRAWN_FEATURES]
    reference = np.array([feature.reference_quantiles for feature in moved], float)
    new = np.array([feature.new_quantiles for feature in moved], float)
    low = np.minimum(reference[:, :1], new[:, :1])
    span = np.maximum(reference[:, -1:], new[:, -1:]) - low
    span[span == 0] = 1
    at = np.arange(len(moved), dtype=float)
    return Figure(
        "The features that moved most",
        Axis("Each feature on its own scale", limits=(-0.03, 1.03), ticks=((0.04, "Low"), (0.96, "High"))),
        Axis(names=tuple(feature_label(feature.name, feature.symbol) for feature in moved)),
        (
            *box_layers(at - 0.18, (reference - low) / span, 0, comparison.reference_name, 0.3),
            *box_layers(at + 0.18, (new - low) / span, 5, comparison.new_name, 0.3),
        ),
        "Boxes hold the middle half of the samples and whiskers 90%. The reference is the upper of each pair"
        + ("." if comparison.has_reference_rows else ", drawn from its mean and variance."),
    )


def _moved_table(comparison: Comparison) -> Table:
    return table_of(
        "The features that moved most",
        [
            ("Feature", "text"),
            ("Reference median", "number"),
            ("New median", "number"),
            ("Difference, in SD", "number"),
        ],
        [
            (
                feature_label(f.name, f.symbol),
                float(f.reference_quantiles[2]),
                float(f.new_quantiles[2]),
                f.difference,
            )
            for f in comparison.moved
        ],
        ["The difference is of the means, in pooled standard deviations. Some feature always moves most."],
    )


def _novelty_figure(comparison: Comparison, rows: Ints | None) -> Figure:
    novelty, size = comparison.novelty, len(comparison.novelty)
    rank = np.argsort(np.argsort(novelty, kind="stable")) + 1.0
    unusual = novelty <= SIGNIFICANCE
    groups = [
        Group("Ordinary", ~unusual, "accent"),
        Group("Unusual (p ≤ 0.05)", unusual, "wrong", "triangle"),
    ]
    chance = Line(np.array([0, size + 1.0]), np.array([0, 1.0]), "muted", "No shift", "dashed")
    return Figure(
        "Novelty of each sample",
        Axis("Samples, the most unusual first", "count"),
        Axis("Novelty p-value", limits=(-0.04, 1.04)),
        (chance, *point_layers(rank, novelty, groups)),
        "A small p-value means that few reference patients are as unusual." + thinning_note(size),
        places=Places(comparison.new_samples, rank, novelty, rows),
    )


def _unusual_table(comparison: Comparison) -> Table:
    order = np.argsort(comparison.novelty, kind="stable")[:_LISTED_SAMPLES].tolist()
    rows = [(comparison.new_samples[at], float(comparison.novelty[at])) for at in order]
    return table_of("The most unusual samples", [("Sample", "text"), ("Novelty p-value", "p")], rows)


def _verdict(comparison: Comparison) -> Notice:
    if not comparison.detected:
        step = "Before you rely on a model across the two, check its coverage on labelled samples of each."
        return Notice("info", "Verdict: no shift was found", f"{NOT_PROOF} Next step: {step}")
    step = "adopt it on labelled samples of the other, or calibrate within each as a group"
    if comparison.scale.differs:
        step = f"check the units and normalisation; then {step}"
    text = f"A model calibrated on one is not validated on the other. Next step: {step}."
    return Notice("warning", "Verdict: the cohorts differ", text)


def _overview(comparisons: Sequence[Comparison]) -> tuple[Block, ...]:
    found = sum(each.detected for each in comparisons)
    sentence = f"A shift was found in {found:,} of {counted(len(comparisons), 'comparison')}."
    return (
        Paragraph(sentence if found else f"{sentence} {NOT_PROOF}", "lead"),
        table_of(
            "All comparisons",
            [
                ("Comparison", "text"),
                ("Patients", "count"),
                ("MMD²", "number"),
                ("p-value", "p"),
                ("Result", "text"),
            ],
            [
                (_pair(each), each.new_patients, each.statistic, each.p_value, _result(each))
                for each in comparisons
            ],
            [
                "Each p-value is multiplied by the number of comparisons, which keeps false alarms to 5% "
                "in all."
            ],
        ),
    )


def _result(comparison: Comparison) -> str:
    return ("Shift" if comparison.detected else "None found") + ", other scale" * comparison.scale.differs
