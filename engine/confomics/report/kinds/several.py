"""Several numbers: each sample has intervals that hold together, and a set that holds its best outcome."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from confomics.arrays import Bools, Floats, Ints
from confomics.caching import cached
from confomics.conformal.metrics import Share
from confomics.findings import counted, percent
from confomics.outcomes.evidence import Evidence
from confomics.outcomes.predictable import FALSE_DISCOVERY, Predictable
from confomics.outcomes.scale import Scale
from confomics.outcomes.several import Several, SeveralAnswers, SeveralEvidence
from confomics.report.document import (
    Axis,
    Bars,
    Block,
    Column,
    Figure,
    ForestRow,
    KeyFigure,
    Layer,
    Mark,
    Paragraph,
    Points,
    Ranges,
    Rule,
    Table,
    forest_plot,
    number,
    share,
    table_from,
)
from confomics.report.events import Event
from confomics.report.export.records import share_record
from confomics.report.groups import Parts, as_objects
from confomics.report.kinds.number import NumberView
from confomics.report.kinds.view import Measure, Words
from confomics.report.remembering import remembered
from confomics.results.runs import Analysis

_AT_A_GLANCE, _IN_THE_TEXT, _FOR_A_SAMPLE, _NAMED = 8, 12, 15, 3
_VERDICTS = {
    "useful": Mark("Can be predicted"),
    "weak": Mark("Too weakly", "uncertain", "triangle"),
    "not shown": Mark("Not shown", "muted", "cross"),
}


class SeveralView(NumberView):
    words: ClassVar = Words(
        answer="answer",
        truth="values",
        size="kind of answer",
        useful="narrow intervals",
        output="an interval for each outcome, all of which hold together",
        how_to_read="Each sample gets an interval for every outcome. They hold together: coverage is how "
        "often all of a sample's measured values lay inside at once. The more outcomes, the wider that makes "
        "them, so each outcome also has a narrower interval that holds by itself.",
        table_note="predictions.csv has a row for each sample and outcome. A small novelty p-value means "
        "that the sample is unlike the training data.",
    )
    answers: SeveralAnswers
    evidence: SeveralEvidence

    @property
    def outcome(self) -> Several:
        assert isinstance(self.run.plan.outcome, Several)
        return self.run.plan.outcome

    @cached
    def names(self) -> Any:
        return as_objects(self.outcome.names)

    @cached
    def alone(self) -> tuple[Floats, Floats]:
        return self.outcome.bounds(self.evidence, self.evidence.alone, self.cohort.withheld)

    @cached
    def widths(self) -> Floats:
        """The median of each sample's."""
        return np.median((self.bounds[1] - self.bounds[0])[:, self.outcome.together], axis=1)

    @property
    def referred(self) -> Bools:
        return self.cohort.withheld | np.isinf(self.evidence.radii[:, self.evidence.levels.index(self.level)])

    @cached
    def ranking(self) -> Ints:
        """For each sample, the outcomes from the best predicted to the worst."""
        return np.argsort(-self.outcome.worth(self._modelled(self.evidence.plain)), axis=1, kind="stable")

    @cached
    def set_sizes(self) -> Ints:
        return self.answers.may_be_best.sum(axis=1)

    @cached
    def best_held(self) -> Share:
        best = self.answers.is_best
        return self.share((best & self.answers.may_be_best).sum(axis=1) > 0, best.sum(axis=1) > 0)

    @property
    def tests(self) -> list[Predictable]:
        if not (kept := _tests(self.evidence)):
            run, cohort, known = self.run, self.cohort, self.known
            without = (
                run.baseline.evidence.plain[known]
                if isinstance(run, Analysis) and cohort.name == "labelled"
                else None
            )
            kept += self.outcome.predictable(
                self.evidence.plain[known], without, cohort.truth[known], cohort.patients[known]
            )
        return kept

    @cached
    def plain(self) -> dict[str, float]:
        if not self.has_truth:
            return dict.fromkeys(("median_r2", "predictable"), math.nan)
        explained = [one.explained for one in self.tests if not math.isnan(one.explained)]
        return {
            "median_r2": float(np.median(explained)) if explained else math.nan,
            "predictable": sum(one.verdict == "useful" for one in self.tests),
        }

    @cached
    def digits(self) -> int:
        return 4

    # The cohort.

    def got(self, answered: int) -> str:
        if not answered:
            return "bounded intervals"
        return f"{self.outcome.together.sum():,} intervals that hold together"

    def fault(self, count: int) -> str:
        return "had a true value outside"

    def key_figures(self) -> list[KeyFigure]:
        count = len(self.names)
        note = f"of {count:,}, corrected for their number"
        figures = (
            [KeyFigure("Can be predicted", self.plain["predictable"], "count", note)]
            if self.has_truth
            else []
        )
        if self.outcome.sign:
            held = f"; it held the best for {share(self.best_held.value)}" if self.best_held.samples else ""
            figures.append(
                KeyFigure("May be the best", float(self.set_sizes.mean()), "number", f"of {count:,}{held}")
            )
        if self.referred.any():
            figures.append(self.referrals({"unbounded": int(self.referred.sum()) - self.count("withheld")}))
        return [
            *figures,
            KeyFigure("Median width", self.median_width, "number", "in the outcomes' own units"),
        ][:3]

    def measures(self) -> list[Measure]:
        best = (
            [Measure("May be the best", "number", float(self.set_sizes.mean()))] if self.outcome.sign else []
        )
        return [*super().measures(), *best]

    def plain_measures(self) -> list[Measure]:
        return [Measure("Median R²", "number", self.plain["median_r2"])]

    def record(self) -> dict[str, Any]:
        found = super().record()
        if self.outcome.sign:
            held = {"coverage": share_record(self.best_held)} if self.best_held.samples else {}
            found["best_set"] = {"mean_size": self.set_sizes.mean(), **held}
        if self.has_truth:
            found["outcomes"] = [
                {
                    "name": name,
                    "patients": one.patients,
                    "correlation": one.correlation,
                    "r2": one.explained,
                    "p_value": one.p_value,
                    "corrected_p": one.corrected,
                    "verdict": one.verdict,
                    "coverage_alone": covered,
                }
                for name, one, covered in zip(self.names, self.tests, self._covered_alone, strict=True)
            ]
        return found

    def answers_figure(self, title: str = "") -> Figure:
        if self.outcome.sign:
            values, usual = self.answers.may_be_best.mean(axis=0), "How often each may be the best"
            order, axis = np.argsort(-values, kind="stable"), Axis("Share of the samples", "share", (0, 1.02))
        else:
            values, usual = (
                np.median(self.bounds[1] - self.bounds[0], axis=0),
                "Median width of each interval",
            )
            order, axis = np.argsort(values, kind="stable"), Axis("Width")
        order = order[:_AT_A_GLANCE]
        at, ends = np.arange(len(order), dtype=float), np.where(np.isfinite(values[order]), values[order], 0)
        names = Axis(names=tuple(self.names[order]))
        return Figure(
            title or usual,
            axis,
            names,
            (Bars(at, 0 * at, ends, "single"),),
            self._first(len(order)),
            row_height=16,
        )

    def truth_figure(self) -> Figure:
        shown = self._best_first[:_AT_A_GLANCE]
        rows = [
            ForestRow(self.names[at], self.tests[at].correlation, mark=_VERDICTS[self.tests[at].verdict])
            for at in shown
        ]
        axis = Axis(
            "Rank correlation with the true value",
            limits=(min(0, *(np.nan_to_num(row.value) for row in rows)) - 0.03, 1.03),
        )
        figure = forest_plot("Which can be predicted", rows, axis, Rule(0, "muted"), self._first(len(rows)))
        return replace(figure, row_height=16)

    def _first(self, shown: int) -> str:
        return f"The first {shown} of {len(self.names):,} outcomes." if shown < len(self.names) else ""

    @cached
    def _best_first(self) -> list[int]:
        return sorted(
            range(len(self.names)), key=lambda at: (self.tests[at].corrected, self.tests[at].p_value)
        )

    @cached
    def _covered_alone(self) -> Floats:
        truth, (lower, upper) = self.cohort.truth, self.alone
        measured = np.count_nonzero(~np.isnan(truth), axis=0)
        return ((lower <= truth) & (truth <= upper)).sum(axis=0) / np.where(measured, measured, np.nan)

    def plain_blocks(self) -> list[Block]:
        verdicts, count = [one.verdict for one in self.tests], len(self.names)
        weak = f", and {verdicts.count('weak'):,} more too weakly to use" if "weak" in verdicts else ""
        text = f"{verdicts.count('useful'):,} of the {count:,} outcomes can be predicted{weak}."
        shown = self._best_first[:_IN_THE_TEXT]
        return [Paragraph(text, "lead"), self._table("Which outcomes can be predicted", shown)]

    def plain_details(self) -> list[Block]:
        return [self._table("Every outcome", self._best_first)] if len(self.names) > _IN_THE_TEXT else []

    def _table(self, title: str, shown: list[int]) -> Table:
        tests, answered = [self.tests[at] for at in shown], ~self.cohort.withheld | self.cohort.withheld.all()
        together, alone = (
            np.median((upper - lower)[answered][:, shown], axis=0)
            for lower, upper in (self.bounds, self.alone)
        )
        columns = [
            Column("Outcome", self.names[shown]),
            Column("Patients", [one.patients for one in tests], "count"),
            Column("Correlation", [one.correlation for one in tests], "number", digits=2),
            Column("R²", [one.explained for one in tests], "number", digits=2),
            Column("Corrected p", [one.corrected for one in tests], "p"),
            Column("Verdict", [_VERDICTS[one.verdict].label for one in tests]),
            Column("Width together", together, "number"),
            Column("Width alone", alone, "number"),
            Column("Covered alone", self._covered_alone[shown], "share"),
        ]
        note = (
            f"The p-values are corrected for {len(self.names):,} outcomes, so that at most about "
            f"{percent(FALSE_DISCOVERY)} of those found are false. An interval alone is at "
            f"{percent(self.outcome.level)}."
        )
        return table_from(title, columns, [self._first(len(shown)), note])

    def answer_blocks(self) -> list[Block]:
        if not self.best_held.samples:
            return []
        held = self.best_held
        return [
            Paragraph(
                f"The set of outcomes that may be best had {number(self.set_sizes.mean())} members on "
                f"average. It held the best of those measured for {held.hits:,} of "
                f"{counted(held.samples, 'sample')}: {share(held.value)}."
            )
        ]

    def sizes(self) -> Parts:
        return [("Bounded", ~self.referred), ("Unbounded", self.referred & ~self.cohort.withheld)]

    def _overall(self, values: Floats) -> Floats:
        """The mean of each sample's standardised outcomes."""
        return self.outcome.target(values).strata

    def _thirds(self, values: Floats, among: Bools, names: Sequence[str]) -> Parts:
        third = np.searchsorted(np.quantile(values[among], (1 / 3, 2 / 3)), values)
        return [(name, part) for at, name in enumerate(names) if (part := among & (third == at)).any()]

    def predicted_parts(self) -> Parts:
        return self._thirds(
            self._overall(self.evidence.plain), self.known, ("Low on average", "Middle", "High on average")
        )

    def outcome_order(self) -> tuple[Floats, Sequence[str]]:
        return self._overall(self.cohort.truth if self.known.all() else self.evidence.plain), ()

    def outcome_parts(self) -> Parts:
        names = ("Low on average", "Middle", "High on average")
        return self._thirds(self._overall(self.cohort.truth), self.known, names) if self.has_truth else []

    def make_events(self) -> list[Event]:
        return []

    # Each sample.

    def _modelled(self, values: Floats) -> Floats:
        return Scale(self.outcome.scale).modelled(values)

    def _best_set(self, at: int, most: int = _NAMED) -> str:
        names = self.names[self.ranking[at]][self.answers.may_be_best[at, self.ranking[at]]]
        return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")

    def answer_columns(self) -> list[Column]:
        if not self.outcome.sign:
            return [self._column("Median width", self.widths)]
        return [Column("May be the best", list(map(self._best_set, range(self.size))))]

    def truth_column(self) -> Column:
        if not self.outcome.sign:
            return Column("Outcomes", self.cohort.truth_text)
        best = self.answers.is_best
        return Column("Best measured", np.where(best.any(axis=1), self.names[best.argmax(axis=1)], ""))

    def truth_sentence(self, at: int) -> str:
        measured, inside = np.count_nonzero(~np.isnan(self.cohort.truth[at])), self.answers.inside[at].sum()
        text = f"{inside:,} of the {counted(int(measured), 'measured value')} lie inside their intervals."
        if not (best := self.answers.is_best[at]).any():
            return text
        held = "holds" if (best & self.answers.may_be_best[at]).any() else "misses"
        return f"{text} The best of them is “{self.names[best.argmax()]}”, which the set {held}."

    def predictions(self) -> Column:
        return Column(
            "Best guess" if self.outcome.sign else "Highest predicted", self.names[self.ranking[:, 0]]
        )

    def csv_columns(self) -> list[Column]:
        return []

    def score_columns(self) -> list[Column]:
        return []

    def csv_rows(self, columns: list[Column]) -> list[Column]:
        count, answers = len(self.names), self.answers
        numbers = {
            "truth": self.cohort.truth,
            "prediction": answers.prediction,
            "lower": self.bounds[0],
            "upper": self.bounds[1],
            "lower_alone": self.alone[0],
            "upper_alone": self.alone[1],
        }
        first, *others = (
            replace(one, values=np.repeat(np.asarray(one.values, object), count))
            for one in columns
            if one.name not in numbers
        )
        best = [
            Column("rank", (self.ranking.argsort(axis=1) + 1).ravel().astype(str)),
            Column("may_be_best", np.where(answers.may_be_best, "yes", "no").ravel()),
        ]
        return [
            first,
            Column("outcome", np.tile(self.names, self.size)),
            *others,
            *(self._column(name, values.ravel()) for name, values in numbers.items()),
            *(best if self.outcome.sign else []),
        ]

    def sample_sentence(self, at: int) -> str:
        if self.referred[at]:
            return "the intervals rule nothing out, so the sample needs an expert."
        if not self.outcome.sign:
            return f"all {self.outcome.together.sum():,} intervals hold together."
        return f"the best outcome is {'one of ' if self.set_sizes[at] > 1 else ''}{self._best_set(at, 6)}."

    def sample_figures(self, at: int) -> list[KeyFigure]:
        best = KeyFigure("May be the best", int(self.set_sizes[at]), "count", f"of {len(self.names):,}")
        return [
            *([best] if self.outcome.sign else []),
            KeyFigure("Median width", float(self.widths[at]), "number"),
        ]

    def sample_blocks(self, at: int) -> list[Block]:
        outcome, shown = self.outcome, self.ranking[at, :_FOR_A_SAMPLE]
        centres, deviations = np.array(outcome.centres)[shown], np.array(outcome.deviations)[shown]
        guess, truth, lower, upper, low, high = (
            (self._modelled(one[at, shown]) - centres) / deviations
            for one in (self.answers.prediction, self.cohort.truth, *self.bounds, *self.alone)
        )
        drawn = np.concatenate([guess, truth, lower, upper, low, high])
        drawn = drawn[np.abs(drawn) < (1e300 if outcome.scale == "plain" else 600)]
        margin = 0.04 * np.ptp(drawn) or 1.0
        limits, rows = (drawn.min() - margin, drawn.max() + margin), np.arange(len(shown), dtype=float)
        lower, upper, low, high = (one.clip(*limits) for one in (lower, upper, low, high))
        best, inside, known = (
            self.answers.may_be_best[at, shown],
            self.answers.inside[at, shown],
            ~np.isnan(truth),
        )
        marks = (
            (best, Points(guess[best], rows[best], "text", "May be the best", "diamond", 9)),
            (
                ~best,
                Points(
                    guess[~best],
                    rows[~best],
                    "muted",
                    "Ruled out as the best" if outcome.sign else "Prediction",
                ),
            ),
            (inside, Points(truth[inside], rows[inside], "uncertain", "True value", "triangle")),
            (
                known & ~inside,
                Points(truth[known & ~inside], rows[known & ~inside], "wrong", "Outside", "cross"),
            ),
        )
        layers: list[Layer] = [
            Ranges(rows, lower, upper, "single", "All together"),
            Bars(rows, low, high, 4, f"Alone, at {percent(outcome.level)}", 0.4),
            *(points for members, points in marks if members.any()),
        ]
        title = {"plain": "Value", "log": "log(value)", "log1p": "log(1 + value)"}[outcome.scale]
        title = "Standard deviations from the outcome's mean" if any(outcome.centres) else title
        caption = self._first(len(shown)) and f"{self._first(len(shown))} predictions.csv has them all."
        names = Axis(names=tuple(self.names[shown]))
        return [
            Figure(
                "Ranked intervals",
                Axis(title, limits=limits),
                names,
                tuple(layers),
                caption,
                True,
                row_height=16,
            )
        ]

    def explained(self, at: int, outputs: int) -> tuple[Floats, str, tuple[str, str]]:
        first = self.ranking[at, 0]
        return np.eye(1, outputs, first)[0], f"Predicted {self.names[first]}", ("Raises it", "Lowers it")


@remembered
def _tests(evidence: Evidence) -> list[Predictable]:
    return []
