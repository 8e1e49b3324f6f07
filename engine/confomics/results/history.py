"""All that a model has answered, in order. It stays in the project, and is no part of a model's file."""

from dataclasses import dataclass, fields, replace
from typing import Any, Literal

import numpy as np

from confomics.arrays import Bools, Floats, Ints
from confomics.caching import cached
from confomics.data.dataset import take
from confomics.outcomes.evidence import Answers, Evidence, gathered
from confomics.results.model import Model
from confomics.results.plan import Counts, Plan
from confomics.study.spec import AnalysisSpec

Sign = Literal["measurements", "batches", "outcomes"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Stream:
    """Each field has an entry for every sample."""

    samples: tuple[str, ...]
    deliveries: tuple[str, ...]  # The dataset or file in which each came.
    dates: tuple[str, ...]
    keys: Ints  # From a sample's id and values, so that it is known when it is answered again.
    patients: Ints  # Likewise.
    groups: Ints
    novelty: Floats
    withheld: Bools
    shifted: Bools  # Its delivery failed the test for a shift.
    batch_p: Floats  # Of the test for a shift in the batch that ends here; otherwise NaN.
    batch_size: Ints
    evidence: Evidence
    truth: Floats
    truth_text: tuple[str, ...]
    status: tuple[str, ...]  # Of the guarantee, when it was answered.

    def __len__(self) -> int:
        return len(self.samples)

    def take(self, rows: Ints) -> "Stream":
        def taken(value: Any) -> Any:
            if isinstance(value, Evidence):
                return value.take(rows)
            return take(value, rows) if isinstance(value, tuple) else value[rows]

        return Stream(**{one.name: taken(getattr(self, one.name)) for one in fields(self)})

    def followed_by(self, later: "Stream") -> "Stream":
        rows = np.arange(len(self) + len(later))

        def joined(first: Any, second: Any) -> Any:
            if isinstance(first, Evidence):
                return gathered([(rows[: len(self)], first), (rows[len(self) :], second)], rows)
            return first + second if isinstance(first, tuple) else np.concatenate([first, second])

        return Stream(
            **{one.name: joined(getattr(self, one.name), getattr(later, one.name)) for one in fields(self)}
        )


@dataclass(frozen=True)
class Alarm:
    at: int  # Positions in the stream.
    onset: int  # An estimate.
    sign: Sign


@dataclass(frozen=True)
class Cause:
    """What the user found. The alarm starts afresh with the next sample."""

    after: int  # This many samples.
    text: str
    date: str


@dataclass(frozen=True, eq=False, kw_only=True)
class History:
    model_id: str
    population: str
    spec: AnalysisSpec
    plan: Plan
    counts: Counts
    reference_patients: int
    withholding_rate: float
    stream: Stream
    alarms: tuple[Alarm, ...] = ()  # At most one between two causes.
    causes: tuple[Cause, ...] = ()

    @classmethod
    def of(cls, model: Model, stream: Stream) -> "History":
        return cls(
            model_id=model.id,
            population=model.population,
            spec=model.spec,
            plan=model.plan,
            counts=model.counts,
            reference_patients=model.reference.patients,
            withholding_rate=model.reference.withholding_rate,
            stream=stream,
        )

    @property
    def start(self) -> int:
        """Where the present period begins."""
        return self.causes[-1].after if self.causes else 0

    @property
    def alarm(self) -> Alarm | None:
        """The one for which no cause has been recorded."""
        return next((one for one in self.alarms if one.at >= self.start), None)

    @cached
    def answers(self) -> Answers:
        stream, spec = self.stream, replace(self.spec, batch_control=False)
        return self.plan.outcome.answers(
            stream.evidence,
            stream.truth,
            stream.withheld,
            np.zeros(len(stream), np.int64),
            spec,
            spec.confidence,
        )
