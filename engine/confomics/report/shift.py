"""The Shift section of a run: whether its samples are like the training data, and what to do if not."""

from confomics.analysis.evaluation import Evaluation
from confomics.analysis.results import Run
from confomics.arrays import Ints
from confomics.findings import counted, percent
from confomics.report import intervals, levels
from confomics.report.comparison import NOT_PROOF, comparison_blocks
from confomics.report.coverage import class_coverage_table, coverage_sentence
from confomics.report.document import (
    Block,
    Heading,
    Notice,
    Paragraph,
    Section,
    Table,
    number,
    share,
    table_of,
)
from confomics.report.plain_model import plain_model_blocks
from confomics.report.reading import Reading, cohort_title
from confomics.report.recalibration import before_and_after_blocks, recalibration_verdict
from confomics.report.shares import coverage_figure, falls_short, interval_words, overall_and_classes
from confomics.report.summary import NOT_VALIDATED
from confomics.shift.comparison import Comparison

_ADOPT = "label some local samples and use “Adopt at a new site”"


def shift_section(reading: Reading) -> Section:
    run = reading.run
    compared = [each for each in reversed(reading.evaluations) if each.cohort.name != "labelled"]
    blocks = [block for each in compared for block in _against_training(reading, each)]
    if run.before:
        blocks = [*_recalibration(reading, run.before.shift), *blocks]
    elif not compared:
        blocks += [
            Paragraph("No new samples were compared with these.", "lead"),
            Paragraph(
                "A shift is a difference between the training data and samples from another site, platform "
                "or year. “Predict new samples” tests for one, and reports it with that prediction. The "
                "Coverage section has the tests within this cohort."
            ),
        ]
    return Section("shift", "Shift", tuple(blocks))


def _against_training(reading: Reading, evaluation: Evaluation) -> list[Block]:
    run, cohort = reading.run, evaluation.cohort
    blocks: list[Block] = [Heading(f"{cohort_title(run, cohort)} against the training data")]
    if cohort.shift:
        blocks += comparison_blocks(cohort.shift, _rows_of(reading, evaluation, cohort.shift))
    else:
        blocks.append(
            Paragraph("There are too few patients to test the cohort as a whole for a shift.", "lead")
        )
    withheld = evaluation.count("withheld")
    blocks.append(
        Paragraph(
            f"{withheld:,} of {counted(evaluation.size, 'sample')} {'was' if withheld == 1 else 'were'} "
            f"withheld as unlike the training data. By chance alone, about {share(run.withholding_rate)} of "
            "ordinary samples are."
        )
    )
    if cohort.effective_size is not None:
        blocks.append(
            Paragraph(
                f"The calibration was weighted towards this cohort. Its {run.counts.calibrating_patients:,} "
                f"patients then count as {number(cohort.effective_size)}, the effective sample size."
            )
        )
    if evaluation.has_truth:
        blocks += _external_validation(reading, evaluation)
    return [*blocks, _verdict(reading, evaluation)]


def _rows_of(reading: Reading, evaluation: Evaluation, shift: Comparison) -> Ints:
    """The rows of the samples that the comparison names, which may be a part of the cohort."""
    cohort, rows = evaluation.cohort, reading.rows(evaluation)
    if shift.new_samples == cohort.samples:
        return rows
    place = {name: at for at, name in enumerate(cohort.samples)}
    return rows[[place[name] for name in shift.new_samples]]


def _external_validation(reading: Reading, evaluation: Evaluation) -> list[Block]:
    blocks: list[Block] = [
        Heading("External validation"),
        Paragraph(coverage_sentence(evaluation)),
        levels.tolerated_error_figure(evaluation),
        coverage_figure("Coverage of the new samples", overall_and_classes(evaluation), reading.level)
        if reading.has_classes
        else intervals.predictions_figure(reading, evaluation),
    ]
    if evaluation is not reading.evaluated:  # Otherwise the Coverage section has them.
        blocks += [class_coverage_table(reading, evaluation, "External coverage")]
        blocks += plain_model_blocks(reading, evaluation)
    return [*blocks, _class_shares(reading.run, evaluation)] if reading.has_classes else blocks


def _class_shares(run: Run, evaluation: Evaluation) -> Table:
    before = dict(zip(run.plan.classes, run.counts.class_patients, strict=True))
    after = {name: figure.patients for name, figure in evaluation.by_class}
    totals = max(sum(before.values()), 1), sum(after.values())
    rows = [
        (name, (old := before.get(name, 0)), old / totals[0], (new := after.get(name, 0)), new / totals[1])
        for name in before | after
    ]
    return table_of(
        "Change in class shares",
        [
            ("Class", "text"),
            ("Training patients", "count"),
            ("Share", "share"),
            ("New patients", "count"),
            ("New share", "share"),
        ],
        rows,
        [
            "A change in class shares alone can lower overall coverage, unless each class is calibrated by "
            "itself."
        ],
    )


def _verdict(reading: Reading, evaluation: Evaluation) -> Notice:
    shift, coverage, level = evaluation.cohort.shift, evaluation.coverage, reading.level
    short = evaluation.has_truth and falls_short(coverage, level)
    seen = ""
    if evaluation.has_truth:
        seen = f" Coverage here was {share(coverage.value)} ({interval_words(coverage)})"
        seen += f", clearly below {percent(level)}." if short else "."
        if withheld := evaluation.count("withheld"):
            seen += f" That includes {counted(withheld, 'withheld sample')}, for which nothing was ruled out."
    if shift and shift.detected:
        step = _ADOPT
        if evaluation.cohort.name == "unlabelled":
            step = "read their answers as hints, and have an expert confirm them"
        elif shift.scale.differs and reading.run.plan.transform != "rank":
            step = f"check the units; refit with within-sample ranks, which ignore the scale; then {_ADOPT}"
        text = f"These samples differ from the training data.{seen} Next step: {step}."
        return Notice("error", f"Verdict: {NOT_VALIDATED.lower()}", text)
    if short:
        text = f"The features show no shift, but the outcome may follow them differently here.{seen}"
        return Notice("error", "Verdict: the coverage falls short", f"{text} Next step: {_ADOPT}.")
    step = "keep checking the coverage" if evaluation.has_truth else "check the coverage"
    step = f"Next step: {step} as true outcomes become known."
    if shift is None:
        text = "Each sample was checked for novelty, which catches gross shifts but not subtle ones."
        return Notice("info", "Verdict: the cohort was not tested", f"{text}{seen} {step}")
    return Notice("info", "Verdict: no shift was found", f"{NOT_PROOF}{seen} {step}")


def _recalibration(reading: Reading, shift: Comparison | None) -> list[Block]:
    blocks = before_and_after_blocks(reading)
    if shift:
        blocks += [Heading("Local samples against the parent's training data")]
        blocks += comparison_blocks(shift, _rows_of(reading, reading.evaluations[0], shift))
    return [*blocks, recalibration_verdict(reading)]
