"""What a report needs to know about a kind of outcome. Nothing outside this package asks which it has."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from confomics.arrays import Array, Floats
from confomics.caching import cached
from confomics.conformal.ranks import patients_needed
from confomics.findings import counted, percent
from confomics.outcomes import foreign_options
from confomics.report.document import Axis, Block, Column, Figure, Format, Group, KeyFigure
from confomics.report.evaluation import ANSWERS, Evaluation, Shares
from confomics.report.events import Event, EventReading
from confomics.report.groups import Parts
from confomics.report.levels import Sweep, sweep

FEW = 0.05  # Of the samples.


@dataclass(frozen=True)
class Measure:
    label: str
    format: Format
    value: float
    tabled: bool = True  # Beside other ways of answering, and not only by level.


@dataclass(frozen=True)
class Effect:
    """How a feature's effect is shown."""

    name: str
    sign: int = 1
    sides: tuple[str, ...] = ()  # What a feature is higher with, if its shown effect is negative or positive.
    is_difference: bool = False  # Of two means, in standard deviations.


@dataclass(frozen=True)
class Words:
    """Each with the words that classes have."""

    answer: str  # "region"
    truth: str  # "class"
    size: str  # "region size"
    useful: str  # "single answers"
    output: str  # "a set of classes, from a conformal p-value for each"
    how_to_read: str
    table_note: str


class View(Evaluation):
    """One cohort at one level, in the terms of its kind of outcome."""

    answer_kinds: ClassVar[tuple[str, ...]]  # Keys of ANSWERS.
    words: ClassVar[Words]
    cost: ClassVar[str]  # The label of the measure that a higher level costs.

    sought = ""  # The event to show first, if the user named one.

    # The cohort.

    @abstractmethod
    def got(self, answered: int) -> str:
        """What the samples got that need no expert."""

    @abstractmethod
    def fault(self, count: int) -> str:
        """What is said of so many answers that missed the truth."""

    def why_so_few(self) -> str:
        """What keeps the samples from a definite answer, where it is not the model."""
        if not (self.run.plan.method.ranks_sites and self.rarest_by_sites):
            return ""
        (sites, name), needed = self.rarest_by_sites, patients_needed(self.level)
        # About half of the sites calibrate.
        if sites > needed * (2 if self.referred.mean() > 1 - FEW else 1):
            return ""
        return (
            f"This method counts sites, not patients: to rule a class out at {percent(self.level)}, "
            f"{needed:,} of the calibrating sites must have it, and only {sites:,} sites in all have "
            f"“{name}”. Use the recommended method instead, and adopt the model at a new site."
        )

    @abstractmethod
    def key_figures(self) -> list[KeyFigure]:
        """Up to three, to stand beside the coverage."""

    @abstractmethod
    def measures(self) -> list[Measure]:
        """The few figures, besides the coverage, by which levels and ways of answering are compared."""

    @abstractmethod
    def plain_measures(self) -> list[Measure]: ...

    @abstractmethod
    def record(self) -> dict[str, Any]:
        """Its own keys of a cohort in summary.json."""

    @abstractmethod
    def answers_figure(self, title: str = "") -> Figure:
        """All the answers at a glance."""

    @abstractmethod
    def truth_figure(self) -> Figure:
        """The answers against the true outcomes."""

    @abstractmethod
    def level_figures(self) -> list[Figure]:
        """What each level gives and costs. The last is the most telling."""

    def summary_figure(self) -> Figure:
        """Coverage that holds by construction is no evidence, so gets no figure there."""
        tested = self.has_truth and not self.cohort.by_construction
        return self.truth_figure() if tested else self.level_figures()[-1]

    @abstractmethod
    def answer_blocks(self) -> list[Block]:
        """More on the answers, where outcomes are known."""

    @abstractmethod
    def plain_blocks(self) -> list[Block]:
        """The plain model, beside the conformal answers."""

    def plain_details(self) -> list[Block]:
        """What is too long to stand beside them."""
        return []

    @abstractmethod
    def sizes(self) -> Parts: ...

    @abstractmethod
    def predicted_parts(self) -> Parts: ...

    @abstractmethod
    def outcome_order(self) -> tuple[Floats, Sequence[str]]:
        """What to sort the samples by, true or else predicted, and the names of its values if it has any."""

    @property
    def effect(self) -> Effect:
        return Effect(self.run.plan.outcome.effect_name, sides=("low outcomes", "high outcomes"))

    def outcome_parts(self) -> Parts:
        """The samples with a known outcome, in a few groups that a feature can be compared between."""
        return self.class_members

    @cached
    def by_size(self) -> Shares:
        return self.coverage_of([*self.sizes(), ("Withheld", self.of_kind("withheld"))])

    @cached
    def by_prediction(self) -> Shares:
        answered = ~self.of_kind("withheld")
        return self.coverage_of([(name, part & answered) for name, part in self.predicted_parts()])

    @property
    def sweep(self) -> Sweep:
        return sweep(self, _tally)

    @classmethod
    def cost_axis(cls, views: Sequence["View"]) -> Axis:
        return Axis(cls.cost, "share")

    def own_levels(self) -> dict[str, float]:
        """The classes whose level is not the one for everyone."""
        return {}

    @property
    def closed_options(self) -> frozenset[str]:
        """Those that a finished run of this kind cannot be read with."""
        return foreign_options(type(self.run.plan.outcome))

    @property
    def level_words(self) -> str:
        """Such as “the 95% level”, or “99% for “case” and 80% for “control””."""
        own = self.own_levels()
        if not own:
            return f"the {percent(self.level)} level"
        apart = [
            f"{percent(level)} for “{name}”"
            for name, level in own.items()
            if level != self.level or len(own) == 2
        ]
        apart += [f"{percent(self.level)} for the others"] if len(apart) < len(own) else []
        return f"{', '.join(apart[:-1])} and {apart[-1]}"

    def row_levels(self) -> dict[str, float]:
        """What each row of coverage by class is held to, where the classes' levels differ."""
        own = self.own_levels()
        return own and own | {"Overall": min(own.values())}

    @property
    def lowest_level(self) -> float:
        return min(self.own_levels().values(), default=self.level)

    def referrals(self, reasons: dict[str, int]) -> KeyFigure:
        """`reasons` counts the samples that need an expert for another reason than being withheld."""
        total = int(self.referred.sum())
        counts = (reasons | {"withheld": self.count("withheld")}).items()
        parts = [f"all {why}" if count == total > 1 else f"{count:,} {why}" for why, count in counts if count]
        return KeyFigure(
            "Need an expert", total, "count", ", ".join(parts) or f"of {counted(self.size, self.unit)}"
        )

    def map_groups(self) -> list[Group]:
        groups = [
            Group(ANSWERS[kind][0], self.of_kind(kind) & ~self.wrong, *ANSWERS[kind][1:])
            for kind in self.answer_kinds
        ]
        return [*groups, Group("Missed", self.wrong, "wrong", "cross")]

    # Yes-or-no questions.

    @abstractmethod
    def make_events(self) -> list[Event]: ...

    @cached
    def events(self) -> list[EventReading]:
        return [EventReading(self, event) for event in self.make_events()]

    @property
    def focus(self) -> EventReading | None:
        """The event that the test is most likely meant to find."""
        return self.events[0] if self.events else None

    @property
    @abstractmethod
    def pick_event(self) -> EventReading | None:
        """The event for which the user asked to pick samples."""

    # Each sample.

    @abstractmethod
    def answer_columns(self) -> list[Column]: ...

    @abstractmethod
    def truth_column(self) -> Column: ...

    def evidence_columns(self) -> list[Column]:
        return []

    @abstractmethod
    def score_columns(self) -> list[Column]:
        """The plain model's outputs, for those who plot them elsewhere."""

    @abstractmethod
    def predictions(self) -> Column:
        """The one best guess, which lies within the answer."""

    @abstractmethod
    def csv_columns(self) -> list[Column]:
        """Its own columns of predictions.csv."""

    def csv_rows(self, columns: list[Column]) -> list[Column]:
        """Where predictions.csv has several rows for a sample."""
        return columns

    def truth_sentence(self, at: int) -> str:
        column = self.truth_column()
        truth = f"“{column.text(at)}”" if column.format == "text" else column.text(at)
        return f"The true outcome is {truth}, which the answer {'misses' if self.missed[at] else 'holds'}."

    def filters(self) -> dict[str, tuple[str, Array]]:
        """Its own ways to filter the table of samples: a label and the samples for each key."""
        return {}

    @abstractmethod
    def sample_sentence(self, at: int) -> str:
        """It follows the level, as in “At 95% confidence, …”. The sample is not withheld."""

    def sample_blocks(self, at: int) -> list[Block]:
        """The evidence for a sample's answer."""
        return []

    @abstractmethod
    def sample_figures(self, at: int) -> list[KeyFigure]: ...

    def explained(self, at: int, outputs: int) -> tuple[Floats, str, tuple[str, str]]:
        """The score to explain: a weight for each raw output, its name, and words for up and down."""
        return np.eye(outputs)[0], "The model's score", ("Raises it", "Lowers it")

    def sample_events(self, at: int) -> list[EventReading]:
        """Those whose probability is worth giving for this sample."""
        return self.events


def _tally(view: View) -> dict[str, float]:
    shares = {kind: view.count(kind) / view.size for kind in view.answer_kinds}
    return shares | {measure.label: measure.value for measure in view.measures()}
