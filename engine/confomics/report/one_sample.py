"""One sample's result. Nothing in it names another sample."""

import math

import numpy as np

from confomics.analysis.evaluation import Evaluation
from confomics.analysis.results import Run
from confomics.arrays import Floats
from confomics.findings import listing, percent
from confomics.report.document import (
    Axis,
    Bars,
    Block,
    Figure,
    KeyFigure,
    KeyFigures,
    Layer,
    Notice,
    Paragraph,
    Points,
    Ranges,
    Report,
    Rule,
    Section,
    Texts,
    box_layers,
    notices_of,
    show,
)
from confomics.report.features import feature_label
from confomics.report.reading import Reading, class_ink, is_shifted, remembered
from confomics.report.samples import credibility_and_confidence, outcome_digits, p_values, plain_predictions
from confomics.report.summary import NO_BETTER, NOT_VALIDATED, claim_notice, is_useless, level_notices

_MOST_LABELS, _MOST_BOXES = 12, 24


def describe_sample(reading: Reading, row: int) -> Report:
    """It leaves out most findings and the names of files, which may quote other patients' ids."""
    run = reading.run
    evaluation, at = reading.locate(row)
    blocks = [
        *sample_blocks(reading, row),
        *(claim_notice(claim) for claim in reading.claims if claim == reading.claim(evaluation.cohort)),
        *level_notices(reading),
        *notices_of([finding for finding in reading.findings if finding.code == "too-few-samples"]),
        Paragraph(
            "Coverage is an average over patients. It is not the chance that this one answer is right. "
            f"Model {run.model_id}, built on {run.counts.patients:,} patients.",
            "note",
        ),
    ]
    subtitle = f"Outcome: {run.spec.outcome} · {run.created[:10]}"
    section = Section("sample", "", tuple(blocks))
    return Report(f"Sample {evaluation.cohort.samples[at]}", subtitle, (section,), single_page=True)


def sample_blocks(reading: Reading, row: int) -> list[Block]:
    evaluation, at = reading.locate(row)
    cohort, digits = evaluation.cohort, outcome_digits(reading.run)
    blocks: list[Block] = []
    if is_shifted(cohort):
        blocks.append(Notice("error", NOT_VALIDATED, "This sample's cohort differs from the training data."))
    if is_useless(reading):
        blocks.append(
            Notice("error", NO_BETTER.capitalize(), "The model's answers say little about any one sample.")
        )
    plain = plain_predictions(evaluation)[at]
    facts = (
        f"The plain model predicts {f'“{plain}”' if reading.has_classes else show(plain, 'number', digits)}."
    )
    if evaluation.known[at]:
        truth = (
            f"“{cohort.truth_text[at]}”" if reading.has_classes else show(cohort.truth[at], "number", digits)
        )
        facts += (
            f" The true outcome is {truth}, which the answer "
            f"{'misses' if evaluation.missed[at] else 'holds'}."
        )
    blocks += [Paragraph(_sentence(reading, evaluation, at), "lead"), Paragraph(facts)]
    figures = [KeyFigure("Novelty p-value", float(cohort.novelty[at]), "p", "small if it is unusual")]
    if reading.has_classes:
        credibility, confidence = map(float, credibility_and_confidence(p_values(cohort)[at]))
        figures[:0] = [
            KeyFigure("Credibility", credibility, "p", "how well the best label fits"),
            KeyFigure("Confidence", confidence, "p", "1 minus second p-value"),
        ]
        blocks.append(_p_value_figure(reading, evaluation, at))
    elif evaluation.answers.lower is not None and evaluation.answers.upper is not None:
        figures[:0] = [
            KeyFigure("Lower bound", float(evaluation.answers.lower[at]), "number", digits=digits),
            KeyFigure("Upper bound", float(evaluation.answers.upper[at]), "number", digits=digits),
        ]
    return [*blocks, KeyFigures(tuple(figures)), *_feature_blocks(reading.run, cohort.feature_values[at])]


def _sentence(reading: Reading, evaluation: Evaluation, at: int) -> str:
    answers, start = evaluation.answers, reading.at_level(evaluation.cohort)
    if answers.kind[at] == "withheld":
        return (
            "Withheld: this sample is unlike the training data, so nothing is ruled out. It needs an expert."
        )
    if answers.lower is not None and answers.upper is not None:
        digits = outcome_digits(reading.run)
        bounds = (
            f"from {show(answers.lower[at], 'number', digits)} to {show(answers.upper[at], 'number', digits)}"
        )
        unbounded = " It is unbounded, so the sample needs an expert." * math.isinf(evaluation.widths[at])
        return f"{start}, the interval runs {bounds}.{unbounded}"
    labels = [reading.run.plan.classes[column] for column in np.flatnonzero(np.asarray(answers.regions)[at])]
    if not labels:
        return f"{start}, no label fits: the sample is unusual for every class. It needs an expert."
    if answers.kind[at] == "single":
        return f"{start}, the answer is {listing(labels)}."
    return (
        f"{start}, the answer is uncertain: {listing(labels, _MOST_LABELS)} cannot be ruled out. It needs "
        "an expert."
    )


def _p_value_figure(reading: Reading, evaluation: Evaluation, at: int) -> Figure:
    every = p_values(evaluation.cohort)[at]
    order = np.argsort(-every, kind="stable")[:_MOST_LABELS]
    p, kept = every[order].astype(float), np.asarray(evaluation.answers.regions)[at][order]
    rows, limit = np.arange(len(order), dtype=float), 1 - reading.level
    bars = (
        Bars(rows[kept], np.zeros(kept.sum()), p[kept], "single", "In the region"),
        Bars(rows[~kept], np.zeros((~kept).sum()), p[~kept], "withheld", "Ruled out"),
    )
    layers: list[Layer] = [layer for layer in bars if len(layer.at)]
    if not reading.run.spec.batch_control:  # There the limit depends on the batch.
        layers.append(Rule(limit, "text", f"Limit at {percent(reading.level)}"))
    layers.append(Texts(np.maximum(p, limit), rows, [show(value, "p") for value in p]))
    return Figure(
        "How well each label fits",
        Axis(
            "p-value", limits=(0, 1.19), ticks=tuple((tick, f"{tick:g}") for tick in (0, 0.25, 0.5, 0.75, 1))
        ),
        Axis(names=tuple(reading.run.plan.classes[column] for column in order)),
        tuple(layers),
        "These are not probabilities, and need not add up to 1."
        + f" The {len(every) - len(order):,} labels that fit least are left out." * (len(every) > len(order)),
        wide=True,
        row_height=18,
    )


def _feature_blocks(run: Run, values: Floats) -> list[Block]:
    groups, quantiles = _references(run)
    if not groups:
        return []
    count = min(quantiles.shape[1], max(3, min(8, _MOST_BOXES // len(groups))))
    quantiles, own = quantiles[:, :count], values[:count].astype(float)
    low = np.fmin(np.fmin.reduce(quantiles[..., 0]), own)
    span = np.fmax(np.fmax.reduce(quantiles[..., -1]), own) - low
    span[~(span > 0)] = 1
    rows, lane = np.arange(count, dtype=float), 0.76 / len(groups)
    layers: list[Layer] = []
    for at, name in enumerate(groups):
        scaled = (quantiles[at] - low[:, None]) / span[:, None]
        drawn = np.isfinite(scaled).all(axis=1)
        layers += box_layers(
            rows[drawn] + (at + 0.5) * lane - 0.38, scaled[drawn], class_ink(run, at), name, lane * 0.8
        )
    present = np.isfinite(own)
    x, y = ((own - low) / span)[present], rows[present]
    layers += [
        Ranges(x, y - 0.44, y + 0.44, "text", standing=True),
        Points(x, y, "text", "This sample", "diamond", 9),
    ]
    names = [
        f"{feature_label(feature)}: {show(value, 'number')}"
        for feature, value in zip(run.features, own, strict=False)
    ]
    return [
        Figure(
            "Its values of the leading features",
            Axis(
                "Each feature on its own scale", limits=(-0.04, 1.04), ticks=((0.03, "Low"), (0.97, "High"))
            ),
            Axis(names=tuple(names)),
            tuple(layers),
            "Values are as the model sees them. Boxes hold the middle half of the training samples and "
            "whiskers 90%, in the legend's order.",
            wide=True,
            row_height=max(24, 8 * len(groups) + 8),
        )
    ]


@remembered
def _references(run: Run) -> tuple[list[str], Floats]:
    """The training samples' groups, and five quantiles for each group and feature."""
    if not run.features or not run.features[0].quantiles:
        return [], np.empty(0)
    quantiles = np.array([feature.quantiles for feature in run.features], float).transpose(1, 0, 2)
    return list(run.plan.classes or ["Training samples"])[:_MOST_LABELS], quantiles[:_MOST_LABELS]
