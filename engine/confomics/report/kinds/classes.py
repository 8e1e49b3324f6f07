"""Named classes: each sample's answer is a region of labels."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from confomics.arrays import Array, Bools, Floats, Ints
from confomics.caching import cached
from confomics.conformal.metrics import Share, area_under_curve, patient_share
from confomics.findings import counted, listing
from confomics.outcomes.classes import FEWEST_FOR_OWN_LEVEL, Classes, ClassEvidence
from confomics.report.document import (
    SYMBOLS,
    Block,
    Column,
    Figure,
    Group,
    KeyFigure,
    Paragraph,
    sentences,
    share,
    table_of,
)
from confomics.report.evaluation import CLASS_INKS
from confomics.report.events import Event, EventReading
from confomics.report.export.records import share_record
from confomics.report.groups import Parts, as_objects
from confomics.report.kinds import class_events, regions
from confomics.report.kinds.view import Effect, Measure, View, Words
from confomics.report.shares import coverage_figure, interval_words, overall_and_classes

_MOST_IN_GRID, _MOST_IN_COLOUR, _MOST_NAMED, _MOST_CHANCES = 16, 10, 12, 6
_ROOM_FOR_P_VALUES = 44  # Characters of all the headings together, on a printed page.
_ROOM_FOR_PREDICTION = 100
CAPPED = "capped by construction"


class ClassView(View):
    answer_kinds: ClassVar = regions.ANSWER_KINDS
    cost: ClassVar = "Share referred"
    words: ClassVar = Words(
        answer="region",
        truth="class",
        size="region size",
        useful="single answers",
        output="a set of classes, from a conformal p-value for each, and a range for each one's probability",
        how_to_read="Each sample gets a region, the labels that could not be ruled out at the chosen level. "
        "One label is a single answer. With several, with none, or if it is unlike the training data, the "
        "sample needs an expert. Coverage is how often the region held the true class.",
        table_note="A p-value says how ordinary the sample would be with that label; it is not the label's "
        "probability. Credibility is the largest of them.",
    )

    @property
    def outcome(self) -> Classes:
        assert isinstance(self.run.plan.outcome, Classes)
        return self.run.plan.outcome

    @property
    def regions(self) -> Bools:
        assert self.answers.regions is not None
        return self.answers.regions

    @property
    def p_values(self) -> Floats:
        assert isinstance(self.evidence, ClassEvidence)
        return self.evidence.p_values

    @property
    def support(self) -> Floats:
        """The plain model's, by sample and class."""
        return self.evidence.plain

    @property
    def referred(self) -> Bools:
        return ~self.of_kind("single")

    @cached
    def single_error(self) -> Share:
        return patient_share(*self._known(self.missed, ~self.referred), self.cohort.by_construction)

    @cached
    def plain_errors(self) -> Bools:
        """Of the plain model, which always names one class."""
        return self.known & (self.support.argmax(axis=1) != self.cohort.truth)

    @cached
    def plain_accuracy(self) -> Share:
        return patient_share(*self._known(~self.plain_errors, self.known))

    @cached
    def plain_auc(self) -> float:
        return area_under_curve(self.support[self.known], self.cohort.truth[self.known].astype(int))

    def _known(self, hits: Bools, among: Bools) -> tuple[Bools, Array]:
        return hits[among & self.known], self.cohort.patients[among & self.known]

    @property
    def ranked_by_class(self) -> bool:
        return self.outcome.takes_class_levels

    def fixed_by_ranking(self, among: Bools) -> bool:
        """Beside the overall guarantee, a class too small for a level of its own can be missed freely."""
        small = np.flatnonzero(np.array(self.run.counts.class_calibrating) < FEWEST_FOR_OWN_LEVEL)
        free = self.outcome.own_levels and np.isin(self.cohort.truth[among], small).any()
        return super().fixed_by_ranking(among) and (not free or np.array_equal(among, self.known))

    @cached
    def class_levels(self) -> list[float]:
        return self.outcome.levels(self.run.spec, self.level)

    @property
    def closed_options(self) -> frozenset[str]:
        return super().closed_options | (set() if self.outcome.takes_class_levels else {"class_levels"})

    def own_levels(self) -> dict[str, float]:
        levels = zip(self.outcome.classes, self.class_levels, strict=True)
        return dict(levels) if set(self.class_levels) != {self.level} else {}

    def got(self, answered: int) -> str:
        return "a single answer"

    def fault(self, count: int) -> str:
        return "was wrong" if count == 1 else "were wrong"

    def key_figures(self) -> list[KeyFigure]:
        single, reasons = self.count("single"), {"uncertain": "uncertain", "none": "with no label"}
        figures = [
            KeyFigure(
                "Single answers",
                single / self.size,
                "share",
                f"{single:,} of {counted(self.size, self.unit)}",
            ),
            self.referrals({words: self.count(kind) for kind, words in reasons.items()}),
        ]
        if not self.has_truth:
            return figures
        note = f"{int(self.plain_errors.sum()):,} if forced to answer all"
        note = CAPPED if self.cohort.by_construction else note
        return [*figures, KeyFigure("Wrong single answers", int(self.wrong.sum()), "count", note)]

    def measures(self) -> list[Measure]:
        return [
            Measure("Single answers", "share", self.count("single") / self.size),
            Measure("Wrong single", "count", int(self.wrong.sum()) if self.has_truth else math.nan),
            Measure("Need an expert", "count", int(self.referred.sum())),
            Measure(self.cost, "share", float(self.referred.mean()), tabled=False),
        ]

    def plain_measures(self) -> list[Measure]:
        return [Measure("Plain accuracy", "share", self.plain_accuracy.value)]

    def record(self) -> dict[str, Any]:
        record: dict[str, Any] = {"undecided": (self.count("uncertain") + self.count("withheld")) / self.size}
        if self.has_truth:
            record["error_among_single"] = share_record(self.single_error)
            record["plain_model"] = {
                "accuracy": share_record(self.plain_accuracy),
                "auc": self.plain_auc,
                "errors": self.plain_errors.sum(),
                "flagged": (self.plain_errors & self.referred).sum(),
            }
        return record

    def answers_figure(self, title: str = "") -> Figure:
        return regions.region_counts_figure(self, title or "Regions given")

    def truth_figure(self) -> Figure:
        named = overall_and_classes(self)
        return coverage_figure("Coverage by true class", named, self.level, own_levels=self.row_levels())

    def level_figures(self) -> list[Figure]:
        answers = regions.answers_by_level_figure(self, self.sweep)
        return [answers, regions.trade_off_figure(self, self.sweep)] if self.has_truth else [answers]

    def answer_blocks(self) -> list[Block]:
        blocks: list[Block] = []
        if (error := self.single_error).samples:
            caveat = "The level does not bound this share, since it counts the uncertain samples too."
            if self.run.spec.batch_control:
                caveat = "The batch control chosen for this run aims at this share, on average over batches."
            spread = f"their number is {CAPPED}" if error.by_construction else interval_words(error)
            found = (
                f"Of the {counted(error.samples, 'single answer')}, {error.hits:,} {self.fault(error.hits)}"
            )
            blocks.append(Paragraph(f"{found}: {share(error.value)} ({spread}). {caveat}"))
        blocks.append(regions.answers_by_class_table(self))
        if len(self.outcome.classes) <= _MOST_IN_GRID:
            blocks.append(regions.confusion_figure(self))
        if len(self.outcome.classes) <= _MOST_IN_COLOUR:
            blocks.append(regions.regions_by_class_figure(self))
        return blocks

    def plain_blocks(self) -> list[Block]:
        size, errors, missed = int(self.known.sum()), int(self.plain_errors.sum()), int(self.missed.sum())
        flagged, referred = (
            int((self.plain_errors & self.referred).sum()),
            int((self.referred & self.known).sum()),
        )
        text = sentences(
            f"The plain model always names one class. Its accuracy was {share(self.plain_accuracy.value)} "
            f"({interval_words(self.plain_accuracy)}).",
            f"Of its {counted(errors, 'error')}, the regions sent {flagged:,} to an expert."
            if errors
            else "",
        )
        counts = ("Samples", "Wrong single", "Need an expert", "Truth missed")
        table = table_of(
            "Plain against conformal errors",
            [("Model", "text"), *((name, "count") for name in counts), ("Share missed", "share")],
            [
                ("Plain", size, errors, 0, errors, errors / size),
                ("Conformal", size, int(self.wrong.sum()), referred, missed, missed / size),
            ],
            [f"What the conformal model missed is {CAPPED}."] if self.cohort.by_construction else [],
        )
        return [Paragraph(text), table]

    def sizes(self) -> Parts:
        sizes = np.where(self.of_kind("withheld"), -1, self.regions.sum(axis=1))
        every = np.unique(sizes[sizes >= 0]).tolist()
        return [(counted(size, "label") if size else "No label", sizes == size) for size in every]

    def predicted_parts(self) -> Parts:
        return [(name, self.answers.prediction == at) for at, name in enumerate(self.outcome.classes)]

    def outcome_order(self) -> tuple[Floats, Sequence[str]]:
        return self.cohort.truth if self.known.all() else self.answers.prediction, self.outcome.classes

    @property
    def effect(self) -> Effect:
        """Of two classes, the one that is sought lies on the positive side."""
        classes = self.outcome.classes
        if len(classes) > 2:
            return Effect(self.outcome.effect_name)
        sign = 1 if class_events.sought_class(self.outcome, self.run.spec) else -1
        return Effect(Classes(classes[::sign]).effect_name, sign, classes[::sign], is_difference=True)

    def map_groups(self) -> list[Group]:
        single, *others, wrong = super().map_groups()
        wrong = Group("Wrong single", wrong.members, wrong.ink, wrong.symbol)
        if len(self.outcome.classes) > len(CLASS_INKS):
            return [single, *others, wrong]
        symbols = (SYMBOLS[0], SYMBOLS[2], SYMBOLS[5])  # Those that no other kind of answer has.
        singles = [
            Group(name, single.members & self.regions[:, at], CLASS_INKS[at], symbols[at % len(symbols)])
            for at, name in enumerate(self.outcome.classes)
        ]
        return [*singles, *others, wrong]

    def make_events(self) -> list[Event]:
        return class_events.events_of(self, self.outcome)

    @property
    def focus(self) -> EventReading:
        named = (each for each in self.events if each.event.name == self.sought)
        return next(named, self.events[class_events.sought_class(self.outcome, self.run.spec)])

    @property
    def pick_event(self) -> EventReading | None:
        spec = self.run.spec
        return self.events[self.outcome.position(spec.pick, spec)] if spec.pick else None

    def answer_columns(self) -> list[Column]:
        return [Column("Region", regions.region_texts(self))]

    def truth_column(self) -> Column:
        return Column("True class", np.where(self.known, as_objects(self.cohort.truth_text), ""))

    def predictions(self) -> Column:
        classes = self.outcome.classes
        fits = sum(map(len, classes)) <= _ROOM_FOR_PREDICTION
        return Column("Best guess", as_objects(classes)[self.answers.prediction], printed=fits)

    def evidence_columns(self) -> list[Column]:
        fits = sum(len(f"p({name})  ") for name in self.outcome.classes) <= _ROOM_FOR_P_VALUES
        credibility, confidence = credibility_and_confidence(self.p_values)
        return [
            *self._p_columns(fits),
            Column("Credibility", credibility, "p", not fits),
            Column("Confidence", confidence, "p", False),
        ]

    def _p_columns(self, printed: bool = True) -> list[Column]:
        named = zip(self.outcome.classes, self.p_values.T, strict=True)
        return [Column(f"p({name})", values, "p", printed) for name, values in named]

    def csv_columns(self) -> list[Column]:
        return [Column("region", regions.region_texts(self)), *self._p_columns()]

    def score_columns(self) -> list[Column]:
        named = zip(self.outcome.classes, self.support.T, strict=True)
        scores = [Column(f"score({name})", values, "p", False) for name, values in named]
        return [Column("ruled_out", regions.region_texts(self, ruled_out=True), printed=False), *scores]

    def filters(self) -> dict[str, tuple[str, Array]]:
        return {
            "wrong-single": ("Wrong single answer", self.wrong),
            "plain-wrong": ("Plain model wrong", self.plain_errors),
        }

    def sample_sentence(self, at: int) -> str:
        classes = as_objects(self.outcome.classes)
        kept, out = classes[self.regions[at]].tolist(), classes[~self.regions[at]].tolist()
        if not kept:
            return "no label fits: the sample is unusual for every class. It needs an expert."
        ruled_out = f"Ruled out: {listing(out, _MOST_NAMED)}." if out else "Nothing is ruled out."
        if len(kept) == 1:
            return f"the answer is {listing(kept)}. {ruled_out}"
        return (
            f"the answer is uncertain: it may be any of {listing(kept, _MOST_NAMED)}. {ruled_out} It needs "
            "an expert."
        )

    def sample_blocks(self, at: int) -> list[Block]:
        limits = None if self.run.spec.batch_control else 1 - np.array(self.class_levels)
        return [regions.p_value_figure(self.outcome.classes, self.p_values[at], self.regions[at], limits)]

    def sample_figures(self, at: int) -> list[KeyFigure]:
        credibility, confidence = map(float, credibility_and_confidence(self.p_values[at]))
        return [
            KeyFigure("Credibility", credibility, "p", "how well the best label fits"),
            KeyFigure("Confidence", confidence, "p", "1 minus second p-value"),
        ]

    def explained(self, at: int, outputs: int) -> tuple[Floats, str, tuple[str, str]]:
        """The best guess against its closest rival, from within the region if there is one."""
        best, classes = int(self.answers.prediction[at]), self.outcome.classes
        rival = next(int(one) for one in self._likeliest(at) if one != best)
        title = f"Log odds of “{classes[best]}” against “{classes[rival]}”"
        return (
            np.eye(outputs)[best] - np.eye(outputs)[rival],
            title,
            (f"For {classes[best]}", f"For {classes[rival]}"),
        )

    def sample_events(self, at: int) -> list[EventReading]:
        return [self.events[position] for position in self._likeliest(at)[:_MOST_CHANCES]]

    def _likeliest(self, at: int) -> Ints:
        """The classes of its region first."""
        return np.lexsort((-self.support[at], ~self.regions[at]))


def credibility_and_confidence(p_values: Floats) -> tuple[Floats, Floats]:
    """The largest p-value, and one less the second largest."""
    ordered = np.sort(p_values, axis=-1)
    return ordered[..., -1], 1 - ordered[..., -2]
