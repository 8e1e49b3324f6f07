"""A time to an event. A sample gets the event by a horizon ruled in or out, and a time that it will outlive.

Both hold whatever causes patients to be lost to follow-up. `observed` has the time, then 1 for an event.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.caching import cached
from confomics.conformal.calibration import Calibration, Tilt
from confomics.conformal.censored import KaplanMeier, worst_case_p
from confomics.conformal.merit import Merit, concordance
from confomics.conformal.ranks import patient_weights, patients_needed, weight_at_least
from confomics.data.dataset import Dataset, take
from confomics.findings import Finding, Refusal, counted, listing
from confomics.guards.follow_up import find_event_column
from confomics.models.learners.learner import Learner
from confomics.models.targets import SurvivalTarget, Target
from confomics.models.transforms import mid_ranks
from confomics.outcomes.bag import Bag, Known, Refits, Shortcut, UpdatedBags
from confomics.outcomes.classes import Classes, ClassEvidence
from confomics.outcomes.evidence import Answers, Evidence
from confomics.outcomes.follow_up import Coding, find_last_seen, read_times, suited_horizon, time_unit
from confomics.outcomes.kind import Promise, Room, Truth, above_zero, patient_means
from confomics.outcomes.question import Question
from confomics.outcomes.scorer import Scored

EVENT, EVENT_FREE, LOST = range(3)
_RISK, _EARLINESS, _WEIGHT = range(3)  # The columns of a score.
_SHORTEST = 1e-300  # Stands for a time of zero on the log scale.
_MOST_NEGATIVE = 0.05
_RAREST_CLASS = 0.15  # The share of the patients that a split reckons with.
_LEAST_FOLLOWED = 0.05  # Keeps a censoring weight within twenty.


@dataclass(frozen=True, eq=False)
class SurvivalEvidence(ClassEvidence):
    """`plain` is the log relative risk."""

    lower: Floats  # The time that the patient outlives, with a column for each of `levels`.
    levels: tuple[float, ...]


@dataclass(frozen=True)
class Survival(Classes):
    key: ClassVar[str] = "survival"
    label: ClassVar[str] = "A time to an event"
    options: ClassVar[frozenset[str]] = frozenset(
        {"event", "event_value", "horizon", "start", "last_seen", "censoring_weights", "class_levels"}
    )
    ignores: ClassVar[frozenset[str]] = frozenset()
    for_a_rare_class: ClassVar = ("Add patients, or choose another horizon.", ("horizon",))
    by_rising_score: ClassVar[tuple[int, int]] = (EVENT_FREE, EVENT)

    coding: Coding = Coding()
    horizon: float = 1.0
    unit: str = ""
    usual_risk: float = 0.5  # Of the event by the horizon, after Kaplan and Meier.
    censoring_weights: bool = False

    @classmethod
    def recognised(cls, dataset: Dataset, question: Question) -> tuple[dict[str, Any], list[Finding]]:
        event = question.event or find_event_column(dataset, question.outcome)
        if event is None:
            return {}, []
        found = {
            "event": event,
            "last_seen": question.last_seen or find_last_seen(dataset, question.outcome, event),
        }
        if question.event:
            return found, []
        message = (
            f"“{question.outcome}” is a time of follow-up, and “{event}” says how it ended, so together they "
            "were taken as a time to an event."
        )
        remedy = "If that is wrong, choose another event column, or say that the outcome is a number."
        return found, [Finding("time-to-event", "info", message, remedy, ("event", "task"))]

    @classmethod
    def suits(cls, question: Question, texts: Sequence[str]) -> bool:
        return question.event is not None

    @classmethod
    def learn(cls, dataset: Dataset, question: Question, rows: Ints) -> tuple[Self, list[Finding]]:
        if question.event is None:
            message = "A time to an event needs the column that says whether the event happened."
            raise Refusal("bad-setting", message, "Choose it.", ("event",))
        coding = Coding.of(dataset.annotations[question.event], question.event, question.event_value)
        times, eligible = read_times(dataset, question)
        times, eligible, cells = times[rows], eligible[rows], take(dataset.annotations[question.event], rows)
        if not coding.censored and any(
            time >= 0 and not cell for time, cell in zip(times, cells, strict=True)
        ):
            coding = _with_blanks_censored(coding, question)
        ended = coding.read(cells, question.event)
        findings = _unusable(
            times[eligible], ended[eligible], take(dataset.samples, rows[eligible]), question
        )
        usable = eligible & (times >= 0) & ~np.isnan(ended)
        times, events, unit = (
            times[usable],
            ended[usable] > 0,
            "days" if question.start else time_unit(question.outcome),
        )
        if not (events & (times > 0)).any():
            message = f"No patient with a time in “{question.outcome}” had the event."
            raise Refusal("single-class", message, "Check the event column and its value.", ("event_value",))
        horizon = suited_horizon(times, events, unit) if question.horizon is None else question.horizon
        outcome = cls(
            ("event", "event-free"),
            coding=coding,
            horizon=horizon,
            unit=unit,
            censoring_weights=question.censoring_weights,
        )
        outcome.refuse_unanswerable(question)
        observed = np.column_stack([times, 1.0 * events])
        outcome = replace(outcome, usual_risk=outcome.kaplan_meier_risk(observed))
        early, free, _ = np.bincount(outcome.strata(observed), minlength=3)
        if not early or not free:
            raise Refusal(
                "bad-setting",
                f"{'Nobody had the event by' if free else 'Nobody was followed beyond'} {outcome.when}.",
                f"Choose a horizon between {times[events].min():g} and {times.max():g}, in the same units.",
                ("horizon",),
            )
        message = f"{listing(coding.events)} in “{question.event}” is the event. {outcome.tally(observed)}"
        remedy = "Check that this is the value and the horizon that you mean."
        return outcome, [
            Finding("event-read", "info", message, remedy, ("event_value", "horizon")),
            *findings,
        ]

    @property
    def when(self) -> str:
        unit = self.unit.removesuffix("s") if self.horizon == 1 else self.unit
        return f"{self.horizon:g} {unit}" if unit else f"time {self.horizon:g}"

    def read(self, dataset: Dataset, question: Question) -> Truth:
        times, eligible = read_times(dataset, question)
        column = question.event or ""
        cells = dataset.annotations.get(column)
        ended = self.coding.read(cells, column) if cells else np.full(len(times), np.nan)
        observed = np.where(
            ((times >= 0) & ~np.isnan(ended))[:, None], np.column_stack([times, ended]), np.nan
        )
        truth = self.truth_of(observed)
        texts = tuple("" if label != label else self.classes[int(label)] for label in truth.tolist())
        return Truth(truth, observed, texts, eligible)

    def tally(self, observed: Floats) -> str:
        early, free, lost = np.bincount(self.strata(observed), minlength=3)
        had = f"{counted(int(early), 'sample')} had the event"
        return f"By {self.when}, {had}, {free:,} were free of it, and {lost:,} were lost."

    def kaplan_meier_risk(self, observed: Floats) -> float:
        return 1 - float(KaplanMeier.of(observed[:, 0], observed[:, 1] > 0).after(self.horizon))

    def strata(self, observed: Floats) -> Ints:
        times, events = observed.T
        return np.select(
            [(times <= self.horizon) & (events > 0), times >= self.horizon], [EVENT, EVENT_FREE], LOST
        )

    def truth_of(self, observed: Floats) -> Floats:
        labels = self.strata(observed)
        return np.where(labels == LOST, np.nan, labels)

    def settled(self, question: Question, room: Room) -> Self:
        if question.guarantee == "overall":
            message = "Overall, a guarantee would miss far more of the events than of the others."
            raise Refusal("bad-setting", message, "Leave the guarantee on automatic.", ("guarantee",))
        return replace(self, guarantee="per-class", ranked_apart=(EVENT, EVENT_FREE))

    def blind_share(self, level: float, patients: int) -> float | None:
        return min(0.5, patients_needed(level) / _RAREST_CLASS / patients)

    def refit_cost(self, learner: type[Learner]) -> tuple[int, int] | None:
        return (len(_FATES), len(_FATES) - 1) if learner.linear_in_outcome else None

    def target(self, observed: Floats, patients: Ints | None = None) -> Target:
        return SurvivalTarget(observed[:, 0], observed[:, 1] > 0, patients)

    def risk(self, plain: Floats) -> Floats:
        """The model's own estimate of the chance of the event by the horizon."""
        return 1 - (1 - self.usual_risk) ** np.exp(plain.clip(-30, 30))

    def scores(self, scored: Scored, observed: Floats) -> Floats:
        return self.risk_scores(scored.predicted, observed)

    def risk_scores(self, risks: Floats, observed: Floats) -> Floats:
        """Under proportional hazards a time shrinks as the risk grows, so their product is comparable."""
        (times, events), risks = observed.T, risks.astype(np.float32)
        # Rounding up costs under 1% of the bound. Exact scores, paired with the risks, would give the times.
        columns = [risks, np.ceil(100 * (1e-6 - risks - np.log(np.maximum(times, _SHORTEST)))) / 100]
        if self.censoring_weights:
            followed = KaplanMeier.of(times, events == 0).before(np.minimum(times, self.horizon))
            columns.append((1 / np.maximum(followed, _LEAST_FOLLOWED)).round(2))
        return np.column_stack(columns)

    def evidence(
        self,
        calibration: Calibration,
        by_fold: Sequence[Scored],
        plain: Floats,
        groups: Ints,
        levels: tuple[float, ...],
        tilt: Tilt | None = None,
    ) -> Evidence:
        risks = np.stack([one.predicted for one in by_fold])
        return SurvivalEvidence(plain, *self.ranked(calibration, risks, groups, levels, tilt), levels)

    def ranked(
        self,
        calibration: Calibration,
        risks: Floats,
        groups: Ints,
        levels: Sequence[float],
        tilt: Tilt | None = None,
    ) -> tuple[Floats, Floats]:
        """P-values by class, and lower bounds by level. `risks` is by fold and sample."""
        scores = calibration.scores.reshape(len(calibration.labels), 2 + self.censoring_weights)
        risks, p_values = risks.astype(np.float32), np.empty((len(groups), 2))
        for group in np.unique(groups):
            for label, sign in ((EVENT, -1), (EVENT_FREE, 1)):
                new, known = groups == group, calibration.labels == label
                lost = (calibration.labels == LOST) & (not self.censoring_weights)
                pool = (known | lost) & (calibration.groups == group)
                weights, own = (
                    (tilt.calibration[pool], tilt.new[new])
                    if tilt
                    else patient_weights(calibration.patients[pool])
                )
                if self.censoring_weights:
                    weights, own = weights * scores[pool, _WEIGHT], own * scores[:, _WEIGHT].max(initial=1)
                strange, folds = sign * scores[pool, _RISK], calibration.folds[pool]
                among_known, among_lost = (
                    sum(
                        weight_at_least(
                            strange[part & (folds == fold)], weights[part & (folds == fold)], sign * risk[new]
                        )
                        for fold, risk in enumerate(risks)
                    )
                    for part in (known[pool], lost[pool])
                )
                p_values[new, label] = worst_case_p(among_known, weights[known[pool]].sum(), among_lost, own)
        # The last contact comes no later than the event, so a bound below the one is below the other too.
        early = replace(calibration, scores=scores[:, _EARLINESS])
        lower, _ = early.intervals(-risks.astype(np.float64), np.ones(risks.shape), groups, levels, tilt)
        return p_values, np.where(lower > math.log(_SHORTEST) / 2, np.exp(lower.clip(max=600)), 0)

    def refits(self, bag: Bag) -> Refits:
        return _SurvivalRefits(self, bag)

    def shortcut(self, known: Known) -> Shortcut | None:
        return UpdatedBags.of(known, self.refits)

    def refit_evidence(self, answers: Floats, plain: Floats, levels: tuple[float, ...]) -> Evidence:
        return SurvivalEvidence(plain, answers[:, :2], answers[:, 2:], levels)

    def answers(
        self, evidence: Any, truth: Floats, withheld: Bools, batches: Ints, question: Question, level: float
    ) -> Answers:
        risk = self.risk(evidence.plain)
        classes = ClassEvidence(np.column_stack([risk, 1 - risk]), evidence.p_values)
        found = super().answers(classes, truth, withheld, batches, question, level)
        return replace(found, lower=np.where(withheld, 0, evidence.lower[:, evidence.levels.index(level)]))

    def unlinked(self, calibration: Calibration) -> Calibration:
        """Side by side, a patient's two scores would give their time."""
        if not len(calibration.scores):
            return calibration
        scores = calibration.scores.copy()
        cells = (
            calibration.groups,
            calibration.folds,
            np.bincount(calibration.patients)[calibration.patients],
        )
        shuffled = np.random.default_rng(np.abs(scores).view(np.uint64).ravel()).random(len(scores))
        scores[np.lexsort((shuffled, *cells)), _EARLINESS] = scores[np.lexsort(cells), _EARLINESS]
        return replace(calibration, scores=scores)

    def signal(self, plain: Floats, without: Floats, observed: Floats, patients: Ints) -> tuple[float, str]:
        """Do those with a higher risk have more events than their follow-up would lead one to expect?"""
        ranks = mid_ranks(plain.round(9)) - 0.5
        return above_zero(patient_means(self.target(observed).aims[:, 0] * ranks, patients))

    def merit(self, plain: Floats, observed: Floats, patients: Ints, folds: Ints) -> Merit:
        return concordance("C-index", plain, observed[:, 0], observed[:, 1] > 0, patients, folds)

    def misfit(self, plain: Floats, observed: Floats) -> Floats:
        return plain * np.array([-1, 1, 0])[self.strata(observed)]

    def effects(self, standard: Matrix, observed: Floats) -> Floats:
        return (self.target(observed).aims[:, 0] / max(1, observed[:, 1].sum())).astype(np.float32) @ standard

    def promise(self, question: Question, level: float, calibrating: Sequence[int]) -> Promise:
        note = "The time outlived has the same level. Both hold however patients were lost."
        caveat = (
            "That is approximate: the censoring weights assume that patients were lost for reasons that have "
            "nothing to do with their outlook."
        )
        return replace(
            super().promise(question, level, calibrating),
            holds=f"the answer holds the truth about the event by {self.when}",
            restriction="",
            note=note,
            caveat=caveat if self.censoring_weights else "",
        )

    @property
    def effect_name(self) -> str:
        return "Log hazard ratio for one standard deviation"

    @property
    def score_words(self) -> str:
        return "the predicted risk, ranked among those with and those without the event"

    @property
    def settings(self) -> dict[str, str]:
        return {
            "horizon": f"{self.horizon:g}",
            "event_value": ", ".join(self.coding.events),
            "guarantee": self.guarantee,
        }

    @property
    def question_words(self) -> str:
        return f"whether the event comes by {self.when}, and a time that the patient outlives"

    @property
    def formula_words(self) -> str:
        return "It is the log of the risk, relative to an average patient's."

    @property
    def notes(self) -> tuple[str, ...]:
        lost = (
            "were made up for by inverse probability of censoring weights"
            if self.censoring_weights
            else "were given, for each p-value, whichever outcome made it largest"
        )
        return (
            f"Risk followed a penalised Cox model. Patients lost before the horizon, {self.when}, {lost}.",
            "The lower bound was calibrated on the times as observed, which is conservative under censoring.",
        )

    @property
    def citations(self) -> tuple[str, ...]:
        return ()


def _with_blanks_censored(coding: Coding, question: Question) -> Coding:
    """Taken for unknown, the blanks of a column of ticks would leave only those who had the event."""
    if not question.event_value:
        message = f"“{question.event}” holds only {listing(coding.events)} and blanks."
        remedy = "If a blank means that the event did not happen, confirm the event's value."
        raise Refusal("which-event", message, remedy, ("event_value",))
    return replace(coding, censored=("",))


def _unusable(times: Floats, ended: Floats, samples: Sequence[str], question: Question) -> list[Finding]:
    censored, column = ended == 0, question.outcome
    if (
        np.isnan(times[censored]).sum() > censored.sum() / 2
        and np.isnan(times[ended == 1]).sum() < (ended == 1).sum() / 2
    ):
        raise Refusal(
            "no-follow-up",
            f"“{column}” is blank for most patients without the event. Leaving them out would make every "
            "outlook far too grim.",
            "Choose the column that has their last contact.",
            ("last_seen",),
        )
    if (times < 0).sum() > max(1, _MOST_NEGATIVE * len(times)):
        message = f"{counted(int((times < 0).sum()), 'time')} in “{column}” are negative."
        raise Refusal(
            "not-a-number", message, "Check the columns, or mark such codes as unknown.", ("unlabelled",)
        )
    if not len(rows := np.flatnonzero((np.isnan(times) != np.isnan(ended)) | (times < 0))):
        return []
    message = (
        f"{counted(len(rows), 'sample')} lack a time or an event, or have a negative time, so they are "
        f"answered but not learned from: {listing(take(samples, rows))}."
    )
    return [Finding("follow-up-incomplete", "info", message)]


# All that a refit sees of a patient: whether they were followed to the horizon, and had the event.
_FATES = ((False, True), (False, False), (True, True), (True, False))


class _SurvivalRefits:
    """One Newton step of Cox's model under each fate that a row could have."""

    at_once = 1

    def __init__(self, outcome: Survival, bag: Bag) -> None:
        self._outcome, self._bag, self._labels = outcome, bag, outcome.strata(bag.observed)
        self._late, self._events = self._labels == EVENT_FREE, bag.observed[:, 1] > 0

    @cached
    def known_scores(self) -> Floats:
        return self._risks(self._late[None], self._events[None])[0]

    def answers(self, rows: Ints, levels: Sequence[float]) -> Floats:
        return np.array([self._answer(row, levels) for row in rows])

    def _answer(self, row: int, levels: Sequence[float]) -> Floats:
        """The two p-values, then the lower bound at each level: the worst over the fates that allow each."""
        outcome, bag = self._outcome, self._bag
        others, p_values, lowest = (
            np.arange(len(self._late)) != row,
            np.zeros(2),
            np.full(len(levels), np.inf),
        )
        rows = np.flatnonzero(others)
        lates, events = np.transpose(_FATES)[..., None]
        by_fate = self._risks(np.where(others, self._late, lates), np.where(others, self._events, events))
        if bag.new is None:  # All rows are ranked by one and the same fit under their own fates.
            by_fate[_FATES.index((self._late[row], self._events[row]))] = self.known_scores
        for (late, event), risks in zip(_FATES, by_fate, strict=True):
            scores = outcome.risk_scores(risks[rows], bag.observed[rows])
            calibration = Calibration(scores, self._labels[rows], bag.groups[rows], rows, 0 * rows)
            (found,), (lower,) = outcome.ranked(calibration, risks[None, [row]], bag.groups[[row]], levels)
            p_values = np.maximum(p_values, found * [not late, late or not event])
            lower = (
                np.maximum(lower, outcome.horizon)
                if late
                else np.where(lower <= outcome.horizon, lower, np.inf)
            )
            lowest = np.minimum(lowest, lower)
        return np.append(p_values, lowest)

    def _risks(self, late: Bools, events: Bools) -> Floats:
        # In each period, those who are lost count as followed through it.
        targets = [SurvivalTarget(*fates) for fates in zip(late * 1.0, events, strict=True)]
        aims = np.array([one.aims for one in targets])
        risks = (aims - self._bag.left_out_residuals(targets, aims))[..., 0]
        return risks / np.maximum(events.mean(axis=1, keepdims=True), 1 / events.shape[1])
