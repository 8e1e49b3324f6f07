"""The curves of a diagnostic test, for one event."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from confomics.conformal.curves import calibration_bins, net_benefit, roc
from confomics.report.document import (
    Axis,
    Choices,
    Figure,
    Layer,
    Points,
    Ranges,
    Rule,
    curve,
    diagonal,
    marker,
    sentences,
    share,
    share_axis,
    show,
    with_interval,
)
from confomics.report.events import EventReading

_THRESHOLDS = np.arange(1, 100) / 100


def event_figures(events: Sequence[EventReading]) -> list[Figure]:
    """Of the first event. On screen, each figure can turn to the others."""

    def first(make: Callable[[EventReading], Figure]) -> Figure:
        choices = Choices([each.event.name for each in events], lambda at: make(events[at]))
        return replace(make(events[0]), choices=choices)

    with_chances = [calibration_figure, decision_figure] if events[0].chances is not None else []
    return list(map(first, [roc_figure, precision_figure, *with_chances]))


def _operating_points(
    reading: EventReading, height: Callable[[float, float], tuple[float, float]]
) -> list[Layer]:
    (true_in, false_in), (true_kept, false_kept) = reading.operating_points
    return [
        marker(*height(true_in, false_in), "Ruled in", "wrong", "triangle"),
        marker(*height(true_kept, false_kept), "Not ruled out", "text", "square"),
    ]


def roc_figure(reading: EventReading) -> Figure:
    found, area = reading.roc, reading.auc
    layers = (
        diagonal(),
        curve(found.false_positive, found.true_positive, "accent", "Score"),
        *_operating_points(reading, lambda true, false: (false, true)),
    )
    caption = (
        f"The AUC is {with_interval(area.value, area.low, area.high, 'p')}. The patients between the two "
        "marks go to an expert."
    )
    across, up = share_axis("False positives (1 − specificity)"), share_axis("True positives (sensitivity)")
    return Figure(f"ROC curve: {reading.event.name}", across, up, layers, caption)


def precision_figure(reading: EventReading) -> Figure:
    found, prevalence = reading.roc, reading.prevalence

    def point(true: float, false: float) -> tuple[float, float]:
        return true, prevalence * true / ((prevalence * true + (1 - prevalence) * false) or np.nan)

    layers = (
        Rule(prevalence, "muted", lying=True),
        curve(found.true_positive[1:], found.precision(prevalence), "accent", "Score"),
        *_operating_points(reading, point),
    )
    caption = f"At a prevalence of {share(prevalence)}, which is the dashed line."
    across, up = share_axis("Recall (sensitivity)"), share_axis("Precision (PPV)")
    return Figure(f"Precision and recall: {reading.event.name}", across, up, layers, caption)


def calibration_figure(reading: EventReading) -> Figure:
    assert reading.chances is not None
    bins = calibration_bins(reading.chances, reading.happened, reading.patients)
    stated, seen, low, high = np.array([(mean, found.value, found.low, found.high) for mean, found in bins]).T
    layers = (
        diagonal(),
        Ranges(stated, low, high, "accent", standing=True),
        Points(stated, seen, "accent", "Patients, with 95% CI"),
    )
    caption = sentences(
        "Probabilities are right where the points lie on the dashed line.",
        f"The Brier score is {show(reading.brier, 'p')}; lower is better.",
        "They are taken at the prevalence of the calibration patients here."
        if reading.event.prevalence
        else "",
    )
    return Figure(
        f"Calibration: {reading.event.name}",
        share_axis("Stated probability"),
        share_axis("Observed share"),
        layers,
        caption,
    )


def decision_figure(reading: EventReading) -> Figure:
    assert reading.range is not None
    prevalence = reading.prevalence
    thresholds = _THRESHOLDS * min(1, 5 * prevalence)
    chances = reading.range.merged[reading.known]
    ours = roc(chances, reading.happened, reading.patients).net_benefit(thresholds, prevalence)
    layers = (
        Rule(0, "muted", "Act on nobody", "dotted", lying=True),
        curve(thresholds, net_benefit(1, 1, thresholds, prevalence), "muted", "On everyone", "dashed"),
        curve(thresholds, ours, "accent", "By the model"),
    )
    caption = (
        f"The model helps where its curve lies above both others. At a prevalence of {share(prevalence)}; "
        "net benefit is true positives for each patient, less the weighted false ones."
    )
    up = Axis("Net benefit", limits=(-0.15 * prevalence, 1.08 * prevalence))
    return Figure(
        f"Decision curve: {reading.event.name}",
        Axis("Probability at which you would act", "share"),
        up,
        layers,
        caption,
    )
