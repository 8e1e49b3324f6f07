"""The Coverage section: how often the answers held the truth, for whom, and at what cost."""

import numpy as np

from confomics.conformal.own_coverage import coverage_quantile, patients_to_narrow
from confomics.findings import counted, listing, percent
from confomics.report.document import (
    Block,
    Format,
    Paragraph,
    Section,
    Table,
    sentences,
    share,
    table_of,
)
from confomics.report.groups import SMALL_GROUPS_NOTE
from confomics.report.kinds.view import View
from confomics.report.levels import promised_coverage_figure
from confomics.report.reading import Reading
from confomics.report.shares import (
    coverage_figure,
    coverage_table,
    covered_by_withholding,
    interval_words,
    overall_and_classes,
)
from confomics.report.state import reminders
from confomics.results.runs import Analysis, Run
from confomics.workflows.diagnostics import UNEVEN_FIT

_TABLED_LEVELS = (0.7, 0.8, 0.85, 0.9, 0.95, 0.99)
_MOST_POOLS = 12


def coverage_section(reading: Reading) -> Section:
    view = reading.evaluated
    if view is None:
        text = (
            "Coverage cannot be measured, because no sample here has a known outcome. Add the outcome to "
            "the sample sheet, even for some of the samples, to check the model on them."
        )
        return Section(
            "coverage",
            "Coverage",
            (Paragraph(text), *reading.leading.level_figures()),
            tuple(_own_coverage(reading)),
        )
    grouped = [(f"Coverage by {column}", column, named) for column, named in view.by_chosen_columns.items()]
    own = view.row_levels()
    others = [
        f"{one.title}: {coverage_sentence(one)}" for one in reading.views if one.has_truth and one is not view
    ]
    blocks = [
        *reminders(reading, view),
        Paragraph(coverage_sentence(view), "lead"),
        Paragraph(sentences(_how_answered(reading.run, view), *others)),
        promised_coverage_figure(view, view.sweep),
        coverage_figure(
            "Coverage by best guess",
            view.by_prediction,
            view.lowest_level,
            "The level need not hold for each.",
            dict.fromkeys(dict(view.by_prediction), 0),
        ),
        class_coverage_table(view),
        *(
            coverage_figure(title, named, None if own else view.level, SMALL_GROUPS_NOTE)
            for title, _, named in grouped
        ),
    ]
    size, average = view.words.size, "The level is an average over all of these, and need not hold for each."
    details = [
        *_own_coverage(reading),
        *view.answer_blocks(),
        coverage_table(f"Coverage by {size}", size.capitalize(), view.by_size, None, average),
        coverage_table("Coverage by best guess", "Best guess", view.by_prediction, None, average),
        *(
            coverage_table(title, column, named, view.lowest_level, SMALL_GROUPS_NOTE)
            for title, column, named in grouped
        ),
        *_spread(reading, view),
        *_exchangeability(reading.run),
        *view.level_figures(),
        _levels_table(reading, view),
    ]
    return Section("coverage", "Coverage", tuple(blocks), tuple(details))


def coverage_sentence(view: View) -> str:
    coverage, withheld = view.coverage, covered_by_withholding(view)
    weighted = ", counting each patient once" if coverage.patients != coverage.samples else ""
    return sentences(
        f"The {view.words.answer}s held the true {view.words.truth} for {coverage.hits:,} of "
        f"{counted(coverage.samples, 'sample')}: {share(coverage.value)}{weighted} "
        f"({interval_words(coverage)}).",
        f"That includes {counted(withheld, 'withheld sample')}, for which nothing was ruled out."
        if withheld
        else "",
    )


def class_coverage_table(view: View, title: str = "Coverage") -> Table:
    note = "" if view.cohort.by_construction else "The intervals are Clopper–Pearson's."
    title, heading = (
        (f"{title} overall and by class", "True class") if view.by_class else (title, "Samples counted")
    )
    return coverage_table(title, heading, overall_and_classes(view), view.level, note, view.row_levels())


def _how_answered(run: Run, view: View) -> str:
    these = f"These are the {view.head_count(view.adjective)}."
    if not view.known.all():
        these = f"These are those of the {view.head_count(view.adjective)} whose {view.words.truth} is known."
    if view.cohort.name != "labelled":
        return f"{these} The model has never seen them."
    how = "Each was answered with its own outcome hidden."
    if run.counts.folds and isinstance(run, Analysis):
        how = f"Each was answered by a model that had not seen its patient, in {run.counts.folds} folds."
    return f"{these} {how} None is withheld, since these samples define what is usual."


def _own_coverage(reading: Reading) -> list[Block]:
    plan, own = reading.run.plan, reading.views[0].own_levels()
    pools = sorted(
        (pool for pool in reading.run.counts.pools if pool.calibrating), key=lambda pool: pool.calibrating
    )
    rows = []
    for pool in pools[:_MOST_POOLS]:
        level = own.get(pool.name, reading.level)
        low, high = (coverage_quantile(pool.calibrating, level, tail) for tail in (0.05, 0.95))
        if low < 1:
            more = patients_to_narrow(pool.calibrating, level) - pool.calibrating
            rows.append((pool.name or "Everyone", level, pool.calibrating, low, high, more))
    if not rows:
        return []
    exact = plan.adopted or not reading.run.counts.fitting_patients or not plan.method.everyone_calibrates
    notes = [
        "The level is an average over all the cohorts that could have calibrated a model. Nine in ten of "
        "those models have a coverage within this range.",
        "" if exact else "The law is proven for inductive models, and is only a guide for this one.",
    ]
    header: list[tuple[str, Format]] = [
        ("Among", "text"),
        ("Level", "share"),
        ("Calibrating patients", "count"),
        ("Likely from", "share"),
        ("to", "share"),
        ("More patients to halve the shortfall", "count"),
    ]
    return [table_of("How far this one model may lie from its level", header, rows, notes)]


def _spread(reading: Reading, view: View) -> list[Block]:
    if view.cohort.name != "labelled" or view.cohort.by_construction or not isinstance(reading.run, Analysis):
        return []
    repeats = [view, *reading.repeats]
    spreads = [("Single folds", np.concatenate([each.by_fold for each in repeats]))]
    if reading.repeats:
        spreads.append(("Whole evaluations", np.array([each.coverage.value for each in repeats])))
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
        "Every other figure in this report is from the first evaluation." if reading.repeats else "",
    ]
    shares = ("Lowest", "Median", "Highest", "Mean", "SD")
    return [
        table_of(
            "Spread of the coverage over splits",
            [("Over", "text"), ("Number", "count"), *((name, "share") for name in shares)],
            rows,
            notes,
        )
    ]


def _levels_table(reading: Reading, view: View) -> Table:
    chosen, listed = reading.original.spec.confidence, view.measures()
    levels = sorted({*_TABLED_LEVELS, chosen, reading.level}.intersection(view.sweep.at))
    rows: list[tuple[float | str, ...]] = [
        (
            f"{percent(level)} (chosen before the run)" if level == chosen else percent(level),
            view.sweep.at[level].coverage.value,
            *(view.sweep.at[level].figures[measure.label] for measure in listed),
        )
        for level in levels
    ]
    return table_of(
        "The usual levels compared",
        [("Level", "text"), ("Coverage", "share"), *((measure.label, measure.format) for measure in listed)],
        rows,
        [
            "Choose a level for what an error and a referral would cost. One that is picked because it looks "
            "best in this table will look less good on new patients.",
            "The coverage is by construction, not a test." if view.cohort.by_construction else "",
        ],
        marked=[] if view.own_levels() else [levels.index(reading.level)],
    )


def _exchangeability(run: Run) -> list[Block]:
    if not isinstance(run, Analysis) or not run.exchangeability:
        return []
    named = [(test.annotation or "Row order", test.p_value) for test in run.exchangeability]
    sentence = (
        "No part of the labelled cohort was found to fit worse than the rest. That is not proof that none "
        "does."
    )
    if suspect := [name for name, p_value in named if p_value <= UNEVEN_FIT]:
        sentence = (
            f"The model fits some labelled samples worse than others, by {listing(suspect)}. New samples of "
            "just one such kind may be covered less often. If it is a site or a batch, calibrate within it "
            "as a group."
        )
    return [
        table_of(
            "Does the model fit all parts alike?",
            [("Samples compared by", "text"), ("p-value", "p"), ("Result", "text")],
            [(name, p, "They differ" if p <= UNEVEN_FIT else "No difference found") for name, p in named],
            [
                sentence,
                "The p-values are adjusted for the number of tests, and show a difference at "
                f"{UNEVEN_FIT:g} or less.",
            ],
        )
    ]
