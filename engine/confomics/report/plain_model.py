"""The conformal answers beside those of the plain model, and of no features at all."""

import math

from confomics.analysis.evaluation import Evaluation
from confomics.findings import counted
from confomics.report.document import Block, Format, Paragraph, Table, p_phrase, share, show, table_of
from confomics.report.reading import Reading
from confomics.report.shares import interval_words

Measures = list[tuple[str, Format, float]]


def plain_model_blocks(reading: Reading, evaluation: Evaluation) -> list[Block]:
    if not reading.has_classes:
        plain = evaluation.plain_number
        logged = "" if math.isnan(plain.log_r2) else f", or {show(plain.log_r2, 'number')} on the log scale"
        return [
            Paragraph(
                "The plain model gives one number and no interval. On samples that it had not seen, its R² "
                f"was {show(plain.r2, 'number')}{logged}, and its RMSE {show(plain.rmse, 'number')}. Half "
                f"of its predictions were off by more than {show(plain.median_error, 'number')}."
            )
        ]
    classes, known = evaluation.plain_classes, evaluation.known
    auc = "" if math.isnan(classes.auc) else f" and its AUC {classes.auc:.3f}"
    caught = f" Of its {counted(classes.errors, 'error')}, the regions sent {classes.flagged:,} to an expert."
    size, wrong, missed = int(known.sum()), int(evaluation.wrong_single.sum()), int(evaluation.missed.sum())
    referred = int((evaluation.referred & known).sum())
    return [
        Paragraph(
            f"The plain model always names one class. Its accuracy was {share(classes.accuracy.value)} "
            f"({interval_words(classes.accuracy)}){auc}.{caught * bool(classes.errors)}"
        ),
        table_of(
            "Plain against conformal errors",
            [
                ("Model", "text"),
                *((name, "count") for name in ("Samples", "Wrong single", "Need an expert", "Truth missed")),
                ("Share missed", "share"),
                ("Plain errors flagged", "count"),
            ],
            [
                ("Plain", size, classes.errors, 0, classes.errors, classes.errors / size, math.nan),
                ("Conformal", size, wrong, referred, missed, missed / size, classes.flagged),
            ],
            [
                "What the conformal model missed is fixed by construction."
                * evaluation.cohort.by_construction,
                "The AUC is that of each class against the rest, averaged."
                * (len(reading.run.plan.classes) > 2),
            ],
        ),
    ]


def baseline_blocks(reading: Reading, evaluation: Evaluation) -> list[Block]:
    baseline = reading.run.baseline
    if baseline is None or evaluation.cohort.name != "labelled":
        return []
    without = Evaluation(reading.run, evaluation.cohort, reading.level, baseline.evidence)
    verdict = "beats" if baseline.beaten else "does not clearly beat"
    return [
        measures_table(
            "With and without the features",
            "Model",
            [("With the features", evaluation), ("With no features", without)],
            [
                f"The plain model {verdict} the one with no features ({p_phrase(baseline.p_value)}). Even "
                "that one reaches the level, by ruling little out: coverage alone does not show that a "
                "model is useful."
            ],
        )
    ]


def measures(evaluation: Evaluation) -> Measures:
    """The few figures by which two ways of answering are compared."""
    known, nothing = evaluation.has_truth, math.nan
    coverage: Measures = [("Coverage", "share", evaluation.coverage.value)]
    if evaluation.answers.regions is not None:
        return [
            *coverage,
            ("Single answers", "share", evaluation.count("single") / evaluation.size),
            ("Wrong single", "count", int(evaluation.wrong_single.sum()) if known else nothing),
            ("Need an expert", "count", int(evaluation.referred.sum())),
            ("Plain accuracy", "share", evaluation.plain_classes.accuracy.value),
        ]
    return [
        *coverage,
        ("Median width", "number", evaluation.median_width),
        ("Withheld", "count", evaluation.count("withheld")),
        ("Plain R²", "number", evaluation.plain_number.r2 if known else nothing),
        ("Plain RMSE", "number", evaluation.plain_number.rmse if known else nothing),
    ]


def measures_table(title: str, heading: str, named: list[tuple[str, Evaluation]], notes: list[str]) -> Table:
    """The evaluations are all of classes or all of numbers."""
    rows = [(name, measures(each), each.coverage.by_construction) for name, each in named]
    fixed = "* The coverage is by construction, not a test of the model." * any(row[2] for row in rows)
    return table_of(
        title,
        [(heading, "text"), *(measure[:2] for measure in rows[0][1])],
        [(name + " *" * marked, *(value for *_, value in figures)) for name, figures, marked in rows],
        [fixed, *notes],
    )
