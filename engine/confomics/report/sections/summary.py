"""The Summary section: what a reader must know if they read nothing else."""

import math

from confomics.findings import counted, listing, percent
from confomics.report.document import (
    Block,
    KeyFigure,
    KeyFigures,
    Paragraph,
    Section,
    Table,
    notices_of,
    sentences,
    share,
)
from confomics.report.kinds.view import View
from confomics.report.picks import pick_notices
from confomics.report.reading import Reading
from confomics.report.sections.recalibration import before_and_after_table
from confomics.report.sections.samples import samples_table
from confomics.report.sections.sites import sites_figure, sites_sentence
from confomics.report.sections.worth import worth_sentences
from confomics.report.shares import covered_by_withholding, interval_words
from confomics.report.state import (
    STATUS_WORDS,
    level_notices,
    state_notice,
    told_by_state,
    tried_sentence,
    weakness,
    weakness_notices,
)

_FEW_SAMPLES = 12  # Their answers are listed in place of figures.
_HOW_TO_JUDGE = (
    "“By construction” means that this method reaches the level on these samples with any model, good or "
    "bad, so judge the model by how much it rules out. For a check that can fail, hold some patients out."
)


def summary_section(reading: Reading) -> Section:
    view = reading.leading
    claim, conditions = reading.claim(view), view.cohort.conditions
    told = [*told_by_state(claim, conditions), weakness(reading)]
    findings = [finding for finding in reading.findings if finding not in told]
    warnings = [finding for finding in findings if finding.severity != "info"]
    notes = [finding for finding in findings if finding.severity == "info"]
    state = state_notice(
        claim,
        conditions,
        view.why_so_few() or _worst_class(view),
        _size_caution(reading) if claim.guaranteed else "",
        f"See {counted(len(warnings), 'warning')} below." if warnings else "",
    )
    how_to_read = sentences(view.words.how_to_read, _HOW_TO_JUDGE if view.cohort.by_construction else "")
    blocks: list[Block] = [
        *([state] if claim.status == "void" else []),
        *weakness_notices(reading),
        Paragraph(sentences(headline(reading), _panel_sentence(reading)), "lead"),
        KeyFigures(key_figures(view)),
        *([] if claim.status == "void" else [state]),
        *_figures(reading, view),
        *([before_and_after_table(reading)] if reading.before else []),
        *worth_sentences(reading),
        *pick_notices(reading),
        *level_notices(reading),
        *notices_of(warnings),
        *(Paragraph(_other_cohort(reading, other)) for other in reading.views if other is not view),
        *notices_of([finding for finding in notes if finding.settings]),  # Choices that can be overruled.
        Paragraph(sentences(how_to_read, tried_sentence(reading)), "note"),
    ]
    return Section(
        "summary", "Summary", tuple(blocks), tuple(notices_of([one for one in notes if not one.settings]))
    )


def headline(reading: Reading) -> str:
    return sentences(plain_sentence(reading, reading.leading), sites_sentence(reading))


def _panel_sentence(reading: Reading) -> str:
    run = reading.original
    made = run.panel if run.kind == "analysis" else None
    return f"The model is a panel of {counted(len(made.members), 'feature')}." if made else ""


def _size_caution(reading: Reading) -> str:
    """The recommended size is found without the patients who calibrate, and the curve is not."""
    run = reading.original
    if run.kind != "analysis" or not run.panel or len(run.panel.members) == run.panel.curve.recommended:
        return ""
    return "The proof takes the panel's size as fixed beforehand, not picked from a curve of these patients."


def plain_sentence(reading: Reading, view: View) -> str:
    several = len(reading.views) > 1 or reading.run.kind != "analysis"
    everyone = view.head_count(view.adjective if several else "")
    if view.adjective == "held-out":
        holdout, part = reading.run.spec.holdout, percent(reading.run.spec.holdout_share)
        everyone += f" ({holdout.column}: {listing(holdout.values, 3)})" if holdout else f" (a random {part})"
    referred = int(view.referred.sum())
    answered, checked = view.size - referred, int((view.known & ~view.referred).sum())
    wrong = int(view.wrong.sum())
    expert = f" and {referred:,} {'needs' if referred == 1 else 'need'} an expert" if referred else ""
    among = f"the {checked:,} with a known outcome" if checked < answered else f"the {checked:,}"
    check = f"; {wrong:,} of {among} {view.fault(wrong)}" if checked else ""
    if checked == answered == 1:
        check = f"; it {view.fault(1)}" if wrong else "; it held the truth"
    who = f"all {everyone}" if answered == view.size > 1 else f"{answered:,} of {everyone}"
    if answered == view.size == 1:
        who = f"the {everyone.replace('1', 'one', 1)}"
    return f"{reading.at_level(view)}, {who} got {view.got(answered)}{expert}{check}."


def key_figures(view: View) -> tuple[KeyFigure, ...]:
    if not view.has_truth:
        return tuple(view.key_figures())
    if view.count("withheld") == view.size:
        return *view.key_figures(), KeyFigure("Coverage", math.nan, "share", "nobody got an answer")
    # Where withholding makes most of the coverage, that matters more than its interval.
    withheld = covered_by_withholding(view)
    note = (
        f"counting {withheld:,} withheld"
        if 2 * withheld > view.coverage.hits
        else interval_words(view.coverage)
    )
    return *view.key_figures(), KeyFigure("Coverage", view.coverage.value, "share", note)


def _worst_class(view: View) -> str:
    """Where every class reaches its level by construction, it is the one with the fewest right answers."""
    if len(view.by_class) < 2:
        return ""
    levels = view.own_levels()
    if all(one.by_construction and one.value >= levels.get(name, view.level) for name, one in view.by_class):
        right = [
            (name, view.share(~view.referred & ~view.missed, members)) for name, members in view.class_members
        ]
        name, figure = min(right, key=lambda row: row[1].value)
        return f"The hardest class here is “{name}”: {share(figure.value)} got the right single answer."
    name, figure = min(view.by_class, key=lambda row: row[1].value)
    return (
        f"The worst class here is “{name}”: {figure.hits:,} of {figure.samples:,} were covered."
        if figure.value < 1
        else ""
    )


def _other_cohort(reading: Reading, view: View) -> str:
    claim = reading.claim(view)
    doubts = [each.text for each in view.cohort.conditions.in_state("untested")]
    if claim.guaranteed or claim.status == reading.claim(reading.leading).status:
        return plain_sentence(reading, view)
    return sentences(plain_sentence(reading, view), f"{STATUS_WORDS[claim.status]} for these.", *doubts)


def _figures(reading: Reading, view: View) -> list[Block]:
    if reading.run.kind == "prediction" and view.size <= _FEW_SAMPLES:
        table = samples_table(reading)
        return [
            Table("The answers", tuple(column for column in table.columns if column.printed), table.notes)
        ]
    if view.count("withheld") == view.size:  # A plot of perfect coverage would mislead.
        return [view.answers_figure()]
    if sites := sites_figure(reading):  # The pooled coverage flatters a model of several sites.
        return [view.answers_figure(), sites]
    return [view.answers_figure(), view.summary_figure()]
