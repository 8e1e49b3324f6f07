"""Fixed models, and the held-out scores against which they rank a new sample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from confomics.arrays import Ints, Matrix
from confomics.conformal.calibration import Calibration, Tilt
from confomics.methods.problem import Problem
from confomics.methods.splits import deal
from confomics.outcomes.evidence import Evidence, gathered
from confomics.outcomes.kind import Outcome
from confomics.outcomes.scorer import HeldOut, Scorer
from confomics.parallel import in_parallel
from confomics.progress import SILENT, Progress

_MOST_TURNS = 200


@dataclass(frozen=True, eq=False)
class CalibratedPredictor:
    plain: Scorer
    fold_models: tuple[Scorer, ...]  # Cross-conformal only; otherwise the plain model gives the scores.
    calibration: Calibration
    held_out: HeldOut | None
    whole: Scorer | None = None  # Fitted to the calibration patients too, for a new site to adopt.

    @property
    def scorers(self) -> list[Scorer]:
        return [self.plain, *self.fold_models, *([self.whole] if self.whole else [])]

    @property
    def columns(self) -> Ints:
        return np.unique(np.concatenate([one.pipeline.columns for one in (self.plain, *self.fold_models)]))

    def within(self, kept: Ints) -> Self:
        return replace(
            self,
            plain=self.plain.within(kept),
            fold_models=tuple(one.within(kept) for one in self.fold_models),
            whole=self.whole and self.whole.within(kept),
        )

    def verify(self, outcome: Outcome, progress: Progress) -> None:
        """Nothing is fitted again, so nothing can differ."""

    def evidence(
        self,
        outcome: Outcome,
        values: Matrix,
        rows: Ints,
        groups: Ints,
        levels: tuple[float, ...],
        progress: Progress = SILENT,
        tilt: Tilt | None = None,
    ) -> Evidence:
        scorers = (self.plain, *self.fold_models)
        plain, *by_fold = in_parallel(lambda one: one.score(values, rows, progress), scorers, progress)
        return outcome.evidence(self.calibration, by_fold or [plain], plain.plain, groups[rows], levels, tilt)

    def leave_one_out(self, problem: Problem, rows: Ints, progress: Progress) -> Evidence:
        """For the very rows that calibrate the plain model: each patient is ranked among the others.

        In a large cohort a few are left out together, or the time would grow with its square.
        """
        outcome, scored, parts = problem.outcome.among_its_own(), self.plain.score(problem.values, rows), []
        people, first = np.unique(problem.patients[rows], return_index=True)
        strata = outcome.strata(problem.observed[rows[first]])
        for hand in progress.over(
            deal(np.arange(len(people)), strata, _MOST_TURNS, np.random.default_rng(0))
        ):
            own = np.isin(problem.patients[rows], people[hand])
            others = ~np.isin(self.calibration.patients, people[hand])
            mine, groups = scored.take(own), problem.groups[rows[own]]
            evidence = outcome.evidence(
                self.calibration.take(others), [mine], mine.plain, groups, problem.levels
            )
            parts.append((rows[own], evidence))
        return gathered(parts, rows)


def calibrated(
    problem: Problem, plain: Scorer, held: Sequence[Ints], fold_models: Sequence[Scorer] = ()
) -> CalibratedPredictor:
    """Each set of `held` rows is scored by a model that never saw it: its fold's, or else the plain one."""
    scored = [one.score(problem.values, rows) for one, rows in zip(fold_models or [plain], held, strict=True)]
    scores = [
        problem.outcome.scores(one, problem.observed[rows]) for one, rows in zip(scored, held, strict=True)
    ]
    rows = np.concatenate(held)
    calibration = Calibration(
        np.concatenate(scores),
        problem.outcome.strata(problem.observed[rows]),
        problem.groups[rows],
        (problem.patients if problem.units is None else problem.units)[rows],
        np.repeat(np.arange(len(held)), [len(part) for part in held]),
    )
    outputs = np.concatenate([one.plain for one in scored])
    held_out = HeldOut(outputs, problem.truth[rows], problem.patients[rows], exact=not fold_models)
    return CalibratedPredictor(plain, tuple(fold_models), calibration, held_out)
