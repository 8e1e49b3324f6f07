"""The Performance section: how good a test the answers make, for each cohort with known outcomes."""

import math

from confomics.conformal.diagnostic import Estimate
from confomics.findings import percent
from confomics.report.document import (
    Block,
    Heading,
    KeyFigure,
    KeyFigures,
    Paragraph,
    Section,
    Table,
    p_phrase,
    share,
    show,
    table_of,
    text_table,
)
from confomics.report.event_figures import event_figures
from confomics.report.events import EventReading
from confomics.report.kinds.view import View
from confomics.report.measures import measures_table
from confomics.report.reading import Reading
from confomics.report.state import reminders
from confomics.results.runs import Analysis

_VERDICTS = {
    "useful": "beats",
    "weak": "beats, but by too little to use,",
    "not shown": "is not shown to beat",
}
_CAPPED = (
    "These patients were ranked against each other, which caps their wrong answers by construction, so the "
    "predictive values have no interval. The AUC and the plain model's accuracy are from patients who were "
    "really held out, fold by fold. To test the answers themselves, use “Check on held-out patients”."
)


def performance_section(reading: Reading) -> Section | None:
    """The cohort that the model never saw comes first. Any other is left to the PDF's appendix."""
    views = sorted(
        (view for view in reading.views if view.has_truth), key=lambda view: view is not reading.leading
    )
    if not views:
        return None
    first, *others = (
        [
            *([Heading(view.title)] if len(views) > 1 else []),
            *_as_a_test(view),
            *view.plain_blocks(),
            *(_baseline(reading) if view.cohort.name == "labelled" else []),
        ]
        for view in views
    )
    details = tuple(block for blocks in (views[0].plain_details(), *others) for block in blocks)
    return Section("performance", "Performance", (*reminders(reading, views[0]), *first), details)


def _as_a_test(view: View) -> list[Block]:
    events = sorted(
        (each for each in view.events if each.measurable), key=lambda each: each is not view.focus
    )
    if not events:
        return []
    focus, several = events[0], len(view.events) > 2
    blocks: list[Block] = [
        Paragraph(_sentence(view, focus), "lead"),
        KeyFigures(_key_figures(focus)),
        _every_event_table(view, events) if several else _calls_table(view, focus),
    ]
    if view.cohort.by_construction:
        blocks.append(Paragraph(_CAPPED, "note"))
    return [*blocks, *event_figures(events if several else events[:1])]


def _sentence(view: View, reading: EventReading) -> str:
    (found, missed, _), (alarms, cleared, _) = with_it, without = reading.calls(True), reading.calls(False)
    # Among several classes, a patient who is referred may still have this one ruled out.
    by = ", by single answers alone" if len(view.events) > 2 else ""
    if not found + missed + alarms + cleared:
        return (
            f"At this level, nobody has {reading.event.words} ruled in or out{by}. The model's score ranks "
            f"the {view.unit}s with an AUC of {show(reading.auc.value, 'p')}."
        )
    return (
        f"As a test for {reading.event.words}{by}: of {sum(with_it):,} {view.unit}s with it, {found:,} "
        f"were ruled in and {missed:,} wrongly ruled out; of {sum(without):,} without, {cleared:,} were "
        f"ruled out and {alarms:,} wrongly ruled in."
    )


def _key_figures(reading: EventReading) -> tuple[KeyFigure, ...]:
    found, stated = reading.diagnostics, reading.event.prevalence
    where = f"at {percent(round(stated, 5))} prevalence" if stated else "here"

    def figure(label: str, estimate: Estimate) -> KeyFigure:
        note = f"95% CI {share(estimate.low)} to {share(estimate.high)}"
        if math.isnan(estimate.low):
            note = "nobody got that answer" if math.isnan(estimate.value) else "by construction, not a test"
        return KeyFigure(label, estimate.value, "share", note)

    return (
        figure("Sensitivity", found.sensitivity),
        figure("Specificity", found.specificity),
        figure(f"PPV {where}", found.ppv),
        figure(f"NPV {where}", found.npv),
    )


def _notes(view: View, reading: EventReading) -> list[str]:
    own = f"The predictive values hold where {share(reading.prevalence)} have it, as here."
    return [
        "Sensitivity and specificity count only definite answers as right, and keep the referred in their "
        "denominators. Each patient counts once.",
        "" if reading.event.prevalence else own,
        ""
        if reading.event.prevalence or "prevalence" in view.closed_options
        else "State the prevalence to see them for your own patients.",
    ]


def _calls_table(view: View, reading: EventReading) -> Table:
    header = ("Ruled in", "Ruled out", "Neither")
    rows = [(f"With {reading.event.words}", *reading.calls(True)), ("Without", *reading.calls(False))]
    return table_of(
        "Who was ruled in and out",
        [("Truth", "text"), *((name, "count") for name in header)],
        rows,
        _notes(view, reading),
    )


def _every_event_table(view: View, events: list[EventReading]) -> Table:
    def cells(each: EventReading) -> list[str]:
        found = each.diagnostics
        shares = (found.sensitivity, found.specificity, found.ppv, found.npv)
        return [
            each.event.name,
            share(each.prevalence),
            *(_compact(one) for one in shares),
            f"{show(each.auc.value, 'p')} ({each.auc.low:.2f}–{each.auc.high:.2f})"
            if not math.isnan(each.auc.low)
            else show(each.auc.value, "p"),
        ]

    header = ["Class", "Prevalence", "Sensitivity", "Specificity", "PPV", "NPV", "AUC"]
    return text_table(
        "Each class against the rest, with 95% CI", header, list(map(cells, events)), _notes(view, events[0])
    )


def _compact(estimate: Estimate) -> str:
    value = share(estimate.value)
    return (
        value if math.isnan(estimate.low) else f"{value} ({100 * estimate.low:.0f}–{100 * estimate.high:.0f})"
    )


def _baseline(reading: Reading) -> list[Block]:
    if not isinstance(reading.run, Analysis) or not reading.baseline:
        return []
    compared = reading.run.baseline
    note = (
        f"The plain model {_VERDICTS[compared.verdict]} the one with no features "
        f"({p_phrase(compared.p_value)}). Even that one reaches the level, by ruling little out: coverage "
        "alone does not show that a model is useful."
    )
    named = [("With the features", reading.views[0]), ("With no features", reading.baseline)]
    return [measures_table("With and without the features", "Model", named, [note])]
