"""The Summary section: what a reader must know if they read nothing else."""

import math

from confomics.analysis.claims import Claim
from confomics.analysis.evaluation import Evaluation
from confomics.findings import counted, percent
from confomics.report import intervals, levels, regions
from confomics.report.document import (
    Block,
    KeyFigure,
    KeyFigures,
    Notice,
    Paragraph,
    Section,
    Table,
    notices_of,
    number,
)
from confomics.report.reading import Reading, cohort_adjective, head_count, is_shifted, unit
from confomics.report.recalibration import before_and_after_table
from confomics.report.samples import samples_table
from confomics.report.shares import (
    coverage_figure,
    covered_by_withholding,
    interval_words,
    overall_and_classes,
)

NOT_VALIDATED = "Not validated on this cohort"
NO_BETTER = "no better than using no features at all"
_FEW_SAMPLES = 12  # Their answers are listed in place of figures.
_HOW_TO_READ = {
    "classes": (
        "How to read this: each sample gets a region, the labels that could not be ruled out at the chosen "
        "level. One label is a single answer. With several, with none, or if it is unlike the training "
        "data, the sample needs an expert. Coverage is how often the region held the true class."
    ),
    "number": (
        "How to read this: each sample gets an interval, the values that could not be ruled out at the "
        "chosen level. The narrower it is, the more it says. Coverage is how often the interval held the "
        "true value."
    ),
}
_HOW_TO_JUDGE = (
    " “By construction” means that this method reaches the level on these samples with any model, good or "
    "bad, so judge the model by how much it rules out."
)


def summary_section(reading: Reading) -> Section:
    opening, told = _opening(reading)
    leading = reading.shifted or reading.evaluations[0]
    findings = notices_of([finding for finding in reading.findings if finding.code not in told])
    blocks: list[Block] = [
        *opening,
        Paragraph(plain_sentence(reading, leading), "lead"),
        KeyFigures(key_figures(leading)),
        *(Paragraph(plain_sentence(reading, each)) for each in reading.evaluations if each is not leading),
        *map(claim_notice, _claims_to_add(reading)),
        *level_notices(reading),
        *(notice for notice in findings if notice.tone != "info"),
        *([before_and_after_table(reading)] if reading.before else []),
        *_figures(reading, leading),
        *(notice for notice in findings if notice.tone == "info"),
        Paragraph(
            _HOW_TO_READ[reading.run.plan.task] + _HOW_TO_JUDGE * leading.cohort.by_construction, "note"
        ),
    ]
    return Section("summary", "Summary", tuple(blocks))


def plain_sentence(reading: Reading, evaluation: Evaluation) -> str:
    several = len(reading.evaluations) > 1 or reading.run.kind != "analysis"
    everyone = head_count(evaluation, cohort_adjective(reading.run, evaluation.cohort) * several)
    referred = int(evaluation.referred.sum())
    answered = evaluation.size - referred
    checked = int((evaluation.known & ~evaluation.referred).sum())
    wrong = int((evaluation.missed & ~evaluation.referred).sum())
    expert = f" and {referred:,} {'needs' if referred == 1 else 'need'} an expert" * bool(referred)
    if reading.has_classes:
        got, fault = "a single answer", "was wrong" if wrong == 1 else "were wrong"
    else:
        got, fault = "an interval" if answered else "a bounded interval", "missed the true value"
        if math.isfinite(evaluation.median_width):
            got += f" (typically {number(evaluation.median_width)} wide)"
    among = f"the {checked:,}" + " with a known outcome" * (checked < answered)
    check = f"; {wrong:,} of {among} {fault}" * bool(checked)
    if checked == answered == 1:
        check = f"; it {fault}" if wrong else "; it held the truth"
    who = f"all {everyone}" if answered == evaluation.size > 1 else f"{answered:,} of {everyone}"
    return f"{reading.at_level(evaluation.cohort)}, {who} got {got}{expert}{check}."


def key_figures(evaluation: Evaluation) -> tuple[KeyFigure, ...]:
    of_all = f"of {counted(evaluation.size, unit(evaluation))}"
    referred = int(evaluation.referred.sum())
    classes = evaluation.answers.regions is not None
    if classes:
        single = evaluation.count("single")
        reasons = {"uncertain": "uncertain", "none": "fit no label", "withheld": "withheld"}
        why = {name: evaluation.count(kind) for kind, name in reasons.items()}
        first = KeyFigure("Single answers", single / evaluation.size, "share", f"{single:,} {of_all}")
    else:
        withheld = evaluation.count("withheld")
        why = {"withheld": withheld, "unbounded": referred - withheld}
        first = KeyFigure("Median width", evaluation.median_width, "number", "in the outcome's own units")
    parts = [
        f"all {name}" if count == referred > 1 else f"{count:,} {name}"
        for name, count in why.items()
        if count
    ]
    figures = [first, KeyFigure("Need an expert", referred, "count", ", ".join(parts) or of_all)]
    if not evaluation.has_truth:
        return tuple(figures)
    coverage = KeyFigure("Coverage", evaluation.coverage.value, "share", _coverage_note(evaluation))
    if classes:
        error, errors = evaluation.single_error, evaluation.plain_classes.errors
        note = f"{errors:,} if forced to answer all"
        return (*figures, KeyFigure("Wrong single answers", error.hits, "count", note), coverage)
    if not referred:
        figures[1] = KeyFigure("Missed", int(evaluation.missed.sum()), "count", "true values outside")
    plain = evaluation.plain_number
    if math.isnan(plain.log_r2):
        return (
            *figures,
            KeyFigure("Plain model's R²", plain.r2, "number", f"RMSE {number(plain.rmse)}"),
            coverage,
        )
    return (*figures, KeyFigure("Plain model's R²", plain.log_r2, "number", "on the log scale"), coverage)


def _coverage_note(evaluation: Evaluation) -> str:
    """Where withholding makes most of the coverage, that matters more than its interval."""
    withheld = covered_by_withholding(evaluation)
    if 2 * withheld > evaluation.coverage.hits:
        return f"counting {withheld:,} withheld"
    return interval_words(evaluation.coverage)


def claim_notice(claim: Claim) -> Notice:
    return (
        Notice("good", "Guarantee", claim.text)
        if claim.guaranteed
        else Notice("warning", "Not guaranteed", claim.text)
    )


def level_notices(reading: Reading) -> list[Notice]:
    chosen = reading.run.spec.confidence
    if reading.level == chosen:
        return []
    text = f"The level chosen before the run was {percent(chosen)}. Report both, if you report this one."
    return [Notice("info", f"Read at {percent(reading.level)}", text)]


def is_useless(reading: Reading) -> bool:
    baseline = reading.run.baseline
    return any(each.code == "no-better-than-baseline" for each in reading.findings) or bool(
        baseline and not baseline.beaten
    )


def _opening(reading: Reading) -> tuple[list[Notice], set[str]]:
    """What must be said before any figure, and the codes of the findings that it tells."""
    useless, shifted = is_useless(reading), bool(reading.shifted)
    codes = {"shift-detected": shifted, "no-better-than-baseline": useless}
    told = {code for code, holds in codes.items() if holds}
    title = NOT_VALIDATED + f", and {NO_BETTER}" * useless if shifted else NO_BETTER.capitalize()
    text = "\n".join(str(finding) for finding in reading.findings if finding.code in told)
    return [Notice("error", title, text)] * bool(told), told


def _claims_to_add(reading: Reading) -> list[Claim]:
    """Without those that a finding of a shift has made already, or that a longer one repeats."""
    told = {
        reading.claim(cohort)
        for cohort in reading.run.cohorts
        if is_shifted(cohort) and cohort.effective_size is None
    }
    claims = [claim for claim in reading.claims if claim not in told]
    return [
        one for one in claims if not any(other != one and other.text.startswith(one.text) for other in claims)
    ]


def _figures(reading: Reading, evaluation: Evaluation) -> list[Block]:
    """Coverage that holds by construction is no evidence, so gets no figure here."""
    classes = reading.has_classes
    if reading.run.kind == "prediction" and evaluation.size <= _FEW_SAMPLES:
        table = samples_table(reading)
        return [
            Table("The answers", tuple(column for column in table.columns if column.printed), table.notes)
        ]
    if classes:
        first = regions.region_counts_figure(evaluation, "Regions given")
    else:
        title = "Intervals against true values" if evaluation.has_truth else "Intervals"
        first = intervals.intervals_figure(reading, evaluation, title)
    if not evaluation.has_truth:
        return [first, levels.answers_figure(evaluation)]
    if evaluation.cohort.by_construction:
        return [first, levels.trade_off_figure(evaluation) if classes else levels.answers_figure(evaluation)]
    if evaluation.count("withheld") == evaluation.size:  # A plot of perfect coverage would mislead.
        return [first]
    if not classes:
        return [first, levels.calibration_figure(evaluation)]
    caption = "An interval wholly left of the dashed line falls short."
    return [first, coverage_figure("Coverage", overall_and_classes(evaluation), reading.level, caption)]
