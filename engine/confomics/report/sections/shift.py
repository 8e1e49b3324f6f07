"""The Shift section of a run: whether its samples are like the training data, and what to do if not."""

from confomics.arrays import Ints
from confomics.findings import counted, percent
from confomics.report.comparison import NOT_PROOF, comparison_blocks, comparison_details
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
from confomics.report.kinds.view import View
from confomics.report.levels import promised_coverage_figure
from confomics.report.reading import Reading
from confomics.report.sections.coverage import class_coverage_table, coverage_sentence
from confomics.report.sections.recalibration import before_and_after_blocks, recalibration_verdict
from confomics.report.shares import covered_by_withholding, interval_words
from confomics.report.state import NOT_VALIDATED
from confomics.results.runs import Run
from confomics.shift.comparison import Comparison


def shift_section(reading: Reading) -> Section | None:
    compared = [each for each in reversed(reading.views) if each.cohort.name != "labelled"]
    blocks = [block for each in compared for block in _against_training(reading, each)]
    details = [block for each in compared for block in _details(reading, each)]
    if reading.before:
        blocks = [recalibration_verdict(reading), *before_and_after_blocks(reading), *blocks]
        details = [*_against_parent(reading.views[0], reading.before.cohort.shift), *details]
    return Section("shift", "Shift", tuple(blocks), tuple(details)) if blocks else None


def _against_training(reading: Reading, view: View) -> list[Block]:
    run, cohort = reading.run, view.cohort
    reference = "the local data" if run.plan.adopted else "the training data"
    blocks: list[Block] = [Heading(f"{view.title} against {reference}"), _verdict(reading, view, reference)]
    if cohort.shift:
        blocks += comparison_blocks(cohort.shift, _rows_of(view, cohort.shift))
    withheld = view.count("withheld")
    were = "was" if 1 in (withheld, view.size) else "were"
    blocks.append(
        Paragraph(
            f"{withheld:,} of {counted(view.size, 'sample')} {were} "
            f"withheld as unlike {reference}. By chance alone, about {share(run.withholding_rate)} of "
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
    return blocks


def _details(reading: Reading, view: View) -> list[Block]:
    blocks = _external_validation(reading, view) if view.has_truth else []
    if shift := view.cohort.shift:
        blocks += [Heading(f"More on the shift test: {view.title.lower()}")]
        blocks += comparison_details(shift, _rows_of(view, shift))
    return blocks


def _against_parent(view: View, shift: Comparison | None) -> list[Block]:
    if shift is None:
        return []
    rows, heading = _rows_of(view, shift), Heading("Local samples against the parent's training data")
    return [heading, *comparison_blocks(shift, rows), *comparison_details(shift, rows)]


def _rows_of(view: View, shift: Comparison) -> Ints:
    """The rows of the samples that the comparison names, which may be a part of the cohort."""
    cohort, rows = view.cohort, view.rows
    if shift.new_samples == cohort.samples:
        return rows
    place = {name: at for at, name in enumerate(cohort.samples)}
    return rows[[place[name] for name in shift.new_samples]]


def _external_validation(reading: Reading, view: View) -> list[Block]:
    blocks: list[Block] = [
        Heading("External validation"),
        Paragraph(coverage_sentence(view)),
        promised_coverage_figure(view, view.sweep),
        view.truth_figure(),
    ]
    if view is not reading.evaluated:  # Otherwise the Coverage section has them.
        blocks += [class_coverage_table(view, "External coverage")]
    return [*blocks, _class_shares(reading.run, view)] if view.by_class else blocks


def _class_shares(run: Run, view: View) -> Table:
    before = dict(zip(run.plan.classes, run.counts.class_patients, strict=True))
    after = {name: figure.patients for name, figure in view.by_class}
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


def _verdict(reading: Reading, view: View, reference: str) -> Notice:
    shift, coverage, level = view.cohort.shift, view.coverage, view.lowest_level
    short = view.has_truth and coverage.high < level
    seen = ""
    if view.has_truth:
        seen = f" Coverage here was {share(coverage.value)} ({interval_words(coverage)})"
        seen += f", clearly below {percent(level)}." if short else "."
        if withheld := covered_by_withholding(view):
            seen += f" That includes {counted(withheld, 'withheld sample')}, for which nothing was ruled out."
    adopt = "“Adopt at a new site”"
    adopt = (
        f"use {adopt} with these samples" if view.has_truth else f"label some local samples and use {adopt}"
    )
    if shift and shift.detected and view.cohort.conditions.same_population.state == "established":
        text = f"{view.cohort.conditions.same_population.text}{seen}"
        return Notice("error" if short else "info", "Verdict: a shift that the guarantee allows for", text)
    if shift and shift.detected:
        step = adopt
        if view.cohort.name == "unlabelled":
            step = "read their answers as hints, and have an expert confirm them"
        elif shift.scale.differs:
            step = f"check the units; then {adopt}"
        text = f"These samples differ from {reference}.{seen} Next step: {step}."
        return Notice("error", f"Verdict: {NOT_VALIDATED.lower()}", text)
    if short:
        text = f"The features show no shift, but the outcome may follow them differently here.{seen}"
        return Notice("error", "Verdict: the coverage falls short", f"{text} Next step: {adopt}.")
    step = "keep checking the coverage" if view.has_truth else "check the coverage"
    step = f"Next step: {step} as true outcomes become known."
    if view.cohort.conditions.same_population.state == "untested" and view.cohort.effective_size is None:
        text = (
            "There are too few patients to clear them together. Each was checked for novelty, which catches "
            "gross shifts but not subtle ones."
        )
        return Notice("info", "Verdict: the cohort was not tested", f"{text}{seen} {step}")
    return Notice("info", "Verdict: no shift was found", f"{NOT_PROOF}{seen} {step}")
