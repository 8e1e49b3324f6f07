"""The Coverage section: how often the regions held the truth, and what they cost."""

import numpy as np

from confomics.analysis.diagnostics import UNEVEN_FIT
from confomics.analysis.evaluation import Evaluation
from confomics.analysis.results import Run
from confomics.findings import counted, listing, percent
from confomics.report import intervals, levels, regions
from confomics.report.document import Block, Heading, Notice, Paragraph, Section, share, table_of
from confomics.report.plain_model import baseline_blocks, plain_model_blocks
from confomics.report.reading import Reading, cohort_adjective, cohort_title, head_count, remembered
from confomics.report.shares import (
    coverage_figure,
    coverage_table,
    covered_by_withholding,
    interval_words,
    overall_and_classes,
)
from confomics.report.summary import NOT_VALIDATED

_MOST_VALUES, _MOST_ANNOTATIONS, _LEAST_PER_VALUE = 20, 6, 4
_MOST_CODES = 8  # An annotation with more numbers than this is a measurement, not a set of groups.
_MOST_CLASSES_IN_GRID, _MOST_CLASSES_IN_COLOUR = 16, 10


def coverage_section(reading: Reading) -> Section:
    evaluation = reading.evaluated
    if evaluation is None:
        blocks: list[Block] = [
            Paragraph(
                "Coverage cannot be measured, because no sample here has a known outcome. Add the outcome to "
                "the sample sheet, even for some of the samples, to check the model on them."
            ),
            *(levels.answers_figure(each) for each in reading.evaluations),
        ]
    else:
        blocks = [
            *_shift_reminder(reading, evaluation),
            *_overall(reading, evaluation),
            *_answers(reading, evaluation),
            *_parts(reading, evaluation),
            *_exchangeability(reading.run),
            Heading("Against a plain model"),
            *plain_model_blocks(reading, evaluation),
            *baseline_blocks(reading, evaluation),
            *_choosing(reading, evaluation),
        ]
    return Section("coverage", "Coverage", tuple(blocks))


def coverage_sentence(evaluation: Evaluation) -> str:
    coverage = evaluation.coverage
    held = (
        "intervals held the true value"
        if evaluation.answers.regions is None
        else "regions held the true class"
    )
    weighted = ", counting each patient once" * (coverage.patients != coverage.samples)
    withheld = covered_by_withholding(evaluation)
    return (
        f"The {held} for {coverage.hits:,} of {counted(coverage.samples, 'sample')}: "
        f"{share(coverage.value)}{weighted} ({interval_words(coverage)})."
    ) + f" That includes {counted(withheld, 'withheld sample')}, for which nothing was ruled out." * bool(
        withheld
    )


def class_coverage_table(reading: Reading, evaluation: Evaluation, title: str = "Coverage") -> Block:
    exact = "The intervals are Clopper–Pearson's." * (not evaluation.cohort.by_construction)
    title += " overall and by class" * reading.has_classes
    heading = "True class" if reading.has_classes else "Samples counted"
    return coverage_table(title, heading, overall_and_classes(evaluation), reading.level, exact)


def _shift_reminder(reading: Reading, evaluation: Evaluation) -> list[Block]:
    if reading.shifted is None:
        return []
    if reading.shifted is evaluation:
        text = "These samples differ from the training data, so no guarantee stands behind these figures."
        return [Notice("warning", NOT_VALIDATED, f"{text} See Shift.")]
    text = (
        "The new samples differ from the training data, and these figures do not carry over to them. See "
        "Shift."
    )
    return [Notice("warning", "Training samples only", text)]


def _overall(reading: Reading, evaluation: Evaluation) -> list[Block]:
    run, cohort = reading.run, evaluation.cohort
    if cohort.name == "new":
        how = "The model has never seen these samples."
    elif run.counts.folds and run.kind == "analysis":
        how = f"Each was answered by a model that had not seen its patient, in {run.counts.folds} folds."
    else:
        how = "Each was answered with its own outcome hidden."
    if cohort.name == "labelled":
        how += " None is withheld, since these samples define what is usual."
    return [
        Paragraph(coverage_sentence(evaluation), "lead"),
        Paragraph(f"These are the {head_count(evaluation, cohort_adjective(run, cohort))}. {how}"),
        levels.calibration_figure(evaluation),
        coverage_figure("Coverage by true class", overall_and_classes(evaluation), reading.level)
        if reading.has_classes
        else intervals.predictions_figure(reading, evaluation),
        class_coverage_table(reading, evaluation),
        *_spread(run, evaluation),
    ]


def _spread(run: Run, evaluation: Evaluation) -> list[Block]:
    if evaluation.cohort.name != "labelled" or evaluation.cohort.by_construction:
        return []
    repeats = evaluation.repeats()
    spreads = []
    if run.counts.folds and run.kind == "analysis":
        spreads.append(("Single folds", np.concatenate([each.by_fold for each in repeats])))
    if len(repeats) > 1:
        spreads.append(("Whole evaluations", np.array([each.coverage.value for each in repeats])))
    if not spreads:
        return []
    header = ["Lowest", "Median", "Highest", "Mean", "SD"]
    rows: list[tuple[float | str, ...]] = [
        (
            name,
            len(values),
            *np.quantile(values, (0, 0.5, 1)),
            values.mean(),
            values.std(ddof=len(values) > 1),
        )
        for name, values in spreads
    ]
    notes = [
        "A fold holds few patients, so its coverage swings by chance: the level is an average, not a floor.",
        "Every other figure in this report is from the first evaluation." * (len(repeats) > 1),
    ]
    return [
        table_of(
            "Spread of the coverage over splits",
            [("Over", "text"), ("Number", "count"), *((name, "share") for name in header)],
            rows,
            notes,
        )
    ]


def _answers(reading: Reading, evaluation: Evaluation) -> list[Block]:
    if not reading.has_classes:
        named = [(cohort_title(reading.run, each.cohort), each) for each in reading.evaluations]
        return [Heading("The intervals"), intervals.widths_table(named)]
    blocks: list[Block] = [Heading("The answers")]
    if (error := evaluation.single_error).samples:
        caveat = (
            "The batch control chosen for this run aims at this share, on average over batches."
            if reading.run.spec.batch_control
            else "The level does not bound this share, since it counts the uncertain samples too."
        )
        blocks.append(
            Paragraph(
                f"Of the {counted(error.samples, 'single answer')}, {error.hits:,} "
                f"{'was' if error.hits == 1 else 'were'} wrong: {share(error.value)} "
                f"({interval_words(error)}). {caveat}"
            )
        )
    blocks.append(regions.answers_by_class_table(evaluation))
    if len(reading.run.plan.classes) <= _MOST_CLASSES_IN_GRID:
        blocks.append(regions.confusion_figure(evaluation))
    if len(reading.run.plan.classes) <= _MOST_CLASSES_IN_COLOUR:
        blocks.append(regions.regions_by_class_figure(evaluation))
    return blocks


def _parts(reading: Reading, evaluation: Evaluation) -> list[Block]:
    size = "region size" if reading.has_classes else "interval width"
    columns, left_out = grouping_columns(reading.run)[evaluation.cohort.name]
    grouped = [(column, evaluation.by_annotation(column)) for column in columns]
    note = "The level is an average over all sizes, and need not hold for each."
    if reading.has_classes:
        note += " A region with every label always covers, and one with none never does."
    blocks: list[Block] = [
        Heading("Parts of the cohort"),
        coverage_figure(f"Coverage by {size}", evaluation.by_size, reading.level, judged=False),
        *(coverage_figure(f"Coverage by {column}", named, reading.level) for column, named in grouped),
        coverage_table(f"Coverage by {size}", size.capitalize(), evaluation.by_size, None, note),
        *(coverage_table(f"Coverage by {column}", column, named, reading.level) for column, named in grouped),
    ]
    if sum(len(named) for _, named in grouped) > 10:
        blocks.append(
            Paragraph("Among many groups, up to one in 40 falls below the level by chance.", "note")
        )
    if left_out:
        blocks.append(Paragraph(f"Not broken down here, for lack of room: {listing(left_out)}.", "note"))
    return blocks


@remembered
def grouping_columns(run: Run) -> dict[str, tuple[list[str], list[str]]]:
    """For each cohort, the annotations to break coverage down by, and those that there is no room for."""
    suspicion = {test.annotation: test.p_value for test in run.exchangeability}
    chosen = {}
    for cohort in run.cohorts:
        most = min(_MOST_VALUES, len(cohort.samples) // _LEAST_PER_VALUE)
        columns = [
            name
            for name, values in cohort.annotations.items()
            if name not in (run.spec.outcome, run.spec.patient, run.spec.group)
            and _is_grouping(set(values), most)
        ]
        columns.sort(key=lambda name: suspicion.get(name, 2.0))
        columns = [name for name in cohort.annotations if name == run.spec.group] + columns
        chosen[str(cohort.name)] = columns[:_MOST_ANNOTATIONS], columns[_MOST_ANNOTATIONS:]
    return chosen


def _is_grouping(values: set[str], most: int) -> bool:
    if not 2 <= len(values) <= most:
        return False
    return len(values) <= _MOST_CODES or any(letter.isalpha() for value in values for letter in value)


def _choosing(reading: Reading, evaluation: Evaluation) -> list[Block]:
    chosen = percent(reading.run.spec.confidence)
    return [
        Heading("Choosing the level"),
        Paragraph(
            f"The level chosen before the run was {chosen}. Reading the run at another one refits nothing."
        ),
        levels.answers_figure(evaluation),
        *([levels.trade_off_figure(evaluation)] if reading.has_classes else []),
        levels.levels_table(reading, evaluation),
    ]


def _exchangeability(run: Run) -> list[Block]:
    if not run.exchangeability:
        return []
    named = [(test.annotation or "Row order", test.p_value) for test in run.exchangeability]
    suspect = [name for name, p_value in named if p_value <= UNEVEN_FIT]
    sentence = (
        f"The model fits some labelled samples worse than others, by {listing(suspect)}. New samples of "
        "just one such kind may be covered less often. If it is a site or a batch, calibrate within it as "
        "a group."
        if suspect
        else (
            "No part of the labelled cohort was found to fit worse than the rest. That is not proof that "
            "none does."
        )
    )
    return [
        Heading("Does the model fit all parts alike?"),
        Paragraph(sentence),
        table_of(
            "Tests of exchangeability",
            [("Samples compared by", "text"), ("p-value", "p"), ("Result", "text")],
            [(name, p, "They differ" if p <= UNEVEN_FIT else "No difference found") for name, p in named],
            [
                "The p-values are adjusted for the number of tests, and show a difference at "
                f"{UNEVEN_FIT:g} or less."
            ],
        ),
    ]
