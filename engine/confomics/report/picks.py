"""Who was picked as likely to have an event, and what may be said of the wrong picks."""

import numpy as np

from confomics.findings import counted, percent
from confomics.report.document import Column, Notice, Paragraph, sentences, share
from confomics.report.kinds.view import View
from confomics.report.reading import Reading


def picks_are_guaranteed(reading: Reading, view: View) -> bool:
    picks = view.pick_event and view.pick_event.picks
    return bool(
        picks and picks.exact and reading.claim(view).guaranteed and reading.claim(view) in reading.claims
    )


def pick_notices(reading: Reading) -> list[Notice]:
    """For the samples that the model never saw or, without any, as a trial on the labelled ones."""
    views = [view for view in reading.views if view.cohort.name != "labelled"] or reading.views
    return [_notice(reading, view) for view in views if view.pick_event]


def _notice(reading: Reading, view: View) -> Notice:
    assert view.pick_event
    event, picks, error = view.pick_event.event, view.pick_event.picks, percent(reading.run.spec.pick_error)
    if picks is None:
        return Notice(
            "warning", "Nobody can be picked", "This model holds no calibration outcomes for that question."
        )
    chosen, checked = picks.chosen, picks.chosen[view.known]
    promise = (
        f"The aim is that at most {error} of the picks are wrong, on average. That is not guaranteed for "
        "these."
    )
    if picks_are_guaranteed(reading, view):
        promise = (
            f"On average at most {error} of the picks are wrong, if at least {share(picks.assumed)} of such "
            "patients have it. State the prevalence if it is lower."
        )
    text = sentences(
        promise,
        f"Of the {checked.sum():,} with a known outcome, {(checked & ~view.pick_event.happened).sum():,} "
        "were wrong."
        if checked.any()
        else "",
        "The Samples table marks them."
        if chosen.any()
        else "Allow more wrong picks, or send a larger batch.",
    )
    everyone = counted(view.size, f"{view.adjective} {view.unit}")
    return Notice("info", f"{chosen.sum():,} of {everyone} picked as likely to have {event.words}", text)


def pick_blocks(view: View, at: int) -> list[Paragraph]:
    if not view.pick_event or not (picks := view.pick_event.picks):
        return []
    verb = "was" if picks.chosen[at] else "was not"
    return [Paragraph(f"Within its batch, it {verb} picked as likely to have {view.pick_event.event.words}.")]


def pick_columns(view: View) -> list[Column]:
    picks = view.pick_event and view.pick_event.picks
    return (
        [Column("picked", np.where(picks.chosen, "yes", "no")), Column("pick_p", picks.p_values, "p", False)]
        if picks
        else []
    )
