"""A number: each sample's answer is an interval."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from confomics.arrays import Bools, Floats
from confomics.caching import cached
from confomics.conformal.metrics import r_squared, root_mean_square_error
from confomics.outcomes.number import Number, NumberEvidence
from confomics.report.document import (
    Axis,
    Block,
    Column,
    Figure,
    KeyFigure,
    Line,
    Paragraph,
    Rule,
    marker,
    number,
    show,
    table_of,
)
from confomics.report.events import Event, EventReading
from confomics.report.groups import Parts
from confomics.report.kinds import intervals
from confomics.report.kinds.view import Measure, View, Words
from confomics.report.levels import LEVEL_AXIS

_USUAL_DIGITS = 4
_BY_PREDICTION = {"Lowest tenth": 0.1, "Low": 0.35, "Middle": 0.65, "High": 0.9, "Top tenth": 1.0}
_WIDTHS = {"Narrowest": 0, "Lower quartile": 0.25, "Median": 0.5, "Upper quartile": 0.75, "Widest": 1}


class NumberView(View):
    answer_kinds: ClassVar = ("interval", "withheld")
    cost: ClassVar = "Median width"
    words: ClassVar = Words(
        answer="interval",
        truth="value",
        size="interval width",
        useful="narrow intervals",
        output="an interval",
        how_to_read="Each sample gets an interval, the values that could not be ruled out at the chosen "
        "level. The narrower it is, the more it says. Coverage is how often the interval held the true "
        "value.",
        table_note="A small novelty p-value means that the sample is unlike the training data.",
    )

    @property
    def outcome(self) -> Number:
        assert isinstance(self.run.plan.outcome, Number)
        return self.run.plan.outcome

    @cached
    def bounds(self) -> tuple[Floats, Floats]:
        assert self.answers.lower is not None and self.answers.upper is not None
        return self.answers.lower, self.answers.upper

    @cached
    def widths(self) -> Floats:
        return self.bounds[1] - self.bounds[0]

    @property
    def referred(self) -> Bools:
        """An interval that holds every possible value says nothing."""
        everything = (self.bounds[0] <= self.outcome.lowest) & (self.bounds[1] >= self.outcome.highest)
        return everything | np.isinf(self.widths)

    def width_quantile(self, share: float) -> float:
        """Of the samples that were answered. An unbounded interval counts as infinitely wide."""
        widths = self.widths[~self.of_kind("withheld")]
        if not len(widths):
            return math.nan
        nearest = float(np.quantile(widths, share, method="higher"))
        return nearest if math.isinf(nearest) else float(np.quantile(np.minimum(widths, nearest), share))

    @cached
    def median_width(self) -> float:
        return self.width_quantile(0.5)

    @cached
    def plain(self) -> dict[str, float]:
        """The plain model's errors. `log_r2` is NaN unless a log scale was modelled."""
        predicted, truth = self.evidence.plain[self.known], self.cohort.truth[self.known]
        if not len(truth):
            return dict.fromkeys(("r2", "rmse", "median_error", "log_r2"), math.nan)
        log_r2, offset = math.nan, float(self.outcome.scale == "log1p")
        if self.outcome.scale != "plain" and min(predicted.min(), truth.min()) + offset > 0:
            log_r2 = r_squared(np.log(predicted + offset), np.log(truth + offset))
        return {
            "r2": r_squared(predicted, truth),
            "rmse": root_mean_square_error(predicted, truth),
            "median_error": float(np.median(np.abs(predicted - truth))),
            "log_r2": log_r2,
        }

    @cached
    def digits(self) -> int:
        """Enough significant digits to tell the ends of a typical interval apart."""
        evidence = self.run.cohorts[0].evidence
        assert isinstance(evidence, NumberEvidence)
        size, width = (
            np.median(np.abs(evidence.plain)),
            np.median(evidence.upper[:, 0] - evidence.lower[:, 0]),
        )
        return (
            int(np.clip(np.log10(size / width) + 3, _USUAL_DIGITS, 12)) if 0 < width < size else _USUAL_DIGITS
        )

    def got(self, answered: int) -> str:
        got = "an interval" if answered else "a bounded interval"
        return (
            f"{got} (typically {number(self.median_width)} wide)"
            if answered and math.isfinite(self.median_width)
            else got
        )

    def fault(self, count: int) -> str:
        return "missed the true value"

    def key_figures(self) -> list[KeyFigure]:
        width = KeyFigure("Median width", self.median_width, "number", "in the outcome's own units")
        second = self.referrals({"unbounded": int(self.referred.sum()) - self.count("withheld")})
        if not self.has_truth:
            return [width, second]
        if not self.referred.any():
            note = "fixed by construction" if self.cohort.by_construction else "true values outside"
            second = KeyFigure("Missed", int(self.missed.sum()), "count", note)
        fit = KeyFigure("Plain model's R²", self.plain["r2"], "number", f"RMSE {number(self.plain['rmse'])}")
        if not math.isnan(self.plain["log_r2"]):
            fit = replace(fit, value=self.plain["log_r2"], note="on the log scale")
        return [width, second, fit]

    def measures(self) -> list[Measure]:
        return [
            Measure(self.cost, "number", self.median_width),
            Measure("Missed", "count", int(self.missed.sum()) if self.has_truth else math.nan),
            Measure("Withheld", "count", self.count("withheld")),
        ]

    def plain_measures(self) -> list[Measure]:
        return [
            Measure("Plain R²", "number", self.plain["r2"]),
            Measure("Plain RMSE", "number", self.plain["rmse"]),
        ]

    def record(self) -> dict[str, Any]:
        return {"median_width": self.median_width} | ({"plain_model": self.plain} if self.has_truth else {})

    def answers_figure(self, title: str = "") -> Figure:
        usual = "Intervals against true values" if self.has_truth else "Intervals"
        return intervals.intervals_figure(self, self.outcome.scale, title or usual)

    def truth_figure(self) -> Figure:
        return intervals.predictions_figure(self, self.outcome.scale)

    def level_figures(self) -> list[Figure]:
        widths = Line(self.sweep.levels, self.sweep[self.cost], "accent")
        layers = (Rule(self.level, "muted", dash="dotted"), widths, marker(self.level, self.median_width))
        caption = "More confidence costs wider intervals, and in the end unbounded ones."
        return [Figure("Width at each level", LEVEL_AXIS, self.cost_axis([self]), layers, caption)]

    @classmethod
    def cost_axis(cls, views: Sequence[View]) -> Axis:
        """A skewed outcome's widths soar at the top levels, and would flatten the rest of the curve."""
        usual = np.concatenate(
            [each.sweep[cls.cost][each.sweep.levels <= max(0.95, each.level)] for each in views]
        )
        return Axis(cls.cost, limits=(0, 1.6 * float(usual[np.isfinite(usual)].max(initial=0))))

    def answer_blocks(self) -> list[Block]:
        return [
            table_of(
                "Widths of the intervals",
                [("Cohort", "text"), *((name, "number") for name in _WIDTHS), ("Withheld", "count")],
                [(self.title, *map(self.width_quantile, _WIDTHS.values()), self.count("withheld"))],
                [
                    "In the outcome's own units. A withheld sample's interval holds every value, and is "
                    "left out."
                ],
            )
        ]

    def plain_blocks(self) -> list[Block]:
        plain = {name: show(value, "number") for name, value in self.plain.items()}
        logged = "" if math.isnan(self.plain["log_r2"]) else f", or {plain['log_r2']} on the log scale"
        return [
            self.truth_figure(),
            self.level_figures()[0],
            Paragraph(
                "The plain model gives one number and no interval. On samples that it had not seen, its R² "
                f"was {plain['r2']}{logged}, and its RMSE {plain['rmse']}. Half of its predictions were off "
                f"by more than {plain['median_error']}."
            ),
        ]

    def sizes(self) -> Parts:
        bounded, unbounded = self.known & ~self.referred, self.referred & ~self.of_kind("withheld")
        if not bounded.any():
            return [("Unbounded", unbounded)]
        fraction, exponent = np.frexp(self.widths)  # Equal widths differ in their last digits.
        widths = np.ldexp(fraction.round(7), exponent)
        low, high = np.quantile(widths[bounded], (1 / 3, 2 / 3))
        if np.isclose(low, high, rtol=1e-4):
            return [("Bounded", bounded), ("Unbounded", unbounded)]
        return [
            ("Narrowest third", bounded & (widths <= low)),
            ("Middle third", bounded & (widths > low) & (widths <= high)),
            ("Widest third", bounded & (widths > high)),
            ("Unbounded", unbounded),
        ]

    def predicted_parts(self) -> Parts:
        plain = self.evidence.plain
        part = np.searchsorted(np.quantile(plain[self.known], list(_BY_PREDICTION.values())), plain)
        return [(name, part == at) for at, name in enumerate(_BY_PREDICTION)]

    def outcome_order(self) -> tuple[Floats, Sequence[str]]:
        return self.cohort.truth if self.known.all() else self.answers.prediction, ()

    def outcome_parts(self) -> Parts:
        if not self.has_truth:
            return []
        third = np.searchsorted(np.quantile(self.cohort.truth[self.known], (1 / 3, 2 / 3)), self.cohort.truth)
        names = ("Low", "Middle", "High")
        return [(name, among) for at, name in enumerate(names) if (among := self.known & (third == at)).any()]

    def explained(self, at: int, outputs: int) -> tuple[Floats, str, tuple[str, str]]:
        forms = {"plain": "{}", "log": "log({})", "log1p": "log(1 + {})"}
        return (
            np.ones(1),
            f"Predicted {forms[self.outcome.scale].format(self.run.spec.outcome)}",
            ("Raises it", "Lowers it"),
        )

    def make_events(self) -> list[Event]:
        threshold, held_out = self.run.spec.threshold, self.run.held_out
        if threshold is None:
            return []
        if held_out and held_out.threshold not in (None, threshold):
            held_out = None  # A model without its patients' data knows only the sides of its own threshold.
        lower, upper = self.bounds
        above = f"above {threshold:.12g}"
        return [
            Event(
                above,
                f"a value {above}",
                np.positive,
                lambda truth: truth > threshold,
                lower > threshold,
                upper <= threshold,
                held_out,
            )
        ]

    @cached
    def pick_event(self) -> EventReading | None:
        if not self.run.spec.pick or not self.events:
            return None
        if self.run.spec.pick == "above":
            return self.events[0]
        above = self.events[0].event
        name = f"at most {self.run.spec.threshold:.12g}"
        below = Event(
            name,
            f"a value of {name}",
            np.negative,
            lambda truth: ~above.happened(truth),
            above.ruled_out,
            above.ruled_in,
            above.held_out,
        )
        return EventReading(self, below)

    def _column(self, name: str, values: Floats) -> Column:
        return Column(name, values, "number", digits=self.digits)

    def answer_columns(self) -> list[Column]:
        return [self._column("Lower", self.bounds[0]), self._column("Upper", self.bounds[1])]

    def truth_column(self) -> Column:
        return self._column("True value", self.cohort.truth)

    def predictions(self) -> Column:
        return self._column("Best guess", self.answers.prediction)

    def csv_columns(self) -> list[Column]:
        return [self._column("lower", self.bounds[0]), self._column("upper", self.bounds[1])]

    def score_columns(self) -> list[Column]:
        return [Column("score", self.evidence.plain, "number", False, digits=self.digits)]

    def sample_sentence(self, at: int) -> str:
        lower, upper = (show(bound[at], "number", self.digits) for bound in self.bounds)
        text = f"the interval runs from {lower} to {upper}."
        return f"{text} It rules nothing out, so the sample needs an expert." if self.referred[at] else text

    def sample_figures(self, at: int) -> list[KeyFigure]:
        return [KeyFigure("Best guess", float(self.answers.prediction[at]), "number", digits=self.digits)]
