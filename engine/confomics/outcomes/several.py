"""Several numbers with gaps, such as a drug panel. A sample gets intervals that hold together, and the set
of outcomes that holds its best.

A calibration patient shows a miss only where the outcome was measured. If each is measured in at least a
share q of patients, whatever its value, at least q of all misses show, so the error rate is cut by q.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from confomics.arrays import Bools, Floats, Ints, Matrix
from confomics.conformal.calibration import Calibration, Tilt
from confomics.conformal.merit import Merit, explained_share
from confomics.conformal.ranks import exact, kept, patients_needed
from confomics.data.dataset import Dataset
from confomics.findings import Finding, Refusal, counted, listing, percent
from confomics.guards.codes import doubtful_codes, says_unknown, unknown_codes
from confomics.models.learners.learner import Learner
from confomics.models.pipeline import Training
from confomics.models.several import SeveralTarget
from confomics.options import AUTO
from confomics.outcomes.evidence import Answers, Evidence
from confomics.outcomes.kind import Promise, Room, Truth
from confomics.outcomes.number import Number
from confomics.outcomes.predictable import Predictable, predictable
from confomics.outcomes.question import Question
from confomics.outcomes.scale import Scale, suited_form
from confomics.outcomes.scorer import Scored, Scorer
from confomics.outcomes.texts import annotation, is_quantity

MOST_OUTCOMES = 2000
_WORST, _GAP, _EACH = 0, 1, 2  # The columns of a score.
_RAREST = 0.25  # A rarer outcome would widen all the other intervals.
_MOST_CALIBRATE = 0.54  # The share of the patients who can, in a fold of the evaluation.
_CELLS_TO_JUDGE = 500
_UNLIKE = 10
_SIGNS = {"none": 0, "low": -1, "high": 1}


@dataclass(frozen=True, eq=False)
class SeveralEvidence(Evidence):
    """By sample and outcome, except for `radii`. All but `plain` are on the scale that is modelled."""

    spreads: Matrix
    radii: Floats  # In spreads, with a column for each of `levels`.
    alone: Matrix  # The half-width of each outcome's own interval, at the level of the analysis.
    best_p: Floats
    levels: tuple[float, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class SeveralAnswers(Answers):
    """The prediction and the bounds have a column for each outcome. `covered` says that all hold."""

    inside: Bools
    may_be_best: Bools  # Nothing is, unless the user said what is better.
    is_best: Bools  # Of those measured.


@dataclass(frozen=True)
class Several(Number):
    key: ClassVar[str] = "several"
    label: ClassVar[str] = "Several numbers"
    options: ClassVar[frozenset[str]] = frozenset(
        {"further_outcomes", "through", "best", "relative", "outcome_scale"}
    )
    one_fit_only: ClassVar[bool] = True

    names: tuple[str, ...] = ()
    apart: tuple[int, ...] = ()  # Too seldom measured to hold together with the others.
    measured_share: float = 1.0  # The least among the others.
    level: float = 0.95
    sign: int = 0  # 1 if high is better, and -1 if low is.
    centres: tuple[float, ...] = ()  # Outcomes are compared after taking these off, and dividing by the next.
    deviations: tuple[float, ...] = ()

    @classmethod
    def recognised(cls, dataset: Dataset, question: Question) -> tuple[dict[str, Any], list[Finding]]:
        names = [question.outcome, *question.further_outcomes]
        if question.through:
            annotation(dataset, question.through, "last outcome")
            columns = list(dataset.annotations)
            first, last = sorted(map(columns.index, (question.outcome, question.through)))
            names += columns[first : last + 1]
        if not (further := tuple(dict.fromkeys(names))[1:]):
            return {"further_outcomes": (), "through": None}, []
        if len(further) >= MOST_OUTCOMES:
            message = f"There are {len(further) + 1:,} outcomes, and one run takes at most {MOST_OUTCOMES:,}."
            raise Refusal("too-many-outcomes", message, "Split them over several runs.")
        said, codes = {*question.literal, *question.unlabelled, *question.excluded}, list[str]()
        for name in further:
            cells = [cell for cell in annotation(dataset, name, "outcome") if cell not in said]
            codes += unknown_codes(cells)
            if doubtful := [cell for cell in doubtful_codes(cells) if cell not in codes]:
                message = f"In “{name}”, {listing(doubtful)} may be a real outcome, or a code for unknown."
                remedy = "Mark it as unknown, or have it taken as typed."
                raise Refusal("doubtful-codes", message, remedy, ("unlabelled", "literal"))
        codes = sorted(set(codes))
        found = {"further_outcomes": further, "through": None, "unlabelled": (*question.unlabelled, *codes)}
        message, remedy = (
            f"{listing(codes)} stands for an outcome that was not measured.",
            "If not, have it taken as typed.",
        )
        return found, [Finding("unknown-codes", "info", message, remedy, ("literal",))] if codes else []

    @classmethod
    def suits(cls, question: Question, texts: Sequence[str]) -> bool:
        return bool(question.further_outcomes)

    @classmethod
    def learn(cls, dataset: Dataset, question: Question, rows: Ints) -> tuple[Self, list[Finding]]:
        if not question.further_outcomes:
            raise Refusal("bad-setting", "There is only one outcome.", "Add more.", ("further_outcomes",))
        outcome = cls(
            names=(question.outcome, *question.further_outcomes),
            wanted_scale=question.outcome_scale,
            level=question.confidence,
            sign=_SIGNS[question.best],
        )
        truth = outcome.read(dataset, question)
        rows = rows[(truth.eligible & truth.labelled)[rows]]
        varies = [len(set(column[~np.isnan(column)].tolist())) > 1 for column in truth.values[rows].T]
        if not any(varies):
            raise Refusal("single-class", "None of the outcomes varies between samples.", "Choose others.")
        each = [
            Number.learn(_readable(dataset, name), _alone(question, name), rows)[0]
            for name, wanted in zip(outcome.names, varies, strict=True)
            if wanted
        ]
        outcome = replace(
            outcome._with_gaps(truth.values[rows]),
            lowest=min(one.lowest for one in each),
            highest=max(one.highest for one in each),
        )
        return outcome, outcome._about_gaps(len(rows))

    def _with_gaps(self, values: Floats) -> Self:
        shares = np.floor(100 * (~np.isnan(values)).mean(axis=0) + 1e-9) / 100
        affordable = 1 / ((1 - self.level) * (_MOST_CALIBRATE * len(values) + 1))
        usual = float(np.median(shares))
        least = min(max(_RAREST, affordable if affordable <= usual else 0), usual)
        together = (shares >= least) & (shares > 0)
        apart = tuple(np.flatnonzero(~together).tolist())
        return replace(self, apart=apart, measured_share=float(shares[together].min(initial=1)))

    def _about_gaps(self, samples: int) -> list[Finding]:
        findings, needed = [], patients_needed(self.strict(self.level))
        if self.apart:
            message = (
                f"{listing([self.names[at] for at in self.apart])} was measured too seldom to be part of the "
                "joint intervals, so it gets only an interval of its own, and is never ruled out as the best."
            )
            findings.append(Finding("outcomes-apart", "warning", message, "Measure it in more samples."))
        if patients_needed(self.level) <= _MOST_CALIBRATE * samples < needed:
            message = (
                f"With these gaps, intervals that hold together at {percent(self.level)} take about "
                f"{counted(math.ceil(needed / _MOST_CALIBRATE), 'patient')}, so they may be unbounded."
            )
            findings.append(Finding("too-many-gaps", "warning", message, "Add patients, or lower the level."))
        return findings

    def read(self, dataset: Dataset, question: Question) -> Truth:
        each = [Number().read(_readable(dataset, name), _alone(question, name)) for name in self.names]
        values = np.column_stack([one.values for one in each])
        sizes = np.count_nonzero(~np.isnan(values), axis=1).tolist()
        texts = tuple(f"{size:,} of {len(each):,} measured" if size else "" for size in sizes)
        return Truth(values, values, texts, np.all([one.eligible for one in each], axis=0))

    def truth_of(self, observed: Floats) -> Floats:
        return observed

    def at_new_site(self, truth: Truth, rows: Ints) -> Self:
        values = truth.values[rows]
        pooled = replace(truth, values=values[~np.isnan(values)])
        return super().at_new_site(pooled, np.arange(len(pooled.values)))._with_gaps(values)

    def settled(self, question: Question, room: Room) -> Self:
        if question.guarantee == "per-class":
            return super().settled(question, room)
        if self.centres:  # They are part of what "best" means, so they stay at another site.
            return self
        columns = [column[~np.isnan(column)] for column in room.observed.T]
        logged = np.mean([len(one) > 0 and suited_form(one) != "plain" for one in columns]) > 0.5
        lowest, form = np.nanmin(room.observed), self.wanted_scale
        if form == AUTO:
            form = "plain" if not logged or lowest < 0 else "log" if lowest > 0 else "log1p"
        target, size = replace(self, scale=form).target(room.observed).fenced(), len(self.names)
        # Outcomes in unlike units can share an axis only in this way.
        relative = question.relative or (
            not self.sign and target.deviations.max() > _UNLIKE * target.deviations.min()
        )
        centres, deviations = (
            (target.centres, target.deviations) if relative else (np.zeros(size), np.ones(size))
        )
        return replace(
            self, scale=form, centres=tuple(centres.tolist()), deviations=tuple(deviations.tolist())
        )

    def blind_share(self, level: float, patients: int) -> float | None:
        return min(0.6, (patients_needed(self.strict(level)) + 1) / (0.9 * patients))

    def refit_cost(self, learner: type[Learner]) -> tuple[int, int] | None:
        return None

    def strict(self, level: float) -> float:
        """The level at which what was measured has to hold, for everything to hold at `level`."""
        return float(1 - (1 - exact(level)) * exact(self.measured_share))

    @property
    def together(self) -> Bools:
        return ~np.isin(np.arange(len(self.names)), self.apart)

    def target(self, observed: Floats, patients: Ints | None = None) -> SeveralTarget:
        return SeveralTarget(Scale(self.scale).modelled(observed), patients)

    def fit(self, training: Training, observed: Floats, patients: Ints) -> Scorer:
        return Scorer(training.fit(self.target(observed, patients)), Scale(self.scale))

    def worth(self, modelled: Floats) -> Floats:
        """Higher is better. An outcome that is a gap, or apart, is never the best."""
        compared = (self.sign or 1) * (modelled - self.centres) / self.deviations
        return np.where(self.together & ~np.isnan(compared), compared, -np.inf)

    def _behind(self, predicted: Floats) -> Floats:
        worth = self.worth(predicted)
        return (worth.max(axis=1, keepdims=True) - worth).astype(np.float32)

    def _is_best(self, modelled: Floats) -> Bools:
        worth = self.worth(modelled)
        return (worth == worth.max(axis=1, keepdims=True)) & np.isfinite(worth) & bool(self.sign)

    def scores(self, scored: Scored, observed: Floats) -> Floats:
        truth = scored.scale.modelled(observed)
        # The slack keeps an exact tie inside its interval, whatever rounding does to the bounds.
        slack = 1e-6 * np.abs(truth - scored.predicted) + 1e-12 * (np.abs(truth) + np.abs(scored.predicted))
        each = (np.abs(truth - scored.predicted) + slack) / scored.spread
        gaps = np.where(self._is_best(truth), self._behind(scored.predicted), np.inf).min(axis=1)
        worst = np.nan_to_num(each[:, self.together]).max(axis=1, initial=0)
        return np.column_stack([worst, np.where(np.isfinite(gaps), gaps, 0), each])

    def evidence(
        self,
        calibration: Calibration,
        by_fold: Sequence[Scored],
        plain: Floats,
        groups: Ints,
        levels: tuple[float, ...],
        tilt: Tilt | None = None,
    ) -> Evidence:
        (scored,), size = by_fold, len(self.names)
        scores, ones = calibration.scores.reshape(-1, _EACH + size), np.ones((1, len(groups)))

        def radii(column: int, at: Sequence[float]) -> Floats:
            known = ~np.isnan(scores[:, column])
            own = replace(calibration, scores=scores[:, column]).take(known)
            return own.intervals(
                0 * ones, ones, groups, at, tilt and Tilt(tilt.calibration[known], tilt.new)
            )[1]

        alone = np.hstack([radii(_EACH + at, [self.level]) for at in range(size)]) * scored.spread
        best_p = replace(calibration, scores=scores[:, _GAP]).p_values(
            self._behind(scored.predicted).reshape(1, -1, 1),
            groups.repeat(size),
            tilt=tilt and Tilt(tilt.calibration, tilt.new.repeat(size)),
        )
        return SeveralEvidence(
            plain,
            scored.spread.astype(np.float32),
            radii(_WORST, list(map(self.strict, levels))),
            alone.astype(np.float32),
            best_p.reshape(-1, size),
            levels,
        )

    def bounds(self, evidence: SeveralEvidence, radius: Floats, withheld: Bools) -> tuple[Floats, Floats]:
        scale, radius = Scale(self.scale), np.where(withheld[:, None], np.inf, radius)
        centre = scale.modelled(evidence.plain)
        lower, upper = (scale.own(centre + side * radius).clip(self.lowest, self.highest) for side in (-1, 1))
        return lower, upper

    def answers(
        self, evidence: Any, truth: Floats, withheld: Bools, batches: Ints, question: Question, level: float
    ) -> SeveralAnswers:
        radius = evidence.radii[:, [evidence.levels.index(level)]] * evidence.spreads
        lower, upper = self.bounds(evidence, np.where(self.together, radius, np.inf), withheld)
        inside, measured = (lower <= truth) & (truth <= upper), ~np.isnan(truth)
        may_be_best = (kept(evidence.best_p, self.strict(level)) | withheld[:, None]) | ~self.together
        known = np.asarray(measured.any(axis=1))
        return SeveralAnswers(
            np.where(withheld, "withheld", "interval"),
            evidence.plain.clip(lower, upper),
            known,
            known & (inside == measured).all(axis=1),
            None,
            lower,
            upper,
            inside=inside,
            may_be_best=may_be_best & bool(self.sign),
            is_best=self._is_best(Scale(self.scale).modelled(truth)),
        )

    def unlinked(self, calibration: Calibration) -> Calibration:
        """Side by side, one patient's errors would be a fingerprint. Each column is dealt out anew."""
        if not len(calibration.scores):
            return calibration
        scores, patients = calibration.scores.copy(), calibration.patients
        cells = (calibration.groups, np.bincount(patients)[patients])
        random = np.random.default_rng(np.abs(scores[:, _WORST]).view(np.uint64))
        for column in scores.T:
            dealt = np.lexsort((random.permutation(patients.max() + 1)[patients], *cells))
            column[np.lexsort((patients, *cells))] = column[dealt]
        return replace(calibration, scores=scores)

    def predictable(
        self, plain: Floats, without: Floats | None, observed: Floats, patients: Ints
    ) -> list[Predictable]:
        modelled = Scale(self.scale).modelled
        usual = None if without is None else modelled(without)
        return predictable(modelled(plain), usual, self.target(observed).fenced().values, patients)

    def signal(self, plain: Floats, without: Floats, observed: Floats, patients: Ints) -> tuple[float, str]:
        found = self.predictable(plain, without, observed, patients)
        verdicts = {one.verdict for one in found}
        verdict = next(one for one in ("useful", "weak", "not shown") if one in verdicts)
        return min(one.corrected for one in found), verdict

    def _standard(self, plain: Floats, observed: Floats) -> tuple[Floats, Floats]:
        target = self.target(observed).fenced()
        ours, real = (
            (one - target.centres) / target.deviations for one in (self.target(plain).values, target.values)
        )
        return ours, real

    def merit(self, plain: Floats, observed: Floats, patients: Ints, folds: Ints) -> Merit:
        (ours, real), known = self._standard(plain, observed), ~np.isnan(observed)
        return replace(
            explained_share(ours[known], real[known], patients[np.nonzero(known)[0]]), name="Mean R²"
        )

    def misfit(self, plain: Floats, observed: Floats) -> Floats:
        return np.nanmean(np.abs(np.subtract(*self._standard(plain, observed))), axis=1)

    def effects(self, standard: Matrix, observed: Floats) -> Floats:
        target = self.target(observed).fenced()
        own = np.nan_to_num((target.values - target.centres) / target.deviations)
        own /= np.sqrt(target.measured.sum(axis=0).clip(1) * len(own))
        each = own.T.astype(np.float32) @ standard
        return np.take_along_axis(each, np.abs(each).argmax(axis=0)[None], axis=0)[0]

    def figures(self, answers: Answers, truth: Floats) -> dict[str, float]:
        assert isinstance(answers, SeveralAnswers) and answers.lower is not None and answers.upper is not None
        best = {"Best set": float(answers.may_be_best.sum(axis=1).mean())} if self.sign else {}
        return {
            "Median width": float(np.median((answers.upper - answers.lower)[:, self.together])),
            "Median error": float(np.nanmedian(np.abs(answers.prediction - truth))),
            **best,
        }

    def promise(self, question: Question, level: float, calibrating: Sequence[int]) -> Promise:
        notes = [
            "The set of outcomes that may be best holds the best one as often." if self.sign else "",
            "It reaches unmeasured outcomes if gaps have nothing to do with the values."
            if self.measured_share < 1
            else "",
        ]
        holds = f"all {self.together.sum():,} intervals hold their true values at once"
        return replace(
            super().promise(question, level, calibrating), holds=holds, note=" ".join(filter(None, notes))
        )

    @property
    def output_names(self) -> tuple[str, ...]:
        return self.names

    @property
    def question_words(self) -> str:
        return f"the numbers {listing(self.names, 8)}"

    @property
    def effect_name(self) -> str:
        return "Correlation with the outcome that it follows most"

    @property
    def score_words(self) -> str:
        return "the largest absolute residual over the outcomes, each divided by that outcome's usual error"

    @property
    def notes(self) -> tuple[str, ...]:
        gaps = (
            f"Each outcome was measured in at least {percent(self.measured_share)} of samples, so the error "
            "rate was multiplied by that share."
        )
        best = (
            f"The {'highest' if self.sign > 0 else 'lowest'} outcome was the best, and was scored by how far "
            "its prediction lay behind the best prediction."
        )
        return (*super().notes, *([gaps] if self.measured_share < 1 else []), *([best] if self.sign else []))


def numeric_columns(dataset: Dataset) -> list[str]:
    """Those of the sheet that could be outcomes of this kind."""
    return [name for name, cells in dataset.annotations.items() if is_quantity(cells[:_CELLS_TO_JUDGE])]


def _alone(question: Question, name: str) -> Question:
    return Question(
        name, unlabelled=question.unlabelled, excluded=question.excluded, outcome_scale=question.outcome_scale
    )


def _readable(dataset: Dataset, name: str) -> Dataset:
    """With only this column, in which words for "not measured" are blank."""
    cells = dataset.annotations.get(name, ("",) * len(dataset.samples))
    unknown = {cell for cell in set(cells) if not cell[-1:].isdigit() and says_unknown(cell)}
    return replace(dataset, annotations={name: tuple("" if cell in unknown else cell for cell in cells)})
