"""A time to an event: two classes at a horizon, of which some patients' is unknown, and a time outlived."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from confomics.arrays import Bools, Floats
from confomics.caching import cached
from confomics.conformal.diagnostic import Estimate
from confomics.conformal.merit import concordance
from confomics.conformal.metrics import patient_share
from confomics.conformal.venn_abers import Range
from confomics.findings import counted
from confomics.outcomes.evidence import Evidence
from confomics.outcomes.survival import EVENT, EVENT_FREE, LOST, Survival
from confomics.report.document import (
    Block,
    Column,
    Figure,
    KeyFigure,
    Paragraph,
    number,
    sentences,
    share,
    with_interval,
)
from confomics.report.events import Event, EventReading, Picks
from confomics.report.export.records import estimate_record
from confomics.report.groups import Parts
from confomics.report.kinds.classes import ClassView
from confomics.report.kinds.survival_curves import at_risk_table, curves_figure
from confomics.report.kinds.view import FEW, Effect, Measure
from confomics.report.remembering import remembered
from confomics.results.runs import Cohort


class SurvivalView(ClassView):
    words: ClassVar = replace(
        ClassView.words,
        output="whether the event comes by the horizon, a range for its risk, and a time that is outlived",
        how_to_read="Each sample gets “event” or “event-free” at the horizon, or both if neither can be "
        "ruled out, and a time that the patient will outlive. For those who were lost before the horizon "
        "the truth is unknown, so coverage is counted on the others, and given as a range for all.",
    )

    @property
    def outcome(self) -> Survival:
        assert isinstance(self.run.plan.outcome, Survival)
        return self.run.plan.outcome

    @property
    def lower(self) -> Floats:
        assert self.answers.lower is not None
        return self.answers.lower

    @cached
    def followed(self) -> Bools:
        return ~np.isnan(self.cohort.observed[:, 0])

    @cached
    def lost(self) -> Bools:
        return self.followed & ~self.known

    @cached
    def support(self) -> Floats:
        risk = self.outcome.risk(self.evidence.plain)
        return np.column_stack([risk, 1 - risk])

    @property
    def c_index(self) -> Estimate:
        if not (kept := _c_indices(self.evidence)):
            rows = self.followed
            (times, events), patients = self.cohort.observed[rows].T, self.cohort.patients[rows]
            terms = concordance(
                "", self.evidence.plain[rows], times, events > 0, patients, 0 * patients
            ).terms
            value, reach = float(terms.mean()), 1.96 * float(terms.std()) / len(terms) ** 0.5
            kept.append(Estimate(value, max(value - reach, 0), min(value + reach, 1)))
        return kept[0]

    @cached
    def coverage_range(self) -> tuple[float, float]:
        """Of everyone who was followed: from the lost being wrong, where they can be, to being right."""
        sizes, rows = self.regions.sum(axis=1), self.followed
        hits = (np.where(self.lost, sizes >= least, self.answers.covered) for least in (2, 1))
        low, high = (patient_share(one[rows], self.cohort.patients[rows]).value for one in hits)
        return low, high

    @cached
    def outlived_range(self) -> tuple[float, float]:
        """A patient who was lost before their bound may have outlived it or not."""
        rows = self.followed
        times, events = self.cohort.observed[rows].T
        surely = times >= self.lower[rows]
        low, high = (
            patient_share(one, self.cohort.patients[rows]).value for one in (surely, surely | (events == 0))
        )
        return low, high

    @property
    def by_answer(self) -> Parts:
        single = self.of_kind("single")
        named = [
            (f"Told {name}", single & self.regions[:, at]) for at, name in enumerate(self.outcome.classes)
        ]
        return [(name, part & self.followed) for name, part in (*named, ("Referred", ~single))]

    def got(self, answered: int) -> str:
        return f"a single answer for {self.outcome.when}"

    def why_so_few(self) -> str:
        if reason := super().why_so_few():
            return reason
        cleared = self.of_kind("single") & self.regions[:, EVENT_FREE]
        bears = self.cohort.name == "labelled" and not self.outcome.censoring_weights
        # More lost than the level may miss: they alone could use it up.
        many_lost = self.lost.sum() > (1 - self.level) * np.sum(self.cohort.truth == EVENT)
        if not (bears and many_lost) or cleared.mean() >= FEW:
            return ""
        group = self.run.spec.group
        return (
            f"{'Few are' if cleared.any() else 'Nobody is'} told “event-free”: the guarantee allows that any "
            f"of the {self.lost.sum():,} who were lost had the event. An earlier horizon loses fewer"
            + (f", and without a guarantee for each “{group}” more patients count." if group else ".")
        )

    def key_figures(self) -> list[KeyFigure]:
        figures = super().key_figures()[:2]
        if not self.has_truth:
            return figures
        found = self.c_index
        return [
            *figures,
            KeyFigure("C-index", found.value, "number", f"95% CI {found.low:.2f} to {found.high:.2f}", 2),
        ]

    def measures(self) -> list[Measure]:
        return [*super().measures(), Measure("Median time outlived", "number", float(np.median(self.lower)))]

    def plain_measures(self) -> list[Measure]:
        return [Measure("C-index", "number", self.c_index.value)]

    def record(self) -> dict[str, Any]:
        record = super().record() | {"horizon": self.outcome.horizon, "median_lower": np.median(self.lower)}
        if not self.has_truth:
            return record
        return record | {
            "c_index": estimate_record(self.c_index),
            "lost": self.lost.sum(),
            "coverage_range": self.coverage_range,
            "outlived_range": self.outlived_range,
        }

    def summary_figure(self) -> Figure:
        return (
            curves_figure(self.outcome, self.cohort.observed, self.by_answer)
            if self.has_truth
            else super().summary_figure()
        )

    def plain_blocks(self) -> list[Block]:
        found, observed = self.c_index, self.cohort.observed
        text = sentences(
            f"The risks put {share(found.value)} of the pairs of patients in the right order: a C-index of "
            f"{with_interval(found.value, found.low, found.high, 'number')}.",
            f"{counted(int(self.lost.sum()), 'sample')} were lost before {self.outcome.when}. Counting them "
            f"as wrong or as right, coverage is {_between(self.coverage_range)}."
            if self.lost.any()
            else "",
            f"{_between(self.outlived_range)} outlived their lower bound.",
        )
        curves = replace(curves_figure(self.outcome, observed, self.by_answer), wide=True)
        return [Paragraph(text), curves, at_risk_table(self.outcome, observed, self.by_answer)]

    @property
    def effect(self) -> Effect:
        return Effect(self.outcome.effect_name, sides=self.outcome.classes[::-1])

    def make_events(self) -> list[Event]:
        single, when = self.of_kind("single"), self.outcome.when
        followed = self.cohort.observed[self.followed]
        risk = self.outcome.kaplan_meier_risk(followed) if self.lost.any() else None
        return [
            Event(
                self.outcome.classes[label],
                words,
                partial(np.multiply, sign),
                partial(np.equal, label),
                single & self.regions[:, label],
                single & ~self.regions[:, label],
                self.run.held_out,
                # Without the lost, events would seem commoner than they are.
                round(risk if label == EVENT else 1 - risk, 3) if risk and risk < 1 else None,
            )
            for label, sign, words in (
                (EVENT, 1.0, f"the event by {when}"),
                (EVENT_FREE, -1.0, f"no event by {when}"),
            )
        ]

    @cached
    def events(self) -> list[EventReading]:
        return [_CensoredReading(self, event) for event in self.make_events()]

    @property
    def focus(self) -> EventReading:
        return self.events[EVENT_FREE if self.sought == self.outcome.classes[EVENT_FREE] else EVENT]

    def answer_columns(self) -> list[Column]:
        risks = Column("Relative risk", np.exp(self.evidence.plain), "number")
        return [*super().answer_columns(), Column("Outlives", self.lower, "number"), risks]

    def predictions(self) -> Column:
        return replace(
            super().predictions(), printed=False
        )  # The relative risk says more, and needs the room.

    def csv_columns(self) -> list[Column]:
        times, events = self.cohort.observed.T
        return [
            *super().csv_columns(),
            Column("risk", self.support[:, EVENT], "p"),
            Column("lower", self.lower, "number"),
            Column("time", times, "number"),
            Column("event", events, "count"),
        ]

    def sample_sentence(self, at: int) -> str:
        event, free = self.regions[at]
        if event == free:
            doubt = "can be neither ruled in nor out" if event else "fits as badly as its absence"
            answer = f"the event by {self.outcome.when} {doubt}, so the sample needs an expert."
        else:
            answer = f"the answer is {'the event' if event else 'no event'} by {self.outcome.when}."
        time, unit = number(self.lower[at]), self.outcome.unit
        until = f"for at least {time} {unit}" if unit else f"until time {time} at least"
        return sentences(answer, f"The patient will be free of it {until}." if self.lower[at] else "")

    def sample_figures(self, at: int) -> list[KeyFigure]:
        return [
            KeyFigure(
                "Relative risk",
                float(np.exp(self.evidence.plain[at])),
                "number",
                "1 for an average patient",
                2,
            ),
            KeyFigure(
                "Outlives", float(self.lower[at]), "number", self.outcome.unit or "in the units of the time"
            ),
        ]

    def explained(self, at: int, outputs: int) -> tuple[Floats, str, tuple[str, str]]:
        return np.ones(1), "Log relative risk", ("Raises the risk", "Lowers it")

    def sample_events(self, at: int) -> list[EventReading]:
        return self.events[:1]


@dataclass(frozen=True, eq=False)
class _WideRange(Range):
    among_known: Floats

    @property
    def merged(self) -> Floats:
        """The middle of so wide a range would mostly reflect how many were lost."""
        return self.among_known.clip(self.low, self.high)


class _CensoredReading(EventReading):
    """Its range runs from none of the lost having the event to all of them, and picks reckon with none."""

    def __init__(self, view: SurvivalView, event: Event) -> None:
        super().__init__(view, event)
        self._view = view

    def _with_the_lost_as(self, label: int) -> EventReading:
        view, held = self._view, self.event.held_out
        held = held and replace(held, truth=np.nan_to_num(held.truth, nan=label))
        filled = SurvivalView(view.run, _filled(view.cohort)[label], view.level)
        return EventReading(filled, replace(self.event, held_out=held, prevalence=None))

    @cached
    def _extremes(self) -> tuple[EventReading, EventReading]:
        own = self._view.outcome.classes.index(self.event.name)
        return self._with_the_lost_as(1 - own), self._with_the_lost_as(own)

    @cached
    def range(self) -> Range | None:
        fewest, most = (one.study_range for one in self._extremes)
        known = self.study_range
        return fewest and most and known and _WideRange(fewest.low, most.high, known.merged)

    @cached
    def picks(self) -> Picks | None:
        return self._extremes[0].picks

    @property
    def range_holds(self) -> str:
        return "whatever became of the patients who were lost before then"


@remembered
def _filled(cohort: Cohort) -> dict[int, Cohort]:
    """The cohort with every lost patient given each class in turn."""
    lost, picking = np.isnan(cohort.truth) & ~np.isnan(cohort.observed[:, 0]), cohort.picking

    def filled(label: int) -> Cohort:
        held = picking and replace(picking.held_out, truth=np.nan_to_num(picking.held_out.truth, nan=label))
        own = replace(picking, held_out=held) if picking and held else None
        return replace(cohort, truth=np.where(lost, label, cohort.truth), picking=own)

    return {label: filled(label) for label in range(LOST)}


@remembered
def _c_indices(evidence: Evidence) -> list[Estimate]:
    return []


def _between(ends: tuple[float, float]) -> str:
    return share(ends[0]) if ends[0] == ends[1] else f"{share(ends[0])} to {share(ends[1])}"
