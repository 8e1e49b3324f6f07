"""A numeric outcome. A sample's answer is an interval."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import NormalDist
from typing import ClassVar, Self

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.caching import cached
from confomics.conformal.calibration import Calibration, Tilt
from confomics.conformal.full_regression import Piece, bounds
from confomics.conformal.merit import Merit, explained_share
from confomics.data.dataset import Dataset
from confomics.findings import Finding, Refusal
from confomics.models.learners.learner import Learner
from confomics.models.pipeline import Training
from confomics.models.targets import NumberTarget, Target
from confomics.models.transforms import mid_ranks
from confomics.options import AUTO
from confomics.outcomes.bag import Bag, Known, Refits, Shortcut, UpdatedBags
from confomics.outcomes.evidence import Answers, Evidence
from confomics.outcomes.kind import Outcome, Promise, Room, Truth, patient_means
from confomics.outcomes.question import Question
from confomics.outcomes.scale import FencedScale, Scale, fenced_scale, reachable_scales, suited_form
from confomics.outcomes.scorer import HeldOut, Scored, Scorer
from confomics.outcomes.texts import MOST_CLASSES, is_quantity, meanings, numbers

_BAND_VALUES = np.array([-1.28, -0.52, 0, 0.52, 1.28])  # The middle of each fifth of a normal distribution.
_BANDS = len(_BAND_VALUES)
_FINE_VALUES = np.array([NormalDist().inv_cdf((band + 0.5) / 20) for band in range(20)])
_CLOSE_FIT, _FAR_FROM_ITS_BAND = 0.25, 1.1
_ENOUGH_TO_TRUST_A_BOUND = 40
_BETTER_THAN_CHANCE = 0.001
_WORTHWHILE = 0.05  # Explaining less of the variance would not visibly narrow an interval.


@dataclass(frozen=True, eq=False)
class NumberEvidence(Evidence):
    """Bounds in the outcome's own units, with a column for each of `levels`."""

    lower: Floats
    upper: Floats
    levels: tuple[float, ...]


@dataclass(frozen=True)
class Number(Outcome):
    key: ClassVar[str] = "number"
    label: ClassVar[str] = "A number"
    options: ClassVar[frozenset[str]] = frozenset(
        {"lowest", "highest", "threshold", "outcome_scale", "normalised"}
    )
    ignores: ClassVar[frozenset[str]] = frozenset({"score"})

    scale: str = "plain"  # As the final fit has it.
    wanted_scale: str = AUTO  # Each fit chooses for itself, which keeps the choice inside the proof.
    fenced: bool = True  # Refits see far outliers pulled in.
    lowest: float = -math.inf  # The values that the outcome can take.
    highest: float = math.inf

    @classmethod
    def suits(cls, question: Question, texts: Sequence[str]) -> bool:
        return is_quantity(texts)

    @classmethod
    def learn(cls, dataset: Dataset, question: Question, rows: Ints) -> tuple[Self, list[Finding]]:
        cls().refuse_unanswerable(question)
        truth = cls().read(dataset, question)
        values, name = truth.values[rows[(truth.eligible & truth.labelled)[rows]]], question.outcome
        if not len(values):
            return cls(), []
        if np.ptp(values) == 0:
            message = (
                f"The outcome “{name}” has the same value in every sample, so there is nothing to predict."
            )
            raise Refusal("single-class", message, "Choose another column.")
        if (scale := question.outcome_scale) != AUTO and _off_scale(scale, values):
            raise Refusal(
                "bad-setting",
                f"The outcome goes down to {values.min():g}, which has no place on the {scale} scale.",
                "Use log1p for an outcome with zeros, and the plain scale for one with negative values.",
                ("outcome_scale",),
            )
        lowest, highest = _natural_bounds(values, suited_form(values, scale) != "plain")
        outcome = cls(
            wanted_scale=scale,
            lowest=lowest if question.lowest is None else max(lowest, question.lowest),
            highest=highest if question.highest is None else min(highest, question.highest),
        )
        distinct = np.unique(values)
        if distinct[0] not in (0, 1) or (np.diff(distinct) != 1).any() or len(distinct) > MOST_CLASSES:
            return outcome, []
        message = f"“{name}” runs from {distinct[0]:g} to {distinct[-1]:g} and was taken as a number."
        remedy = "If they are codes, treat the outcome as classes."
        return outcome, [Finding("codes-or-number", "warning", message, remedy, ("task",))]

    def refuse_unanswerable(self, question: Question) -> None:
        if question.pick and (question.pick not in ("above", "below") or question.threshold is None):
            message = "For a number, samples are picked as lying “above” or “below” a threshold."
            raise Refusal(
                "bad-setting", message, "Give one of those, and the threshold.", ("pick", "threshold")
            )

    def read(self, dataset: Dataset, question: Question) -> Truth:
        meant = meanings(dataset, question)
        texts = tuple(text or "" for text in meant)
        values = numbers(texts, dataset.samples, question.outcome)
        lowest = -math.inf if question.lowest is None else question.lowest
        highest = math.inf if question.highest is None else question.highest
        eligible = np.array([text is not None for text in meant], bool)
        return Truth(values, values[:, None], texts, eligible & ~((values < lowest) | (values > highest)))

    def at_new_site(self, truth: Truth, rows: Ints) -> Self:
        values = truth.values[rows]
        if _off_scale(self.scale, values):
            domain = "above zero" if self.scale == "log" else "that is never negative"
            raise Refusal(
                "outcome-off-scale",
                f"The model is for an outcome {domain}, and the local outcomes run from {values.min():g} "
                f"to {values.max():g}.",
                "Give the outcome in the units of the training data, or run the first analysis again with "
                "an outcome scale that has a place for these values.",
            )
        return replace(
            self,
            lowest=self.lowest if values.min() >= self.lowest else -math.inf,
            highest=self.highest if values.max() <= self.highest else math.inf,
        )

    def on_scale_of(self, fit: Scorer) -> Self:
        return replace(self, scale=fit.scale.form)

    def settled(self, question: Question, room: Room) -> Self:
        if question.guarantee == "per-class":
            message = "A numeric outcome has no classes to guarantee."
            raise Refusal("bad-setting", message, "Choose the overall guarantee, or a group.", ("guarantee",))
        return replace(self, scale=suited_form(room.observed[:, 0], self.wanted_scale))

    def refit_cost(self, learner: type[Learner]) -> tuple[int, int] | None:
        return (_BANDS, _BANDS) if learner.linear_in_outcome else None

    def target(self, observed: Floats, patients: Ints | None = None) -> Target:
        return NumberTarget(values=Scale(self.scale).modelled(observed[:, 0]), patients=patients)

    def fit(self, training: Training, observed: Floats, patients: Ints) -> Scorer:
        own = replace(self, scale=suited_form(observed[:, 0], self.wanted_scale))
        return Scorer(training.fit(own.target(observed, patients)), Scale(own.scale))

    def scores(self, scored: Scored, observed: Floats) -> Floats:
        truth = scored.scale.modelled(observed[:, 0])
        # The slack keeps an exact tie inside its interval, whatever rounding does to the bounds.
        slack = 1e-12 * (np.abs(truth) + np.abs(scored.predicted))
        return (np.abs(truth - scored.predicted) + slack) / scored.spread

    def evidence(
        self,
        calibration: Calibration,
        by_fold: Sequence[Scored],
        plain: Floats,
        groups: Ints,
        levels: tuple[float, ...],
        tilt: Tilt | None = None,
    ) -> Evidence:
        centres, spreads = (
            np.stack([one.predicted for one in by_fold]),
            np.stack([one.spread for one in by_fold]),
        )
        to_units = [one.scale.own for one in by_fold]
        return self._bounded(
            plain, *calibration.intervals(centres, spreads, groups, levels, tilt, to_units), levels
        )

    def refits(self, bag: Bag) -> Refits:
        return _NumberRefits(self, bag)

    def shortcut(self, known: Known) -> Shortcut | None:
        return UpdatedBags.of(known, self.refits)

    def refit_evidence(self, answers: Floats, plain: Floats, levels: tuple[float, ...]) -> Evidence:
        return self._bounded(plain, answers[:, 0], answers[:, 1], levels)

    def _bounded(self, plain: Floats, lower: Floats, upper: Floats, levels: tuple[float, ...]) -> Evidence:
        plain, lower, upper = (one.clip(self.lowest, self.highest) for one in (plain, lower, upper))
        return NumberEvidence(plain, lower, upper, levels)

    def answers(
        self,
        evidence: NumberEvidence,
        truth: Floats,
        withheld: Bools,
        batches: Ints,
        question: Question,
        level: float,
    ) -> Answers:
        column = evidence.levels.index(level)
        lower = np.where(withheld, self.lowest, evidence.lower[:, column])
        upper = np.where(withheld, self.highest, evidence.upper[:, column])
        kind, covered = np.where(withheld, "withheld", "interval"), (lower <= truth) & (truth <= upper)
        return Answers(kind, evidence.plain.clip(lower, upper), ~np.isnan(truth), covered, None, lower, upper)

    def shareable(self, held_out: HeldOut, question: Question) -> HeldOut | None:
        if (threshold := question.threshold) is None:
            return None
        sides = np.where(held_out.truth > threshold, np.inf, -np.inf)
        return super().shareable(replace(held_out, truth=sides, threshold=threshold), question)

    def signal(self, plain: Floats, without: Floats, observed: Floats, patients: Ints) -> tuple[float, str]:
        """Do the predictions rank the patients as their outcomes do, and by enough to matter?"""
        from scipy.special import stdtr

        scale = fenced_scale(observed[:, 0], self.scale)
        truth, ours, usual = (scale.for_a_fit(one) for one in (observed[:, 0], plain, without))
        # Folds differ in their mean, which the prediction without features holds and nothing else.
        ranks = [patient_means(mid_ranks(one), patients) for one in (ours - usual, truth)]
        if not all(one.std() for one in ranks):
            return 1.0, "not shown"
        correlation, freedom = float(np.ravel(np.corrcoef(np.array(ranks, np.float64)))[1]), len(ranks[0]) - 2
        p_value = float(stdtr(freedom, -correlation * math.sqrt(freedom / max(1e-12, 1 - correlation**2))))
        if p_value > _BETTER_THAN_CHANCE:
            return p_value, "not shown"
        explained = 1 - np.square(truth - ours).sum() / np.square(truth - usual).sum()
        return p_value, "weak" if explained < _WORTHWHILE and correlation**2 < 2 * _WORTHWHILE else "useful"

    def merit(self, plain: Floats, observed: Floats, patients: Ints, folds: Ints) -> Merit:
        scale = fenced_scale(observed[:, 0], self.scale)
        return explained_share(scale.for_a_fit(plain), scale.for_a_fit(observed[:, 0]), patients)

    def misfit(self, plain: Floats, observed: Floats) -> Floats:
        return np.abs(Scale(self.scale).modelled(observed[:, 0]) - Scale(self.scale).modelled(plain))

    def effects(self, standard: Matrix, observed: Floats) -> Floats:
        values = fenced_scale(observed[:, 0], self.scale).for_a_fit(observed[:, 0])
        return ((values - values.mean()) / (values.std() or 1) / len(values)).astype(np.float32) @ standard

    def figures(self, answers: Answers, truth: Floats) -> dict[str, float]:
        assert answers.lower is not None and answers.upper is not None
        return {
            "Median width": float(np.median(answers.upper - answers.lower)),
            "Median error": float(np.median(np.abs(answers.prediction - truth))),
        }

    def promise(self, question: Question, level: float, calibrating: Sequence[int]) -> Promise:
        lowest = self.lowest if question.lowest is None else max(self.lowest, question.lowest)
        highest = self.highest if question.highest is None else min(self.highest, question.highest)
        ends = (
            ("more than" if self.scale == "log" and lowest == 0 else "at least", lowest),
            ("at most", highest),
        )
        limits = " and ".join(f"{words} {end:g}" for words, end in ends if math.isfinite(end))
        restriction = limits and f"have an outcome of {limits}"
        return Promise("the interval holds the true value", level, restriction=restriction)

    @property
    def effect_name(self) -> str:
        return "Correlation with the outcome"

    @property
    def score_words(self) -> str:
        return "the absolute residual"

    @property
    def settings(self) -> dict[str, str]:
        return {"outcome_scale": self.scale, "guarantee": self.guarantee}

    @property
    def formula_words(self) -> str:
        return "The prediction is " + {"log": "exp(score).", "log1p": "exp(score) − 1."}.get(
            self.scale, "that score."
        )

    @property
    def notes(self) -> tuple[str, ...]:
        forms = {"log": "log(y)", "log1p": "log(1 + y)"}
        return (f"The outcome was modelled as {forms[self.scale]}.",) if self.scale in forms else ()


def _off_scale(form: str, values: Floats) -> bool:
    return form != "plain" and bool(values.min() < 0 or (form == "log" and values.min() == 0))


def _natural_bounds(values: Floats, logged: bool) -> tuple[float, float]:
    """Zero for an amount, with 1 or 100 for a share, where chance would hardly keep the values inside."""
    many = len(values) >= _ENOUGH_TO_TRUST_A_BOUND
    tops = [
        top
        for top in (1.0, 100.0)
        if values.max() <= top
        and (np.count_nonzero(values == top) > 1 or (many and values.max() > 0.9 * top))
    ]
    near_zero = many and values.min() < np.ptp(values) / 2
    if values.min() < 0 or not (logged or tops or near_zero or np.count_nonzero(values == 0) > 1):
        return -math.inf, math.inf
    return 0.0, min(tops, default=math.inf)


def _guide(ranking: Ints, values: Floats) -> Floats:
    guide = np.empty(len(ranking))
    guide[ranking] = values[np.arange(len(ranking)) * len(values) // len(ranking)]
    return guide


class _NumberRefits:
    """Selection sees only which band of the outcomes each row is in, so that within each band the
    residuals are linear in the unknown outcome, up to the fences."""

    at_once = 1

    def __init__(self, outcome: Number, bag: Bag) -> None:
        self._bag, known = bag, bag.observed[:, 0]
        self._ranking = np.lexsort((bag.keys, known))
        if not outcome.fenced:
            self._scales = [FencedScale(Scale(outcome.scale))]
        elif bag.new is None:
            self._scales = [fenced_scale(known, outcome.wanted_scale)]
        else:
            self._scales = reachable_scales(np.delete(known, bag.new), outcome.wanted_scale)
        self._modelled = np.column_stack([one.scale.modelled(known) for one in self._scales])
        self._fitted = np.column_stack([one.for_a_fit(known) for one in self._scales])

    @cached
    def known_scores(self) -> Floats:
        guide = _guide(self._ranking, _BAND_VALUES)
        return (self._residuals(guide[None], self._fitted)[0] + self._modelled - self._fitted)[:, 0]

    def answers(self, rows: Ints, levels: Sequence[float]) -> Floats:
        return np.array([self._answer(row, levels) for row in rows])

    def _answer(self, row: int, levels: Sequence[float]) -> Floats:
        """Lower and upper bounds for each level, over every scale to which the row's outcome could lead."""
        size, others = len(self._ranking), self._ranking[self._ranking != row]
        own = np.arange(size) == row
        pool = (self._bag.groups == self._bag.groups[row]) & ~own
        edges = np.pad(self._modelled[others], ((1, 1), (0, 0)), constant_values=((-np.inf, np.inf), (0, 0)))
        centres, cut_off = edges[size // 2], (self._modelled - self._fitted)[pool]
        targets = np.column_stack([np.where(own[:, None], 0, self._fitted - centres), own])
        pieces: list[list[Piece]] = [[] for _ in self._scales]
        for first, after, (*at_centres, slopes) in self._bands(others, row, targets):
            for at, (fenced, residuals) in enumerate(zip(self._scales, at_centres, strict=True)):
                # The row's own residual has slope 1.
                offsets = (residuals - slopes * residuals[row])[pool] + cut_off[:, at]
                piece = Piece(
                    edges[first, at], edges[after, at], centres[at] - residuals[row], offsets, slopes[pool]
                )
                pieces[at] += piece.levelling_off(fenced.low, fenced.high)
        # The slack keeps an exact tie inside its interval, whatever rounding does to the bounds.
        slack = np.multiply.outer(np.ptp(self._fitted[others], axis=0), [[-1e-9], [1e-9]])
        found = np.array(
            [one.scale.own(bounds(pieces[at], levels) + slack[at]) for at, one in enumerate(self._scales)]
        )
        return np.array([found[:, 0].min(axis=0), found[:, 1].max(axis=0)])

    def _bands(self, others: Ints, row: int, targets: Floats) -> Iterator[tuple[int, int, Floats]]:
        """Each span of ranks that the row could take without changing the guide, and the residuals there.

        Fifths hide small effects. Where a fit follows them closely, it is made again on twentieths.
        """
        size = len(self._ranking)
        edges = -(-np.arange(len(_FINE_VALUES) + 1) * size // len(_FINE_VALUES))
        may_refine = size <= self._bag.recipe.optional("finer_guide_rows")
        fifths = np.unique(edges[:: len(_FINE_VALUES) // _BANDS])
        guides = np.array([_guide(np.insert(others, first, row), _BAND_VALUES) for first in fifths[:-1]])
        found = self._residuals(
            guides, np.dstack([np.broadcast_to(targets, (len(guides), *targets.shape)), guides])
        )
        missed = found[..., -1]
        misplaced = np.abs(guides - (guides - missed).clip(guides.min(), guides.max())).max(axis=1)
        is_close = (missed.var(axis=1) <= _CLOSE_FIT * guides.var(axis=1)) & (misplaced <= _FAR_FROM_ITS_BAND)
        for (first, after), residuals, refines in zip(
            pairwise(fifths), found, is_close & may_refine, strict=True
        ):
            if not refines:
                yield first, after, residuals.T[:-1]
                continue
            ends = np.unique(edges.clip(first, after))
            finer = np.array([_guide(np.insert(others, start, row), _FINE_VALUES) for start in ends[:-1]])
            yield from zip(ends[:-1], ends[1:], self._residuals(finer, targets).mT, strict=True)

    def _residuals(self, guides: Floats, targets: Floats) -> Floats:
        aims = np.broadcast_to(targets, (*guides.shape, targets.shape[-1]))
        return self._bag.left_out_residuals([NumberTarget(one) for one in guides], aims)
