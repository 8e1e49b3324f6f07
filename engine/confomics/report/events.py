"""A yes-or-no question about each sample: its probability, and who is picked for it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from confomics.arrays import Bools, Floats, Ints
from confomics.caching import cached
from confomics.conformal.curves import Roc, brier_score, roc, sample_weights
from confomics.conformal.diagnostic import Diagnostics, Estimate, auc, diagnostics
from confomics.conformal.picking import left_out_pick_p_values, pick_p_values, picked
from confomics.conformal.venn_abers import Range, left_out_range, probability_range
from confomics.findings import percent
from confomics.outcomes.scorer import HeldOut
from confomics.report.evaluation import Evaluation
from confomics.report.remembering import remembered
from confomics.results.runs import Cohort

_MOST_REMEMBERED = 200  # Ranges of one cohort: each new threshold adds one.


@dataclass(frozen=True, eq=False)
class Event:
    """A class against the rest, or one side of a threshold."""

    name: str
    words: str  # Such as “responder”, with its quotes, or: a value above 5.
    score: Callable[[Floats], Floats]  # From the plain model's outputs. More makes the event likelier.
    happened: Callable[[Floats], Bools]  # From the true outcomes.
    ruled_in: Bools
    ruled_out: Bools
    held_out: HeldOut | None  # Whose outcomes calibrate its probability for new samples, if any can.
    prevalence: float | None = None  # Where the test will be used, if that was stated.
    mix: Floats | None = None  # Each sample's weight there, if the other classes differ too.


@dataclass(frozen=True, eq=False)
class Picks:
    p_values: Floats
    chosen: Bools
    exact: bool  # One fixed model scored these samples and its calibration patients.
    assumed: float  # The share with the event. With fewer, more of the picks would be wrong.


class EventReading:
    """What a cohort's answers say of an event, and how right they were."""

    def __init__(self, evaluation: Evaluation, event: Event) -> None:
        self.event, self._run, self._cohort = event, evaluation.run, evaluation.cohort
        self.known = known = evaluation.known
        self.scores = event.score(evaluation.evidence.plain)
        self.happened = event.happened(self._cohort.truth[known])  # Of the known samples, like the next.
        self.patients = self._cohort.patients[known]

    @property
    def measurable(self) -> bool:
        return bool(self.happened.any() and not self.happened.all())

    @cached
    def prevalence(self) -> float:
        return self.event.prevalence or _share(self.happened, self.patients)

    @cached
    def diagnostics(self) -> Diagnostics:
        event, known = self.event, self.known
        return diagnostics(
            self.happened,
            event.ruled_in[known],
            event.ruled_out[known],
            self.patients,
            event.prevalence,
            self._cohort.by_construction,
            None if event.mix is None else event.mix[known],
        )

    def calls(self, happened: bool) -> tuple[int, int, int]:
        """Of the samples with the event, or without: how many were ruled in, ruled out, and neither."""
        among = self.happened == happened
        ruled_in, ruled_out = self.event.ruled_in[self.known], self.event.ruled_out[self.known]
        counts = int((among & ruled_in).sum()), int((among & ruled_out).sum())
        return *counts, int(among.sum()) - sum(counts)

    @property
    def operating_points(self) -> list[tuple[float, float]]:
        """The true and false positive rates of ruling in, and then of not ruling out."""
        positives = self.event.ruled_in[self.known], ~self.event.ruled_out[self.known]
        has, lacks, patients = self.happened, ~self.happened, self.patients
        return [(_share(one[has], patients[has]), _share(one[lacks], patients[lacks])) for one in positives]

    @cached
    def chances(self) -> Floats | None:
        """One probability for each known sample, at the prevalence of the calibration patients."""
        return None if self.study_range is None else self.study_range.merged[self.known]

    @property
    def brier(self) -> float:
        return np.nan if self.chances is None else brier_score(self.chances, self.happened, self.patients)

    @cached
    def calibration_share(self) -> float:
        held = self.event.held_out
        if held and not self._calibrates_itself:
            return _share(self.event.happened(held.truth), held.patients)
        return _share(self.happened, self.patients)

    @cached
    def auc(self) -> Estimate:
        return auc(self.scores[self.known], self.happened, self.patients)

    @cached
    def roc(self) -> Roc:
        return roc(self.scores[self.known], self.happened, self.patients)

    @cached
    def study_range(self) -> Range | None:
        """For patients among whom the event is as common as it was in calibration."""
        ranges = _ranges(self._cohort)
        if self.event.name not in ranges:
            if len(ranges) >= _MOST_REMEMBERED:
                ranges.clear()
            return ranges.setdefault(self.event.name, self._study_range())
        return ranges[self.event.name]

    @cached
    def range(self) -> Range | None:
        """At the stated prevalence. None where no held-out outcomes can calibrate it."""
        found, stated = self.study_range, self.event.prevalence
        if found is None or stated is None or not 0 < self.calibration_share < 1:
            return found
        return found.moved(self.calibration_share, stated)

    @property
    def range_holds(self) -> str:
        if self.event.prevalence:
            return f"where {percent(round(self.event.prevalence, 5))} have it"
        share = self.calibration_share
        return f"among patients like those that calibrated the model, of whom {share:.0%} had it"

    @property
    def range_is_exact(self) -> bool:
        held = self.event.held_out
        return bool(held and held.exact) and not self._calibrates_itself

    @cached
    def picks(self) -> Picks | None:
        cohort, event = self._cohort, self.event
        p_values: Floats = np.ones(len(self.scores))
        exact, assumed = False, self.calibration_share
        if self._calibrates_itself:
            scores = self.scores[self.known]
            p_values[self.known] = left_out_pick_p_values(scores, self.happened, self.patients)
        elif event.held_out:
            held, plain = event.held_out, cohort.evidence.plain
            if cohort.picking:
                held, plain = cohort.picking.held_out, cohort.picking.plain
            scores, happened = event.score(held.plain), event.happened(held.truth)
            p_values = pick_p_values(scores, happened, held.patients, event.score(plain))
            assumed = _share(happened, held.patients)
            exact = held.exact and len(np.unique(cohort.patients)) == len(p_values)
        else:
            return None
        if event.prevalence and assumed < 1:
            # The rank is then among those without the event, who are as common as the prevalence leaves them.
            p_values, assumed = (
                np.minimum(p_values * (1 - event.prevalence) / (1 - assumed), 1),
                event.prevalence,
            )
            exact = exact and event.mix is None
        p_values[cohort.withheld] = 1
        return Picks(p_values, picked(p_values, self._run.spec.pick_error), exact, assumed)

    @property
    def _calibrates_itself(self) -> bool:
        return self._cohort.name == "labelled"

    def _study_range(self) -> Range | None:
        event, known = self.event, self.known
        low, high = np.empty((2, len(known)))
        if self._calibrates_itself:
            own = left_out_range(self.scores[known], self.happened, self.patients)
            rest = probability_range(self.scores[known], self.happened, self.scores[~known], self.patients)
            low[known], high[known], low[~known], high[~known] = own.low, own.high, rest.low, rest.high
        elif held := event.held_out:
            scores, happened = event.score(held.plain), event.happened(held.truth)
            found = probability_range(scores, happened, self.scores, held.patients)
            low[:], high[:] = found.low, found.high
        else:
            return None
        withheld = self._cohort.withheld
        return Range(np.where(withheld, 0.0, low), np.where(withheld, 1.0, high))


@remembered
def _ranges(cohort: Cohort) -> dict[str, Range | None]:
    return {}


def _share(happened: Bools, patients: Ints) -> float:
    return float(np.average(happened, weights=sample_weights(patients))) if len(happened) else np.nan
