"""Regions as text, and figures of which regions were given to whom."""

from collections.abc import Sequence

import numpy as np

from confomics.arrays import Array, Bools, Floats, Ints
from confomics.findings import counted, percent
from confomics.report.document import (
    Axis,
    Bars,
    Dash,
    Figure,
    Format,
    Layer,
    Line,
    Ranges,
    Rule,
    Table,
    Texts,
    matrix_plot,
    sentences,
    share_axis,
    show,
    stacked_bars,
    table_of,
)
from confomics.report.evaluation import ANSWERS, Evaluation, class_ink
from confomics.report.export.spreadsheet_text import SEPARATOR
from confomics.report.groups import as_objects
from confomics.report.levels import LEVEL_AXIS, Sweep

ANSWER_KINDS = ("single", "uncertain", "none", "withheld")
_DASHES: dict[str, Dash] = {"single": "solid", "uncertain": "dashed", "none": "dotted", "withheld": "dotted"}
_MOST_LABELS = 12
_NAMED_SHARE = 0.7  # If the commonest regions hold fewer of the samples, all are counted by size.
_LONGEST_HEADER = 30  # Characters of class names that fit along the foot of a figure.


def distinct_regions(evaluation: Evaluation) -> tuple[list[tuple[str, ...]], Ints]:
    """The labels of each distinct region, and which of them each sample got."""
    regions = evaluation.answers.regions
    assert regions is not None
    packed = np.ascontiguousarray(np.packbits(regions, axis=1))
    _, first, codes = np.unique(packed.view(f"S{packed.shape[1]}").ravel(), True, True)
    classes = evaluation.run.plan.classes
    return [tuple(classes[at] for at in np.flatnonzero(regions[row])) for row in first], codes


def region_texts(evaluation: Evaluation, ruled_out: bool = False) -> Array:
    regions, codes = distinct_regions(evaluation)
    if ruled_out:
        regions = [
            tuple(name for name in evaluation.run.plan.classes if name not in kept) for kept in regions
        ]
    return as_objects([SEPARATOR.join(labels) for labels in regions])[codes]


def region_counts_figure(evaluation: Evaluation, title: str, most: int = 8) -> Figure:
    names, members = _commonest(evaluation, most)
    sizes = np.bincount(members, minlength=len(names)).astype(float)
    amounts = np.column_stack(
        [np.bincount(members[evaluation.of_kind(kind)], minlength=len(names)) for kind in ANSWER_KINDS]
    )
    layers: list[Layer] = [
        layer
        for layer in stacked_bars(amounts.astype(float), [ANSWERS[kind][:2] for kind in ANSWER_KINDS])
        if isinstance(layer, Bars)
    ]
    layers.append(Texts(sizes, np.arange(len(names), dtype=float), [f"{size:,.0f}" for size in sizes]))
    caption = "A region holds the labels that could not be ruled out."
    return Figure(title, Axis("Samples", "count"), Axis(names=names), tuple(layers), caption, row_height=20)


def regions_by_class_figure(evaluation: Evaluation, most: int = 14) -> Figure:
    names, members = _commonest(evaluation, most)
    classes = evaluation.class_members
    amounts = np.column_stack([np.bincount(members[mine], minlength=len(names)) for _, mine in classes])
    parts = [
        (name, class_ink(evaluation.run, int(evaluation.cohort.truth[mine][0]))) for name, mine in classes
    ]
    given = np.flatnonzero(amounts.any(axis=1))
    return Figure(
        "Regions by true class",
        Axis("Samples", "count"),
        Axis(names=tuple(names[at] for at in given)),
        tuple(stacked_bars(amounts[given].astype(float), parts)),
        "Each bar is a region, divided by the true class of the samples that got it, in the legend's order.",
        wide=len(classes) > 5,
        row_height=20,
    )


def confusion_figure(evaluation: Evaluation) -> Figure:
    """True classes against the single answers and each other kind of answer."""
    classes, regions = evaluation.run.plan.classes, evaluation.answers.regions
    assert regions is not None
    numbered = max(map(len, classes)) * len(classes) > _LONGEST_HEADER * (2 if len(classes) > 5 else 1)
    single = evaluation.of_kind("single")
    answers = [
        (str(at + 1) if numbered else name, single & regions[:, at]) for at, name in enumerate(classes)
    ]
    short = {"uncertain": "Many", "none": "None", "withheld": "Held"}
    answers += [(name, evaluation.of_kind(kind)) for kind, name in short.items() if evaluation.count(kind)]
    truths = evaluation.class_members
    counts = np.array([[np.count_nonzero(mine & given) for _, given in answers] for _, mine in truths])
    rows = [
        f"{classes.index(name) + 1}. {name}" if numbered and name in classes else name for name, _ in truths
    ]
    meanings = {
        "uncertain": "Many: uncertain.",
        "none": "None: no label fits.",
        "withheld": "Held: withheld.",
    }
    return matrix_plot(
        "Answers against true class",
        Axis("Answer", names=tuple(name for name, _ in answers)),
        Axis("True class", names=tuple(rows)),
        counts / counts.sum(axis=1, keepdims=True),
        [[f"{count:,}" if count else "" for count in row] for row in counts.tolist()],
        sentences(
            "Numbers of samples, shaded by their share of the row.",
            *(words for kind, words in meanings.items() if evaluation.count(kind)),
        ),
    )


def answers_by_class_table(evaluation: Evaluation) -> Table:
    parts = [("Right single", evaluation.of_kind("single") & ~evaluation.missed)]
    parts += [("Wrong single", evaluation.wrong)]
    parts += [(ANSWERS[kind][0], evaluation.of_kind(kind)) for kind in ANSWER_KINDS[1:]]
    truths = [*evaluation.class_members, ("All", evaluation.known)]
    header: list[tuple[str, Format]] = [("True class", "text"), ("Samples", "count")]
    return table_of(
        "Answers by true class",
        [*header, *((name, "count") for name, _ in parts)],
        [(name, int(mine.sum()), *(int((mine & part).sum()) for _, part in parts)) for name, mine in truths],
        [
            "Uncertain: several labels remain. No label fits: the sample is unusual for every class, which "
            "counts as a miss. Withheld: unlike the training data, so no label is ruled out. All three go to "
            "an expert."
        ],
        marked=[len(truths) - 1],
    )


def _commonest(evaluation: Evaluation, most: int) -> tuple[tuple[str, ...], Ints]:
    """At most so many names for the regions, and which of them each sample has."""
    regions, codes = distinct_regions(evaluation)
    sizes = np.bincount(codes)
    order = np.argsort(-sizes, kind="stable")
    kept = order if len(order) <= most else order[: most - 1]
    if sizes[kept].sum() < _NAMED_SHARE * len(codes):
        return _by_size(np.array([len(labels) for labels in regions])[codes], most)
    names = [evaluation.region_name(regions[at]) for at in kept]
    place = np.full(len(order), len(kept))
    place[kept] = np.arange(len(kept))
    rest = [f"{len(order) - len(kept):,} other regions"] if len(kept) < len(order) else []
    return (*names, *rest), place[codes]


def _by_size(lengths: Ints, most: int) -> tuple[tuple[str, ...], Ints]:
    every = np.unique(lengths)
    shown = every[:most]
    names = [counted(int(length), "label") if length else "No label" for length in shown]
    if len(every) > most:
        names[-1] += " or more"
    return tuple(names), np.searchsorted(shown, np.minimum(lengths, shown[-1]))


def answers_by_level_figure(evaluation: Evaluation, swept: Sweep) -> Figure:
    lines = [
        Line(swept.levels, swept[kind], ANSWERS[kind][1], ANSWERS[kind][0], _DASHES[kind])
        for kind in ANSWER_KINDS
        if swept[kind].any()
    ]
    return Figure(
        "Answers at each level",
        LEVEL_AXIS,
        share_axis("Samples"),
        (Rule(evaluation.level, "muted", dash="dotted"), *lines),
        "A higher level leaves more samples uncertain, and a lower one more with no label that fits.",
    )


def trade_off_figure(evaluation: Evaluation, swept: Sweep) -> Figure:
    return Figure(
        "Errors against referrals",
        LEVEL_AXIS,
        Axis("Samples", "share"),
        (
            Rule(evaluation.level, "muted", percent(evaluation.level), "dotted"),
            Line(swept.levels, 1 - swept["single"], "uncertain", "Need an expert", "dashed"),
            Line(
                swept.levels, swept["Wrong single"] / evaluation.known.sum(), "wrong", "Wrong single answer"
            ),
        ),
        "With one level for every class.",
    )


def p_value_figure(classes: Sequence[str], every: Floats, region: Bools, limits: Floats | None) -> Figure:
    """Of one sample. There are no `limits` where they depend on its batch."""
    order = np.argsort(-every, kind="stable")[:_MOST_LABELS]
    p, kept, rows = every[order].astype(float), region[order], np.arange(len(order), dtype=float)
    bars = (
        Bars(rows[kept], np.zeros(kept.sum()), p[kept], "single", "In the region"),
        Bars(rows[~kept], np.zeros((~kept).sum()), p[~kept], "withheld", "Ruled out"),
    )
    layers: list[Layer] = [layer for layer in bars if len(layer.at)]
    if limits is not None:
        layers.append(Ranges(limits[order], rows - 0.5, rows + 0.5, "text", "Limit", standing=True))
    layers.append(
        Texts(p if limits is None else np.maximum(p, limits[order]), rows, [show(each, "p") for each in p])
    )
    ticks = tuple((tick, f"{tick:g}") for tick in (0, 0.25, 0.5, 0.75, 1))
    left_out = len(every) - len(order)
    caption = sentences(
        "A label stays while its p-value is above the limit. These are not probabilities.",
        f"The {left_out:,} labels that fit least are left out." if left_out else "",
    )
    across, names = (
        Axis("p-value", limits=(0, 1.19), ticks=ticks),
        Axis(names=tuple(classes[at] for at in order)),
    )
    return Figure("How well each label fits", across, names, tuple(layers), caption, row_height=18)
