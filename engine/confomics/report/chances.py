"""Each sample's range of probability for an event."""

import numpy as np

from confomics.report.document import (
    Block,
    Column,
    ForestRow,
    Mark,
    Paragraph,
    forest_plot,
    sentences,
    share,
    share_axis,
)
from confomics.report.events import EventReading
from confomics.report.kinds.view import View


def chance_columns(view: View, printed: EventReading | None = None) -> list[Column]:
    """Blank where no held-out outcomes can calibrate them."""
    blank = np.full(view.size, np.nan)
    return [
        Column(f"{end}({each.event.name})", getattr(each.range, end, blank), "p", each is printed)
        for each in view.events
        for end in ("low", "high")
    ]


def chance_blocks(view: View, at: int) -> tuple[list[Block], list[Block]]:
    """A sentence on the likeliest event, and a figure of the first few."""
    events = [each for each in view.sample_events(at) if each.range]
    if not events or view.cohort.withheld[at]:
        return [], []
    rows = [
        ForestRow(each.event.name, found.merged[at], found.low[at], found.high[at], Mark("Range"))
        for each in events
        if (found := each.range)
    ]
    first, row = events[0], rows[0]
    sentence = (
        f"The chance of {first.event.words} is {share(row.low)} to {share(row.high)}, {first.range_holds}."
    )
    caption = sentences(
        "Venn-Abers ranges: wide where few patients had such a score. They are no confidence intervals.",
        "" if first.range_is_exact else "These rest on cross-validation, so are approximate.",
    )
    return [Paragraph(sentence)], [
        forest_plot("Probability", rows, share_axis("Probability"), caption=caption)
    ]
