"""Transductive prediction: the new sample joins the training data, and everything is fitted again."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from confomics.arrays import Array, Floats, Ints, Matrix, places
from confomics.caching import cached
from confomics.conformal.ranks import patients_needed
from confomics.data.identity import fingerprints
from confomics.findings import Refusal
from confomics.methods.method import Fit, Method, Repeat, Workload, fold_numbers
from confomics.methods.problem import Problem
from confomics.methods.splits import Fold, Roster, Split, Splits
from confomics.models.learners.learner import SECONDS_PER_VALUE_READ
from confomics.models.recipe import Recipe
from confomics.outcomes.bag import Bag, Refits
from confomics.outcomes.evidence import Evidence
from confomics.outcomes.kind import Outcome
from confomics.outcomes.scorer import HeldOut, Scorer
from confomics.parallel import blocks, in_parallel
from confomics.progress import SILENT, Progress

_VALUES_THAT_FILL_MEMORY = 40_000_000


@dataclass(frozen=True, eq=False)
class RefittingPredictor:
    """Holds one training sample for each patient."""

    plain: Scorer
    recipe: Recipe
    values: Matrix
    observed: Floats
    groups: Ints
    check_scores: Floats  # What a refit on the training data gave when the model was made.
    held_out: HeldOut | None

    @property
    def columns(self) -> Ints:
        return np.arange(self.values.shape[1])

    def within(self, kept: Ints) -> Self:
        return self

    @cached
    def keys(self) -> Array:
        return fingerprints(self.values)

    @property
    def most_bags_at_once(self) -> int:
        return max(1, _VALUES_THAT_FILL_MEMORY // max(1, self.values.size))

    def own_refits(self, outcome: Outcome, progress: Progress) -> Refits:
        return outcome.refits(Bag.of(self, progress))

    def verify(self, outcome: Outcome, progress: Progress) -> None:
        scores = self.own_refits(outcome, progress).known_scores
        if not np.allclose(scores, self.check_scores, rtol=0, atol=2e-3 * np.abs(self.check_scores).max()):
            raise Refusal(
                "model-changed",
                "This model refits for each new sample, and here the refit no longer gives the check answers "
                "that were stored with it. Its answers would differ from those that were evaluated.",
                "Run the analysis again on this computer, or use the version of Confomics that made the "
                "model.",
            )

    def answer(
        self,
        outcome: Outcome,
        sample: Matrix,
        group: int,
        levels: tuple[float, ...],
        progress: Progress,
        replaces: int = -1,
    ) -> Floats:
        """For one row, which joins the training data or takes the place of its own patient's sample."""
        bag = Bag.joined(self, sample, group, progress, replaces)
        return outcome.refits(bag).answers(np.array([bag.new]), levels)[0]

    def evidence(
        self,
        outcome: Outcome,
        values: Matrix,
        rows: Ints,
        groups: Ints,
        levels: tuple[float, ...],
        progress: Progress = SILENT,
    ) -> Evidence:
        shortcut = outcome.shortcut(self)

        def answers(part: slice) -> list[Floats]:
            samples, own, found = values[rows[part]], groups[rows[part]], {}
            if shortcut and len(
                quick := np.flatnonzero(shortcut.takes(samples, keys := fingerprints(samples)))
            ):
                found = dict(
                    zip(
                        quick,
                        shortcut.answers(samples[quick], keys[quick], own[quick], levels, progress),
                        strict=True,
                    )
                )
            return [
                found[at]
                if at in found
                else self.answer(outcome, samples[at : at + 1], own[at], levels, progress)
                for at in progress.quiet().over(range(len(samples)))
            ]

        parts = blocks(len(rows), shortcut.at_once if shortcut else 1)
        found = [
            one for part in in_parallel(answers, parts, progress, self.most_bags_at_once) for one in part
        ]
        return outcome.refit_evidence(np.array(found), self.plain.score(values, rows).plain, levels)


class Transductive(Method):
    key: ClassVar[str] = "transductive"
    label: ClassVar[str] = "Transductive"
    leaves_one_out: ClassVar[bool] = True
    repeated_samples: ClassVar[str] = "one sample of each, drawn at random"

    def patients_needed(self, level: float, folds: int) -> int:
        return patients_needed(level) + 1

    def split(self, roster: Roster, training: Ints, random: np.random.Generator) -> tuple[Split, ...]:
        return ()

    def deciding(self, roster: Roster) -> Ints:
        return roster.drawn

    def calibrating(self, roster: Roster, fold: Fold) -> Ints:
        return roster.drawn

    def final(self, problem: Problem, splits: Splits, progress: Progress) -> RefittingPredictor:
        drawn, plain = splits.roster.drawn, problem.fit(splits.final.training, progress)
        training = problem.values[drawn], problem.observed[drawn], problem.groups[drawn]
        return RefittingPredictor(plain, problem.recipe, *training, np.zeros(0), None)

    def fit(self, problem: Problem, splits: Splits, progress: Progress) -> Fit:
        # A refit has seen the sample, so the plain model beside it is cross-validated.
        roster, folds = splits.roster, splits.evaluations[0]
        final, *scorers = in_parallel(
            lambda fold: problem.fit(fold.training, progress),
            (splits.final, *folds),
            progress.part(0, 0.25),
            problem.most_fits_at_once,
        )
        outputs = [
            one.score(problem.values, fold.test).plain for one, fold in zip(scorers, folds, strict=True)
        ]
        plain = np.concatenate(outputs)[
            places(np.concatenate([fold.test for fold in folds]), roster.answered)
        ]
        rows, drawn = roster.labelled, roster.drawn
        held_out = HeldOut(plain[: len(rows)], problem.truth[rows], problem.patients[rows], exact=False)
        training = problem.values[drawn], problem.observed[drawn], problem.groups[drawn]
        unchecked = RefittingPredictor(final, problem.recipe, *training, np.zeros(0), held_out)
        shared = unchecked.own_refits(problem.outcome, progress)
        predictor = replace(unchecked, check_scores=shared.known_scores)
        answers = _leave_one_out(problem, roster, predictor, shared, progress.part(0.25, 1))
        evidence = problem.outcome.refit_evidence(answers, plain, problem.levels)
        selections = tuple(one.pipeline.selected for one in scorers if one.pipeline.selected is not None)
        return Fit(predictor, (Repeat(evidence, fold_numbers(folds, roster.answered)),), selections)

    def seconds(self, work: Workload) -> float:
        return work.cross_validating + self.refit_seconds(work)

    def refit_seconds(self, work: Workload) -> float:
        if (fits := work.outcome.refit_cost(work.learner)) is None:
            return math.inf
        # Leave-one-out refits share their correlations, so a pick costs one pass over the features.
        saved = work.features * work.width * (work.patients * SECONDS_PER_VALUE_READ * 0.9 - 5e-10)
        for_new, for_labelled = fits
        labelled = work.patients * for_labelled * (work.refitting - saved)
        return labelled + work.others * (for_new * work.refitting + work.preparing)

    def words(self, fitting: int, calibrating: int) -> str:
        return "Transductive conformal prediction refitted the model for each sample and candidate outcome"


def _leave_one_out(
    problem: Problem, roster: Roster, predictor: RefittingPredictor, shared: Refits, progress: Progress
) -> Floats:
    drawn, levels = roster.drawn, problem.levels
    place = dict(zip(problem.patients[drawn].tolist(), range(len(drawn)), strict=True))

    def together(own: Ints) -> Floats:
        """Leaving a drawn row out and adding it back gives the same bag for every such row."""
        return shared.answers(own, levels)

    def apart(row: int) -> Floats:
        sample, own = problem.values[row : row + 1], place[problem.patients[row]]
        return predictor.answer(problem.outcome, sample, problem.groups[row], levels, progress, own)

    # In the bag's own order, so that not even rounding depends on that of the file.
    order, others = np.argsort(predictor.keys, kind="stable"), np.setdiff1d(roster.answered, drawn)
    parts, share = (
        [order[part] for part in blocks(len(order), shared.at_once)],
        len(drawn) / len(roster.answered),
    )
    found = [
        *np.concatenate(
            in_parallel(together, parts, progress.part(0, share), None if problem.values.size else 1)
        ),
        *in_parallel(apart, others.tolist(), progress.part(share, 1), predictor.most_bags_at_once),
    ]
    return np.array(found)[places(np.append(drawn[order], others), roster.answered)]
